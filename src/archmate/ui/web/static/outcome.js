// A finished message: its report, what was sent to a model for it, and its buttons.

import { address } from "./api.js";
import { button, h } from "./dom.js";
import { openEditor } from "./editor.js";
import { openExplorer } from "./explore.js";
import { reportElement } from "./report.js";
import { say } from "./words.js";

export function outcomeElement(outcome, path, fallback) {
  if (outcome.kind === "lookup") return lookupElement(outcome);
  const json = h("a.button.quiet", { href: address(`${path}/json`), download: outcome.json_name }, "JSON");
  const edit = outcome.dsl && button("", () => openEditor(outcome.where ?? fallback, outcome.dsl), say("edit"));
  const picture = outcome.picture && button("", () => openExplorer(outcome.where, outcome.picture), say("picture"));
  return h(
    "div.outcome",
    { "data-kind": outcome.kind },
    reportElement(outcome),
    outcome.sent.map(sentElement),
    outcome.kind === "result" && h("div.tools", picture, edit, json),
  );
}

/** A call that a model made: one line, which opens to the whole result. */
function lookupElement(outcome) {
  const report = reportElement(outcome);
  const line = report.firstElementChild;
  line.remove();
  return h("details.lookup", h("summary.report", [...line.childNodes]), report, outcome.sent.map(sentElement));
}

export function sentElement({ model, text, redacted }) {
  const hidden = Object.entries(redacted)
    .map(([kind, count]) => `${kind} × ${count}`)
    .join(", ");
  const facts = [say("sent", model ?? "?"), say("characters", text.length), hidden && say("redacted", hidden)];
  return h("details.sent", h("summary", facts.filter(Boolean).join(" · ")), h("pre", { tabindex: 0 }, text));
}
