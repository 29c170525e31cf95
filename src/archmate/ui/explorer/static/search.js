// The search box: any name in the graph, and files by their path.

import { lookOf } from "./boxes.js";
import { fill, h } from "./dom.js";
import { ROOT } from "./model.js";
import { say } from "./words.js";

const MAX_RESULTS = 30;
const KIND_ORDER = [
  "service",
  "layer",
  "module",
  "entity",
  "table",
  "topic",
  "endpoint",
  "job",
  "type",
  "package",
  "file",
  "function",
  "library",
  "test",
];

export function searchBox(explorer) {
  const { model } = explorer;
  const id = `x-results-${Math.random().toString(36).slice(2)}`;
  const list = h("ul.x-results", { id, role: "listbox", hidden: true, onmousedown: (event) => event.preventDefault() });
  const input = h("input", {
    type: "search",
    role: "combobox",
    placeholder: say("searchBox"),
    "aria-label": say("searchBox"),
    "aria-controls": id,
    "aria-expanded": "false",
    spellcheck: "false",
    oninput: update,
    onfocus: update,
    onblur: () => show(false),
    onkeydown,
  });
  let [titles, found, active] = [null, [], 0];

  function update() {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    titles ??= model.name.map((_, node) => model.title(node).toLowerCase());
    found = words.length ? matches(model, titles, words) : [];
    const option = (node, at) =>
      h(
        "li",
        { id: `${id}-${at}`, role: "option", onclick: () => open(node) },
        h(`span.x-node.is-${lookOf(model, node)}`, model.title(node)),
        h("span.x-note", say(model.kind[node])),
        h("div.x-path", model.file(node).split("/").slice(-3).join("/")),
      );
    fill(list, found.length ? found.map(option) : h("li.x-dim", say("nothingFound")));
    show(words.length > 0);
    choose(0);
  }
  function show(isOpen) {
    list.hidden = !isOpen;
    input.ariaExpanded = `${isOpen}`;
  }
  function choose(at) {
    active = (at + found.length) % found.length;
    [...list.children].forEach((option, other) => (option.ariaSelected = `${other === active}`));
    input.setAttribute("aria-activedescendant", `${id}-${active}`);
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }
  function open(node) {
    input.value = "";
    show(false);
    explorer.go(explorer.opening(node));
  }
  function onkeydown(event) {
    const action = {
      ArrowDown: () => choose(active + 1),
      ArrowUp: () => choose(active - 1),
      Enter: () => found.length && open(found[active]),
      Escape: () => show(false),
    }[event.key];
    if (!action || list.hidden || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }
  return h("div.x-search", input, list);
}

/** Every word must be in the name or the path, and one in the name. Whole names come first, then beginnings. */
function matches(model, titles, words) {
  const query = words.join(" ");
  const paths = model.paths.map((path) => path.toLowerCase());
  const scored = [];
  titles.forEach((title, node) => {
    const path = paths[model.path[node]];
    const byPath = query.includes("/") && (model.kind[node] === "file" || model.isFolder(node));
    if (node === ROOT || model.kind[node] === "files" || !(byPath || words.some((word) => title.includes(word))))
      return;
    if (!words.every((word) => title.includes(word) || path.includes(word))) return;
    const name = model.name[node].toLowerCase();
    const fit =
      name === query || title === query
        ? 0
        : name.startsWith(query)
          ? 1
          : words.every((word) => name.includes(word))
            ? 2
            : 3;
    scored.push([(fit * 100 + KIND_ORDER.indexOf(model.kind[node])) * 1000 + title.length, node]);
  });
  return scored
    .sort((a, b) => a[0] - b[0])
    .slice(0, MAX_RESULTS)
    .map(([, node]) => node);
}
