// The scene of services.

import { Arrows, boxOf } from "./boxes.js";
import { say } from "./words.js";

const CROWD = 16;
const MANY_SERVICES = 8;
const CALL_LINKS = new Set(["httpLink", "grpcLink", "dubboLink"]);

/** Nearly everything is linked to a registry or a gateway. In a crowd those arrows are `quiet`: drawn only on request. */
export function services(model) {
  const { boxes, arrows } = everyLink(model);
  const touching = (box) => arrows.filter(({ from, to }) => from === box || to === box);
  for (const arrow of arrows) arrow.busyness = touching(arrow.from).length * touching(arrow.to).length;
  for (const box of arrows.length > CROWD ? boxes : []) {
    box.isEntry = model.detail(box.node, "kind") === "gateway";
    const routes = touching(box).filter(({ from, places }) => from === box && places[0].kind === "routeLink");
    const quiet = box.look === "platform" ? touching(box) : routes.length > CROWD ? routes : [];
    for (const arrow of quiet) arrow.quiet = true;
    if (quiet.length) box.lines.push(say(box.look === "platform" ? "linkedTo" : "routesTo", quiet.length));
  }
  const scene = { boxes, arrows, unit: "links" };
  return scene.boxes.filter((box) => box.size).length > CROWD ? withPrivateStoresInside(scene) : scene;
}

/** Whether the services say more than the code's own map. */
export function isSystem(model) {
  const isBuilt = (service) => model.detail(service, "members");
  const links = model.links.filter(({ source, target, guessed }) => isBuilt(source) && isBuilt(target) && !guessed);
  return (
    new Set(links.map(({ source, target }) => `${source} ${target}`)).size > 1 ||
    model.all("service").filter(isBuilt).length > MANY_SERVICES
  );
}

export function everyLink(model) {
  const boxes = new Map(model.all("service").map((node) => [node, boxOf(model, node)]));
  const arrows = new Arrows();
  for (const link of model.links) arrows.add(boxes.get(link.source), boxes.get(link.target), link);
  const labelled = arrows.list().map((arrow) => {
    const { kind } = arrow.places[0];
    return { ...arrow, label: kind === "dataLink" ? "" : say(kind), isAcyclic: !CALL_LINKS.has(kind) };
  });
  return { boxes: [...boxes.values()], arrows: labelled, unit: "links" };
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
