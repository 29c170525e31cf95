// What Archmate understood: each step's action, who chose it, its form and the alternatives.

import { alternatives } from "./alternatives.js";
import { button, drafts, h, icon, iconButton, isComposing } from "./dom.js";
import { formFields } from "./fields.js";
import { repositoryPicker } from "./welcome.js";
import { say } from "./words.js";

const UNDECIDED = ["unsure", "off_topic"];
/** Functions have different names for the user's own words. */
const SAME_FIELD = { question: "text" };

const editsKey = (conversation, turn) => `${conversation}/${turn}`;
const editName = (field) => SAME_FIELD[field.name] ?? field.name;

/** What was typed into a card that never ran goes to the card that repeats it. */
export function keepEdits(conversation, from, to) {
  drafts.set(editsKey(conversation, to), drafts.get(editsKey(conversation, from)));
}

export function stepTitle(step, number, ...controls) {
  const isEstimate = step.decided_by === "local" && step.confidence > 0 && step.confidence < 1;
  const sureness = isEstimate ? ` · ${Math.round(step.confidence * 100)}%` : "";
  const isChosen = ![...UNDECIDED, "declined"].includes(step.kind);
  return h(
    "header",
    number && h("span.number", String(number)),
    h("h2", step.title),
    step.kind === "function" && h("code", step.route),
    h("span.decider", isChosen && step.decider + sureness),
    controls,
  );
}

export class Card {
  #chat;
  #turn;
  #steps;
  #key;
  /** For each step, what the user has edited, whatever its action was then. */
  #edits;

  constructor(chat, turn, { steps, needs_repository }) {
    this.#chat = chat;
    this.#turn = turn;
    this.#steps = steps;
    this.#key = editsKey(chat.id, turn);
    this.#edits = steps.map((_, at) => drafts.get(this.#key)?.[at] ?? {});
    const isUndecided = steps.some(({ kind }) => UNDECIDED.includes(kind)) || steps.every(({ reason }) => reason);
    this.isReady = !needs_repository && !isUndecided;
    this.element = needs_repository ? this.#askForRepository() : this.#form();
  }

  confirm() {
    if (this.isReady) this.element.requestSubmit();
    else this.element.querySelector(".alternatives button, .folders button")?.focus();
  }

  cancel() {
    return this.#chat.dismiss(this.#turn);
  }

  #cancelButton() {
    return button(".quiet", () => this.cancel(), say("cancel"));
  }

  #askForRepository() {
    const picker = repositoryPicker(this.#chat, (repo, ref) => this.#chat.chooseRepository(repo, ref));
    return h(
      "div.card",
      h("section", h("header", h("h2", say("whichRepository"))), picker),
      h("div.actions", this.#cancelButton()),
    );
  }

  #form() {
    const count = this.#steps.length;
    const run = h("button.primary", { type: "submit" }, count > 1 ? say("runPlan", count) : say("run"), h("kbd", "↵"));
    return h(
      "form.card",
      {
        onsubmit: (event) => this.#submit(event),
        onkeydown: (event) => this.#press(event),
        oninput: (event) => this.#passOn(event.target),
      },
      count > 1 && h("p.plan", say("plan", count)),
      this.#steps.map((step, at) => this.#step(step, at, count > 1)),
      h("div.actions", this.isReady && run, this.#cancelButton(), this.isReady && this.#stepAdder()),
    );
  }

  #step(step, at, several) {
    const edit = (field, value) => {
      this.#edits[at][editName(field)] = value;
      drafts.set(this.#key, this.#edits);
    };
    const notes = [
      several && `“${step.text}”`,
      step.uses_draft && say("usesDraft"),
      step.kind === "inquiry" && say("inquiryNote"),
      step.rewritten && say("rewritten", step.rewritten),
      step.decided_by === "user" && say("willRemember"),
    ];
    const warnings = [step.reason, step.passed_over.length && say("passedOver", step.passed_over.join(", "))];
    return h(
      "section",
      stepTitle(step, several && at + 1, several && iconButton("close", say("dropStep", at + 1), () => this.#drop(at))),
      notes.map((note) => note && h("p.hint", note)),
      warnings.map((warning) => warning && h("p.hint.warning", warning)),
      formFields(step.fields, { repo: this.#chat.view.repository?.path }, this.#changes(at), edit),
      alternatives(step, this.#chat.setup.routes, (route) => this.#chat.correct(this.#turn, at, route)),
    );
  }

  /** The edits that the step's present action has a field for. */
  #changes(at) {
    const edited = this.#steps[at].fields.filter((field) => editName(field) in this.#edits[at]);
    return Object.fromEntries(edited.map((field) => [field.name, this.#edits[at][editName(field)]]));
  }

  async #drop(at) {
    drafts.set(this.#key, this.#edits.toSpliced(at, 1));
    if (!(await this.#chat.dropStep(this.#turn, at))) drafts.set(this.#key, this.#edits);
  }

  #stepAdder() {
    const add = () => input.value.trim() && this.#chat.addStep(this.#turn, input.value.trim());
    const press = (event) => {
      if (event.key !== "Enter" || isComposing(event)) return;
      event.preventDefault();
      event.stopPropagation();
      add();
    };
    const input = h("input", { placeholder: say("nextStep"), "aria-label": say("nextStep"), onkeydown: press });
    const open = () => {
      opener.replaceWith(h("div.adder", input, button("", add, say("add"))));
      input.focus();
    };
    const opener = button(".quiet.adder", open, icon("plus"), say("addStep"));
    return opener;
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
    const changes = this.#steps.map((_, at) => this.#changes(at));
    if (this.isReady && (await this.#chat.run(this.#turn, changes))) drafts.drop(this.#key);
  }
}
