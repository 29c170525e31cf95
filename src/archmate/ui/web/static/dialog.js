import { h, iconButton } from "./dom.js";
import { say } from "./words.js";

export function openDialog(look, title, ...content) {
  const dialog = h(
    `dialog${look}`,
    { "aria-label": title, onclose: () => dialog.remove() },
    h(
      "header",
      h("h2", title),
      iconButton("close", say("close"), () => dialog.close()),
    ),
    ...content,
  );
  dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

let historySettled = Promise.resolve();

/** Gives the dialog an entry in the history, so that Back closes it and does not leave the conversation. */
export async function closeOnBack(dialog) {
  await historySettled;
  if (!dialog.open) return;
  const depth = () => history.state?.dialogs ?? 0;
  const own = depth() + 1;
  const close = () => depth() < own && dialog.close();
  history.pushState({ dialogs: own }, "");
  addEventListener("popstate", close);
  dialog.addEventListener("close", () => {
    removeEventListener("popstate", close);
    if (depth() !== own) return;
    historySettled = new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
    history.back();
  });
}

/** Shows a failure above the composer, or with no argument takes it away. */
export function complain(error) {
  const dismiss = iconButton("close", say("close"), () => complain());
  document.getElementById("trouble").replaceChildren(...(error ? [h("span", error.message), dismiss] : []));
}
