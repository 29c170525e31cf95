// The explorer. All that it shows follows from its state, which is the fragment of a link.
//
// Its host gives it `history` ({read, push, back, listen, href}) and `likec4()`, and may give `source(file)`,
// `lines(places)` and `actions` for the top bar.

import { button, download, fill, h } from "./dom.js";
import { entities, relatedEntities } from "./entities.js";
import { impact, trace } from "./flows.js";
import { inside, layers, neighbours } from "./maps.js";
import { Model, ROOT } from "./model.js";
import { overlay, OVERLAYS } from "./overlays.js";
import { arrowPanel, endpointList, subjectPanel } from "./panel.js";
import { searchBox } from "./search.js";
import { isSystem, services } from "./services.js";
import { sourceViewer } from "./source.js";
import { staged } from "./stage.js";
import { say } from "./words.js";

const SCENES = {
  services,
  layers,
  inside,
  entities,
  neighbours: (model, node) => (model.kind[node] === "entity" ? relatedEntities : neighbours)(model, node),
  trace,
  impact,
};
const FLOWS = ["trace", "impact"];
const MAPS = ["services", "layers", "inside"];
const WIDTH_WORTH_A_REDRAW = 40;
const FOOTER_HEIGHT = 64;

/** The browser's own history, with the state in the address. */
export const pageHistory = {
  read: () => location.hash.slice(1),
  push: (state) => history.pushState(null, "", pageHistory.href(state)),
  back: () => history.back(),
  listen: (show) => addEventListener("popstate", show),
  href: (state) => `#${state || "explorer"}`,
};

export class Explorer {
  #shown;
  #width = 0;
  #source;
  #via = -1;

