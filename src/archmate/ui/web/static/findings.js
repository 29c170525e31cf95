// A check's findings: a filter over them, and the code of each one that comes into view.

import { api } from "./api.js";
import { h } from "./dom.js";
import { filterBar, Rows } from "./rows.js";
import { codeLines } from "./source.js";
import { say } from "./words.js";

const FIRST_PAGE = 10;
const EXCERPTS_AT_ONCE = 200;

export function filterFindings(report, where) {
  const watcher = new IntersectionObserver(
    (entries) => {
      const seen = entries
        .filter((entry) => entry.isIntersecting)
        .map((entry) => entry.target)
        .slice(0, EXCERPTS_AT_ONCE);
      seen.forEach((row) => watcher.unobserve(row));
      if (seen.length) addExcerpts(seen, where);
    },
    { scrollMargin: "400px" },
  );
  const groups = [...report.querySelectorAll(":scope > h2:has(> span):has(+ ul)")].map(groupUnder);
  if (!groups.length) return;
  for (const { rows } of groups)
    rows.onshown = (shown) => shown.forEach((row) => row.querySelector(".lines") ?? watcher.observe(row));
  const totalOf = (some) => some.reduce((sum, group) => sum + group.rows.total, 0);
  const boxes = new Map(groups.map(({ severity }) => [severity, h("input", { type: "checkbox", checked: true })]));
  const ticks = [...boxes].map(([severity, box]) =>
    h(
      `label.tick.${severity}`,
      box,
      `${say(severity)} ${totalOf(groups.filter((group) => group.severity === severity)).toLocaleString()}`,
    ),
  );
  const apply = (test) =>
    groups.reduce((sum, { section, rule, severity, rows }) => {
      const count = rows.show((text) => boxes.get(severity).checked && test(`${rule} ${text}`));
      section.hidden = !count;
      return sum + count;
    }, 0);
  groups[0].section.before(filterBar(say("filterFindings"), totalOf(groups), apply, ticks));
}

/** The view of a check gives each rule a heading that is styled by severity, a list, and perhaps the rule's reason. */
function groupUnder(heading) {
  const list = heading.nextElementSibling;
  const after = list.nextElementSibling;
  const reason = after?.matches("p") && after.nextElementSibling && !after.matches(":last-of-type") ? after : null;
  const severity = heading.querySelector("span").className;
  const section = h("section.group", { "data-severity": severity });
  heading.before(section);
  section.append(...[heading, reason, list].filter(Boolean));
  list.className = "findings";
  return {
    section,
    severity,
    rule: heading.firstChild.textContent.toLowerCase(),
    rows: new Rows(list, list, FIRST_PAGE),
  };
}

async function addExcerpts(rows, where) {
  const places = rows
    .map((row) => row.querySelector(".place").dataset)
    .map(({ file, line }) => ({ file, line: Number(line) }));
  // A finding stands without its excerpt, and a click on its place says why the file cannot be shown.
  const excerpts = await api("POST", "/excerpts", { ...where, places }).catch(() => []);
  excerpts.forEach((excerpt, at) => {
    if (excerpt && places[at].line && !rows[at].querySelector(".lines"))
      rows[at].append(codeLines(excerpt.text, excerpt.line, places[at].line));
  });
}
