// A report. The server draws it; this makes it something to explore.

import { explorable } from "./diagram.js";
import { button, download, h, icon, parsed, pressable } from "./dom.js";
import { openableBoxes } from "./explore.js";
import { filterFindings } from "./findings.js";
import { filterRows, Rows } from "./rows.js";
import { openSource } from "./source.js";
import { say } from "./words.js";

const COPIED_MS = 1500;
const PLACE_CHARACTERS = 40;

/** Long lists are cut down before they reach the page, so that only what is shown is ever laid out. */
export function reportElement({ html, where, has_findings, file_names = [] }) {
  const report = h("div.report", parsed(html));
  const savable = [...report.querySelectorAll("figure, pre[data-language]")];
  const savers = new Map(savable.map((part, at) => [part, file_names[at] && saver(part, file_names[at])]));
  if (where) {
    report.querySelectorAll(".place").forEach(pressable);
    for (const link of report.querySelectorAll(".place.link")) link.title = `${link.dataset.file}:${link.dataset.line}`;
    for (const figure of report.querySelectorAll("figure")) openableBoxes(figure, where);
    report.addEventListener("click", ({ target }) => {
      const place = target.closest(".place")?.dataset;
      if (place) openSource(where, place.file, Number(place.line));
    });
  }
  // A finding's place is its title, so it stays whole.
  report.querySelectorAll(`:is(td, ${has_findings ? ".evidence" : "li"}) .place:not(.link)`).forEach(abbreviate);
  for (const block of report.querySelectorAll("pre")) addButtons(block, savers.get(block));
  if (has_findings) filterFindings(report, where);
  filterRows(report);
  for (const list of report.querySelectorAll(".evidence ul")) new Rows(list, list).show();
  for (const figure of report.querySelectorAll("figure")) {
    explorable(figure);
    figure.prepend(h("div.tools.above", savers.get(figure)));
  }
  return report;
}

/** Leading folders give way. They stay in the tooltip, and in the text that a filter searches. */
function abbreviate(place) {
  const text = place.textContent;
  if (text.length <= PLACE_CHARACTERS || place.closest(".prose")) return;
  const name = text.lastIndexOf("/");
  const folder = text.lastIndexOf("/", name - 1);
  const cut = text.length - folder <= PLACE_CHARACTERS ? folder : name;
  if (cut <= 0) return;
  place.title = text;
  place.classList.add("short");
  place.replaceChildren(h("span", { hidden: true }, text.slice(0, cut)), text.slice(cut));
}

/** A diagram is saved as the server drew it, before the page zooms it or adds to it. */
function saver(part, name) {
  const svg = part.querySelector("svg");
  const text = svg ? new XMLSerializer().serializeToString(svg) : part.textContent;
  const save = button(".chip", () => download(name, text), icon("download"), say("save"));
  save.title = name;
  return save;
}

function addButtons(block, save) {
  const copy = button(
    ".chip",
    async () => {
      await navigator.clipboard.writeText(block.textContent);
      copy.textContent = say("copied");
      setTimeout(() => (copy.textContent = say("copy")), COPIED_MS);
    },
    say("copy"),
  );
  const frame = h("div.copyable");
  block.replaceWith(frame);
  frame.append(block, h("div.buttons", navigator.clipboard && copy, save));
}