  constructor(element, data, host) {
    this.model = new Model(data);
    this.host = host;
    this.parts = {
      crumbs: h("nav.x-crumbs", { "aria-label": say("breadcrumbs") }),
      bar: h("div.x-bar"),
      canvas: h("div.x-canvas", { tabindex: -1 }),
      footer: h("div.x-footer"),
      panel: h("aside.x-panel"),
    };
    const { crumbs, bar, canvas, footer, panel } = this.parts;
    const back = button(".x-tool", () => host.history.back(), { title: say("back"), "aria-label": say("back") }, "←");
    this.element = fill(
      element,
      h("div.x-top", back, crumbs, searchBox(this), host.actions),
      bar,
      h("div.x-body", h("div.x-stage", canvas, footer), panel),
    );
    element.classList.add("explorer");
    element.addEventListener("click", (event) => this.#follow(event));
    element.addEventListener("keydown", (event) => this.#shortcut(event));
    host.history.listen(() => this.show());
    this.show();
    new ResizeObserver(() => this.show()).observe(element);
  }

  /** The attributes of a link to a state. */
  link(state) {
    const written = new URLSearchParams(Object.entries(state).filter(([, value]) => value))
      .toString()
      .replaceAll("%2F", "/")
      .replaceAll("%3A", ":");
    return { href: this.host.history.href(written), "data-state": written };
  }

  /** The state that opens a node. It keeps the overlay, and the service or layer that one came through. */
  opening(node, view) {
    const { model, state } = this;
    const group = model.detail(this.node, "members") ? this.node : this.#via;
    const isWithin =
      group > 0 &&
      group !== node &&
      model.extent(group).some((member) => model.holds(member, node) || (node !== ROOT && model.holds(node, member)));
    const staysAround = this.view === "neighbours" && model.isFolder(node) && !model.holds(node, this.node);
    return {
      at: node === ROOT ? "" : model.key(node),
      view: view ?? (staysAround ? this.view : ""),
      via: isWithin ? model.key(group) : "",
      overlay: state.overlay,
    };
  }

  go(state) {
    this.#visit(this.link(state)["data-state"]);
  }

  show() {
    const { model } = this;
    const width = this.element.offsetWidth;
    if (!width) return;
    if (Math.abs(width - this.#width) > WIDTH_WORTH_A_REDRAW) [this.#width, this.#shown] = [width, null];
    const { source, line, ...state } = Object.fromEntries(new URLSearchParams(this.host.history.read()));
    if (this.#shown !== JSON.stringify(state)) {
      const isSamePicture =
        this.#shown && ["at", "view", "as", "rest", "all"].every((name) => this.state[name] === state[name]);
      this.#shown = JSON.stringify(state);
      this.state = state;
      const found = state.at ? model.find(state.at) : ROOT;
      this.node = Math.max(found, ROOT);
      this.#via = state.via ? model.find(state.via) : -1;
      this.others = (state.also?.split("\n") ?? []).map((key) => model.find(key)).filter((other) => other >= 0);
      const views = this.#views();
      if (this.node !== ROOT && FLOWS.includes(state.view) && !views.includes(state.view)) views.push(state.view);
      this.view = views.includes(state.view) ? state.view : this.#firstView(views);
      this.#draw(views, found < 0 && say("gone", state.at), isSamePicture);
    }
    this.#showSource(source, Number(line));
  }

  #visit(written) {
    const from = document.activeElement?.dataset?.state;
    this.host.history.push(written);
    this.show();
    if (this.element.querySelector("dialog")) return;
    const { bar, canvas, panel } = this.parts;
    const tab = [...bar.querySelectorAll("a")].find((link) => link.dataset.state === from);
    const target = panel.querySelector("h2[tabindex]") ?? tab ?? canvas;
    target.focus({ preventScroll: target === canvas });
  }

  #views() {
    const { model, node } = this;
    const kind = model.kind[node];
    const has = (kind) => model.all(kind, node).length > 0;
    const lists = (model.isFolder(node) || model.detail(node, "members")) && [
      has("entity") && "entities",
      has("endpoint") && "endpoints",
    ];
    const views =
      node === ROOT
        ? [model.all("service").length > 1 && "services", has("layer") && "layers", "inside", lists]
        : [
            ["endpoint", "job"].includes(kind) && "trace",
            model.parts(node).length && "inside",
            kind === "table" && "impact",
            "neighbours",
            lists,
            ["file", "test", "type", "function", "topic"].includes(kind) && "trace",
            !["entity", "library", "layer", "service", "table", "test"].includes(kind) && "impact",
          ];
    return views.flat().filter(Boolean);
  }

  #firstView(views) {
    if (this.node !== ROOT) return views[0];
    return isSystem(this.model) ? "services" : "inside";
  }

  #draw(views, warning, isSamePicture) {
    const { model, node, state, view } = this;
    const { crumbs, bar, canvas, footer, panel } = this.parts;
    const scene = SCENES[view]?.(model, node, ...(view === "inside" ? [this.#via] : this.others));
    const overlays = MAPS.includes(view)
      ? OVERLAYS
      : view === "neighbours" && model.kind[node] !== "entity"
        ? ["findings", "hotspots"]
        : [];
    this.overlay = overlays.includes(state.overlay) ? state.overlay : "";
    overlay(model, scene, this.overlay);
    fill(crumbs, this.#crumbs());
    const plain = { ...state, from: "", to: "", rest: "" };
    const choice = (label, changes, isCurrent) =>
      h("a", { ...this.link({ ...plain, ...changes }), "aria-current": isCurrent && "true" }, say(label));
    fill(
      bar,
      h(
        "nav.x-tabs",
        { "aria-label": say("views") },
        views.map((name) =>
          choice(
            name === "inside" && node === ROOT ? "code" : `${name}View`,
            { view: name, all: "", as: "", also: "" },
            name === view,
          ),
        ),
      ),
      overlays.length > 0 &&
        h(
          "nav.x-switch",
          { "aria-label": say("overlays") },
          overlays.map((name) => choice(name, { overlay: name === this.overlay ? "" : name }, name === this.overlay)),
        ),
      scene &&
        !scene.isFlow &&
        h(
          "nav.x-switch",
          { "aria-label": say("form") },
          choice("diagram", { as: "" }, !state.as),
          choice("matrix", { as: "matrix" }, !!state.as),
        ),
    );
    const scroll = [canvas.scrollLeft, canvas.scrollTop];
    const space = { width: canvas.offsetWidth - 16, height: this.#stageHeight() };
    const { content, tools, caption, chosen } = scene ? staged(this, scene, space) : { content: endpointList(this) };
    const save = async () => download(`${model.revision.repository}.c4`, await this.host.likec4());
    const downloads =
      node === ROOT && MAPS.includes(view) && button(".x-tool", save, { title: say("exportLikeC4") }, "LikeC4");
    fill(canvas, content);
    fill(footer, h("div.x-caption", caption), h("div.x-tools", tools, downloads));
    fill(
      panel,
      warning && h("p.warning", { role: "alert" }, warning),
      chosen ? arrowPanel(this, chosen) : subjectPanel(this, scene),
    );
    panel.scrollTop = 0;
    if (!isSamePicture) panel.parentElement.scrollTop = 0;
    canvas.ariaLabel = `${model.title(node)}: ${say(`${view}View`)}`;
    canvas.scrollTo(
      ...(isSamePicture ? scroll : [(canvas.scrollWidth - canvas.clientWidth) / (state.as ? Infinity : 2), 0]),
    );
  }

  /** Where the panel stands under the picture, the picture may be as tall as it likes. */
  #stageHeight() {
    const { canvas, panel } = this.parts;
    const isStacked = panel.offsetLeft <= canvas.offsetLeft;
    return isStacked ? innerHeight : panel.offsetHeight - FOOTER_HEIGHT;
  }

  #crumbs() {
    const { model, node } = this;
    const lineage = model.lineage(node).filter((outer) => outer !== ROOT);
    const members = this.#via > 0 ? model.extent(this.#via) : [];
    const within = lineage.filter((outer) => members.some((member) => model.holds(member, outer)));
    const own = within.length ? within.slice(members.length === 2 && within.length > 1 ? 1 : 0) : lineage;
    const trail = [ROOT, ...(this.#via > 0 ? [this.#via] : []), ...own];
    const viewOf = (outer) =>
      this.view === "entities" || model.kind[node] === "entity" ? (model.isFolder(outer) ? "entities" : "") : "";
    return trail.map((outer) =>
      h(
        "a",
        { ...this.link(this.opening(outer, viewOf(outer))), "aria-current": outer === node && "page" },
        model.name[outer],
      ),
    );
  }

  #showSource(file, line) {
    if (this.#source === `${file}:${line}`) return;
    this.#source = `${file}:${line}`;
    const open = this.element.querySelector("dialog");
    open?.close();
    open?.remove();
    if (!file || !this.host.source) return;
    const viewer = sourceViewer(this.host, file, line, () => this.go(this.state));
    this.element.append(viewer);
    viewer.showModal();
  }

  #follow(event) {
    const link = event.target.closest("a[data-state]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.#visit(link.dataset.state);
  }

  #shortcut(event) {
    if (event.target.closest("input, dialog.x-source") || event.ctrlKey || event.metaKey || event.altKey) return;
    const up = this.parts.panel.querySelector(".x-close") ?? this.parts.crumbs.querySelector("a:nth-last-child(2)");
    if (event.key === "/") this.element.querySelector(".x-search input").focus();
    else if (event.key === "Backspace" && up) this.#visit(up.dataset.state);
    else return;
    event.preventDefault();
  }
}
