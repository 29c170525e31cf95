// A form from a function's typed arguments.

import { complain } from "./dialog.js";
import { button, h } from "./dom.js";
import { choiceName, fieldName } from "./terms.js";
import { say } from "./words.js";

const ALWAYS_SHOWN = ["repo", "file", "document"];
const PLACE = ["repo", "ref"];
const SENTENCES = ["question", "text", "repo"];
const MAX_UPLOAD_BYTES = 4 * 2 ** 20;
let fieldsMade = 0;

const CONTROLS = {
  line: {
    make: (value) => h("input", { value: value ?? "", spellcheck: "false" }),
    read: (input) => input.value.trim() || null,
  },
  text: { make: (value) => h("textarea", { value: value ?? "", rows: 5 }), read: (input) => input.value || null },
  lines: {
    make: (value) => h("textarea", { value: (value ?? []).join("\n"), rows: 2 }),
    read: (input) =>
      input.value
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
  },
  number: {
    make: (value, field) => h("input", { type: "number", step: "any", value: value ?? "", placeholder: field.default }),
    read: (input) => (input.value === "" ? null : Number(input.value)),
  },
  checkbox: {
    make: (value, field) => h("input", { type: "checkbox", checked: Boolean(value ?? field.default) }),
    read: (input) => input.checked,
  },
  select: {
    make: (value, field) =>
      h(
        "select",
        h("option", { value: "" }, say("any")),
        field.choices.map((choice) =>
          h("option", { value: choice, selected: choice === value }, choiceName(field.name, choice)),
        ),
      ),
    read: (input) => input.value || null,
  },
};

/** `changes` holds what the user has already edited, and `change(field, value)` hears each new edit. */
export function formFields(fields, defaults, changes, change) {
  const row = (field) => fieldRow(field, field.value ?? defaults[field.name], changes, change);
  const isMain = (field) =>
    field.required || field.value != null || field.name in changes || ALWAYS_SHOWN.includes(field.name);
  const more = fields.filter((field) => !isMain(field));
  const main = fields.filter(isMain).sort((a, b) => PLACE.includes(a.name) - PLACE.includes(b.name));
  return [
    h("div.fields", main.map(row)),
    more.length > 0 && h("details.more", h("summary", say("moreOptions")), h("div.fields", more.map(row))),
  ];
}

function fieldRow(field, proposed, changes, change) {
  const { make, read } = CONTROLS[field.control];
  const input = make(field.name in changes ? changes[field.name] : proposed, field);
  Object.assign(input, { id: `field-${++fieldsMade}`, name: field.name, required: field.required });
  input.dataset.proposed = proposed ?? "";
  input.addEventListener("input", () => change(field, read(input)));
  if (field.control === "checkbox") return h("div.field.ticked", h("label.tick", input, field.help));
  const isWide = ["text", "lines"].includes(field.control) || SENTENCES.includes(field.name);
  return h(
    isWide ? "div.field.wide" : "div.field",
    h("label", { for: input.id }, fieldName(field.name)),
    h("div", input, h("div.help", h("small", field.help), field.control === "text" && uploader(input))),
  );
}

function uploader(textarea) {
  const picker = h("input", { type: "file", hidden: true });
  picker.addEventListener("change", async () => {
    const [file] = picker.files;
    picker.value = "";
    if (file.size > MAX_UPLOAD_BYTES) return complain({ message: say("tooLarge", file.name) });
    try {
      textarea.value = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    } catch {
      return complain({ message: say("notText", file.name) });
    }
    complain();
    textarea.dispatchEvent(new Event("input", { bubbles: true }));
  });
  return [picker, button(".chip", () => picker.click(), say("upload"))];
}
