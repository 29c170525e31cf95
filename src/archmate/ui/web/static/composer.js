import { drafts, fill, h, icon, isComposing } from "./dom.js";
import { say } from "./words.js";

export class Composer {
  #chat;
  #input = h("textarea", {
    rows: 1,
    "aria-label": say("request"),
    onkeydown: (event) => this.#press(event),
    oninput: () => this.#type(this.#input.value),
  });
  #button = h("button.primary.square", { type: "button", onclick: () => this.#click() });

  constructor(chat) {
    this.#chat = chat;
    fill(document.getElementById("composer"), this.#input, this.#button);
    this.#type(drafts.get("request") ?? "");
    this.focus();
  }

  /** On a phone, focus would bring up a keyboard over the card. */
  focus() {
    if (matchMedia("(pointer: fine), (pointer: none)").matches) this.#input.focus();
  }

  update() {
    const action = this.#chat.activity === "idle" ? "send" : "stop";
    this.#input.placeholder = say(this.#chat.waitingCard?.isReady ? "askOrConfirm" : "ask");
    if (this.#button.title === say(action)) return;
    this.#button.title = this.#button.ariaLabel = say(action);
    fill(this.#button, icon(action));
  }

  #type(text) {
    if (this.#input.value !== text) this.#input.value = text;
    drafts.set("request", text);
    this.#input.style.height = "";
    if (text) this.#input.style.height = `${this.#input.scrollHeight}px`;
  }

  #press(event) {
    if (isComposing(event)) return;
    if (event.key === "Escape") {
      if (this.#chat.activity === "idle") this.#chat.waitingCard?.cancel();
      else this.#chat.stop();
    } else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      // A held key must not confirm the card that it has just brought up.
      if (!event.repeat) this.#send();
    }
  }

  #click() {
    return this.#chat.activity === "idle" ? this.#send() : this.#chat.stop();
  }

  async #send() {
    const request = this.#input.value.trim();
    if (this.#chat.activity !== "idle") return;
    if (!request) return this.#chat.waitingCard?.confirm();
    this.#type("");
    if (!(await this.#chat.ask(request)) && this.#input.isConnected && !this.#input.value) this.#type(request);
  }
}
