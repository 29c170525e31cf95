// An arranged scene as SVG. Every box and arrow is a link, so the keyboard reaches it.

import { curves } from "./curves.js";
import { svg } from "./dom.js";
import { DETAIL_LINE, FONT, labelOf, TITLE_LINE } from "./layout.js";
import { weightOf } from "./overlays.js";
import { count } from "./words.js";

const ROUND = new Set(["endpoint", "job", "topic", "broker"]);
const EXPORTED_STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linejoin",
  "font-size",
  "font-weight",
  "text-anchor",
  "paint-order",
  "opacity",
];

export function drawn(placed, undrawn, { boxLink, arrowLink, chosen }) {
  const { width, height, frames, routes } = placed;
  const boxes = new Map([...frames].map(([box, frame]) => [box, boxElement(box, frame, boxLink(box))]));
  const arrows = new Map(curves(placed).map(([arrow, curve]) => [arrow, arrowElement(arrow, curve, arrowLink(arrow))]));
  for (const [arrow, element] of arrows) element.classList.toggle("chosen", chosen(arrow));
  const inReadingOrder = [...frames.keys()].sort(
    (a, b) => frames.get(a).y - frames.get(b).y || frames.get(a).x - frames.get(b).x,
  );
  const picture = svg(
    "svg.x-picture",
    { viewBox: `0 0 ${width} ${height}`, role: "group" },
    inReadingOrder.map((box) => boxes.get(box)),
    [...arrows.values()],
    [...frames].map(([box, frame]) => box.badge && badge(box, frame)),
  );
  for (const [box, element] of boxes) {
    const touching = [...routes.keys(), ...undrawn].filter(({ from, to }) => from === box || to === box);
    const lit = [
      element,
      ...touching.flatMap((arrow) => [arrows.get(arrow), boxes.get(arrow.from), boxes.get(arrow.to)]),
    ].filter(Boolean);
    const light = (isOn) => () => {
      picture.classList.toggle("dimmed", isOn && touching.length > 0);
      for (const other of lit) other.classList.toggle("lit", isOn);
    };
    for (const [event, isOn] of [
      ["pointermove", true],
      ["pointerleave", false],
      ["focus", true],
      ["blur", false],
    ])
      element.addEventListener(event, light(isOn));
  }
  picture.addEventListener("keydown", (event) => stepToNearest(event, [...boxes.values()]));
  return picture;
}

function boxElement(box, { x, y, width, height, title, lines }, link) {
  const top = y - (title.length * TITLE_LINE + lines.length * DETAIL_LINE) / 2;
  const frame = { x: x - width / 2, y: y - height / 2, width, height, rx: ROUND.has(box.look) ? 18 : 6 };
  const description = [box.label, ...box.lines, box.badge?.title].filter(Boolean).join(", ");
  return svg(
    `a.x-box.is-${box.look}.${box.mark ?? ""}.${box.isCentre ? "centre" : ""}`,
    { ...link, "aria-label": description },
    svg("title", description),
    box.look === "group" && svg("rect", { ...frame, x: frame.x + 4, y: frame.y + 4 }),
    svg("rect", frame),
    title.map((line, at) => svg("text.name", { x, y: top + (at + 0.78) * TITLE_LINE }, line)),
    lines.map((line, at) => svg("text", { x, y: top + title.length * TITLE_LINE + (at + 0.8) * DETAIL_LINE }, line)),
  );
}

function badge({ badge: { text }, mark }, { x, y, width, height }) {
  const [size, right, top] = [12 + 7 * text.length, x + width / 2 + 6, y - height / 2];
  const shapes = [
    svg("rect", { x: right - size, y: top - 9, width: size, height: 17, rx: 8.5 }),
    svg("text", { x: right - size / 2, y: top + 4 }, text),
  ];
  return svg(`g.x-box.${mark}`, { "aria-hidden": "true" }, svg("g.badge", shapes));
}

function arrowElement(arrow, { line, head, label, stroke }, link) {
  const isGuessed = arrow.places.every((place) => place.guessed);
  const description = `${arrow.from.label} → ${arrow.to.label}, ${count("place", weightOf(arrow))}`;
  return svg(
    `a.x-arrow.${arrow.look}.${arrow.isWrong ? "wrong" : ""}.${isGuessed ? "guessed" : ""}`,
    { ...link, "aria-label": description },
    svg("title", description),
    svg("path.target", { d: line }),
    svg("path.line", { d: line, "stroke-width": stroke.toFixed(1) }),
    svg("path.head", { d: head }),
    label && svg("text", { x: label.x, y: label.y + 4 }, labelOf(arrow)),
  );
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
    for (const { name, value } of element.attributes)
      if (!/^(href|class|style|aria-|data-)/.test(name)) made.setAttribute(name, value);
    const style = getComputedStyle(element);
    if (element.matches("rect, path, text"))
      for (const name of EXPORTED_STYLES) made.setAttribute(name, style.getPropertyValue(name));
    return made;
  };
  const file = copy(picture);
  const { width, height } = picture.viewBox.baseVal;
  for (const [name, value] of Object.entries({ width, height, "font-family": FONT })) file.setAttribute(name, value);
  file.prepend(svg("rect", { width, height, fill: getComputedStyle(picture.closest(".explorer")).backgroundColor }));
  return new XMLSerializer().serializeToString(file);
}
