// A scene as a dependency matrix. Users come before what they use, so a cell under the diagonal runs backwards.

import { h } from "./dom.js";
import { ranked } from "./grouping.js";
import { levels, weightOf } from "./overlays.js";
import { say } from "./words.js";

export const MAX_ROWS = 80;
const SHADES = 4;

export function matrix(scene, { boxLink, arrowLink, chosen }) {
  const shown = new Set(ranked(scene).slice(0, MAX_ROWS));
  const arrows = scene.arrows.filter(({ from, to }) => shown.has(from) && shown.has(to));
  const level = levels([...shown], arrows);
  const linked = new Set(arrows.flatMap(({ from, to }) => [from, to]));
  const boxes = [...shown].sort((a, b) => linked.has(b) - linked.has(a) || level.get(a) - level.get(b));
  const leaving = Map.groupBy(arrows, (arrow) => arrow.from);
  const heaviest = Math.max(...arrows.map(weightOf));

  function cell(from, row, to, column) {
    const arrow = leaving.get(from)?.find((arrow) => arrow.to === to);
    if (!arrow) return h(row === column ? "td.diagonal" : "td");
    const shade = Math.ceil((SHADES * Math.log1p(weightOf(arrow))) / Math.log1p(heaviest));
    const isWrong = arrow.isWrong || (scene.hasCycles && column < row && arrow.look !== "remote");
    const title = `${from.label} → ${to.label}: ${weightOf(arrow)}`;
    return h(
      `td.shade${shade}.${isWrong ? "wrong" : ""}.${chosen(arrow) ? "chosen" : ""}`,
      h("a", { ...arrowLink(arrow), title, "aria-label": title }, `${weightOf(arrow)}`),
    );
  }
  const header = boxes.map((box) => h("th", { scope: "col" }, h("span", { title: box.label }, box.label)));
  const rows = boxes.map((from, row) =>
    h(
      "tr",
      h(
        "th",
        { scope: "row" },
        h(
          `a.${from.mark ?? ""}`,
          { ...boxLink(from), title: [from.label, ...from.lines].join(", ") },
          from.label,
          from.badge && ` (${from.badge.text})`,
        ),
      ),
      boxes.map((to, column) => cell(from, row, to, column)),
    ),
  );
  return h("table.x-matrix", h("thead", h("tr", h("td", say("rowUsesColumn")), header)), h("tbody", rows));
}
