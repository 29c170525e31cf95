// The empty page: first a repository, then a request.

import { button, h, icon, isComposing } from "./dom.js";
import { say } from "./words.js";

const SEARCH_FROM = 9;

export function welcome(chat) {
  const chosen = chat.view.repository;
  const examples = say("examples").map((text) =>
    h("button", { type: "button", disabled: !chosen, onclick: () => chat.ask(text) }, text),
  );
  return h(
    "section.welcome",
    h("h1", say("welcome")),
    h("p.lead", say("promise")),
    h("h2", h("span.number", "1"), say("chooseRepository")),
    repositoryPicker(chat, (repo, ref) => chat.chooseRepository(repo, ref)),
    h("h2", h("span.number", "2"), say("tryRequest")),
    h("div.examples", examples),
    !chat.setup.has_model && h("p.hint", say("noModel")),
  );
}

export function repositoryPicker(chat, choose) {
  const current = chat.view.repository;
  const served = chat.setup.repositories;
  const folders = !current || served.some((folder) => folder.path === current.path) ? served : [current, ...served];
  const buttons = folders.map(({ name, path }) =>
    h(
      "button",
      {
        type: "button",
        title: path,
        "aria-pressed": String(path === current?.path),
        onclick: () => choose(path, ref.value.trim() || null),
      },
      icon("folder"),
      h("span", name),
    ),
  );
  const narrow = (event) => {
    for (const choice of buttons)
      choice.hidden = !choice.textContent.toLowerCase().includes(event.target.value.trim().toLowerCase());
  };
  const [url, ref] = ["url", "ref"].map((key) =>
    h("input", { placeholder: say(key), "aria-label": say(key), spellcheck: "false" }),
  );
  const open = () => {
    const repo = url.value.trim() || (ref.value.trim() && current?.path);
    return repo ? choose(repo, ref.value.trim() || null) : url.focus();
  };
  const enter = (event) => event.key === "Enter" && event.target.matches("input") && !isComposing(event) && open();
  const search = {
    type: "search",
    placeholder: say("findRepository"),
    "aria-label": say("findRepository"),
    oninput: narrow,
  };
  return h(
    "div.picker",
    folders.length >= SEARCH_FROM && h("input", search),
    h("div.folders", buttons),
    h("div.address", { onkeydown: enter }, url, ref, button("", open, say("open"))),
  );
}
