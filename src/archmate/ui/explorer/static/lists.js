// Lists that stay quick however long they are, and links to nodes and lines.

import { lookOf } from "./boxes.js";
import { breakable, button, fill, h } from "./dom.js";
import { say } from "./words.js";

const FIRST_ROWS = 12;
const MORE_ROWS = 100;

/** With `textOf`, a long list gets a filter. `onShown` is told of each batch of items and their rows. */
export function longList(items, rowOf, { first = FIRST_ROWS, textOf, onShown } = {}) {
  const [list, more] = [h("ul.x-list"), button(".x-more", () => add(MORE_ROWS)?.querySelector("a")?.focus())];
  let matching = items;
  function add(number) {
    const batch = matching.slice(list.children.length, list.children.length + number);
    const rows = batch.map((item) => h("li", rowOf(item)));
    list.append(...rows);
    onShown?.(batch, rows);
    more.hidden = list.children.length >= matching.length;
    more.textContent = say("andMore", matching.length - list.children.length);
    return rows[0];
  }
  function filter({ target }) {
    const words = target.value.toLowerCase().split(/\s+/);
    matching = items.filter((item) => words.every((word) => textOf(item).toLowerCase().includes(word)));
    fill(list);
    add(first);
  }
  add(first);
  const input =
    textOf &&
    items.length > FIRST_ROWS &&
    h("input", { type: "search", placeholder: say("filter"), "aria-label": say("filter"), oninput: filter });
  return [input, list, more];
}

export function nodeLink(explorer, node, label = explorer.model.title(node)) {
  const { model } = explorer;
  return h(
    `a.x-node.is-${lookOf(model, node)}`,
    { ...explorer.link(explorer.opening(node)), title: model.file(node) },
    breakable(label),
  );
}

/** `file:line`, which opens the source where there is any. */
export function placeLink(explorer, path, line) {
  const file = explorer.model.paths[path];
  const text = [file.split("/").at(-1), line].filter(Boolean).join(":");
  if (!explorer.host.source) return h("code.x-place", { title: file }, text);
  return h("a.x-place", { ...explorer.link({ ...explorer.state, source: file, line }), title: file }, text);
}
