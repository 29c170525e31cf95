// The side of the page: the facts of the subject in words, or the lines behind the chosen arrow.

import { lookOf, summary } from "./boxes.js";
import { breakable, h } from "./dom.js";
import { relationName, signature } from "./entities.js";
import { longList, nodeLink, placeLink } from "./lists.js";
import { ROOT } from "./model.js";
import { count, inLanguage, say } from "./words.js";

const FIRST_LINES = 30;
const MAX_HOTSPOTS = 10;

function section(title, items, rowOf, options) {
  return (
    items.length > 0 &&
    h(
      "section",
      h("h3", say(title), " ", h("span.x-count", items.length.toLocaleString())),
      longList(items, rowOf, options),
    )
  );
}

export function arrowPanel(explorer, arrow) {
  const { model } = explorer;
  const places = arrow.places.toSorted((a, b) => a.path - b.path || a.line - b.line);
  const row = (place) => [
    h(
      "div",
      placeLink(explorer, place.path, place.line),
      place.guessed ? h("span.x-dim", ` ${say("guessedKey")}`) : null,
    ),
    h("div.x-dim", "field" in place ? relationName(place) : say(place.kind), " → ", nodeLink(explorer, place.target)),
  ];
  async function onShown(batch, rows) {
    const wanted = batch.map(({ path, line }) => ({ file: model.paths[path], line }));
    const lines = await explorer.host.lines?.(wanted).catch(() => []);
    lines?.forEach((text, at) => text && rows[at].append(h("pre", text.trim())));
  }
  return [
    h("a.x-close", { ...explorer.link({ ...explorer.state, from: "", to: "" }), "aria-label": say("close") }, "×"),
    h("h2", { tabindex: -1 }, `${arrow.from.label} → ${arrow.to.label}`),
    findingsSection(explorer, arrow.findings ?? []),
    section("linesBehind", places, row, {
      first: FIRST_LINES,
      onShown,
      textOf: ({ path, target }) => `${model.paths[path]} ${model.title(target)}`,
    }),
  ];
}

export function subjectPanel(explorer, scene) {
  const { model, node, view, overlay } = explorer;
  const owners = model.owners([model.extent(node)]);
  const isInside = (other) => node === ROOT || owners[other] === 0;
  const nodes = (title, list, note) =>
    section(title, list, (other) => [nodeLink(explorer, other), note && h("span.x-note", note(other))], {
      textOf: (other) => model.title(other),
    });
  const boxes = scene?.boxes.toSorted((a, b) => b.size - a.size);
  const ends = (end, other) =>
    scene.arrows
      .filter((arrow) => arrow[other].isCentre)
      .sort((a, b) => b.places.length - a.places.length)
      .map((arrow) => arrow[end].node);
  const isAround = view === "neighbours" && model.kind[node] !== "entity";
  return [
    h("h2", breakable(model.title(node))),
    facts(explorer),
    nodes("togetherWith", explorer.others),
    scene?.note && h("p", scene.note),
    overlay === "findings" &&
      findingsSection(
        explorer,
        model.findings.filter(({ source }) => isInside(source)),
      ),
    overlay === "cycles" &&
      arrowsSection(
        explorer,
        "toCut",
        scene.arrows.filter((arrow) => arrow.isWrong),
      ),
    overlay === "hotspots" &&
      section("mostChanged", hotspots(model, node), (file) => [
        nodeLink(explorer, file, model.file(file).split("/").slice(-2).join("/")),
        h("span.x-note", `${count("change", model.changes[file])} · ${summary(model, file)}`),
      ]),
    scene?.sections?.map(([title, list]) => nodes(title, list)),
    scene?.gaps &&
      section(
        "notFollowed",
        scene.gaps,
        ([, kind, path, line]) => [placeLink(explorer, path, line), h("span.x-note", say(`${kind}Gap`))],
        { first: 4 },
      ),
    isAround && [nodes("usedBy", ends("from", "to")), nodes("uses", ends("to", "from"))],
    ["inside", "services", "layers"].includes(view) && [
      section(
        "contents",
        boxes,
        (box) => [
          nodeLink(explorer, box.node, box.label),
          h(
            "span.x-note",
            model.kind[box.node] === "service" ? say(model.detail(box.node, "kind")) : box.lines[0].split(" · ").at(-1),
          ),
        ],
        { textOf: (box) => box.label },
      ),
      arrowsSection(explorer, "dependencies", scene.arrows),
    ],
    view === "entities" && nodes("entities", model.all("entity", node), (entity) => model.detail(entity, "table")),
    (view === "entities" || model.kind[node] === "entity") &&
      relationsSection(
        explorer,
        model.relations.filter(({ source, target }) => isInside(source) || isInside(target)),
      ),
    section(
      "fields",
      model.detail(node, "fields") ?? [],
      (field) => h("code", signature(field), field.is_id && " «id»"),
      { textOf: signature },
    ),
    node === ROOT && unread(model),
  ];
}

