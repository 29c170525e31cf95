// The scenes of structure: services, layers, the inside of anything, and its neighbours.

import { arrowLook, Arrows, boxOf, summary } from "./boxes.js";
import { ROOT } from "./model.js";
import { count, say } from "./words.js";

const ENOUGH_BOXES = 8;
const MAX_OPENED = 24;
const MIN_SHARE_TO_OPEN = 0.4;
const CROWD = 16;
const CALL_LINKS = new Set(["httpLink", "grpcLink", "dubboLink"]);
const USES = new Set(["calls", "references", "extends"]);
const REMOTE = new Set(["requests", "publishes", "consumes"]);

export function inside(model, node) {
  const parts = opened(model, node, (part) => model.total("file", part));
  const [[home]] = [...Map.groupBy(parts, (part) => model.parent[part])].sort((a, b) => b[1].length - a[1].length).concat([[node]]);
  const boxes = parts.map((part) => boxOf(model, part, { lines: [located(model, part, model.kind[node] === "layer" ? node : home)] }));
  tellApart(model, boxes);
  return { boxes, arrows: dependencies(model, boxes), hasCycles: true, unit: parts.some((part) => model.isFolder(part)) ? "imports" : "uses" };
}

/** Folders and files of one name get as much of their path as shows the difference. */
function tellApart(model, boxes) {
  for (const namesakes of Map.groupBy(boxes, (box) => box.label).values()) {
    const paths = namesakes.map((box) => model.file(box.node).split("/"));
    for (const [at, box] of namesakes.length > 1 ? namesakes.entries() : []) {
      const own = paths[at].findLast((folder) => paths.every((other, otherAt) => otherAt === at || !other.includes(folder)));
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
  const isNamesake = model.kind[node] === "layer";
  const outer = isNamesake ? model.enclosing(parent, "module") : parent;
  return isNested ? `${model.name[outer === ROOT ? parent : outer].split("/").at(-1)} · ${size}` : size;
}

/** Imports where a folder is at either end, as `layers` counts them. Between files and symbols, each use. */
function dependencies(model, boxes, isWanted = () => true) {
  const owners = model.owners(boxes.map((box) => box.nodes));
  const isCoarse = (box) => box.nodes.some((node) => model.isFolder(node)) || box.look === "layer";
  const [arrows, fallbacks] = [new Arrows(), new Arrows()];
  const { source, target } = model.edges;
  for (let edge = 0; edge < source.length; edge++) {
    const [from, to] = [boxes[owners[source[edge]]], boxes[owners[target[edge]]]];
    if (!from || !to || from === to || !isWanted(from, to)) continue;
    const kind = model.edgeKind(edge);
    const isFine = !isCoarse(from) && !isCoarse(to);
    if (isFine ? USES.has(kind) : kind === "imports") arrows.add(from, to, model.place(edge));
    else if (kind === "imports" || kind === "requests") fallbacks.add(from, to, model.place(edge), arrowLook(kind));
  }
  return [...arrows.list(), ...fallbacks.list().filter(({ from, to }) => !arrows.has(from, to))];
}

/** Nearly everything is linked to a registry or a gateway. In a crowd those arrows are `quiet`: drawn only on request. */
export function services(model) {
  const boxes = new Map(model.all("service").map((node) => [node, boxOf(model, node)]));
  const arrows = serviceLinks(model, boxes);
  const touching = (box) => arrows.filter(({ from, to }) => from === box || to === box);
  for (const arrow of arrows) arrow.busyness = touching(arrow.from).length + touching(arrow.to).length;
  for (const box of arrows.length > CROWD ? boxes.values() : []) {
    box.isEntry = model.detail(box.node, "kind") === "gateway";
    const routes = touching(box).filter(({ from, places }) => from === box && places[0].kind === "routeLink");
    const quiet = box.look === "platform" ? touching(box) : routes.length > CROWD ? routes : [];
    for (const arrow of quiet) arrow.quiet = true;
    if (quiet.length) box.lines.push(say(box.look === "platform" ? "linkedTo" : "routesTo", quiet.length));
  }
  const scene = { boxes: [...boxes.values()], arrows, unit: "links" };
  return scene.boxes.filter((box) => box.size).length > CROWD ? withPrivateStoresInside(scene) : scene;
}

/** Whether the services say more than the code's own map. */
export function isSystem(model) {
  const isBuilt = (service) => model.detail(service, "members");
  const links = model.links.filter(({ source, target, guessed }) => isBuilt(source) && isBuilt(target) && !guessed);
  return new Set(links.map(({ source, target }) => `${source} ${target}`)).size > 1 || model.all("service").filter(isBuilt).length > ENOUGH_BOXES;
}

function serviceLinks(model, boxes) {
  const arrows = new Arrows();
  for (const link of model.links) arrows.add(boxes.get(link.source), boxes.get(link.target), link);
  return arrows.list().map((arrow) => {
    const { kind } = arrow.places[0];
    return { ...arrow, label: kind === "dataLink" ? "" : say(kind), isAcyclic: !CALL_LINKS.has(kind) };
  });
}

function withPrivateStoresInside({ boxes, arrows, unit }) {
  const stores = new Set();
  for (const { from, to } of arrows) {
    if (to.look !== "store" || arrows.filter((arrow) => arrow.from === to || arrow.to === to).length > 1) continue;
    from.lines = [...from.lines.filter((line) => line.startsWith("+")), `+ ${to.label}`];
    stores.add(to);
  }
  return { boxes: boxes.filter((box) => !stores.has(box)), arrows: arrows.filter(({ to }) => !stores.has(to)), unit };
}

/** What uses a node, and what it uses, each at the node's own level. */
export function neighbours(model, node) {
  const centre = boxOf(model, node, { label: model.title(node), isCentre: true });
  const isGroup = model.kind[node] === "service" || model.kind[node] === "layer";
  if (isGroup) {
    const whole = model.kind[node] === "layer" ? layers(model).arrows : serviceLinks(model, new Map(model.all("service").map((other) => [other, boxOf(model, other)])));
    const arrows = whole.filter(({ from, to }) => from.node === node || to.node === node);
    const boxes = [...new Set(arrows.flatMap(({ from, to }) => [from, to]))];
    Object.assign(boxes.find((box) => box.node === node) ?? {}, { isCentre: true });
    return { boxes: boxes.length ? boxes : [centre], arrows, unit: "links" };
  }
  const isFolder = model.isFolder(node);
  const boxes = new Map();
  const boxFor = (other) => {
    const peer = peerOf(model, node, other);
    if (!boxes.has(peer)) boxes.set(peer, boxOf(model, peer, { label: model.title(peer), lines: [located(model, peer, model.parent[node])] }));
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

const MAX_ENTITIES = 30;
const MAX_HEIRS = 8;
const MAX_FIELDS = 6;
const CARDINALITIES = { "one-to-one": "1:1", "one-to-many": "1:n", "many-to-one": "n:1", "many-to-many": "n:m" };

/** Entities and their relations. Many are grouped by the folders that hold them. */
export function entities(model, node) {
  const all = model.all("entity", node);
  let folders = [];
  if (all.length > MAX_ENTITIES) {
    const isLoose = (part) => !model.isFolder(part);
    const holding = (outer) => model.parts(outer).filter((part) => model.total("entity", part));
    folders = holding(node);
    for (;;) {
      const most = folders.find((part) => 2 * model.total("entity", part) > all.length && !holding(part).every(isLoose));
      if (most === undefined) break;
      folders = folders.flatMap((part) => (part === most ? holding(part) : part));
    }
    folders = folders.filter((part) => !isLoose(part) && model.total("entity", part) > 1 && model.total("entity", part) < all.length);
  }
  const drawn = drawnRelations(model);
  const degrees = Map.groupBy(drawn.flatMap(({ source, target }) => [source, target]), (entity) => entity);
  const grouped = folders.map((part) => {
    const held = model.all("entity", part).sort((a, b) => (degrees.get(b)?.length ?? 0) - (degrees.get(a)?.length ?? 0));
    return boxOf(model, part, { view: "entities", lines: [count("entity", held.length), `${model.name[held[0]]}, …`], size: held.length });
  });
  const loose = all.filter((entity) => !folders.some((part) => model.holds(part, entity)));
  const boxes = [...grouped, ...loose.map((entity) => entityBox(model, entity, all.length <= ENOUGH_BOXES))];
  return { boxes, arrows: relations(model, boxes, drawn), unit: "relations" };
}

/** An arrow from nearly every entity to one base class would say little and hide the rest. The list has them. */
function drawnRelations(model) {
  const heirs = Map.groupBy(model.relations.filter(({ kind }) => kind === "inherits"), ({ target }) => target);
  return model.relations.filter(({ kind, target }) => kind !== "inherits" || heirs.get(target).length <= MAX_HEIRS);
}

export function relatedEntities(model, node) {
  const own = model.relations.filter(({ source, target }) => source === node || target === node);
  const others = new Set(own.flatMap(({ source, target }) => [source, target]).filter((other) => other !== node));
  const boxes = [{ ...entityBox(model, node, true), isCentre: true }, ...[...others].map((other) => entityBox(model, other))];
  return { boxes, arrows: relations(model, boxes, own), unit: "relations" };
}

function entityBox(model, node, withFields) {
  const fields = (model.detail(node, "fields") ?? []).filter((field) => !field.inherited);
  const lines = fields.slice(0, MAX_FIELDS).map(signature);
  if (fields.length > MAX_FIELDS) lines.push(say("andMore", fields.length - MAX_FIELDS));
  return boxOf(model, node, { lines: withFields ? lines : [count("field", fields.length)], size: fields.length });
}

export function signature({ name, type }) {
  return type ? `${name}: ${type}` : name;
}

export function relationName({ kind, field }) {
  return kind === "inherits" ? say("inherits") : `${field} ${CARDINALITIES[kind] ?? ""}`.trim();
}

function relations(model, boxes, wanted) {
  const owners = model.owners(boxes.map((box) => box.nodes));
  const arrows = new Arrows();
  for (const relation of wanted)
    arrows.add(boxes[owners[relation.source]], boxes[owners[relation.target]], relation, relation.kind === "inherits" ? "inherits" : "");
  return arrows.list().map((arrow) => {
    const isSingle = arrow.places.length === 1 && arrow.from.look === "entity" && arrow.to.look === "entity";
    const onlyInherits = arrow.places.every(({ kind }) => kind === "inherits");
    return { ...arrow, look: onlyInherits ? "inherits" : "", label: isSingle ? (CARDINALITIES[arrow.places[0].kind] ?? "") : undefined };
  });
}
