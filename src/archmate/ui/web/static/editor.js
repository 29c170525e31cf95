// The rules editor: errors as you type, and a check on the spot. It never writes to the repository.

import { api } from "./api.js";
import { closeOnBack, openDialog } from "./dialog.js";
import { button, download, drafts, fill, h, icon, isComposing } from "./dom.js";
import { reportElement } from "./report.js";
import { lineNumbers, openSource } from "./source.js";
import { lang, say } from "./words.js";

const RULES_FILE = "archmate.rules";
const PAUSE_MS = 200;
const PROBLEMS_SHOWN = 50;

/** It starts from `text`, or else from the last edit, the repository's own rules, or rules that fit its code. */
export function openEditor(where, text) {
  const typed = drafts.get(`rules/${where.repo}`);
  const keepsTyped = typed && (!text || typed === text || !confirm(say("replaceEdits")));
  return new Editor(where).start(keepsTyped ? typed : (text ?? null));
}

class Editor {
  #where;
  #timer;
  #checking;
  /** The rules that the result is of. */
  #checked;
  #offered = "";
  #outdated = h("p.outdated", { role: "status", hidden: true }, say("outdated"));
  #numbers = h("div.numbers", { "aria-hidden": "true" });
  #problems = h("div.problems", { role: "status" });
  #result = h("div.result", h("p.hint", say("editorHint")));
  #input = h("textarea", {
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    autofocus: true,
    "aria-label": say("rules"),
    oninput: () => {
      drafts.set(`rules/${this.#where.repo}`, this.#input.value);
      this.#edited();
    },
    onscroll: () => (this.#numbers.scrollTop = this.#input.scrollTop),
    onkeydown: (event) => this.#press(event),
  });

  constructor(where) {
    this.#where = where;
    const actions = h(
      "div.actions",
      button(
        ".primary",
        () => this.#check(),
        say(
          "check",
          where.repo
            .replace(/(\.git)?\/*$/, "")
            .split(/[/\\:]/)
            .at(-1),
        ),
      ),
      button("", () => download(RULES_FILE, this.#input.value), icon("download"), say("save")),
      button(".quiet", () => this.#startOver(), say("startOver")),
    );
    const writing = h("div.writing", h("div.sheet", this.#numbers, this.#input), this.#problems, actions);
    const verdict = h("div.verdict", this.#outdated, this.#result);
    const dialog = openDialog(".editor", say("editor"), h("div.body", writing, verdict));
    dialog.addEventListener("close", () => this.#checking?.abort());
    closeOnBack(dialog);
  }

  async start(text) {
    if (text !== drafts.get(`rules/${this.#where.repo}`)) drafts.drop(`rules/${this.#where.repo}`);
    this.#input.readOnly = true;
    this.#input.value = text ?? (await this.#starter());
    this.#input.readOnly = false;
    this.#input.setSelectionRange(0, 0);
    this.#edited();
  }

  #startOver() {
    if (this.#input.readOnly) return;
    if (this.#input.value === this.#offered || !this.#input.value || confirm(say("reallyStartOver"))) this.start(null);
  }

  async #starter() {
    fill(this.#problems, h("div.status", h("span.spinner"), say("fitting")));
    try {
      this.#offered = (await api("POST", "/rules/starter", this.#where)).rules;
    } catch (error) {
      fill(this.#result, h("pre.error", error.message));
    }
    return this.#offered;
  }

  #edited() {
    const rules = this.#input.value;
    this.#numbers.textContent = lineNumbers(1, rules.split("\n").length);
    this.#markOutdated();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#validate(rules), PAUSE_MS);
  }

  #markOutdated() {
    this.#outdated.hidden = this.#checked === undefined || this.#checked === this.#input.value;
  }

  async #validate(rules) {
    const lines = await api("POST", "/rules/problems", { ...this.#where, rules }).then(
      (problems) =>
        problems.length
          ? problems.slice(0, PROBLEMS_SHOWN).map((problem) => this.#problem(problem))
          : h("p.good", say("noProblems")),
      (error) => h("p.error", error.message),
    );
    if (rules === this.#input.value) fill(this.#problems, lines);
  }

  #problem({ file, line, column, severity, message, suggestion }) {
    const goThere = () => {
      const before = this.#input.value.split("\n").slice(0, line - 1);
      const start = before.reduce((sum, text) => sum + text.length + 1, column - 1);
      this.#input.setSelectionRange(start, start);
      this.#input.focus();
    };
    return button(
      ".problem",
      file ? () => openSource(this.#where, file, line) : goThere,
      h(`code.${severity}`, [file, line, column].filter(Boolean).join(":")),
      h("span", `${message} `, h("span.dim", suggestion)),
    );
  }

  #press(event) {
    if (event.key !== "Enter" || isComposing(event) || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    this.#check();
  }

  async #check() {
    if (this.#input.readOnly) return;
    this.#checked = this.#input.value;
    this.#markOutdated();
    this.#checking?.abort();
    const { signal } = (this.#checking = new AbortController());
    fill(this.#result, h("div.status", h("span.spinner"), say("running")));
    const shown = await api("POST", "/rules/check", { ...this.#where, rules: this.#input.value, lang }, signal).then(
      reportElement,
      (error) => h("pre.error", error.message),
    );
    if (!signal.aborted) fill(this.#result, shown).scrollIntoView({ block: "nearest" });
  }
}
