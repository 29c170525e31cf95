// The scenes of behaviour: what running something reaches, and what a change to it can affect.
// Both search the steps of graph/steps.py, so they agree with `archmate trace`.

import { arrowLook, Arrows, boxOf } from "./boxes.js";
import { count, say } from "./words.js";

const EFFECTS = new Set(["reads", "writes", "publishes", "requests"]);
const MAX_FUNCTIONS = 16;
const MAX_LINES = 3;
const adjacencies = new WeakMap();

/** `subjects` are one node, or all that a change touches. */
export function trace(model, ...subjects) {
  const { node: nodeOf, starts, edge: edgeOf, target } = model.flows;
  const owners = model.owners([subjects.flatMap((subject) => model.extent(subject))]);
  const first = positions(nodeOf, (own, state) => state < starts && owners[own] === 0);
  const walk = search(model, first, false);
  const effects = new Map();
  for (const step of walk.crossed) {
    const kind = model.edgeKind(edgeOf[step]);
    const reached = nodeOf[target[step]];
    const known = effects.get(reached);
    const isStronger = known !== undefined && kind === "writes" && model.edgeKind(edgeOf[known]) === "reads";
    if (EFFECTS.has(kind) && (known === undefined || isStronger)) effects.set(reached, step);
  }
  const ends = effects.size ? [...effects.values()] : walk.tree.slice(0, MAX_FUNCTIONS);
  const by = (kind) =>
    [...effects].filter(([, step]) => model.edgeKind(edgeOf[step]) === kind).map(([reached]) => reached);
  const sections = [
    ["tablesWritten", by("writes")],
    ["tablesRead", by("reads")],
    ["topics", by("publishes")],
    ["requestsMade", by("requests")],
  ];
  const gaps = model.gaps.filter(([owner]) => walk.nodes.has(owner));
  return {
    ...pathsScene(
      model,
      subjects,
      ends.map((step) => walk.path(step)),
      effects,
    ),
    sections,
    gaps,
    note: !effects.size && say("noEffects"),
  };
}

export function impact(model, ...subjects) {
  const { node: nodeOf, source, target, edge: edgeOf } = model.flows;
  const owners = model.owners([subjects.flatMap((subject) => model.extent(subject))]);
  // Code that only names a type is affected too, though it runs none of it.
  const namers = new Map();
  model.edges.target.forEach((used, edge) => {
    const user = model.edges.source[edge];
    if (owners[used] === 0 && owners[user] < 0 && model.kind[used] === "type") namers.set(user, edge);
  });
  const states = (isWanted) => positions(nodeOf, isWanted);
  const walk = search(model, [...states((own) => owners[own] === 0), ...states((own) => namers.has(own))], true);
  const arrival = new Map(walk.tree.toReversed().map((step) => [nodeOf[source[step]], step]));
  const affected = [...walk.nodes].filter((other) => other >= 0 && owners[other] < 0);
  const of = (kind) => affected.filter((other) => model.kind[other] === kind);
  const entries = [...of("endpoint"), ...of("job")];
  const ends = entries.length
    ? entries
    : affected.filter((other) => model.kind[other] !== "test").slice(0, 2 * MAX_FUNCTIONS);
  const paths = ends.map((end) => {
    const path = arrival.has(end) ? walk.path(arrival.get(end)) : [];
    const last = path.at(-1)?.to ?? end;
    return namers.has(last)
      ? [...path, { from: last, to: model.edges.target[namers.get(last)], edge: namers.get(last) }]
      : path;
  });
  const files = [...new Set(affected.map((other) => model.enclosing(other, "file")))].filter(
    (other) => model.kind[other] === "file",
  );
  const inServices = model
    .all("service")
    .filter((service) =>
      model.extent(service).some((member) => [...subjects, ...files].some((file) => model.holds(member, file))),
    );
  const sections = [
    ["endpoints", of("endpoint")],
    ["jobs", of("job")],
    ["services", inServices],
    ["tests", of("test")],
    ["files", files],
  ];
  const doubts = sharedBases(model, walk);
  const names = new Set([...walk.nodes].map((reached) => model.name[reached]));
  const gaps = model.gaps.filter(
    ([, kind, , , name]) => names.has(name) || (kind === "query" && model.kind[subjects[0]] === "table"),
  );
  return {
    ...pathsScene(model, subjects, paths, new Set(entries)),
    isBackwards: true,
    sections,
    gaps: [...doubts, ...gaps],
    note: !entries.length && say("noEntries"),
  };
}

/** An overriding method may also run where its base is called on a type that is not known. Each is given as a gap. */
function sharedBases(model, walk) {
  const { node: nodeOf, target } = model.flows;
  const calledOtherwise = new Set(target.filter((state) => !walk.states.has(state)).map((state) => nodeOf[state]));
  const { source: users, target: bases, path, line } = model.edges;
  const overriding = positions(users, (user, edge) => model.edgeKind(edge) === "overrides" && walk.nodes.has(user));
  const doubtful = overriding.filter((edge) => calledOtherwise.has(bases[edge]) && model.kind[users[edge]] !== "test");
  return doubtful.map((edge) => [users[edge], "override", path[edge], line[edge]]);
}

