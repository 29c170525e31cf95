// Opening the explorer over the chat. Its code is loaded only then.

import { closeOnBack, openDialog } from "./dialog.js";
import { h, pressable } from "./dom.js";
import { say } from "./words.js";

/** `state` is the view to open, as in the explorer's links. */
export async function openExplorer(where, state = {}) {
  const body = h("div.body");
  closeOnBack(openDialog(".explore", say("explorer"), body));
  const { exploreWithin } = await import("/explore/server.js");
  await exploreWithin(body, where, state);
}

/** A box of code opens there. One that groups others opens the whole map. */
export function openableBoxes(figure, where) {
  const kind = figure.querySelector("[data-node]")?.dataset.node.split(":")[0];
  const view = { entity: "entities", service: "services", layer: "layers" }[kind] ?? "inside";
  for (const box of kind ? figure.querySelectorAll(".node") : []) {
    pressable(box);
    box.addEventListener("click", () => openExplorer(where, box.dataset.node ? { at: box.dataset.node } : { view }));
  }
}
