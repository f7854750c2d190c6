// What the watched agent thinks and does, step by step.

import { el } from "./dom.js";
import { addWords, labelled, words } from "./words.js";

addWords({
  story: ["Thoughts and actions", "思考与行动"],
  earlier: [
    "Earlier steps are left out. --trace keeps them all.",
    "更早的步骤已省略，用 --trace 可以保存全部。",
  ],
  leftOut: ["{count} earlier actions", "此前还有 {count} 个动作"],
  thought: ["Thinking", "思考"],
  isThinking: ["Thinking...", "正在思考……"],
  invalid: ["Invalid reply: ", "回复无效："],
  wentWell: ["done", "成功"],
  wentWrong: ["failed", "失败"],
  trial: ["Trial {trial}", "第 {trial} 次尝试"],
  reward: ["Reward", "奖励"],
});

export const part = (id) => document.getElementById(id);
export const show = (id, ...children) => part(id).replaceChildren(...children.flat().filter(Boolean));
export const spaced = (name) => name.replaceAll("_", " ");

const log = part("log");
let newest = 0; // the number of the last entry, since a new connection sends them all again
let follows = true; // whoever scrolls back to read is left there
let scrolledTo = 0;

export function addEntries(entries, kept) {
  const list = part("entries");
  const fresh = entries.filter((entry) => entry.number > newest);
  if (!fresh.length) return;
  newest = fresh.at(-1).number;
  list.append(...fresh.map((entry) => (entry.trial ? trialOf(entry) : stepOf(entry))));
  while (list.children.length > kept) list.firstChild.remove();
  part("earlier").hidden = newest <= list.children.length;
  keepUp();
}

/** The reply that is streaming, and the actions that are running. */
export function drawNow({ about, draft, running, ending }) {
  const busy = running ?? (about.is_model && !ending ? [words("isThinking")] : []);
  show(
    "now",
    draft?.reasoning && el("p", { class: "reasoning" }, draft.reasoning),
    draft?.text && reply(draft.text),
    busy.map((text) => el("p", { class: "action" }, mark("busy"), text)),
  );
  keepUp();
}

export function mark(kind, meaning, values) {
  const element = el("span", { class: `mark ${kind}`, role: meaning && "img" });
  return meaning ? labelled(element, "aria-label", meaning, values) : element;
}

function trialOf(entry) {
  return el("li", { class: "trial" }, el("h3", {}, words("trial", entry)), el("p", {}, entry.text));
}

function stepOf({ agent, step, reasoning, text, doing, why, error, actions, left_out, reached, reward }) {
  const thought = el("p", { class: "reasoning" }, reasoning);
  const children = [
    agent && el("p", { class: "agent" }, agent),
    reasoning && el("details", { open: true }, el("summary", {}, words("thought")), thought),
    text && reply(text),
    doing && el("h3", {}, doing),
    why && el("p", { class: "why" }, why),
    error && el("p", { class: "action failed" }, mark("failed"), el("span", {}, words("invalid"), error)),
    left_out && el("p", { class: "why" }, words("leftOut", { count: left_out })),
    ...actions.map((action, at) => actionOf(action, !at && step)),
    (reached.length || reward) && earned(reached, reward),
  ];
  return el(
    "li",
    { class: Boolean(agent || reasoning || text || doing) && "turn" },
    children.filter(Boolean),
  );
}

function actionOf([command, outcome, isDone], step) {
  return el(
    "p",
    { class: isDone ? "action" : "action failed", "data-step": step },
    isDone ? mark("done", "wentWell") : mark("failed", "wentWrong"),
    el("span", {}, command, " ", el("span", { class: "outcome" }, !command.startsWith(outcome) && outcome)),
  );
}

function earned(reached, reward) {
  const what = reached.map(spaced).join(", ") || words("reward");
  const amount = reward ? ` ${reward < 0 ? "" : "+"}${reward}` : "";
  return el(
    "p",
    { class: "action earned" },
    mark(reached.length ? "star" : ""),
    el("span", {}, what, amount),
  );
}

/** A model's or a person's words, with the commands between fences set apart. */
function reply(text) {
  const pieces = text.split(/```[\w-]*/).map((piece) => piece.trim());
  return el(
    "div",
    { class: "reply" },
    pieces.map((piece, at) => (piece ? el(at % 2 ? "pre" : "p", {}, piece) : null)),
  );
}

function keepUp() {
  if (!follows) return;
  log.scrollTop = log.scrollHeight;
  scrolledTo = log.scrollTop;
}

log.addEventListener("scroll", () => {
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
  follows = isAtEnd || (follows && log.scrollTop >= scrolledTo);
  scrolledTo = log.scrollTop;
});
const resizing = new ResizeObserver(keepUp);
for (const each of [log, part("entries")]) resizing.observe(each);
show("earlier", words("earlier"));
show("story-title", words("story"));
