// One open conversation. The server holds its state; this shows it and sends what the user does.

import { api } from "./api.js";
import { keepEdits } from "./card.js";
import { Composer } from "./composer.js";
import { complain, openDialog } from "./dialog.js";
import { button, fill, h, icon, iconButton } from "./dom.js";
import { openEditor } from "./editor.js";
import { openExplorer } from "./explore.js";
import { toggleSidebar } from "./sidebar.js";
import { Stream } from "./stream.js";
import { Turn } from "./turn.js";
import { repositoryPicker, welcome } from "./welcome.js";
import { lang, say } from "./words.js";

const EMPTY = { id: null, repository: null, ref: null, activity: "idle", pending: "", turns: [] };
const NEEDS_NO_CONFIRMING = ["follow_up", "summary", "declined"];
const SLOW_MS = 150;
const RETRY_MS = 2000;

export class Chat {
  #frame;
  #turns = [];
  #stream = new Stream(this);
  #composer;
  #thread = h("div.turns");
  #welcome = h("div");
  #pending = h("p.request");
  /** What this page has asked for and not yet had back. */
  #sending = null;
  #version = 0;
  #drawnFor;
  #closed = false;

  constructor(setup, view, frame) {
    this.setup = setup;
    this.view = view || EMPTY;
    this.#frame = frame;
    this.#composer = new Composer(this);
    fill(
      document.getElementById("scroller"),
      h("div.column", this.#welcome, this.#thread, this.#pending, this.#stream.element),
    );
    this.#draw().then(() => this.#turns.at(-1)?.element.scrollIntoView());
  }

  get id() {
    return this.view.id;
  }

  get path() {
    return `/conversations/${this.id}`;
  }

  get activity() {
    return this.#sending?.activity ?? this.view.activity;
  }

  get waitingCard() {
    return this.activity === "idle" ? this.#turns.at(-1)?.card : null;
  }

  get where() {
    return { repo: this.view.repository?.path ?? this.setup.repositories[0].path, ref: this.view.ref };
  }

  /** The repository of the step that is running. */
  get runningIn() {
    const { steps, outcomes } = this.view.turns.at(-1) ?? {};
    const fields = steps?.slice(outcomes.at(-1)).flatMap((step) => step.fields) ?? [];
    const given = (name) => fields.find((field) => field.name === name)?.value;
    return given("repo") ? { repo: given("repo"), ref: given("ref") } : this.where;
  }

  close() {
    this.#closed = true;
    this.#stream.close();
  }

  async chooseRepository(repo, ref) {
    if (await this.#change("opening", "PUT", "/repository", { repo, ref })) await this.#runUnasked();
  }

  async ask(request) {
    if (!(await this.#change("proposing", "POST", "/turns", { request }))) return false;
    this.#turns.at(-1).element.scrollIntoView();
    await this.#runUnasked();
    if (lang !== "zh" && !localStorage.getItem("lang") && /[\u4e00-\u9fff]/.test(request)) this.#frame.speak("zh");
    return true;
  }

  correct(turn, step, route) {
    return this.#change("proposing", "PUT", `/turns/${turn}/steps/${step}`, { route });
  }

  addStep(turn, request) {
    return this.#change("proposing", "POST", `/turns/${turn}/steps`, { request });
  }

  dropStep(turn, step) {
    return this.#change("proposing", "DELETE", `/turns/${turn}/steps/${step}`);
  }

  async retry(turn) {
    keepEdits(this.id, turn, this.#turns.length);
    if (await this.#change("proposing", "POST", `/turns/${turn}/retry`)) this.#turns.at(-1).element.scrollIntoView();
  }

  run(turn, changes) {
    return this.#change("running", "POST", `/turns/${turn}/run`, { arguments: changes });
  }

  dismiss(turn) {
    return this.#change("proposing", "POST", `/turns/${turn}/dismiss`);
  }

  stop() {
    return api("POST", `${this.path}/stop`);
  }

  async refresh() {
    if (this.#closed) return;
    const version = ++this.#version;
    const view = await api("GET", this.path);
    if (version !== this.#version) return;
    this.view = view;
    await this.#draw();
  }

  async reconnect() {
    if (this.#closed) return;
    try {
      await this.refresh();
      complain();
    } catch (error) {
      complain(error);
      if (!error.status) setTimeout(() => this.reconnect(), RETRY_MS);
    }
  }

  async #runUnasked() {
    const turn = this.view.turns.at(-1);
    if (turn?.status !== "proposed" || turn.needs_repository) return;
    if (turn.steps.every((step) => NEEDS_NO_CONFIRMING.includes(step.kind))) await this.run(this.#turns.length - 1, []);
  }

  /** Resolves to whether it worked, and the conversation is still the one on the page. */
  async #change(activity, method, path, body) {
    if (this.activity !== "idle") return false;
    this.#sending = { activity, request: path === "/turns" ? body.request : "" };
    this.#stream.clear();
    complain();
    const slow = setTimeout(() => this.id && this.#draw(), SLOW_MS);
    try {
      if (!this.id) await this.#start();
      this.view = await api(method, this.path + path, body);
      this.#version++;
    } catch (error) {
      if (!this.#closed) complain(error);
      if (error.status === 409) this.refresh();
      return false;
    } finally {
      clearTimeout(slow);
      this.#sending = null;
      this.#draw();
    }
    if (this.#closed) return false;
    this.#stream.follow();
    this.#composer.focus();
    if (activity !== "running") this.#frame.listAgain();
    return true;
  }

  async #start() {
    this.view = await api("POST", "/conversations");
    if (!this.#closed) history.replaceState(null, "", `#${this.id}`);
  }

  async #draw() {
    if (this.#closed) return;
    const { turns, repository, ref } = this.view;
    const request = this.#sending?.request ?? this.view.pending;
    const situation = JSON.stringify([repository, ref, !turns.length && !request]);
    if (situation !== this.#drawnFor) {
      this.#drawnFor = situation;
      this.#drawHeader();
      fill(this.#welcome, !turns.length && !request && welcome(this));
    }
    this.#pending.textContent = request;
    const drawn = turns.map((turn, number) => {
      this.#turns[number] ??= new Turn(this, number, this.#thread);
      return this.#turns[number].show(turn);
    });
    this.#stream.show(this.activity);
    if (this.activity !== "idle") this.#stream.follow();
    if (request) this.#pending.scrollIntoView();
    this.#composer.update();
    await Promise.all(drawn);
  }

  #drawHeader() {
    const { repository, ref } = this.view;
    const pick = (next) => {
      const chosen = async (...place) => {
        dialog.close();
        await this.chooseRepository(...place);
        if (this.view.repository) next?.();
      };
      const dialog = openDialog(".small", say("changeRepository"), h("div.body", repositoryPicker(this, chosen)));
    };
    const onRepository = (open) => () => (repository ? open(this.where) : pick(() => open(this.where)));
    const name = repository ? [repository.name, ref].filter(Boolean).join(" @ ") : say("chooseRepository");
    document.title = repository ? `${repository.name} · Archmate` : "Archmate";
    fill(
      document.getElementById("header"),
      iconButton("menu", say("conversations"), () => toggleSidebar(true)),
      h(
        "button.quiet.repository",
        { type: "button", title: repository?.path, onclick: () => pick() },
        icon("folder"),
        h("span", name),
      ),
      button(".quiet", onRepository(openExplorer), icon("map"), say("explore")),
      button(".quiet", onRepository(openEditor), icon("rules"), say("rules")),
    );
  }
}
