// The scenes of structure: layers, the inside of anything, and its neighbours.

import { arrowLook, Arrows, boxOf, summary } from "./boxes.js";
import { ROOT } from "./model.js";
import { everyLink } from "./services.js";
import { count } from "./words.js";

const ENOUGH_BOXES = 8;
const MAX_SCATTERED = 12;
const MAX_OPENED = 24;
const MIN_SHARE_TO_OPEN = 0.4;
const USES = new Set(["calls", "references", "extends"]);
const REMOTE = new Set(["requests", "publishes", "consumes"]);

/** Seen from a service or a layer, a folder that is only partly in it shows only that part. */
export function inside(model, node, group) {
  const members =
    model.detail(node, "members") ??
    model.detail(group, "members")?.filter((member) => member !== node && model.holds(node, member));
  if (members?.length > 1) return scattered(model, members);
  const parts = opened(model, members?.[0] ?? node, (part) => model.total("file", part));
  if (!parts.length && members?.length) return scattered(model, members);
  const [[home]] = [...Map.groupBy(parts, (part) => model.parent[part])]
    .sort((a, b) => b[1].length - a[1].length)
    .concat([[node]]);
  const boxes = parts.map((part) => boxOf(model, part, { lines: [located(model, part, home)] }));
  tellApart(model, boxes);
  return {
    boxes,
    arrows: dependencies(model, boxes),
    hasCycles: true,
    unit: parts.some((part) => model.isFolder(part)) ? "imports" : "uses",
  };
}

/** Subtrees from all over the code. Too many are gathered under the folders where their paths part. */
function scattered(model, members) {
  const common = model.common(Math.min(...members), Math.max(...members));
  const branchOf = (member) => model.lineage(member)[model.lineage(common).length];
  const boxes = [...Map.groupBy(members, members.length > MAX_SCATTERED ? branchOf : (member) => member)].map(
    ([node, nodes]) => {
      const sum = (total) => nodes.reduce((sum, member) => sum + model.total(total, member), 0);
      const lines = [members.includes(node) ? located(model, node, common) : count("file", sum("file"))];
      return boxOf(model, node, { nodes, lines, size: sum("lines") });
    },
  );
  tellApart(model, boxes);
  return { boxes, arrows: dependencies(model, boxes), hasCycles: true, unit: "imports" };
}

/** Folders and files of one name get as much of their path as shows the difference. */
function tellApart(model, boxes) {
  for (const namesakes of Map.groupBy(boxes, (box) => box.label).values()) {
    const paths = namesakes.map((box) => model.file(box.node).split("/"));
    for (const [at, box] of namesakes.length > 1 ? namesakes.entries() : []) {
      const own = paths[at].findLast((folder) =>
        paths.every((other, otherAt) => otherAt === at || !other.includes(folder)),
      );
      if (own) box.label = `${own}/${box.label}`;
    }
  }
}

export function layers(model) {
  const boxes = model.all("layer").map((node) => boxOf(model, node));
  return { boxes, arrows: dependencies(model, boxes), hasCycles: true, unit: "imports" };
}

/** A node's parts. One that has no siblings, or holds much of a sparse view, gives way to its own. */
function opened(model, node, weigh) {
  const partsOf = (outer) => model.parts(outer).filter((part) => !model.isFolder(part) || weigh(part));
  let parts = partsOf(node);
  while (parts.length === 1 && partsOf(parts[0]).length) parts = partsOf(parts[0]);
  const whole = parts.reduce((sum, part) => sum + weigh(part), 0);
  const canOpen = (part) =>
    model.kind[part] === "package" &&
    weigh(part) >= MIN_SHARE_TO_OPEN * whole &&
    partsOf(part).some((inner) => model.isFolder(inner)) &&
    parts.length + partsOf(part).length <= MAX_OPENED;
  while (parts.length < ENOUGH_BOXES && parts.some(canOpen)) {
    const largest = parts.filter(canOpen).sort((a, b) => weigh(b) - weigh(a))[0];
    parts = parts.flatMap((part) => (part === largest ? partsOf(part) : part));
  }
  return parts;
}

