// The frame of the page: which conversation is open, the language and the theme.

import { api } from "./api.js";
import { Chat } from "./chat.js";
import { complain } from "./dialog.js";
import { drawSidebar, toggleSidebar } from "./sidebar.js";
import { lang, speak } from "./words.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
let chat;
let opened = 0;
let opening = null;

const shownId = () => opening ?? chat?.id ?? "";

const frame = {
  listAgain: () => drawSidebar(chat?.id, frame).catch(complain),
  goTo(id) {
    history.pushState(null, "", id ? `#${id}` : "/");
    return open();
  },
  speak(chosen) {
    speak(chosen);
    return open();
  },
  switchLanguage() {
    localStorage.setItem("lang", lang === "zh" ? "en" : "zh");
    return frame.speak(localStorage.getItem("lang"));
  },
  switchTheme() {
    localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
    applyTheme();
  },
};

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? (systemIsDark.matches ? "dark" : "light");
}

async function open() {
  const mine = ++opened;
  const id = (opening = location.hash.slice(1));
  document.documentElement.lang = lang;
  chat?.close();
  toggleSidebar(false);
  complain();
  const [setup, view] = await Promise.all([
    api("GET", "/setup"),
    id && api("GET", `/conversations/${encodeURIComponent(id)}`).catch(complain),
  ]);
  if (mine !== opened) return;
  opening = null;
  chat = new Chat(setup, view, frame);
  await frame.listAgain();
}

// The cookie holds the token from here on, so it need not stay in the address bar.
history.replaceState(null, "", `/${location.hash}`);
applyTheme();
systemIsDark.addEventListener("change", applyTheme);
addEventListener("popstate", () => location.hash.slice(1) !== shownId() && open());
addEventListener("unhandledrejection", (event) => complain(event.reason));
open();
