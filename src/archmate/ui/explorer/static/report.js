// The saved report: its tabs, and the explorer on the data that the file holds.

import { h } from "./dom.js";
import { Explorer, pageHistory } from "./explorer.js";
import { say, speak } from "./words.js";

const MAX_PLACE = 60;

async function unpacked(id) {
  const text = document.getElementById(id)?.textContent;
  if (!text) return null;
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function hostOf(data) {
  let sources;
  const textOf = async (file) => (await (sources ??= unpacked("sources").then((pairs) => new Map(pairs)))).get(file);
  const reading = {
    source: async (file) => (await textOf(file)) ?? Promise.reject(new Error(say("notInReport"))),
    lines: (places) => Promise.all(places.map(async ({ file, line }) => (await textOf(file))?.split("\n")[line - 1])),
  };
  return { history: pageHistory, likec4: async () => data.likec4, ...(document.getElementById("sources") && reading) };
}

const sections = [...document.querySelectorAll("main > section")];
const frame = document.getElementById("explorer");
let explorer;

/** A fragment is a section's id or a state of the explorer. */
async function showSection() {
  const current =
    sections.find((section) => `#${section.id}` === location.hash) ?? (location.hash ? frame : sections[0]);
  for (const section of sections) section.hidden = section !== current;
  for (const link of document.querySelectorAll(".contents a"))
    link.ariaCurrent = link.hash === `#${current.id}` ? "page" : null;
  if (current !== frame) return;
  explorer ??= data.then((loaded) => new Explorer(frame, loaded, hostOf(loaded)));
  (await explorer).show();
  (await explorer).parts.canvas.focus({ preventScroll: true });
}

/** A place in the text leads to its file in the explorer. */
function linkPlaces({ paths, nodes }) {
  const known = new Set(nodes.path.filter((_, node) => nodes.kind[node] === "file").map((path) => paths[path]));
  for (const place of document.querySelectorAll(".report .place")) {
    const { file, line } = place.dataset;
    if (!known.has(file)) continue;
    const link = h("a", {
      href: `#${new URLSearchParams({ at: `file:${file}`, overlay: "findings", source: file, line })}`,
    });
    link.title = file;
    if (place.textContent.length > MAX_PLACE)
      place.textContent = `…/${place.textContent.split("/").slice(-2).join("/")}`;
    place.replaceWith(link);
    link.append(place);
  }
}

speak(document.documentElement.lang);
const data = unpacked("dataset");
data.then(linkPlaces);
addEventListener("hashchange", showSection);
showSection();
