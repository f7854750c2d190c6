// The list of earlier conversations.

import { dialog } from "./dialog.js";
import { el } from "./dom.js";
import { api } from "./link.js";
import { notice } from "./toasts.js";
import { addWords, labelled, language, t, words } from "./words.js";

addWords({
  conversations: ["Earlier conversations", "历史对话"],
  "conversations.none": ["There are none yet.", "还没有对话。"],
  "conversations.untitled": ["(no readable request)", "（没有可读的请求）"],
  "conversations.delete": ["Delete", "删除"],
  "conversations.which": ["Delete “{title}”", "删除“{title}”"],
  "conversations.sure": ["Delete for good", "永久删除"],
  "conversations.keep": ["Keep", "保留"],
});

const list = el("div", { class: "sheet conversations" });
const problem = el("p", { class: "conversations-problem", role: "alert", hidden: true });
const shelf = dialog("conversations", list, problem);

export async function openConversations() {
  await fill();
  shelf.showModal();
}

async function fill() {
  const rows = (await api("conversations")).map(row);
  list.replaceChildren(...(rows.length ? rows : [el("p", {}, words("conversations.none"))]));
  problem.hidden = true;
}

function row({ number, title, time, is_open: isOpen }) {
  title ||= t("conversations.untitled");
  const when = new Date(time * 1000).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  const opener = el(
    "button",
    { class: "button open", "aria-current": isOpen && "true", onclick: () => open(number) },
    el("span", {}, title),
    el("time", {}, when),
  );
  // Keep takes the place of Delete, so that a double click deletes nothing.
  const ask = button("delete", "", () => swap([ask], [sure, keep]));
  const sure = button("sure", "bad", () => remove(number));
  const keep = button("keep", "", () => swap([sure, keep], [ask]));
  sure.hidden = keep.hidden = true;
  labelled(ask, "aria-label", "conversations.which", { title });
  return el("div", { class: "conversation" }, opener, sure, keep, ask);
}

function button(name, look, onclick) {
  return el("button", { class: `button ${name} ${look}`, onclick }, words(`conversations.${name}`));
}

function swap(leaving, coming) {
  for (const each of leaving) each.hidden = true;
  for (const each of coming) each.hidden = false;
  coming.at(-1).focus();
}

function open(number) {
  shelf.close();
  api("open", { number }).catch((error) => notice(error.message));
}

async function remove(number) {
  try {
    await api("delete", { number });
    await fill();
    shelf.querySelector("button").focus();
  } catch (error) {
    problem.textContent = error.message;
    problem.hidden = false;
  }
}