/** Its size, after its folder unless that is the one which most of the view is in. */
function located(model, part, node, size = summary(model, part)) {
  const parent = model.parent[part];
  const isNested = parent !== node && parent > ROOT && model.isFolder(parent) && model.kind[part] !== "files";
  return isNested ? `${model.name[parent].split("/").at(-1)} · ${size}` : size;
}

/** Imports where a folder is at either end, as `layers` counts them. Between files and symbols, each use. */
function dependencies(model, boxes) {
  const owners = model.owners(boxes.map((box) => box.nodes));
  const coarse = new Set(boxes.filter((box) => box.look === "layer" || model.isFolder(box.node)));
  const [arrows, fallbacks] = [new Arrows(), new Arrows()];
  const { source, target } = model.edges;
  for (let edge = 0; edge < source.length; edge++) {
    const [from, to] = [boxes[owners[source[edge]]], boxes[owners[target[edge]]]];
    if (!from || !to || from === to) continue;
    const kind = model.edgeKind(edge);
    const isFine = !coarse.has(from) && !coarse.has(to);
    if (isFine ? USES.has(kind) : kind === "imports") arrows.add(from, to, model.place(edge));
    else if (kind === "imports" || kind === "requests") fallbacks.add(from, to, model.place(edge), arrowLook(kind));
  }
  return [...arrows.list(), ...fallbacks.list().filter(({ from, to }) => !arrows.has(from, to))];
}

/** What uses a node, and what it uses, each at the node's own level. */
export function neighbours(model, node) {
  const centre = boxOf(model, node, { label: model.title(node), isCentre: true });
  const isGroup = model.kind[node] === "service" || model.kind[node] === "layer";
  if (isGroup) {
    const whole = model.kind[node] === "layer" ? layers(model) : everyLink(model);
    const arrows = whole.arrows.filter(({ from, to }) => from.node === node || to.node === node);
    const boxes = [...new Set(arrows.flatMap(({ from, to }) => [from, to]))];
    Object.assign(boxes.find((box) => box.node === node) ?? {}, { isCentre: true });
    return { boxes: boxes.length ? boxes : [centre], arrows, unit: whole.unit };
  }
  const isFolder = model.isFolder(node);
  const boxes = new Map();
  const boxFor = (other) => {
    const peer = peerOf(model, node, other);
    if (!boxes.has(peer))
      boxes.set(
        peer,
        boxOf(model, peer, { label: model.title(peer), lines: [located(model, peer, model.parent[node])] }),
      );
    return boxes.get(peer);
  };
  const [arrows, imports] = [new Arrows(), new Arrows()];
  const { source, target } = model.edges;
  for (let edge = 0; edge < source.length; edge++) {
    const leaves = model.holds(node, source[edge]);
    if (leaves === model.holds(node, target[edge])) continue;
    const other = leaves ? target[edge] : source[edge];
    const kind = model.edgeKind(edge);
    if (model.kind[other] === "test" || model.kind[other] === "library" || model.holds(other, node)) continue;
    if (isFolder && kind !== "imports" && !REMOTE.has(kind)) continue;
    const ends = leaves ? [centre, boxFor(other)] : [boxFor(other), centre];
    (kind === "imports" && !isFolder ? imports : arrows).add(...ends, model.place(edge), arrowLook(kind));
  }
  tellApart(model, [...boxes.values()]);
  const all = [...arrows.list(), ...imports.list().filter(({ from, to }) => !arrows.has(from, to))];
  return { boxes: [centre, ...boxes.values()], arrows: all, unit: isFolder ? "imports" : "uses" };
}

function peerOf(model, node, other) {
  if (model.isFolder(node)) {
    const lineage = model.lineage(other);
    return lineage[lineage.indexOf(model.common(node, other)) + 1];
  }
  if (model.kind[node] === "file") return model.enclosing(other, "file");
  return model.kind[node] === "type" ? model.enclosing(other, "type") : other;
}
