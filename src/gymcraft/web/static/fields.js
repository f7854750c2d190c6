// The rows of the settings dialog. A setting is saved as soon as it is changed, and a refusal stays beside it.

import { el, keyName } from "./dom.js";
import { api } from "./link.js";
import { onState } from "./state.js";
import { addWords, words } from "./words.js";

addWords({
  "field.saved": ["Saved", "已保存"],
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
  };
  return element;
}

/** Saves { "section.name": value }: all of them, or none. */
export function save(values) {
  return api("settings", { values });
}

/** A row for the setting at `path`, with one of the controls below. */
export function setting(path, label, control, help) {
  const element = row(label, control.element, help);
  let shown;
  onState(({ settings }) => {
    const value = path.split(".").reduce((section, name) => section[name], settings);
    if (JSON.stringify(value) !== shown) control.write(value);
    shown = JSON.stringify(value);
  });
  control.element.addEventListener("change", () =>
    save({ [path]: control.read() }).then(
      () => element.say(el("span", { class: "passing" }, words("field.saved"))),
      (error) => element.say(error.message, true),
    ),
  );
  return element;
}

function plain(element, read = () => element.value.trim()) {
  return { element, read, write: (value) => (element.value = value) };
}

export const text = (attributes) => plain(el("input", { type: "text", spellcheck: "false", ...attributes }));

export const longText = (rows = 4) => plain(el("textarea", { rows }));

export function number() {
  const element = el("input", { type: "number" });
  return plain(element, () => Number(element.value));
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
    element.dispatchEvent(new Event("change"));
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
    element.dispatchEvent(new Event("change"));
  };
  return { element, read: () => name, write };
}
