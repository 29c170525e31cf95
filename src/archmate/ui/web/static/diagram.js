// A drawn diagram that zooms, pans, and opens the lines behind an arrow.

import { fill, h, iconButton, pressable } from "./dom.js";
import { say } from "./words.js";

const STEP = 1.3;
const MAX_ZOOM = 40;
const MIN_ZOOM = 0.5;
const DRAG_FROM_PX = 4;
const KEY_MOVE_PX = 60;
const NATURAL_SCALE = 1.2;
const READABLE_SCALE = 1;

export function explorable(figure) {
  const frame = figure.querySelector(".drawing");
  const svg = frame.querySelector("svg");
  const camera = new Camera(svg);
  frame.tabIndex = 0;
  frame.ariaLabel = say("diagram");
  frame.role = "group";
  svg.setAttribute("role", "group");
  frame.append(
    h(
      "div.zoom",
      iconButton("plus", say("zoomIn"), () => camera.zoom(STEP)),
      iconButton("minus", say("zoomOut"), () => camera.zoom(1 / STEP)),
      iconButton("fit", say("fit"), () => camera.fit()),
    ),
  );
  steerByKeys(frame, camera);
  steerByPointer(svg, camera);
  const evidence = figure.querySelector(".evidence");
  frame.after(h("p.hint", evidence && say("clickArrow"), say("dragAndZoom")));
  if (evidence) linkArrows(svg, evidence);
}

class Camera {
  constructor(svg) {
    const { x, y, width, height } = svg.viewBox.baseVal;
    this.svg = svg;
    this.whole = { x, y, width, height };
    svg.removeAttribute("width");
    svg.removeAttribute("height");
    svg.style.aspectRatio = `${width} / ${height}`;
    svg.style.setProperty("--natural-height", `${height * NATURAL_SCALE}px`);
    this.fit();
    const shown = new ResizeObserver(() => svg.clientWidth && (shown.disconnect(), this.#makeReadable()));
    shown.observe(svg);
  }

  /** A drawing that is too wide to be read whole starts at its top left. */
  #makeReadable() {
    const { x, y, height } = this.whole;
    const width = this.svg.clientWidth / READABLE_SCALE;
    if (width >= this.whole.width) return;
    const shownHeight = Math.min(height, (0.8 * innerHeight) / READABLE_SCALE);
    this.svg.style.aspectRatio = `${width} / ${shownHeight}`;
    this.#look({ x, y, width, height: shownHeight });
  }

  fit() {
    this.#look(this.whole);
  }

  /** Keeps the point under `client` in place, or else the middle. */
  zoom(wanted, client) {
    const { x, y, width, height } = this.view;
    const level = this.whole.width / width;
    const factor = Math.min(Math.max(level * wanted, MIN_ZOOM), MAX_ZOOM) / level;
    const fixed = client
      ? new DOMPoint(client.x, client.y).matrixTransform(this.svg.getScreenCTM().inverse())
      : { x: x + width / 2, y: y + height / 2 };
    this.#look({
      x: fixed.x - (fixed.x - x) / factor,
      y: fixed.y - (fixed.y - y) / factor,
      width: width / factor,
      height: height / factor,
    });
  }

  move(right, down) {
    const scale = this.svg.getScreenCTM().a;
    this.#look({ ...this.view, x: this.view.x - right / scale, y: this.view.y - down / scale });
  }

  #look(view) {
    this.view = view;
    this.svg.setAttribute("viewBox", `${view.x} ${view.y} ${view.width} ${view.height}`);
    this.svg.classList.toggle("zoomed", view.width < this.whole.width);
  }
}

function steerByKeys(frame, camera) {
  const keys = {
    "+": () => camera.zoom(STEP),
    "=": () => camera.zoom(STEP),
    "-": () => camera.zoom(1 / STEP),
    0: () => camera.fit(),
    ArrowLeft: () => camera.move(KEY_MOVE_PX, 0),
    ArrowRight: () => camera.move(-KEY_MOVE_PX, 0),
    ArrowUp: () => camera.move(0, KEY_MOVE_PX),
    ArrowDown: () => camera.move(0, -KEY_MOVE_PX),
  };
  frame.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}

function steerByPointer(svg, camera) {
  const down = new Map();
  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  svg.addEventListener("pointerdown", (event) => event.button === 0 && down.set(event.pointerId, event));
  for (const ending of ["pointerup", "pointercancel", "pointerleave"])
    svg.addEventListener(ending, (event) => down.delete(event.pointerId));
  svg.addEventListener("pointermove", (event) => {
    const before = down.get(event.pointerId);
    if (!before || (!svg.hasPointerCapture(event.pointerId) && distance(before, event) < DRAG_FROM_PX)) return;
    svg.setPointerCapture(event.pointerId); // so the release is no click on an arrow
    down.set(event.pointerId, event);
    const other = [...down.values()].find((pointer) => pointer !== event);
    if (other) camera.zoom(distance(event, other) / distance(before, other), other);
    else camera.move(event.x - before.x, event.y - before.y);
  });
  const wheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    camera.zoom(Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 100), event);
  };
  svg.addEventListener("wheel", wheel, { passive: false });
}

function linkArrows(svg, evidence) {
  const panel = h("div.behind", { "aria-live": "polite" });
  for (const lines of evidence.querySelectorAll("[data-arrow]")) {
    const arrow = svg.getElementById(lines.dataset.arrow);
    if (!arrow) continue;
    for (const line of arrow.querySelectorAll("path")) {
      const target = line.cloneNode();
      target.setAttribute("class", "target");
      arrow.prepend(target);
    }
    pressable(arrow);
    arrow.addEventListener("click", () => {
      svg.querySelector(".chosen")?.classList.remove("chosen");
      arrow.classList.add("chosen");
      lines.open = true;
      fill(panel, lines).scrollIntoView({ block: "nearest" });
    });
  }
  evidence.replaceWith(panel);
}
