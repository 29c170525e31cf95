// An arranged scene as SVG. Every box and arrow is a link, so the keyboard reaches it.

import { svg } from "./dom.js";
import { DETAIL_LINE, FONT, labelOf, TITLE_LINE } from "./layout.js";
import { weightOf } from "./overlays.js";
import { count } from "./words.js";

const HEAD = 8;
const MAX_STROKE = 3.6;
const ROUND = new Set(["endpoint", "job", "topic", "broker"]);
const EXPORTED_STYLES = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "font-size", "font-weight", "text-anchor", "paint-order", "opacity"];

export function drawn(placed, undrawn, { boxLink, arrowLink, chosen }) {
  const { width, height, frames, routes } = placed;
  const ports = portsOf(placed);
  const heaviest = Math.max(8, ...[...routes.keys()].map(weightOf));
  const boxes = new Map([...frames].map(([box, frame]) => [box, boxElement(box, frame, boxLink(box))]));
  const arrows = new Map(
    [...routes].map(([arrow, route]) => {
      const points = [ports.get(arrow).from, ...route.bends, ports.get(arrow).to];
      const stroke = 1.1 + (MAX_STROKE - 1.1) * Math.sqrt((weightOf(arrow) - 1) / heaviest);
      const element = arrowElement(arrow, points, route.label, stroke, placed.isSideways, arrowLink(arrow));
      element.classList.toggle("chosen", chosen(arrow));
      return [arrow, element];
    }),
  );
  const inReadingOrder = [...frames.keys()].sort((a, b) => frames.get(a).y - frames.get(b).y || frames.get(a).x - frames.get(b).x);
  const picture = svg("svg.x-picture", { viewBox: `0 0 ${width} ${height}`, role: "group" }, inReadingOrder.map((box) => boxes.get(box)), [...arrows.values()]);
  for (const [box, element] of boxes) {
    const touching = [...routes.keys(), ...undrawn].filter(({ from, to }) => from === box || to === box);
    const lit = [element, ...touching.flatMap((arrow) => [arrows.get(arrow), boxes.get(arrow.from), boxes.get(arrow.to)])].filter(Boolean);
    const light = (isOn) => () => {
      picture.classList.toggle("dimmed", isOn && touching.length > 0);
      for (const other of lit) other.classList.toggle("lit", isOn);
    };
    for (const [event, isOn] of [["pointermove", true], ["pointerleave", false], ["focus", true], ["blur", false]]) element.addEventListener(event, light(isOn));
  }
  picture.addEventListener("keydown", (event) => stepToNearest(event, [...boxes.values()]));
  return picture;
}

function boxElement(box, { x, y, width, height, title, lines }, link) {
  const top = y - (title.length * TITLE_LINE + lines.length * DETAIL_LINE) / 2;
  const frame = { x: x - width / 2, y: y - height / 2, width, height, rx: ROUND.has(box.look) ? 18 : 6 };
  const badgeWidth = 12 + 7 * (box.badge?.text.length ?? 0);
  const description = [box.label, ...box.lines, box.badge?.title].filter(Boolean).join(", ");
  return svg(
    `a.x-box.is-${box.look}.${box.mark ?? ""}.${box.isCentre ? "centre" : ""}`,
    { ...link, "aria-label": description },
    svg("title", description),
    box.look === "group" && svg("rect", { ...frame, x: frame.x + 4, y: frame.y + 4 }),
    svg("rect", frame),
    title.map((line, at) => svg("text.name", { x, y: top + (at + 0.78) * TITLE_LINE }, line)),
    lines.map((line, at) => svg("text", { x, y: top + title.length * TITLE_LINE + (at + 0.8) * DETAIL_LINE }, line)),
    box.badge &&
      svg(
        "g.badge",
        svg("rect", { x: frame.x + width - badgeWidth + 6, y: frame.y - 9, width: badgeWidth, height: 17, rx: 8.5 }),
        svg("text", { x: frame.x + width + 6 - badgeWidth / 2, y: frame.y + 4 }, box.badge.text),
      ),
  );
}

/** Arrows are spread along the side of a box that they meet, in the order in which they come. */
function portsOf({ frames, routes, isSideways }) {
  const [along, across, depth, breadth] = isSideways ? ["x", "y", "width", "height"] : ["y", "x", "height", "width"];
  const ports = new Map([...routes.keys()].map((arrow) => [arrow, {}]));
  for (const [box, frame] of frames) {
    const ends = [...routes].flatMap(([arrow, { bends }]) =>
      arrow.from === box ? { arrow, end: "from", next: bends[0] } : arrow.to === box ? { arrow, end: "to", next: bends.at(-1) } : [],
    );
    for (const [side, sameSide] of Map.groupBy(ends, ({ next }) => Math.sign(next[along] - frame[along]))) {
      const step = Math.min(18, (frame[breadth] - 14) / sameSide.length);
      sameSide.sort((a, b) => a.next[across] - b.next[across]).forEach(({ arrow, end }, at) => {
        ports.get(arrow)[end] = {
          [along]: frame[along] + (side * frame[depth]) / 2,
          [across]: frame[across] + (at - (sameSide.length - 1) / 2) * step,
        };
      });
    }
  }
  return ports;
}

