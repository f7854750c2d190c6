// The card that shows exactly what waits for approval. Approve works only once every warning has been in sight.

import { el } from "./dom.js";
import { api } from "./link.js";
import { beep } from "./sounds.js";
import { onState } from "./state.js";
import { steadiness } from "./steady.js";
import { notice } from "./toasts.js";
import { addWords, labelled, local, t, words } from "./words.js";

addWords({
  "approval.commands": ["Run these commands?", "要执行这些命令吗？"],
  "approval.file": ["Change this file?", "要修改这个文件吗？"],
  "approval.undo": ["Undo this request?", "要撤销这个请求吗？"],
  "approval.redo": ["Redo this request?", "要重做这个请求吗？"],
  "approval.forget": ["Give up the undo of this request?", "要放弃撤销这个请求吗？"],
  "approval.folded": ["{count} lines with no warning", "{count} 行没有警告"],
  "approval.unseen": ["Read on before you approve ({count} more) ▾", "批准前请看完（还有 {count} 项）▾"],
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
const MOST_UNFOLDED = 4; // lines in a row that no warning is about
const TICK = 100; // milliseconds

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

function card(question) {
  const { id, kind, reasons, unknown, deadline } = question;

  function button(verdict, look) {
    const onclick = () => api("answer", { question: id, verdict }).catch((error) => notice(error.message));
    const label = words(`approval.${verdict}`, { names: visible(unknown.join(", ")) });
    return el("button", { class: `button ${look}`, disabled: verdict !== "no", onclick }, label);
  }

  const approving = [button("yes", "good"), unknown.length > 0 && button("always", "")].filter(Boolean);
  const answers = el("div", { class: "answers" }, approving, button("no", "bad"));
  const warnings = reasons.length > 0 && el("ul", { class: "reasons" }, reasons.map(warning));
  const body = el("div", { class: "body", tabindex: 0, role: "region" }, warnings, detail(question));
  const reading = new Reading(body);
  const left = el("span", { class: "left", "aria-hidden": "true" });
  const readOn = el("button", { class: "read-on", hidden: true, onclick: () => reading.goOn() });
  const isSteady = approving.map(steadiness);

  function tick() {
    show(left, "approval.left", { seconds: Math.max(0, Math.ceil(deadline - Date.now() / 1000)) });
    const count = reading.countUnseen();
    if (!count && document.activeElement === readOn) body.focus();
    readOn.hidden = !count;
    show(readOn, "approval.unseen", { count });
    approving.forEach((each, at) => (each.disabled = !isSteady[at]() || count > 0));
  }
  clock = setInterval(tick, TICK);

  return [
    el("h2", {}, words(`approval.${kind}`), left),
    labelled(body, "aria-label", "approval.detail"),
    readOn,
    answers,
    el("p", { class: "how" }, words("approval.open")),
  ];
}

function show(element, key, values) {
  if (element.textContent !== t(key, values)) element.textContent = t(key, values);
}

/** `lines` are commands that the detail does not have, such as those in a function. */
function warning({ text, lines }) {
  const parts = visible(local(text)).split("`");
  const quoted = (line) => parts.includes(visible(line));
  return el(
    "li",
    { class: "must-see" },
    parts.map((part, at) => (at % 2 ? el("code", {}, part) : part)),
    lines.filter((line) => !quoted(line)).map((line) => el("span", { class: "harmful" }, visible(line))),
  );
}

/** Where some lines are harmful, long runs of the others are folded. */
function detail({ kind, lines, harmful }) {
  const isPreview = kind !== "commands" && kind !== "file";
  const parts = [];
  let run = [];

  function endRun() {
    if (!harmful.length || run.length <= MOST_UNFOLDED) parts.push(...run);
    else {
      const summary = el("summary", {}, words("approval.folded", { count: run.length - 1 }));
      parts.push(run[0], el("details", {}, summary, run.slice(1)));
    }
    run = [];
  }

  const marked = new Set(harmful);
  local(lines).forEach((line, at) => {
    const look = marked.has(at)
      ? "harmful must-see"
      : isPreview
        ? "must-see"
        : kind === "file" && MARKS[line[0]];
    const element = el("span", { class: look }, visible(line), "\n");
    if (marked.has(at)) {
      endRun();
      parts.push(element);
    } else run.push(element);
  });
  endRun();
  return el("pre", {}, parts);
}

/** Knows how far down a scrolling box has been in sight without a gap. */
class Reading {
  #box;
  #reached = 0; // pixels from the top of its content
  #width;

  constructor(box) {
    this.#box = box;
    box.addEventListener("scroll", () => this.#look());
    box.addEventListener("toggle", ({ target }) => this.#goBackTo(target), { capture: true });
  }

  /** Of the parts with the class must-see. */
  countUnseen() {
    this.#look();
    const top = this.#box.getBoundingClientRect().top - this.#box.scrollTop;
    const unseen = [...this.#box.querySelectorAll(".must-see")].filter(
      (each) => each.getBoundingClientRect().bottom - top > this.#reached + 2,
    );
    if (unseen.length) return unseen.length;
    this.#reached = Infinity; // for good, even if a fold is opened
    return 0;
  }

  goOn() {
    this.#box.scrollTop = this.#reached - Math.min(24, this.#box.clientHeight / 4);
    this.#box.scrollIntoView({ block: "nearest" });
  }

  /** What is below a fold has moved. */
  #goBackTo(fold) {
    const top =
      fold.getBoundingClientRect().top - this.#box.getBoundingClientRect().top + this.#box.scrollTop;
    if (this.#reached < Infinity) this.#reached = Math.min(this.#reached, top);
  }

  #look() {
    const { top, bottom, width } = this.#box.getBoundingClientRect();
    if (width !== this.#width && this.#reached < Infinity) this.#reached = 0; // the lines wrap anew
    this.#width = width;
    const from = this.#box.scrollTop + Math.max(0, -top);
    const to = this.#box.scrollTop + Math.min(bottom, innerHeight) - top;
    if (from <= this.#reached + 2) this.#reached = Math.max(this.#reached, to);
  }
}

function visible(text) {
  return text.replaceAll("\r\n", "\n").replace(UNSEEN, (each) => `\\u{${each.codePointAt(0).toString(16)}}`);
}
