// The lines of arrows. Each runs straight through a rank and bends between ranks, so that it crosses no box.

import { labelOf, labelWidth } from "./layout.js";
import { weightOf } from "./overlays.js";
import { axes, nearest } from "./spacing.js";

const HEAD = 7;
const [MIN_STROKE, MAX_STROKE] = [1.1, 3.6];
const PORT_GAP = 13;
const LABEL_HEIGHT = 14;
const SAMPLE_GAP = 7;
const MAX_SPOTS = 24;
const CELL = 48;

/** Pairs of an arrow and its {line, head, label, stroke}, lightest first so that the heavy ones lie on top. */
export function curves(placed) {
  const { along, across, depth } = axes(placed.isSideways);
  const point = (a, b) => ({ [along]: a, [across]: b });
  const written = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const ports = portsOf(placed);
  const heaviest = Math.max(12, ...[...placed.routes.keys()].map(weightOf));
  const heavyFirst = [...placed.routes].sort(([a], [b]) => !!b.isWrong - !!a.isWrong || weightOf(b) - weightOf(a));
  const shapes = heavyFirst.map(([arrow, bends]) => {
    const [from, to] = [placed.frames.get(arrow.from), placed.frames.get(arrow.to)];
    const way = Math.sign(to[along] - from[along]);
    const stops = [{ ...from, [across]: ports.get(arrow).from }, ...bends, { ...to, [across]: ports.get(arrow).to }];
    const tip = point(to[along] - (way * to[depth]) / 2, ports.get(arrow).to);
    const base = point(tip[along] - way * HEAD, tip[across]);
    const segments = stops.slice(1).map((stop, at) => {
      const start = point(stops[at][along] + way * stops[at].reach, stops[at][across]);
      const end = point(stop[along] - way * (stop.reach + (at === bends.length ? HEAD : 0)), stop[across]);
      const pull = 0.55 * (end[along] - start[along]);
      return [start, point(start[along] + pull, start[across]), point(end[along] - pull, end[across]), end];
    });
    const first = point(from[along] + (way * from[depth]) / 2, ports.get(arrow).from);
    const line = `M${written(first)}${segments.map(([start, ...rest]) => `L${written(start)}C${rest.map(written).join(" ")}`).join("")}L${written(base)}`;
    const stroke = MIN_STROKE + (MAX_STROKE - MIN_STROKE) * Math.sqrt((weightOf(arrow) - 1) / heaviest);
    const corners = [-1, 1].map((side) => point(base[along], base[across] + side * (2.8 + stroke / 2)));
    return [arrow, { line, head: `M${[tip, ...corners].map(written).join("L")}Z`, stroke, points: pointsOn(segments) }];
  });
  const taken = [...placed.frames.values()];
  const cells = Map.groupBy(
    shapes.flatMap(([, shape]) => shape.points),
    ({ x, y }) => cellAt(x, y),
  );
  for (const [arrow, shape] of shapes) shape.label = labelOf(arrow) && clearest(arrow, shape.points, cells, taken);
  return shapes.reverse();
}

/** Where each arrow meets its boxes: towards its other end, and clear of the others. */
function portsOf({ frames, routes, isSideways }) {
  const { along, across, breadth } = axes(isSideways);
  const ports = new Map([...routes.keys()].map((arrow) => [arrow, {}]));
  for (const [box, frame] of frames) {
    const ends = [...routes].flatMap(([arrow, bends]) => {
      if (arrow.from === box) return { arrow, end: "from", next: bends[0] ?? frames.get(arrow.to) };
      return arrow.to === box ? { arrow, end: "to", next: bends.at(-1) ?? frames.get(arrow.from) } : [];
    });
    for (const side of Map.groupBy(ends, ({ next }) => next[along] > frame[along]).values()) {
      const reach = frame[breadth] / 2 - 12;
      const step = Math.min(PORT_GAP, (2 * reach) / side.length);
      side.sort(
        (a, b) =>
          a.next[across] - b.next[across] || [...routes.keys()].indexOf(a.arrow) - [...routes.keys()].indexOf(b.arrow),
      );
      const wanted = side.map(({ next }) =>
        Math.max(-reach, Math.min(reach, (next[across] - frame[across]) / (next.width ? 2 : 1))),
      );
      nearest(
        wanted,
        side.map(() => step),
      ).forEach((offset, at) => {
        const within = Math.max(-reach + at * step, Math.min(reach - (side.length - 1 - at) * step, offset));
        ports.get(side[at].arrow)[side[at].end] = frame[across] + within;
      });
    }
  }
  return ports;
}

function cellAt(x, y) {
  return Math.floor(x / CELL) * 10_000 + Math.floor(y / CELL);
}

function pointsOn(segments) {
  const straights = segments.slice(1).map(([start], at) => [segments[at][3], segments[at][3], start, start]);
  return segments
    .flatMap((segment, at) => [segment, straights[at]])
    .filter(Boolean)
    .flatMap((controls) => {
      const steps = Math.ceil(Math.hypot(controls[3].x - controls[0].x, controls[3].y - controls[0].y) / SAMPLE_GAP);
      return Array.from({ length: steps }, (_, step) => {
        const t = (step + 0.5) / steps;
        const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t ** 2 * (1 - t), t ** 3];
        const blend = (axis) => controls.reduce((sum, control, at) => sum + weights[at] * control[axis], 0);
        return { x: blend("x"), y: blend("y"), width: 2, height: 2 };
      });
    });
}

/** Where the label covers no box and no other label, and the least of other lines. With no such place it is left out. */
function clearest(arrow, points, cells, taken) {
  const size = { width: labelWidth(arrow) + 6, height: LABEL_HEIGHT };
  const overlaps = (a, b) =>
    2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;
  const own = new Set(points);
  const near = ({ x, y }) =>
    [-CELL, CELL].flatMap((dx) => [-CELL, CELL].flatMap((dy) => cells.get(cellAt(x + dx / 2, y + dy / 2)) ?? []));
  const stride = Math.ceil(points.length / MAX_SPOTS);
  const spots = points
    .map(({ x, y }, at) => ({ x, y, ...size, offCentre: Math.abs(at / points.length - 0.5) }))
    .filter(
      (spot, at) => at % stride === 0 && spot.x > spot.width / 2 && !taken.some((other) => overlaps(spot, other)),
    );
  for (const spot of spots)
    spot.cost = spot.offCentre + near(spot).filter((point) => !own.has(point) && overlaps(spot, point)).length;
  const [best] = spots.sort((a, b) => a.cost - b.cost);
  if (best) taken.push(best);
  return best;
}
