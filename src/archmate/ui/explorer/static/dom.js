// Building elements. Strings always become text, and nothing here reads markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("p.note", {title, onclick}, "text", child)`. The attributes are optional, and empty children are skipped. */
export function h(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  return build((tag) => document.createElementNS(SVG, tag), selector, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter(Boolean));
  return element;
}

export function button(look, onclick, ...rest) {
  const element = h(`button${look}`, ...rest);
  element.type = "button";
  element.addEventListener("click", onclick);
  return element;
}

/** A long path breaks after a slash. */
export function breakable(text) {
  return text.split(/(?<=\/)/).flatMap((part, at) => (at ? [h("wbr"), part] : part));
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name.replace(/[^\p{L}\p{N}.]+/gu, "-").replace(/^[-.]+/, "") }).click();
  URL.revokeObjectURL(href);
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".").filter(Boolean);
  const element = create(tag);
  if (classes.length) element.setAttribute("class", classes.join(" "));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...rest);
}
