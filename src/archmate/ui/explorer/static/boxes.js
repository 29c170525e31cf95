// A scene is {boxes, arrows}: all that a view has to show, before any of it is grouped to fit.
//
// A box has `nodes` (the subtrees that it stands for), `node` (what it opens), `label`, `lines`, `look` and `size`.
// An arrow has `from` and `to` (boxes), `places` (the lines behind it) and `look`.

import { count, say } from "./words.js";

export function boxOf(model, node, more = {}) {
  return {
    node,
    nodes: model.extent(node),
    label: model.kind[node] === "files" ? say("ownFiles", model.name[node]) : model.name[node],
    lines: [summary(model, node)],
    look: lookOf(model, node),
    size: model.total("lines", node) || model.size[node],
    ...more,
  };
}

export function lookOf(model, node) {
  const kind = model.kind[node];
  if (kind !== "service") return kind === "files" ? "package" : kind;
  const sort = model.detail(node, "kind");
  if (["database", "cache", "search", "storage"].includes(sort)) return "store";
  if (["registry", "config", "monitoring"].includes(sort)) return "platform";
  return sort === "broker" ? "broker" : model.detail(node, "external") ? "external" : "service";
}

export function summary(model, node) {
  const kind = model.kind[node];
  const files = model.total("file", node);
  if (kind === "service")
    return [say(model.detail(node, "kind") ?? kind), files && count("file", files)].filter(Boolean).join(" · ");
  if (model.isFolder(node) || kind === "layer") return count("file", files);
  if (["file", "test", "function"].includes(kind) && model.size[node]) return count("line", model.size[node]);
  return model.detail(node, "version") ?? model.detail(node, "schedule") ?? say(kind);
}

/** Collects lines of code into one arrow for each pair of boxes. */
export class Arrows {
  #byEnds = new Map();

  add(from, to, place, look = "") {
    if (!from || !to || from === to) return;
    if (!this.#byEnds.has(from)) this.#byEnds.set(from, new Map());
    const leaving = this.#byEnds.get(from);
    if (!leaving.has(to)) leaving.set(to, { from, to, places: [], look });
    const arrow = leaving.get(to);
    if (look === "writes") arrow.look = look;
    arrow.places.push(place);
  }

  has(from, to) {
    return this.#byEnds.get(from)?.has(to);
  }

  list() {
    return [...this.#byEnds.values()].flatMap((leaving) => [...leaving.values()]);
  }
}

const LOOKS = { requests: "remote", publishes: "remote", consumes: "remote", writes: "writes" };

export function arrowLook(kind) {
  return LOOKS[kind] ?? "";
}
