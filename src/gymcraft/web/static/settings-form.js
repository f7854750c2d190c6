// What the settings dialog holds. Nothing counts until it is saved, and then all tabs are saved together.

import { api } from "./link.js";
import { onState, state, updateState } from "./state.js";
import { addWords, words } from "./words.js";

addWords({
  "form.misplaced": [
    "That looks like an API key, so it was left out. Paste it into the box named API key.",
    "这看起来是 API 密钥，所以没有保留。请把它粘贴到“API 密钥”一栏。",
  ],
});

const fields = [];
let saving = Promise.resolve();

/** Fires "discard" when edits are dropped, and "show" after fields are filled in from the saved settings. */
export const form = new EventTarget();

/** `control.isDue()` may ask for a save although nothing was edited. */
export function addField(path, control, row) {
  fields.push({ path, control, row, shown: undefined });
  control.element.addEventListener("beforeinput", (event) => keepOutKey(event, row));
  for (const type of ["input", "change"]) control.element.addEventListener(type, () => row.say(""));
}

/** The edited fields, as { path: value }. With `paths`, only those. */
export function changes(paths) {
  const edited = fields.filter((field) => isEdited(field) || field.control.isDue?.());
  const wanted = edited.filter(({ path }) => paths?.includes(path) ?? true);
  return Object.fromEntries(wanted.map(({ path, control }) => [path, control.read()]));
}

export function hasChanges() {
  return Object.keys(changes()).length > 0;
}

export function discardChanges() {
  for (const { row } of fields) row.say("");
  form.dispatchEvent(new Event("discard"));
  show(fields);
}

/** Resolves to whether all was saved. If a field is refused, the reason is shown beside it. */
export function saveChanges() {
  return (saving = save());
}

/** Resolves when no save is under way. */
export function whenSettled() {
  return saving.catch(() => {});
}

async function save() {
  if (!hasChanges()) return true;
  const sent = fields.map(current);
  try {
    const saved = await api("settings", { values: changes() });
    const settled = fields.filter((field, index) => current(field) === sent[index]);
    updateState(saved);
    show(settled);
    return true;
  } catch (error) {
    const field = fields.find(({ path }) => path === error.answer?.field);
    if (!field) throw error;
    if (error.answer.holds_key) show([field]);
    field.row.say(error.message, true);
    field.row.dispatchEvent(new Event("refused", { bubbles: true }));
    field.control.element.focus();
    field.row.scrollIntoView({ block: "nearest" });
    return false;
  }
}

function current({ control }) {
  return JSON.stringify(control.read());
}

function isEdited(field) {
  return field.shown !== undefined && current(field) !== field.shown;
}

function show(someFields) {
  for (const { path, control } of someFields)
    control.write(path.split(".").reduce((section, name) => section[name], state.settings));
  for (const field of someFields) field.shown = current(field);
  form.dispatchEvent(new Event("show"));
}

/** A key that is pasted into any other box never appears there. */
function keepOutKey(event, row) {
  const text = event.data;
  if (event.target.type === "password" || !text) return;
  // A whole UUID counts as a key in a line, but not in a longer text, where it may be a player's.
  const looked = event.target.matches("textarea") ? ` ${text}` : text.trim();
  if (!new RegExp(state.key_pattern).test(looked)) return;
  event.preventDefault();
  row.say(words("form.misplaced"), true);
}

// Another tab or an editor may change the file. What has been edited here stays.
onState(({ settings }, before) => {
  if (settings !== before.settings) show(fields.filter((field) => !isEdited(field)));
});
