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

/** Shows a failure above the composer, or with no argument takes it away. */
export function complain(error) {
  const dismiss = iconButton("close", say("close"), () => complain());
  document.getElementById("trouble").replaceChildren(...(error ? [h("span", error.message), dismiss] : []));
}
