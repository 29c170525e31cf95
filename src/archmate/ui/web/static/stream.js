// Work in progress. The server replays it from its start, so attaching late, as after a reload, shows the same.

import { address } from "./api.js";
import { complain } from "./dialog.js";
import { fill, h } from "./dom.js";
import { reportElement } from "./report.js";
import { say } from "./words.js";

const NEAR_THE_END_PX = 80;
const DRAFTS = {
  answer: () => h("div.answer"),
  choice: () => h("div.choice"),
  dsl: () => h("pre.dsl"),
  reasoning: () => h("details.reasoning", h("summary", say("reasoning"))),
};

export class Stream {
  #chat;
  #source = null;
  #activity;
  #notices = h("div");
  #drafts = h("div.drafts");
  #partial = h("div.partial");
  #stage = h("span");
  #bar = h("progress", { hidden: true });
  #status = fill(document.getElementById("status"), h("span.spinner"), this.#stage, this.#bar);
  /** The draft that pieces of the same kind are added to. */
  #open = null;
  element = h("div.stream", this.#drafts, this.#notices, this.#partial);

  constructor(chat) {
    this.#chat = chat;
  }

  show(activity) {
    if (activity === this.#activity) return;
    this.#activity = activity;
    this.#status.hidden = activity === "idle";
    this.#progress({});
  }

  follow() {
    if (this.#source) return;
    this.clear();
    this.#source = new EventSource(address(`${this.#chat.path}/events`) + "&html=true");
    this.#source.onmessage = (message) => this.#hear(JSON.parse(message.data));
    this.#source.onerror = () => {
      this.clear();
      this.#chat.reconnect();
    };
  }

  close() {
    this.#source?.close();
    this.#source = null;
  }

  clear() {
    this.close();
    this.#open = null;
    fill(this.#drafts);
    fill(this.#notices);
    fill(this.#partial);
  }

  #hear(event) {
    // Work that ended before we attached is on the page already, and its replay would show it twice.
    if ((event.kind in DRAFTS || event.kind === "partial") && this.#activity === "idle") return;
    if (event.kind in DRAFTS) return this.#write(event);
    if (event.kind === "partial") return fill(this.#partial, h("div.outcome", this.#report(event.html)));
    if (event.kind === "progress") return this.#progress(event);
    if (event.kind === "error") return complain({ message: event.text });
    this.#open = null;
    if (event.kind === "notice") {
      const look = event.lasting ? "p.notice.lasting" : "p.notice";
      return this.#notices.append(h(look, { title: event.text }, event.text.split("\n")[0]));
    }
    if (event.kind === "end") this.close();
    const finished = [...this.#drafts.children, ...this.#partial.children, ...this.#notices.querySelectorAll(".lasting")];
    this.#progress({});
    this.#chat
      .refresh()
      .catch(complain)
      .finally(() => finished.forEach((draft) => draft.remove()));
  }

  #report(html) {
    return reportElement({ html, where: this.#chat.runningIn });
  }

  #progress({ text, done, total }) {
    const stage = text ?? say(this.#activity) ?? "";
    if (this.#stage.textContent !== stage) this.#stage.textContent = stage;
    Object.assign(this.#bar, { hidden: !total, max: total || 1, value: done ?? 0 });
  }

  #write({ kind, text, html }) {
    const scroller = document.getElementById("scroller");
    const atTheEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END_PX;
    if (!this.#open?.classList.contains(kind)) {
      this.#open = this.#drafts.appendChild(DRAFTS[kind]());
      this.#progress({});
    }
    if (html) fill(this.#open, this.#report(html));
    else this.#open.append(text);
    if (atTheEnd && !this.#partial.firstChild) scroller.scrollTop = scroller.scrollHeight;
  }
}
