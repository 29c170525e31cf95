// The other actions that a step can be sent to.

import { button, h } from "./dom.js";
import { say } from "./words.js";

const CLOSE_ONES_SHOWN = 3;
const DEFAULT_MODEL = "default";
const LEADS = { unsure: "closest", off_topic: "canDo" };

export function alternatives(step, routes, choose) {
  const others = routes.filter((route) => route.name !== step.route);
  const close = step.alternatives.filter((route) => others.some((other) => other.name === route.name));
  const offersAll = step.kind === "off_topic" || (step.kind === "unsure" && !close.length);
  const model = step.kind === "function" ? [] : others.filter((route) => route.name === DEFAULT_MODEL);
  const closest = [...close.filter((route) => route.name !== model[0]?.name).slice(0, CLOSE_ONES_SHOWN), ...model];
  return h(
    "div.alternatives",
    { "data-kind": step.kind },
    h("span", say(LEADS[step.kind] ?? "instead")),
    (offersAll ? others : closest).map((route) => button(".chip", () => choose(route.name), route.title)),
    !offersAll && menu(others, choose),
  );
}

/** A closed menu changes its value with each key, so a choice made by keys waits for Enter. */
function menu(routes, choose) {
  let isKeyed = false;
  const press = (event) => {
    if (event.key === "Enter" && select.value) {
      event.preventDefault();
      event.stopPropagation();
      return choose(select.value);
    }
    isKeyed = true;
    setTimeout(() => (isKeyed = false));
  };
  const change = () => (isKeyed ? (take.hidden = false) : choose(select.value));
  const select = h(
    "select.chip",
    { "aria-label": say("otherAction"), onkeydown: press, onkeypress: press, onchange: change },
    h("option", { value: "", hidden: true }, say("otherAction")),
    routes.map((route) => h("option", { value: route.name }, route.title)),
  );
  const take = button(".chip", () => choose(select.value), say("choose"), h("kbd", "↵"));
  take.hidden = true;
  return [select, take];
}
