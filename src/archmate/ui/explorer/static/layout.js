// Placing boxes and arrows with dagre, in the direction that best fills the space.

import { Graph, layout } from "./dagre.js";
import { levels, weightOf } from "./overlays.js";
import { GAP, MARGIN, spaced, stretched } from "./spacing.js";

export const TITLE_LINE = 17;
export const DETAIL_LINE = 15;
export const PADDING = 8;
export const FONT = 'system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';
const [TITLE_FONT, DETAIL_FONT] = [`600 13px ${FONT}`, `12px ${FONT}`];
const [MIN_TEXT, MAX_TEXT] = [64, 176];
const MAX_WORD = 250;
const MAX_TITLE_LINES = 3;
const ruler = document.createElement("canvas").getContext("2d");

function measure(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

export function labelWidth(arrow) {
  return measure(labelOf(arrow), DETAIL_FONT);
}

export function labelOf(arrow) {
  return arrow.label ?? (weightOf(arrow) > 1 ? weightOf(arrow).toLocaleString() : "");
}

/** Returns {width, height, frames: Map(box → frame), routes: Map(arrow → bends)}. */
export function arranged(boxes, arrows, space) {
  const sized = new Map(boxes.map((box) => [box, textOf(box)]));
  const linked = new Set(arrows.flatMap(({ from, to }) => [from, to]));
  const connected = boxes.filter((box) => linked.has(box));
  const mean = (side) => connected.reduce((sum, box) => sum + sized.get(box)[side] + GAP, 0) / connected.length;
  const tried = (isSideways, widest) => {
    const placed = layered(connected, arrows, sized, isSideways, widest);
    const loose = boxes.filter((box) => !linked.has(box));
    const room = { width: 0.85 * space.width, height: 0.85 * space.height - (loose.length ? 90 : 0) };
    return withLoose(connected.length ? stretched(placed, room) : placed, loose, sized, space);
  };
  const downwards = tried(false, Math.max(2, Math.floor((0.85 * space.width) / mean("width"))));
  if (downwards.width <= space.width && downwards.height <= space.height) return downwards;
  const sideways = tried(true, Math.max(6, Math.floor((0.9 * space.height) / mean("height"))));
  // Scrolling down is less of a loss than scrolling sideways.
  const fit = ({ width, height }) => Math.min(1, space.width / width) ** 2 * Math.min(1, space.height / height);
  return fit(sideways) > fit(downwards) ? sideways : downwards;
}

function textOf(box) {
  const title = wrapped(box.label);
  const lines = box.lines.map((line) => clipped(line, DETAIL_FONT));
  const widths = [
    ...title.map((line) => measure(line, TITLE_FONT)),
    ...lines.map((line) => measure(line, DETAIL_FONT)),
  ];
  const height = title.length * TITLE_LINE + lines.length * DETAIL_LINE + 2 * PADDING;
  return { title, lines, width: Math.ceil(Math.max(MIN_TEXT, ...widths)) + 3 * PADDING, height };
}

/** A name that is too long loses its middle, since paths differ at their end. */
function wrapped(text) {
  const fits = (line) => measure(line, TITLE_FONT) <= MAX_TEXT;
  const words = text
    .slice(0, 400)
    .split(/(?<=[-_/ ])/)
    .flatMap((word) => (fits(word) ? word : word.split(/(?=\.)|(?<=[a-z])(?=[A-Z])/)));
  for (;;) {
    const lines = [""];
    for (const word of words)
      lines.at(-1) && !fits(lines.at(-1) + word) ? lines.push(word) : (lines[lines.length - 1] += word);
    if (lines.length <= MAX_TITLE_LINES) return lines.map((line) => clipped(line, TITLE_FONT, MAX_WORD));
    words.splice(1, words[1] === "…/" ? 2 : 1, "…/");
  }
}

function clipped(text, font, limit = MAX_TEXT) {
  let characters = [...text].slice(0, 80);
  if (measure(text, font) <= limit) return text;
  while (measure(`${characters.join("")}…`, font) > limit) characters = characters.slice(0, -1);
  return `${characters.join("")}…`;
}

/** The levels are ours, so that none is wider than the space. dagre orders each, and threads the arrows through them. */
function layered(boxes, arrows, sized, isSideways, widest) {
  const placed = { width: 0, height: 0, frames: new Map(), routes: new Map(), isSideways };
  if (!boxes.length) return placed;
  const level = levels(boxes, arrows, widest);
  pullSourcesDown(level, arrows, widest);
  const graph = new Graph({ multigraph: true }).setGraph({ rankdir: isSideways ? "LR" : "TB" });
  const names = new Map(boxes.map((box, at) => [box, `n${at}`]));
  for (const box of boxes) graph.setNode(names.get(box), { ...sized.get(box) });
  const edges = arrows.map((arrow, at) => {
    const span = level.get(arrow.to) - level.get(arrow.from);
    const ends = (span < 0 ? [arrow.to, arrow.from] : [arrow.from, arrow.to]).map((box) => names.get(box));
    const edge = { minlen: Math.abs(span) };
    graph.setEdge(...ends, edge, `e${at}`);
    return { edge, isReversed: span < 0 };
  });
  layout(graph);
  for (const box of boxes) placed.frames.set(box, graph.node(names.get(box)));
  arrows.forEach((arrow, at) => {
    const bends = edges[at].edge.points.slice(1, -1).filter((_, rank) => rank % 2); // dagre keeps every other rank for labels
    placed.routes.set(arrow, edges[at].isReversed ? bends.reverse() : bends);
  });
  return spaced(placed, arrows.some(labelOf));
}

/** A box that nothing uses stands just above what it uses, and not at the very top. */
function pullSourcesDown(level, arrows, widest) {
  const filled = (wanted) => [...level.values()].filter((other) => other === wanted).length;
  for (const box of [...level.keys()].sort((a, b) => level.get(b) - level.get(a))) {
    const others = arrows.flatMap(({ from, to }) => (from === box ? level.get(to) : to === box ? level.get(from) : []));
    const below = others.filter((other) => other > level.get(box));
    if (2 * below.length <= others.length) continue;
    let wanted = Math.min(...below) - 1;
    while (wanted > level.get(box) && filled(wanted) >= widest) wanted--;
    level.set(box, wanted);
  }
}

/** Boxes with no arrow stand in rows under the rest. */
function withLoose(placed, loose, sized, space) {
  const limit = Math.max(placed.width, space.width) - 2 * MARGIN;
  const widthOf = (row) => row.reduce((sum, box) => sum + sized.get(box).width + GAP, -GAP);
  const rows = [];
  for (const box of loose)
    rows.length && widthOf([...rows.at(-1), box]) <= limit ? rows.at(-1).push(box) : rows.push([box]);
  const width = Math.max(placed.width, ...rows.map((row) => widthOf(row) + 2 * MARGIN));
  const shift = (width - placed.width) / 2;
  const points = [...placed.frames.values(), ...[...placed.routes.values()].flat()];
  for (const point of points) point.x += shift;
  let top = placed.height + (rows.length ? MARGIN : 0);
  for (const row of rows) {
    const height = Math.max(...row.map((box) => sized.get(box).height));
    let left = (width - widthOf(row)) / 2;
    for (const box of row) {
      placed.frames.set(box, { ...sized.get(box), height, x: left + sized.get(box).width / 2, y: top + height / 2 });
      left += sized.get(box).width + GAP;
    }
    top += height + GAP;
  }
  return { ...placed, width, height: top };
}
