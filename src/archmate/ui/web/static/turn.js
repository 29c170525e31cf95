// A request, its card or the steps that were run, and the messages that came of them.

import { api } from "./api.js";
import { Card, stepTitle } from "./card.js";
import { button, fill, h } from "./dom.js";
import { outcomeElement, sentElement } from "./outcome.js";
import { say } from "./words.js";

export class Turn {
  card = null;
  element = h("article.turn");
  #chat;
  #number;
  #drawnFor;
  #body = h("div");
  #sent = h("div");
  #ending = h("div.ending");
  #sections = [];
  #messages = [];

  constructor(chat, number, parent) {
    this.#chat = chat;
    this.#number = number;
    parent.append(this.element);
  }

  /** Resolves when its finished messages are on the page. */
  show(turn) {
    const waiting = turn.status === "proposed";
    const situation = waiting ? JSON.stringify([turn.steps, turn.needs_repository]) : "decided";
    if (situation !== this.#drawnFor) {
      this.#drawnFor = situation;
      this.card = waiting ? new Card(this.#chat, this.#number, turn) : null;
      this.#sections = waiting
        ? []
        : turn.steps.map((step, at) => h("section.step", stepTitle(step, turn.steps.length > 1 && at + 1)));
      fill(
        this.element,
        h("p.request", turn.request),
        fill(this.#body, this.card?.element, this.#sections),
        this.#sent,
        this.#ending,
      );
    }
    if (this.#sent.childElementCount !== turn.sent.length) fill(this.#sent, turn.sent.map(sentElement));
    if (this.element.dataset.status !== turn.status) {
      this.element.dataset.status = turn.status;
      const isDeclined = turn.status === "done" && turn.steps.some((step) => step.kind === "declined");
      const offer = turn.retry ? `retry:${turn.retry}` : isDeclined && "chooseAction";
      const again = offer && button(".quiet", () => this.#chat.retry(this.#number), say(offer));
      fill(this.#ending, ["stopped", "interrupted"].includes(turn.status) && h("span", say(turn.status)), again);
    }
    if (!waiting) turn.outcomes.forEach((step, at) => (this.#messages[at] ??= this.#load(step, at)));
    return Promise.all(this.#messages);
  }

  async #load(step, number) {
    const path = `${this.#chat.path}/turns/${this.#number}/outcomes/${number}`;
    const place = this.#sections[step].appendChild(h("div"));
    const isNew = this.element.dataset.status === "running" || this.element.matches(":last-child");
    try {
      place.replaceWith(outcomeElement(await api("GET", path), path, this.#chat.where));
      if (isNew && number === 0) this.element.scrollIntoView();
    } catch (error) {
      place.replaceWith(h("p.error", error.message));
    }
  }
}
