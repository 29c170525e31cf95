// Lists and tables that show a page of their rows at a time.

import { button, fill, h } from "./dom.js";
import { say } from "./words.js";

const FIRST_PAGE = 25;
const NEXT_PAGE = 100;
const FILTER_FROM = 8;

export class Rows {
  #container;
  #all;
  #texts;
  #matching;
  #shown = 0;
  #more = button(".quiet.show-more", () => this.#reveal(NEXT_PAGE));
  onshown = () => {};

  /** `container` holds the rows, and the button for more goes after `frame`. */
  constructor(container, frame, firstPage = FIRST_PAGE) {
    this.#container = container;
    this.#all = [...container.children];
    this.#texts = this.#all.map((row) =>
      [...row.childNodes]
        .map((part) => part.textContent)
        .join(" ")
        .toLowerCase(),
    );
    this.firstPage = firstPage;
    this.total = this.#all.length;
    frame.after(this.#more);
  }

  /** Shows the rows whose text passes the test, and returns how many do. */
  show(test = () => true) {
    this.#matching = this.#all.filter((_, at) => test(this.#texts[at]));
    this.#shown = 0;
    fill(this.#container);
    this.#reveal(this.firstPage);
    return this.#matching.length;
  }

  #reveal(count) {
    const rows = this.#matching.slice(this.#shown, this.#shown + count);
    this.#container.append(...rows);
    this.#shown += rows.length;
    this.#more.hidden = this.#shown === this.#matching.length;
    this.#more.textContent = say("showMore", this.#matching.length - this.#shown);
    this.onshown(rows);
  }
}

/** `apply(test)` hides what fails the test and returns how many rows are left. A text passes if it has every word. */
export function filterBar(label, total, apply, ...controls) {
  const count = h("span.hint", { role: "status" });
  const input = h("input", { type: "search", placeholder: label, "aria-label": label });
  const update = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    count.textContent = say(
      "matching",
      apply((text) => words.every((word) => text.includes(word))),
      total,
    );
  };
  update();
  return h("div.filter", { oninput: update }, input, controls, count);
}

/** One filter over a report's tables, or an answer's lists. A heading goes with the last of its rows. */
export function filterRows(report) {
  const isAnswer = report.querySelector(":scope > p:first-child > .strong");
  const lists = [...report.querySelectorAll(":scope > ul")];
  if (!isAnswer) for (const list of lists) new Rows(list, list).show();
  const frames = isAnswer ? lists : [...report.querySelectorAll(":scope > .table:has(thead)")];
  const subheading = (above) => (above?.matches(":is(h2, h3):not(:first-child)") ? above : null);
  const headings = frames.map((frame) => subheading(frame.previousElementSibling));
  const rows = frames.map((frame) => new Rows(frame.querySelector("tbody") ?? frame, frame));
  const total = rows.reduce((sum, part) => sum + part.total, 0);
  const apply = (test) =>
    rows.reduce((sum, part, at) => {
      const count = part.show(test);
      for (const element of [frames[at], headings[at]]) if (element) element.hidden = !count;
      return sum + count;
    }, 0);
  if (total < FILTER_FROM) return apply();
  (headings[0] ?? frames[0]).before(filterBar(say("filterRows"), total, apply));
}