function positions(column, isWanted) {
  const found = [];
  for (let at = 0; at < column.length; at++) if (isWanted(column[at], at)) found.push(at);
  return found;
}

/** Breadth first, with guessed steps last. `tree` has the step by which each state was first reached. */
function search(model, first, backwards) {
  const { node: nodeOf, source, target, edge: edgeOf } = model.flows;
  const [near, far] = backwards ? [target, source] : [source, target];
  const { head, next } = adjacency(model, near);
  const cameBy = new Map(first.map((state) => [state, -1]));
  const [crossed, tree, guessed] = [[], [], []];
  const queue = [...first];
  const cross = (step) => {
    crossed.push(step);
    if (cameBy.has(far[step])) return;
    cameBy.set(far[step], step);
    tree.push(step);
    queue.push(far[step]);
  };
  for (let at = 0, doubted = 0; at < queue.length || doubted < guessed.length;) {
    if (at === queue.length) cross(guessed[doubted++]);
    else
      for (let step = head[queue[at++]]; step >= 0; step = next[step]) {
        if (!backwards && model.kind[nodeOf[far[step]]] === "test" && model.kind[nodeOf[near[step]]] !== "test")
          continue;
        if (backwards && model.kind[nodeOf[near[step]]] === "test") continue;
        model.edges.guessed[edgeOf[step]] ? guessed.push(step) : cross(step);
      }
  }
  function path(last) {
    const hops = [];
    for (let step = last; step >= 0; step = cameBy.get(near[step]))
      hops.push({ from: nodeOf[source[step]], to: nodeOf[target[step]], edge: edgeOf[step] });
    return backwards ? hops : hops.reverse();
  }
  return { crossed, tree, path, states: cameBy, nodes: new Set(queue.map((state) => nodeOf[state])) };
}

function adjacency(model, ends) {
  if (!adjacencies.has(ends)) {
    const [head, next] = [new Int32Array(model.flows.node.length).fill(-1), new Int32Array(ends.length)];
    for (let step = ends.length - 1; step >= 0; step--) [next[step], head[ends[step]]] = [head[ends[step]], step];
    adjacencies.set(ends, { head, next });
  }
  return adjacencies.get(ends);
}

/** Where there are many functions, each class or file is one box. A call through an interface goes straight on. */
function pathsScene(model, subjects, paths, results) {
  const hops = paths.flatMap((path) =>
    path.reduce((kept, hop) => {
      if (model.edgeKind(hop.edge) !== "overrides" || !kept.length) return [...kept, hop];
      return [...kept.slice(0, -1), { ...kept.at(-1), to: hop.to }];
    }, []),
  );
  const reached = new Set(hops.flatMap(({ from, to }) => [from, to]));
  const isCrowded = reached.size > MAX_FUNCTIONS;
  const hasManyEntries = [...reached].filter((other) => model.kind[other] === "endpoint").length > MAX_FUNCTIONS / 2;
  const handlers = new Map(
    hops
      .filter(({ from }) => model.kind[from] === "endpoint")
      .map(({ from, to, edge }) => [from, model.edgeKind(edge) === "handles" ? to : from]),
  );
  const holderOf = (other) => {
    if (subjects.includes(other)) return other;
    const subject = subjects.find((subject) => model.holds(subject, other));
    if (isCrowded && subject !== undefined) return subject;
    if (hasManyEntries && handlers.has(other)) return model.enclosing(handlers.get(other), "type", "file");
    return isCrowded && model.kind[other] === "function" ? model.enclosing(other, "type", "file") : other;
  };
  const boxes = new Map();
  for (const [holder, held] of Map.groupBy([...subjects, ...reached], holderOf)) {
    const box = boxOf(model, holder, {
      isCentre: subjects.includes(holder),
      isResult: held.some((other) => results.has(other)),
    });
    const names = (kind) => [
      ...new Set(
        held.filter((other) => other !== holder && model.kind[other] === kind).map((other) => model.name[other]),
      ),
    ];
    const [functions, endpoints] = [names("function"), names("endpoint")];
    if (endpoints.length)
      Object.assign(box, {
        look: "endpoint",
        lines: [endpoints.length > 1 ? count("endpoint", endpoints.length) : endpoints[0]],
      });
    else if (functions.length)
      box.lines =
        functions.length > MAX_LINES
          ? [...functions.slice(0, MAX_LINES - 1), say("andMore", functions.length - MAX_LINES + 1)]
          : functions;
    else if (model.kind[holder] === "function") box.lines = [model.name[model.parent[holder]]];
    if (box.isCentre && reached.size && !held.some((other) => reached.has(other))) continue;
    for (const other of held) boxes.set(other, box);
  }
  const [arrows, seen] = [new Arrows(), new Set()];
  for (const { from, to, edge } of hops) {
    if (seen.has(`${edge} ${to}`)) continue;
    seen.add(`${edge} ${to}`);
    arrows.add(boxes.get(from), boxes.get(to), model.place(edge), arrowLook(model.edgeKind(edge)));
  }
  const labelled = arrows
    .list()
    .map((arrow) => ({ ...arrow, label: arrow.to.look === "table" ? say(arrow.look || "reads") : "" }));
  return { boxes: [...new Set(boxes.values())], arrows: labelled, isFlow: true };
}
