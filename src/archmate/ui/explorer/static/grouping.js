// Cutting a scene down to what can be read. Boxes that do not fit become one, and light arrows are counted but not drawn.

import { Arrows } from "./boxes.js";
import { weightOf } from "./overlays.js";
import { say } from "./words.js";

const ARROWS_PER_BOX = 1.1;
const MIN_ARROWS = 16;
const GROUP_ARROWS = 3;
const MAX_ARROWS_ON_REQUEST = 140;
const FEW_MORE = 1.4;

/** Of two that weigh the same, the one between busier boxes. */
const heavierFirst = (a, b) => weightOf(b) - weightOf(a) || (b.busyness ?? 0) - (a.busyness ?? 0);

/** The subject, then what an overlay marks as wrong, then the ends of the heaviest arrows, then the largest. */
export function ranked({ boxes, arrows, isFlow, isBackwards }) {
  const loud = arrows.filter((arrow) => !arrow.quiet).sort(heavierFirst);
  const busiestFirst = loud.toSorted((a, b) => (b.busyness ?? 0) - (a.busyness ?? 0));
  const telling = [...loud.slice(0, 3), ...loud.filter((arrow) => arrow.isWrong), ...busiestFirst];
  const first = isFlow ? nearestResults(boxes, arrows, isBackwards) : telling.flatMap(({ from, to }) => [from, to]);
  return [
    ...new Set([
      ...boxes.filter((box) => box.isCentre || box.isEntry),
      ...first,
      ...boxes.toSorted((a, b) => b.size - a.size),
    ]),
  ];
}

/** Whole paths from the subject, those to written tables first. */
function nearestResults(boxes, arrows, isBackwards) {
  const [near, far] = isBackwards ? ["to", "from"] : ["from", "to"];
  const onward = Map.groupBy(arrows, (arrow) => arrow[near]);
  const paths = new Map(boxes.filter((box) => box.isCentre).map((box) => [box, [box]]));
  for (const [box, path] of paths)
    for (const arrow of onward.get(box) ?? []) if (!paths.has(arrow[far])) paths.set(arrow[far], [...path, arrow[far]]);
  const written = arrows.filter((arrow) => arrow.look === "writes").map((arrow) => arrow.to);
  return [...written, ...[...paths.keys()].filter((box) => box.isResult)].flatMap((box) => paths.get(box) ?? []);
}

/** `skip` boxes have been seen in the view that this one was opened from. */
export function grouped(scene, maxBoxes, skip, allArrows) {
  const order = ranked(scene);
  const centres = order.filter((box) => box.isCentre).slice(0, maxBoxes / 3);
  const others = order.slice(centres.length);
  const room = others.length - skip > maxBoxes ? maxBoxes - 1 : maxBoxes;
  const stand = new Map([...centres, ...others.slice(skip, skip + room)].map((box) => [box, box]));
  const group = (members, label, rest) => {
    const marked = members
      .filter((box) => box.mark)
      .map((box) => box.mark)
      .sort()
      .at(-1);
    const names = members
      .slice(0, 2)
      .map((box) => box.label)
      .join(", ");
    const box = { nodes: [], label, lines: [`${names}, …`], look: "group", rest, mark: marked };
    for (const member of members) stand.set(member, box);
  };
  if (skip) group(others.slice(0, skip), say("firstBoxes", skip), 0);
  if (others.length > skip + room)
    group(others.slice(skip + room), say("moreBoxes", others.length - skip - room), skip + room);

  const [own, joined] = [[], new Arrows()];
  for (const arrow of scene.arrows) {
    const [from, to] = [stand.get(arrow.from), stand.get(arrow.to)];
    if (from === arrow.from && to === arrow.to) own.push(arrow);
    else if (from !== to && (!arrow.quiet || allArrows))
      for (const place of arrow.places) joined.add(from, to, place, "faint");
  }
  const boxes = [...new Set(stand.values())];
  const usual = Math.max(MIN_ARROWS, Math.round(ARROWS_PER_BOX * boxes.length));
  const limit = centres.length || own.length <= FEW_MORE * usual ? Infinity : usual;
  const drawn = allArrows
    ? heaviest(boxes, own, joined.list(), MAX_ARROWS_ON_REQUEST, true)
    : heaviest(boxes, own, joined.list(), limit);
  return { boxes, arrows: drawn, undrawn: [...own, ...joined.list()].filter((arrow) => !drawn.includes(arrow)) };
}

/** Also each box's heaviest arrow, so that none seems to stand alone, and those that an overlay marks. */
function heaviest(boxes, own, joined, limit, withQuiet) {
  const loud = own.filter((arrow) => withQuiet || !arrow.quiet).sort(heavierFirst);
  const kept = new Set([...loud.slice(0, limit), ...loud.filter((arrow) => arrow.isWrong).slice(0, limit)]);
  const toGroups = joined.toSorted(heavierFirst);
  for (const arrow of toGroups.slice(0, GROUP_ARROWS)) kept.add(arrow);
  const all = [...loud, ...toGroups];
  for (const box of boxes) {
    const touching = all.filter(({ from, to }) => from === box || to === box);
    if (touching.length && !touching.some((arrow) => kept.has(arrow))) kept.add(touching[0]);
  }
  return [...kept];
}