function arrowElement(arrow, points, labelAt, stroke, isSideways, link) {
  const tip = points.at(-1);
  const [dx, dy] = isSideways ? [Math.sign(tip.x - points.at(-2).x), 0] : [0, Math.sign(tip.y - points.at(-2).y)];
  const base = { x: tip.x - dx * HEAD, y: tip.y - dy * HEAD };
  const half = 3.2 + stroke / 2;
  const line = curve([...points.slice(0, -1), base], isSideways);
  const isGuessed = arrow.places.every((place) => place.guessed);
  const description = `${arrow.from.label} → ${arrow.to.label}, ${count("place", weightOf(arrow))}`;
  return svg(
    `a.x-arrow.${arrow.look}.${arrow.isWrong ? "wrong" : ""}.${isGuessed ? "guessed" : ""}`,
    { ...link, "aria-label": description },
    svg("title", description),
    svg("path.target", { d: line }),
    svg("path.line", { d: line, "stroke-width": stroke.toFixed(1) }),
    svg("path.head", { d: `M${tip.x} ${tip.y}L${base.x - dy * half} ${base.y + dx * half}L${base.x + dy * half} ${base.y - dx * half}Z` }),
    labelOf(arrow) && svg("text", { x: labelAt.x, y: labelAt.y + 4 }, labelOf(arrow)),
  );
}

/** A smooth line through the points, which meets each box squarely and never overshoots sideways. */
function curve(points, isSideways) {
  const [along, across] = isSideways ? ["x", "y"] : ["y", "x"];
  const chord = (at) => (points[at + 1][across] - points[at][across]) / (points[at + 1][along] - points[at][along] || 1);
  const slopes = points.map((_, at) => {
    if (at === 0 || at === points.length - 1 || chord(at - 1) * chord(at) <= 0) return 0;
    return (2 * chord(at - 1) * chord(at)) / (chord(at - 1) + chord(at));
  });
  const written = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const handle = (at, reach) => written({ [along]: points[at][along] + reach, [across]: points[at][across] + reach * slopes[at] });
  const segments = points.slice(1).map((point, at) => {
    const reach = 0.42 * (point[along] - points[at][along]);
    return `C${handle(at, reach)} ${handle(at + 1, -reach)} ${written(point)}`;
  });
  return `M${written(points[0])}${segments.join("")}`;
}

function stepToNearest(event, boxes) {
  const [dx, dy] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
  if (dx === undefined || event.altKey || event.metaKey) return;
  const middle = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  };
  const from = middle(event.target);
  const distance = (box) => {
    const [x, y] = [middle(box).x - from.x, middle(box).y - from.y];
    return x * dx + y * dy > 10 ? x * dx + y * dy + 2 * Math.abs(x * dy + y * dx) : Infinity;
  };
  const nearest = boxes.filter((box) => distance(box) < Infinity).sort((a, b) => distance(a) - distance(b))[0];
  if (!nearest) return;
  event.preventDefault();
  nearest.focus();
}

/** The picture as a file, with its present colours and without its links. */
export function standalone(picture) {
  const copy = (element) => {
    if (element.nodeType === Node.TEXT_NODE) return element.data.replace(/[\0-\x1f]/g, " ");
    if (element.matches(".target")) return null;
    const made = svg(element.localName === "a" ? "g" : element.localName, [...element.childNodes].map(copy));
    for (const { name, value } of element.attributes) if (!/^(href|class|style|aria-|data-)/.test(name)) made.setAttribute(name, value);
    const style = getComputedStyle(element);
    if (element.matches("rect, path, text")) for (const name of EXPORTED_STYLES) made.setAttribute(name, style.getPropertyValue(name));
    return made;
  };
  const file = copy(picture);
  const { width, height } = picture.viewBox.baseVal;
  for (const [name, value] of Object.entries({ width, height, "font-family": FONT })) file.setAttribute(name, value);
  file.prepend(svg("rect", { width, height, fill: getComputedStyle(picture.closest(".explorer")).backgroundColor }));
  return new XMLSerializer().serializeToString(file);
}