function facts(explorer) {
  const { model, node } = explorer;
  const isGroup = model.isFolder(node) || model.detail(node, "members");
  const sizes = isGroup
    ? [
        ["file", "file"],
        ["lines", "line"],
        ["endpoint", "endpoint"],
        ["entity", "entity"],
      ]
    : [];
  const words = [
    node !== ROOT && say(model.kind[node] === "service" ? model.detail(node, "kind") : lookOf(model, node)),
    ...sizes.map(([total, noun]) => model.total(total, node) && count(noun, model.total(total, node))),
    !isGroup && model.size[node] > 1 && count("line", model.size[node]),
    model.detail(node, "access") && say(`${model.detail(node, "access")}Access`),
    model.detail(node, "external") && say("external"),
    ...["version", "schedule", "broker"].map((name) => model.detail(node, name)),
  ];
  const table = model.detail(node, "table") && model.find(`table:${model.detail(node, "table").toLowerCase()}`);
  const folder = model.file(node).slice(0, model.isFolder(node) ? undefined : model.file(node).lastIndexOf("/") + 1);
  return [
    h("p.x-dim", words.filter(Boolean).join(" · ")),
    model.file(node) &&
      h(
        "p.x-path",
        breakable(folder),
        !model.isFolder(node) && placeLink(explorer, model.path[node], model.line[node]),
      ),
    table > 0 && h("p", `${say("table")} `, nodeLink(explorer, table)),
  ];
}

function findingsSection(explorer, findings) {
  const row = ({ rule, severity, path, line, message }) => [
    h("div", placeLink(explorer, path, line), " ", h(`span.${severity}`, rule)),
    h("div.x-dim", inLanguage(message)),
  ];
  return section("findings", findings, row, {
    textOf: ({ rule, path, message }) => `${rule} ${explorer.model.paths[path]} ${inLanguage(message)}`,
  });
}

function arrowsSection(explorer, title, arrows) {
  const textOf = ({ from, to }) => `${from.label} → ${to.label}`;
  const link = ({ from, to }) =>
    explorer.link({ ...explorer.state, from: explorer.model.key(from.node), to: explorer.model.key(to.node) });
  const row = (arrow) => [h("a", link(arrow), textOf(arrow)), h("span.x-note", arrow.places.length.toLocaleString())];
  return section(
    title,
    arrows.toSorted((a, b) => b.places.length - a.places.length),
    row,
    { textOf },
  );
}

function relationsSection(explorer, relations) {
  const { model } = explorer;
  const row = (relation) => [
    h("div", nodeLink(explorer, relation.source), " → ", nodeLink(explorer, relation.target)),
    h(
      "div.x-dim",
      relationName(relation),
      relation.guessed && ` (${say("guessedKey")})`,
      " · ",
      placeLink(explorer, relation.path, relation.line),
    ),
  ];
  return section("relations", relations, row, {
    textOf: ({ source, target, field }) => `${model.name[source]} ${model.name[target]} ${field}`,
  });
}

function hotspots(model, node) {
  const changed = model.all("file", node).filter((file) => model.changes[file]);
  return changed.sort((a, b) => model.changes[b] - model.changes[a]).slice(0, MAX_HOTSPOTS);
}

function unread({ unread: { files, imports, languages } }) {
  const parts = [
    files && say("unreadFiles", files),
    imports && say("unreadImports", imports),
    languages.length && say("unreadLanguages", languages.join(", ")),
  ];
  return parts.some(Boolean) && h("p.x-dim.x-unread", parts.filter(Boolean).join(" "));
}

export function endpointList(explorer) {
  const { model, node } = explorer;
  const handlers = new Map();
  model.edges.source.forEach(
    (source, edge) => model.edgeKind(edge) === "handles" && handlers.set(source, model.edges.target[edge]),
  );
  const access = (endpoint) =>
    model.detail(endpoint, "access") ? say(`${model.detail(endpoint, "access")}Access`) : "";
  const handler = (endpoint) => handlers.get(endpoint) ?? model.parent[endpoint];
  const row = (endpoint) => [
    nodeLink(explorer, endpoint),
    h("span", handler(endpoint) > 0 && nodeLink(explorer, handler(endpoint))),
    h("span.x-dim", access(endpoint)),
  ];
  const textOf = (endpoint) => `${model.name[endpoint]} ${model.title(handler(endpoint))} ${access(endpoint)}`;
  return h("div.x-endpoints", longList(model.all("endpoint", node), row, { first: 100, textOf }));
}
