// What the watched agent thinks and does, step by step.

import { el } from "./dom.js";
import { api } from "./link.js";
import { addWords, labelled, words } from "./words.js";

addWords({
  story: ["Thoughts and actions", "思考与行动"],
  earlier: ["Show earlier steps", "显示更早的步骤"],
  retry: ["Retry {number}: {problem}", "第 {number} 次重试：{problem}"],
  leftOut: ["{count} earlier actions", "此前还有 {count} 个动作"],
  thought: ["Thinking", "思考"],
  invalid: ["Invalid reply: ", "回复无效："],
  wentWell: ["done", "成功"],
  wentWrong: ["failed", "失败"],
  trial: ["Trial {trial}", "第 {trial} 次尝试"],
  reward: ["Reward", "奖励"],
});

export const part = (id) => document.getElementById(id);
export const show = (id, ...children) => part(id).replaceChildren(...children.flat().filter(Boolean));
export const spaced = (name) => name.replaceAll("_", " ");

const MOST_WHILE_FOLLOWING = 1000; // more entries would slow the page down, and they can be fetched again

const [log, list] = [part("log"), part("entries")];
let first = 0; // the list has the entries from this number on
let followedName = "";
let follows = true; // whoever scrolls back to read is left there
let scrolledTo = 0;
let isFetching = false;

/** A new connection sends the latest entries again, and leaves a gap if it took long. */
export function addEntries(entries) {
  const next = first + list.children.length;
  const fresh = entries.filter((entry) => entry.number >= next);
  if (!fresh.length) return;
  if (fresh[0].number > next) {
    list.replaceChildren();
    first = fresh[0].number;
  }
  for (const entry of fresh) list.append(itemOf(entry));
  for (; follows && list.children.length > MOST_WHILE_FOLLOWING; first++) list.firstChild.remove();
  part("earlier").hidden = first === 0;
  keepUp();
}

/** The other agents' entries are dimmed. */
export function markFollowed({ name }) {
  followedName = name;
  for (const item of list.children) item.classList.toggle("other", isOther(item.dataset.agent));
}

function isOther(agent) {
  return Boolean(followedName) && agent !== followedName;
}

async function addEarlierEntries() {
  if (isFetching || first === 0) return;
  isFetching = true;
  const before = first;
  const entries = await api("entries", { before }).catch(() => []); // the banner tells of a lost connection
  isFetching = false;
  if (before !== first) return;
  const fromEnd = log.scrollHeight - log.scrollTop;
  list.prepend(...entries.map(itemOf));
  first -= entries.length;
  part("earlier").hidden = first === 0;
  log.scrollTop = log.scrollHeight - fromEnd;
}

export function mark(kind, meaning, values) {
  const element = el("span", { class: `mark ${kind}`, role: meaning && "img" });
  return meaning ? labelled(element, "aria-label", meaning, values) : element;
}

/** A reason of the planner, such as "for stick > torch". */
export function reasonOf(why) {
  return el("p", { class: "why" }, why.replaceAll(" > ", " → "));
}

export function retryOf([number, problem]) {
  return el("p", { class: "retry" }, words("retry", { number, problem }));
}

export function invalidOf(error) {
  return el("p", { class: "action failed" }, mark("failed"), el("span", {}, words("invalid"), error));
}

/** A model's or a person's words. Every second piece stood between fences, and holds commands. */
export function piecesOf(text) {
  return text.split(/```[\w-]*/).map((piece) => piece.trim());
}

function itemOf(entry) {
  const { agent, is_named, trial, retry, reasoning, text, doing } = entry;
  const item = el("li", { "data-agent": agent }, is_named && el("p", { class: "agent" }, agent));
  if (trial) item.append(el("h3", { class: "trial" }, words("trial", entry)), el("p", {}, text));
  else if (retry) item.append(retryOf(retry));
  else item.append(...stepOf(entry));
  item.classList.toggle("turn", Boolean(is_named || trial || reasoning || text || doing));
  item.classList.toggle("other", isOther(agent));
  return item;
}

function stepOf({ step, reasoning, text, doing, why, error, actions, left_out, reached, reward }) {
  const thought = el("p", { class: "reasoning" }, reasoning);
  const children = [
    reasoning && el("details", { open: true }, el("summary", {}, words("thought")), thought),
    text && reply(text),
    doing && el("h3", {}, doing),
    why && reasonOf(why),
    error && invalidOf(error),
    left_out && el("p", { class: "why" }, words("leftOut", { count: left_out })),
    ...actions.map((action, at) => actionOf(action, !at && step)),
    (reached.length || reward) && earned(reached, reward),
  ];
  return children.filter(Boolean);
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

function reply(text) {
  return el(
    "div",
    { class: "reply" },
    piecesOf(text).map((piece, at) => (piece ? el(at % 2 ? "pre" : "p", {}, piece) : null)),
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
  if (!follows && log.scrollTop < 200) addEarlierEntries();
});
part("earlier").addEventListener("click", addEarlierEntries);
const resizing = new ResizeObserver(keepUp);
for (const each of [log, list]) resizing.observe(each);
show("earlier", words("earlier"));
show("story-title", words("story"));
