// The explorer on a running server: full screen, or inside the chat.

import { h } from "./dom.js";
import { Explorer, pageHistory } from "./explorer.js";
import { say, speak } from "./words.js";

async function post(path, body) {
  const request = { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await fetch(`/api${path}?lang=${document.documentElement.lang}`, request).catch(() =>
    Promise.reject(new Error(say("offline"))),
  );
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response.json();
}

/** `where` is {repo, ref}. */
function addressOf({ repo, ref }) {
  return `/explore?${new URLSearchParams({ repo, ...(ref && { ref }) })}`;
}

export async function explore(element, where, history = pageHistory, actions = []) {
  speak(document.documentElement.lang);
  element.replaceChildren(h("p.x-waiting", { role: "status" }, say("reading")));
  const host = {
    history,
    actions,
    source: async (file) => (await post("/source", { ...where, file })).text,
    lines: async (places) => {
      const excerpts = await post("/excerpts", { ...where, places });
      return excerpts.map((excerpt, at) => excerpt?.text.split("\n")[places[at].line - excerpt.line]);
    },
    likec4: () => post("/explorer/likec4", where),
  };
  try {
    return new Explorer(element, await post("/explorer", where), host);
  } catch (error) {
    element.replaceChildren(h("p.x-waiting.error", { role: "alert" }, error.message));
  }
}

/** Inside another page, whose address is not ours to change. Links lead to the same view on the full screen. */
export function exploreWithin(element, where, state) {
  speak(document.documentElement.lang);
  const states = [`${new URLSearchParams(state)}`];
  const href = (state) => `${addressOf(where)}#${state}`;
  const full = h("a.x-tool", { href: href(states[0]), target: "_blank" }, say("fullScreen"));
  let show;
  const read = () => ((full.href = href(states.at(-1))), states.at(-1));
  const back = () => states.length > 1 && (states.pop(), show());
  return explore(
    element,
    where,
    { read, back, href, push: (state) => states.push(state), listen: (listener) => (show = listener) },
    [full],
  );
}
