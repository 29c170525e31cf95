// What Archmate understood: each step's action, who chose it, its form and the alternatives.

import { button, drafts, h, isComposing } from "./dom.js";
import { formFields } from "./fields.js";
import { say } from "./words.js";

const UNDECIDED = ["unsure", "off_topic"];
const ALTERNATIVES_SHOWN = 3;

export function stepTitle(step, number) {
  const sureness = step.decided_by === "local" && step.confidence ? ` · ${Math.round(step.confidence * 100)}%` : "";
  return h(
    "header",
    number && h("span.number", String(number)),
    h("h2", step.title),
    step.route && h("code", step.route),
    !UNDECIDED.includes(step.kind) && h("span.decider", step.decider + sureness),
  );
}

export class Card {
  #chat;
  #turn;
  #keys;
  #changes;

  constructor(chat, turn, steps) {
    this.#chat = chat;
    this.#turn = turn;
    this.#keys = steps.map((step, at) => `${chat.id}/${turn}/${at}/${step.route}`);
    this.#changes = this.#keys.map((key) => drafts.get(key) ?? {});
    this.isReady = !steps.some((step) => UNDECIDED.includes(step.kind));
    const several = steps.length > 1;
    const run = h(
      "button.primary",
      { type: "submit" },
      several ? say("runPlan", steps.length) : say("run"),
      h("kbd", "↵"),
    );
    this.element = h(
      "form.card",
      { onsubmit: (event) => this.#submit(event), onkeydown: (event) => this.#press(event) },
      several && h("p.plan", say("plan", steps.length)),
      steps.map((step, at) => this.#step(step, at, several)),
      h(
        "div.actions",
        this.isReady && run,
        button(".quiet", () => this.cancel(), say("cancel")),
      ),
    );
    this.element.addEventListener("input", (event) => this.#passOn(event.target));
  }

  confirm() {
    if (this.isReady) this.element.requestSubmit();
    else this.element.querySelector(".alternatives button")?.focus();
  }

  cancel() {
    return this.#chat.dismiss(this.#turn);
  }

  #step(step, at, several) {
    const change = (name, value) => {
      this.#changes[at][name] = value;
      drafts.set(this.#keys[at], this.#changes[at]);
    };
    const notes = [
      step.uses_draft && say("usesDraft"),
      step.rewritten && say("rewritten", step.rewritten),
      step.decided_by === "user" && say("willRemember"),
    ];
    return h(
      "section",
      stepTitle(step, several && at + 1),
      several && h("p.hint", `“${step.text}”`),
      notes.map((note) => note && h("p.hint", note)),
      formFields(step.fields, { repo: this.#chat.where.repo }, this.#changes[at], change),
      this.#alternatives(step, at),
    );
  }

  #alternatives(step, at) {
    const others = this.#chat.setup.routes.filter((route) => route.name !== step.route);
    const close = step.alternatives.filter((route) => others.some((other) => other.name === route.name));
    const shown =
      step.kind === "off_topic" || (step.kind === "unsure" && !close.length)
        ? others
        : close.slice(0, ALTERNATIVES_SHOWN);
    const correct = (route) => this.#chat.correct(this.#turn, at, route);
    const menu = h(
      "select.chip",
      { "aria-label": say("otherAction"), onchange: () => correct(menu.value) },
      h("option", { value: "", hidden: true }, say("otherAction")),
      others.map((route) => h("option", { value: route.name }, route.title)),
    );
    return h(
      "div.alternatives",
      { "data-kind": step.kind },
      h("span", say({ unsure: "closest", off_topic: "canDo" }[step.kind] ?? "instead")),
      shown.map((route) => button(".chip", () => correct(route.name), route.title)),
      shown !== others && menu,
    );
  }

  /** A later step that was to use the same repository follows an edit of it. */
  #passOn(input) {
    if (!["repo", "ref"].includes(input.name)) return;
    const same = [...this.element.querySelectorAll(`input[name=${input.name}]`)];
    const next = same[same.indexOf(input) + 1];
    if (next?.dataset.proposed !== input.dataset.proposed) return;
    next.value = input.value;
    next.dispatchEvent(new Event("input", { bubbles: true }));
  }

  #press(event) {
    if (isComposing(event)) {
      if (event.key === "Enter" && !event.isComposing) event.preventDefault();
    } else if (event.key === "Escape") this.cancel();
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.confirm();
  }

  async #submit(event) {
    event.preventDefault();
    if (this.isReady && (await this.#chat.run(this.#turn, this.#changes))) this.#keys.forEach(drafts.drop);
  }
}
