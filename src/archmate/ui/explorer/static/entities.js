// The scenes of entities and their relations.

import { Arrows, boxOf } from "./boxes.js";
import { count, say } from "./words.js";

const MAX_WITH_FIELDS = 8;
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
      const most = folders.find(
        (part) => 2 * model.total("entity", part) > all.length && !holding(part).every(isLoose),
      );
      if (most === undefined) break;
      folders = folders.flatMap((part) => (part === most ? holding(part) : part));
    }
    folders = folders.filter(
      (part) => !isLoose(part) && model.total("entity", part) > 1 && model.total("entity", part) < all.length,
    );
  }
  const drawn = drawnRelations(model);
  const degrees = Map.groupBy(
    drawn.flatMap(({ source, target }) => [source, target]),
    (entity) => entity,
  );
  const grouped = folders.map((part) => {
    const held = model
      .all("entity", part)
      .sort((a, b) => (degrees.get(b)?.length ?? 0) - (degrees.get(a)?.length ?? 0));
    return boxOf(model, part, {
      view: "entities",
      lines: [count("entity", held.length), `${model.name[held[0]]}, …`],
      size: held.length,
    });
  });
  const loose = all.filter((entity) => !folders.some((part) => model.holds(part, entity)));
  const boxes = [...grouped, ...loose.map((entity) => entityBox(model, entity, all.length <= MAX_WITH_FIELDS))];
  return { boxes, arrows: relations(model, boxes, drawn), unit: "relations" };
}

/** An arrow from nearly every entity to one base class would say little and hide the rest. The list has them. */
function drawnRelations(model) {
  const heirs = Map.groupBy(
    model.relations.filter(({ kind }) => kind === "inherits"),
    ({ target }) => target,
  );
  return model.relations.filter(({ kind, target }) => kind !== "inherits" || heirs.get(target).length <= MAX_HEIRS);
}

export function relatedEntities(model, node) {
  const own = model.relations.filter(({ source, target }) => source === node || target === node);
  const others = new Set(own.flatMap(({ source, target }) => [source, target]).filter((other) => other !== node));
  const boxes = [
    { ...entityBox(model, node, true), isCentre: true },
    ...[...others].map((other) => entityBox(model, other)),
  ];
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
    arrows.add(
      boxes[owners[relation.source]],
      boxes[owners[relation.target]],
      relation,
      relation.kind === "inherits" ? "inherits" : "",
    );
  return arrows.list().map((arrow) => {
    const isSingle = arrow.places.length === 1 && arrow.from.look === "entity" && arrow.to.look === "entity";
    const onlyInherits = arrow.places.every(({ kind }) => kind === "inherits");
    return {
      ...arrow,
      look: onlyInherits ? "inherits" : "",
      label: isSingle ? (CARDINALITIES[arrow.places[0].kind] ?? "") : undefined,
    };
  });
}
