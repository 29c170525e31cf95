import { address, api } from "./api.js";
import { openDialog } from "./dialog.js";
import { button, fill, h, icon, iconButton } from "./dom.js";
import { lang, say } from "./words.js";

const sidebar = document.getElementById("sidebar");

/** On a narrow screen the sidebar lies over the conversation. */
export function toggleSidebar(open) {
  sidebar.classList.toggle("open", open);
  document.querySelector("main").inert = open;
  if (open) sidebar.querySelector("button").focus();
}

document.body.addEventListener("click", (event) => event.target === document.body && toggleSidebar(false));
sidebar.addEventListener("keydown", (event) => event.key === "Escape" && toggleSidebar(false));
addEventListener("resize", () => toggleSidebar(false));

export async function drawSidebar(openId, frame) {
  const conversations = await api("GET", "/conversations");
  sidebar.setAttribute("aria-label", say("conversations"));
  fill(
    sidebar,
    h("div.brand", h("img", { src: "/static/icon.svg", alt: "" }), "Archmate"),
    button(".new", () => frame.goTo(null), icon("plus"), say("newChat")),
    h(
      "ul",
      conversations.map((listing) => entry(listing, listing.id === openId, frame)),
      !conversations.length && h("li.hint", say("noConversations")),
    ),
    h(
      "div.settings",
      button(".quiet", frame.switchLanguage, say("otherLanguage")),
      iconButton("theme", say("theme"), frame.switchTheme),
    ),
  );
}

function entry(conversation, isOpen, frame) {
  const day = new Date(conversation.updated).toLocaleDateString(lang, { month: "short", day: "numeric" });
  const saving = { href: address(`/conversations/${conversation.id}/export`), download: true };
  return h(
    "li",
    { "aria-current": isOpen && "page" },
    h(
      "a.resume",
      { href: `#${conversation.id}`, title: conversation.title },
      h("span", conversation.title),
      h("small", [conversation.repository?.name, day].filter(Boolean).join(" · ")),
    ),
    h("a.button.quiet.square", { ...saving, title: say("export"), "aria-label": say("export") }, icon("download")),
    iconButton("bin", say("delete"), () => askToDelete(conversation, isOpen, frame)),
  );
}

function askToDelete(conversation, isOpen, frame) {
  async function remove() {
    dialog.close();
    await api("DELETE", `/conversations/${conversation.id}`);
    await (isOpen ? frame.goTo(null) : frame.listAgain());
  }
  const choices = h(
    "div.actions",
    button(".danger", remove, say("delete")),
    button("", () => dialog.close(), say("cancel")),
  );
  const dialog = openDialog(
    ".small",
    say("reallyDelete"),
    h("div.body", h("p", say("deleteNote", conversation.title)), choices),
  );
}
