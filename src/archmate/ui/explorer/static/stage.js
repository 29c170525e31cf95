// The middle of the page: a scene as a diagram or a matrix, with its tools and legend.

import { button, download, h, svg } from "./dom.js";
import { drawn, standalone } from "./drawing.js";
import { grouped } from "./grouping.js";
import { arranged } from "./layout.js";
import { matrix, MAX_ROWS } from "./matrix.js";
import { weightOf } from "./overlays.js";
import { say } from "./words.js";

const MIN_SCALE = 0.88;
const MAX_SCALE = 1.15;
const [MIN_BOXES, MAX_BOXES, MAX_BOXES_ON_REQUEST] = [7, 22, 50];
const AREA_PER_BOX = 30_000;
const ZOOM_STEP = 1.25;
const CROWDED = 40;

/** Returns the `content`, its `tools` and `caption`, and the `arrows` that can be chosen. */
export function staged(explorer, scene, space) {
  const { state, model } = explorer;
  const name = (box) => (box.look === "group" ? `~${box.rest}` : model.key(box.node));
  const links = {
    boxLink: (box) =>
      explorer.link(
        box.look === "group" ? { ...state, from: "", to: "", rest: box.rest } : explorer.opening(box.node, box.view),
      ),
    arrowLink: ({ from, to }) => explorer.link({ ...state, from: name(from), to: name(to) }),
    chosen: ({ from, to }) => state.from === name(from) && state.to === name(to),
  };
  if (state.as === "matrix" && !scene.isFlow) {
    const cut = scene.boxes.length > MAX_ROWS && say("someRows", MAX_ROWS, scene.boxes.length);
    const caption = [h("p", say(scene.hasCycles ? "matrixCycles" : "matrixPlain", say(`${scene.unit}Unit`)), " ", cut)];
    return { content: matrix(scene, links), caption, chosen: scene.arrows.find(links.chosen) };
  }
  const { shown, placed } = fitted(scene, space, state);
  const picture = drawn(placed, shown.undrawn, links);
  const whole = Math.min(space.width / placed.width, space.height / placed.height);
  let scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, whole));
  const zoom = (wanted) => {
    scale = Math.min(3, Math.max(0.1, wanted));
    Object.assign(picture.style, { width: `${placed.width * scale}px`, height: `${placed.height * scale}px` });
  };
  zoom(scale);
  const tool = (label, text, action) =>
    button(".x-tool", action, { title: say(label), "aria-label": say(label) }, text);
  const fileName = [...new Set([model.revision.repository, model.name[explorer.node], explorer.view])].join("-");
  const tools = [
    tool("zoomOut", "−", () => zoom(scale / ZOOM_STEP)),
    tool("zoomIn", "+", () => zoom(scale * ZOOM_STEP)),
    tool("fit", say("fit"), () => zoom(Math.min(MAX_SCALE, whole))),
    tool("download", say("download"), () => download(`${fileName}.svg`, standalone(picture))),
  ];
  const chosen = [...shown.arrows, ...scene.arrows].find(links.chosen);
  return {
    content: picture,
    tools,
    caption: [legend(explorer, scene, shown), omissions(explorer, scene, shown)],
    chosen,
  };
}

/** Fewer boxes are shown until the text can be read without scrolling sideways. */
function fitted(scene, space, state) {
  let boxes = state.all
    ? MAX_BOXES_ON_REQUEST
    : Math.max(MIN_BOXES, Math.min(MAX_BOXES, Math.round((space.width * space.height) / AREA_PER_BOX)));
  for (;;) {
    const shown = grouped(scene, boxes, Math.min(Number(state.rest) || 0, scene.boxes.length - 1), state.all);
    const placed = arranged(shown.boxes, shown.arrows, {
      width: space.width / MIN_SCALE,
      height: space.height / MIN_SCALE,
    });
    const fits = placed.width * MIN_SCALE <= space.width && placed.height * MIN_SCALE <= 1.05 * space.height;
    boxes = Math.floor(0.84 * Math.min(boxes, shown.boxes.length));
    if (fits || state.all || boxes < MIN_BOXES) return { shown, placed };
  }
}

function omissions(explorer, scene, { boxes, arrows, undrawn }) {
  const { state } = explorer;
  const change = (changes, label) => [
    " ",
    h("a", explorer.link({ ...state, from: "", to: "", rest: 0, ...changes }), say(label)),
  ];
  if (!state.all && !undrawn.length && !boxes.some((box) => box.look === "group")) return null;
  const own = arrows.filter((arrow) => arrow.look !== "faint" && !arrow.quiet);
  const sum = (list) => list.reduce((total, arrow) => total + weightOf(arrow), 0);
  const loud = scene.arrows.filter((arrow) => !arrow.quiet);
  return h(
    "p.x-omissions",
    own.length < loud.length &&
      !scene.isFlow &&
      say("someArrows", own.length, loud.length, Math.floor((100 * sum(own)) / sum(loud))),
    !state.all && loud.length < scene.arrows.length && ` ${say("quietArrows", scene.arrows.length - loud.length)}`,
    state.all ? change({ all: "" }, "showFewer") : change({ all: 1 }, "showAll"),
    !scene.isFlow && loud.length > CROWDED && [" ·", change({ as: "matrix" }, "offerMatrix")],
  );
}

function legend({ model, overlay }, scene, { boxes, arrows }) {
  const swatch = (...shapes) => svg("svg", { viewBox: "0 0 26 14", "aria-hidden": "true" }, shapes);
  const boxKey = (look, text) =>
    h("li", swatch(svg(`g.x-box.${look}`, svg("rect", { x: 2, y: 1, width: 22, height: 12, rx: 3 }))), text);
  const arrowKey = (look, text) =>
    h(
      "li",
      swatch(
        svg(
          `g.x-arrow.${look}`,
          svg("path.line", { d: "M0 7H19", "stroke-width": 1.6 }),
          svg("path.head", { d: "M26 7L18 3V11Z" }),
        ),
      ),
      text,
    );
  const looks = (list) => [...new Set(list.map((item) => item.look))];
  const isMarked = boxes.some((box) => box.mark) || arrows.some((arrow) => arrow.isWrong);
  const overlayKeys = {
    findings: () =>
      isMarked
        ? boxKey(boxes.some((box) => box.mark === "wrong") ? "wrong" : "doubtful", say("findingsKey"))
        : h("li", say(model.unchecked ? "unchecked" : "noFindingsHere")),
    cycles: () => (isMarked ? arrowKey("wrong", say("cyclesKey")) : h("li", say("noCyclesHere"))),
    hotspots: () => (model.commits ? boxKey("heat4", say("hotspotsKey", model.commits)) : h("li", say("noHistory"))),
  };
  return h(
    "ul.x-legend",
    { "aria-label": say("legend") },
    looks(boxes).map((look) => boxKey(`is-${look}`, say(look))),
    looks(arrows)
      .filter((look) => look !== "faint")
      .map((look) => arrowKey(look, say(look ? `${look}Key` : `${scene.unit ?? "calls"}Key`))),
    arrows.some((arrow) => arrow.places.every((place) => place.guessed)) && arrowKey("guessed", say("guessedKey")),
    overlayKeys[overlay]?.(),
  );
}
