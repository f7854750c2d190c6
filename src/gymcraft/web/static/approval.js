// The card that shows exactly what waits for approval.

import { el } from "./dom.js";
import { api } from "./link.js";
import { beep } from "./sounds.js";
import { onState } from "./state.js";
import { notice } from "./toasts.js";
import { addWords, labelled, words } from "./words.js";

addWords({
  "approval.commands": ["Run these commands?", "要执行这些命令吗？"],
  "approval.file": ["Change this file?", "要修改这个文件吗？"],
  "approval.undo": ["Go ahead with this?", "要继续吗？"],
  "approval.yes": ["Approve", "批准"],
  "approval.no": ["Deny", "拒绝"],
  "approval.always": ["Always allow {names}", "始终允许 {names}"],
  "approval.left": ["{seconds} s", "{seconds} 秒"],
  "approval.open": ["Press H to answer", "按 H 作答"],
  "approval.detail": ["What waits for approval", "等待批准的内容"],
});

// What could hide or reorder a part of what is approved.
const UNSEEN = /(?![\t\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;
const MARKS = { "+": "added", "-": "removed", "@": "place" };
const SLIP = 500; // milliseconds in which a click was meant for what was there before

export const approval = el("section", { id: "approval", class: "panel", role: "alert", hidden: true });

let clock;

onState(({ question, settings }, before) => {
  if (question?.id === before.question?.id) return;
  clearInterval(clock);
  if (approval.contains(document.activeElement)) document.querySelector("#message").focus();
  approval.hidden = !question;
  approval.replaceChildren(...(question ? card(question) : []));
  if (question && before.settings && settings.page.sound) beep([440, 554]);
});

function card({ id, kind, reason, detail, unknown, deadline }) {
  const left = el("span", { class: "left", "aria-hidden": "true" });
  const count = () =>
    left.replaceChildren(
      words("approval.left", { seconds: Math.max(0, Math.ceil(deadline - Date.now() / 1000)) }),
    );
  count();
  clock = setInterval(count, 1000);

  function button(verdict, look) {
    const onclick = () => api("answer", { question: id, verdict }).catch((error) => notice(error.message));
    const label = words(`approval.${verdict}`, { names: visible(unknown.join(", ")) });
    const element = el("button", { class: `button ${look}`, disabled: verdict !== "no", onclick }, label);
    setTimeout(() => (element.disabled = false), SLIP);
    return element;
  }

  const lines = visible(detail.trimEnd())
    .split("\n")
    .map((line) => el("span", { class: kind === "file" && MARKS[line[0]] }, line, "\n"));
  return [
    el("h2", {}, words(`approval.${kind}`), left),
    el(
      "p",
      { class: "reason" },
      visible(reason)
        .split("`")
        .map((part, at) => (at % 2 ? el("code", {}, part) : part)),
    ),
    labelled(el("pre", { tabindex: 0, role: "region" }, lines), "aria-label", "approval.detail"),
    el(
      "div",
      { class: "answers" },
      button("yes", "good"),
      unknown.length > 0 && button("always", ""),
      button("no", "bad"),
    ),
    el("p", { class: "how" }, words("approval.open")),
  ];
}

function visible(text) {
  return text.replaceAll("\r\n", "\n").replace(UNSEEN, (each) => `\\u{${each.codePointAt(0).toString(16)}}`);
}
