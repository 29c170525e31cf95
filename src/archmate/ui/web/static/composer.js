import { drafts, fill, h, icon, isComposing } from "./dom.js";
import { say } from "./words.js";

export class Composer {
  #chat;
  #key;
  #input = h("textarea", {
    rows: 1,
    "aria-label": say("request"),
    onkeydown: (event) => this.#press(event),
    oninput: () => this.#type(this.#input.value),
  });
  #button = h("button.primary.square", { type: "button", onclick: (event) => this.#click(event) });

  constructor(chat) {
    this.#chat = chat;
    fill(document.getElementById("composer"), this.#input, this.#button);
    this.#key = `request/${chat.id}`;
    this.#type(drafts.get(this.#key) ?? "");
    this.focus();
  }

  /** On a phone, focus would bring up a keyboard over the card. */
  focus() {
    if (matchMedia("(pointer: fine), (pointer: none)").matches) this.#input.focus();
  }

  update() {
    if (this.#key !== `request/${this.#chat.id}`) {
      drafts.drop(this.#key); // a new conversation has got its id
      this.#key = `request/${this.#chat.id}`;
      this.#type(this.#input.value);
    }
    const action = this.#chat.activity === "idle" ? "send" : "stop";
    this.#input.placeholder = say(this.#chat.waitingCard?.isReady ? "askOrConfirm" : "ask");
    if (this.#button.title === say(action)) return;
    this.#button.title = this.#button.ariaLabel = say(action);
    fill(this.#button, icon(action));
  }

  #type(text) {
    if (this.#input.value !== text) this.#input.value = text;
    drafts.set(this.#key, text);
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

  /** The second click of a double click must neither stop the request nor run its card. */
  #click(event) {
    if (event.detail > 1) return;
    if (this.#chat.activity !== "idle") this.#chat.stop();
    else if (this.#input.value.trim()) this.#send();
    else this.focus();
  }

  async #send() {
    const request = this.#input.value.trim();
    if (this.#chat.activity !== "idle") return;
    if (!request) return this.#chat.waitingCard?.confirm();
    this.#type("");
    if (!(await this.#chat.ask(request)) && this.#input.isConnected && !this.#input.value) this.#type(request);
  }
}
