// The list of earlier conversations.

import { dialog } from "./dialog.js";
import { el } from "./dom.js";
import { api } from "./link.js";
import { notice } from "./toasts.js";
import { addWords, words } from "./words.js";

addWords({
  conversations: ["Earlier conversations", "历史对话"],
  "conversations.none": ["There are none yet.", "还没有对话。"],
});

const list = el("div", { class: "sheet conversations" });
const shelf = dialog("conversations", list);

export async function openConversations() {
  const buttons = (await api("conversations")).map(([number, title]) =>
    el("button", { class: "button", onclick: () => open(number) }, el("span", {}, title)),
  );
  list.replaceChildren(...(buttons.length ? buttons : [el("p", {}, words("conversations.none"))]));
  shelf.showModal();
}

function open(number) {
  shelf.close();
  api("open", { number }).catch((error) => notice(error.message));
}
