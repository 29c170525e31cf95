// A file's text, with one line marked.

import { button, fill, h } from "./dom.js";
import { say } from "./words.js";

export function sourceViewer(host, file, line, close) {
  const body = h("div.x-code", { tabindex: 0, autofocus: true });
  const title = line ? `${file}:${line}` : file;
  const oncancel = (event) => {
    event.preventDefault();
    close();
  };
  const dialog = h(
    "dialog.x-source",
    { "aria-label": title, oncancel },
    h("header", h("h2", title), button(".x-tool", close, { "aria-label": say("close") }, "×")),
    body,
  );
  host.source(file).then(
    (text) => {
      const lines = text
        .replace(/\n$/, "")
        .split("\n")
        .map((text) => `${text}\n`);
      const code = lines[line - 1]
        ? [lines.slice(0, line - 1).join(""), h("mark", lines[line - 1]), lines.slice(line).join("")]
        : lines.join("");
      fill(body, h("div.x-dim", { "aria-hidden": "true" }, lines.map((_, at) => at + 1).join("\n")), h("div", code));
      body.querySelector("mark")?.scrollIntoView({ block: "center" });
      body.scrollLeft = 0;
    },
    (error) => fill(body, h("p.error", error.message)),
  );
  return dialog;
}
