// Building elements. Strings always become text; only `parsed` reads markup, and only the server's own.

const ICONS = {
  menu: "M4 6h16M4 12h16M4 18h16",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  close: "M6 6l12 12M18 6L6 18",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M7 7h10v10H7z",
  folder: "M3 6h6l2 2h10v11H3z",
  download: "M12 4v11M7 10l5 5 5-5M5 20h14",
  bin: "M5 7h14M10 4h4M7 7l1 13h8l1-13",
  rules: "M9 7l-5 5 5 5M15 7l5 5-5 5",
  map: "M9 3h6v5H9zM3 16h6v5H3zM15 16h6v5h-6zM12 8v4M6 16v-4h12v4",
  theme: "M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10z",
};

/** `h("p.note", {title, onclick}, "text", child)`. The attributes are optional, and empty children are skipped. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "value") element.value = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
  return element;
}

export function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

export function icon(name) {
  return parsed(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`).firstChild;
}

export function button(look, onclick, ...content) {
  return h(`button${look}`, { type: "button", onclick }, ...content);
}

export function iconButton(name, label, onclick) {
  return h("button.quiet.square", { type: "button", title: label, "aria-label": label, onclick }, icon(name));
}

/** Safari ends the composition before it reports the Enter that ended it, but still gives the input method's code. */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

/** Lets the keyboard reach and press something that is not a button. */
export function pressable(element) {
  element.setAttribute("tabindex", "0");
  element.setAttribute("role", "button");
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** What is being typed, kept for this tab so that a reload does not lose it. */
export const drafts = {
  get: (key) => JSON.parse(sessionStorage.getItem(`draft:${key}`)),
  set(key, value) {
    try {
      sessionStorage.setItem(`draft:${key}`, JSON.stringify(value));
    } catch {
      this.drop(key); // too large to keep, and an older draft would mislead
    }
  },
  drop: (key) => sessionStorage.removeItem(`draft:${key}`),
};
