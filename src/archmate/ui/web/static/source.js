import { api } from "./api.js";
import { closeOnBack, openDialog } from "./dialog.js";
import { button, fill, h } from "./dom.js";
import { say } from "./words.js";

export function lineNumbers(first, count) {
  return Array.from({ length: count }, (_, at) => first + at).join("\n");
}

/** A few text nodes whatever the length, so that a long file opens at once. */
export function codeLines(text, first, marked) {
  const lines = text.split("\n").map((line) => `${line}\n`);
  const at = marked - first;
  const code = lines[at]
    ? [lines.slice(0, at).join(""), h("mark", lines[at]), lines.slice(at + 1).join("")]
    : lines.join("");
  return h(
    "div.lines",
    h("div.numbers", { "aria-hidden": "true" }, lineNumbers(first, lines.length)),
    h("div.text", code),
  );
}

export function openSource(where, file, line) {
  const body = h("div.body", { tabindex: 0, autofocus: true });
  const dialog = openDialog(".source", line ? `${file}:${line}` : file, body);
  closeOnBack(dialog);

  async function show(name) {
    const { files, text, is_folder } = await api("POST", "/source", { ...where, file: name });
    if (text === null) {
      return fill(
        body,
        h("p", say(is_folder ? "filesOfFolder" : "whichFile")),
        files.map((name) =>
          h(
            "p",
            button(".chip", () => load(name), name),
          ),
        ),
      );
    }
    const code = codeLines(text.replace(/\n$/, ""), 1, line);
    const mark = code.querySelector("mark");
    dialog.querySelector("h2").textContent = line ? `${files[0]}:${line}` : files[0];
    fill(body, line && !mark && h("p.warning", say("noSuchLine", line)), code);
    mark?.scrollIntoView({ block: "center", inline: "start" });
    body.scrollLeft = 0;
  }
  const load = (name) => show(name).catch((error) => fill(body, h("p.error", error.message)));
  load(file);
}
