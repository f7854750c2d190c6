// The rows of the settings dialog, and their controls. A control has `element`, `read()` and `write(value)`.

import { el, keyName } from "./dom.js";
import { addField } from "./settings-form.js";
import { addWords, words } from "./words.js";

addWords({
  "field.on": ["On", "开"],
  "field.off": ["Off", "关"],
  "field.press": ["Press a key…", "请按一个键…"],
});

let count = 0;

/** A control with its label and help, which are keys of words. `say(text, isBad)` writes under it. */
export function row(label, control, help) {
  const id = (control.id ||= `field-${++count}`);
  const note = el("p", { class: "note", role: "status" });
  const about = help && el("p", { class: "help", id: `${id}-help` }, words(help));
  if (about) control.setAttribute("aria-describedby", about.id);
  const element = el("div", { class: "row" }, el("label", { for: id }, words(label)), control, about, note);
  element.say = (text, isBad = false) => {
    note.replaceChildren(text);
    note.classList.toggle("bad", isBad);
    control.ariaInvalid = isBad;
  };
  return element;
}

/** A row for the setting at `path`, with one of the controls below. */
export function setting(path, label, control, help) {
  const element = row(label, control.element, help);
  addField(path, control, element);
  return element;
}

/** Puts a control and others into one cell of its row. */
export function beside(control, ...others) {
  const cell = el("div", { class: "cell" });
  control.replaceWith(cell);
  cell.append(control, ...others);
}

function plain(element, read = () => element.value.trim()) {
  return { element, read, write: (value) => (element.value = value) };
}

export const text = (attributes) => plain(el("input", { type: "text", spellcheck: "false", ...attributes }));

export const longText = (rows = 4) => plain(el("textarea", { rows }));

export function number() {
  const element = el("input", { type: "number", step: "any" });
  return plain(element, () => element.value && Number(element.value));
}

/** A list, with an entry on each line. */
export function lines() {
  const element = el("textarea", { rows: 3, spellcheck: "false" });
  const read = () =>
    element.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  return { element, read, write: (entries) => (element.value = entries.join("\n")) };
}

/** `options` is { value: its text or text node }. */
export function choice(options) {
  return plain(
    el(
      "select",
      {},
      Object.entries(options).map(([value, name]) => el("option", { value }, name)),
    ),
  );
}

export function toggle() {
  const element = el("button", { class: "button", type: "button", role: "switch" });
  const read = () => element.ariaChecked === "true";
  const write = (isOn) => {
    element.ariaChecked = isOn;
    element.replaceChildren(words(isOn ? "field.on" : "field.off"));
  };
  element.onclick = () => {
    write(!read());
    element.dispatchEvent(new Event("change", { bubbles: true }));
  };
  return { element, read, write };
}

/** Press it, and then the key that is wanted. */
export function keyboardKey() {
  const element = el("button", { class: "button", type: "button" });
  let name;
  let isListening = false;
  const write = (value) => {
    [name, isListening] = [value, false];
    element.replaceChildren(value);
  };
  element.onclick = () => {
    isListening = true;
    element.replaceChildren(words("field.press"));
  };
  element.onblur = () => write(name);
  element.onkeydown = (event) => {
    if (!isListening || event.key === "Tab") return;
    event.preventDefault();
    if (event.key === "Escape") return write(name);
    write(keyName(event));
    element.dispatchEvent(new Event("change", { bubbles: true }));
  };
  return { element, read: () => name, write };
}
