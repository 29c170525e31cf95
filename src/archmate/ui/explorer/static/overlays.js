// Marks a scene with findings, cycles and hotspots.

import { count } from "./words.js";

export const OVERLAYS = ["findings", "cycles", "hotspots"];
const HEAT_LEVELS = 4;

export function weightOf(arrow) {
  return arrow.places.length;
}

export function overlay(model, scene, name) {
  if (name === "findings") markFindings(model, scene);
  if (name === "cycles") markCycles(scene);
  if (name === "hotspots") markHotspots(model, scene);
}

function markFindings(model, { boxes, arrows }) {
  const owners = model.owners(boxes.map((box) => box.nodes));
  const byBox = Map.groupBy(model.findings, ({ source }) => boxes[owners[source]]);
  for (const box of boxes) {
    const findings = byBox.get(box) ?? [];
    if (!findings.length) continue;
    box.badge = { text: findings.length.toLocaleString(), title: count("finding", findings.length) };
    box.mark = findings.some(({ severity }) => severity === "error") ? "wrong" : "doubtful";
  }
  for (const arrow of arrows) {
    arrow.findings = (byBox.get(arrow.from) ?? []).filter(({ target }) => boxes[owners[target]] === arrow.to);
    if (arrow.findings.length) Object.assign(arrow, { isWrong: true, label: `× ${arrow.findings.length}` });
  }
}

function markCycles({ boxes, arrows }) {
  const local = arrows.filter((arrow) => arrow.look !== "remote" && !arrow.isAcyclic);
  const cut = backwards(local);
  const uses = Map.groupBy(local, (arrow) => arrow.from);
  const users = Map.groupBy(local, (arrow) => arrow.to);
  for (const arrow of cut) {
    Object.assign(arrow, { isWrong: true, label: `↻ ${weightOf(arrow)}` });
    if (arrow.from.mark) continue;
    const above = reachable(arrow.from, users, "from");
    for (const box of reachable(arrow.from, uses, "to")) if (above.has(box)) box.mark = "wrong";
  }
  for (const box of boxes) if (box.mark) box.badge = { text: "↻", title: "" };
}

function markHotspots(model, { boxes }) {
  const changes = (box) => box.nodes.reduce((sum, node) => sum + model.totals.changes[node], 0);
  const most = Math.max(1, ...boxes.map(changes));
  for (const box of boxes.filter(changes)) {
    box.mark = `heat${Math.ceil((HEAT_LEVELS * changes(box)) / most)}`;
    box.badge = { text: changes(box).toLocaleString(), title: count("change", changes(box)) };
  }
}

/** The arrows that close a cycle when the heavier ones are laid first. */
export function backwards(arrows) {
  const uses = new Map();
  return arrows
    .toSorted((a, b) => weightOf(b) - weightOf(a))
    .filter((arrow) => {
      if (reachable(arrow.to, uses, "to").has(arrow.from)) return true;
      uses.set(arrow.from, [...(uses.get(arrow.from) ?? []), arrow]);
      return false;
    });
}

function reachable(start, arrowsOf, end) {
  const reached = new Set([start]);
  for (const box of reached) for (const arrow of arrowsOf.get(box) ?? []) reached.add(arrow[end]);
  return reached;
}

/** 0 for a box that nothing uses, else one more than its deepest user, leaving out the arrows that run backwards. */
export function levels(boxes, arrows, widest = Infinity) {
  const cut = new Set(backwards(arrows));
  const users = Map.groupBy(
    arrows.filter((arrow) => !cut.has(arrow)),
    (arrow) => arrow.to,
  );
  const [levels, filled] = [new Map(), []];
  const levelOf = (box) => {
    if (!levels.has(box)) {
      let level = Math.max(0, ...(users.get(box) ?? []).map(({ from }) => levelOf(from) + 1));
      while (filled[level] >= widest) level++;
      filled[level] = (filled[level] ?? 0) + 1;
      levels.set(box, level);
    }
    return levels.get(box);
  };
  boxes.forEach(levelOf);
  return levels;
}
