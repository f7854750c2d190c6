// The foot of the chat: the input box, its buttons, and the count of tokens.

import { openConversations } from "./conversations.js";
import { el, icon } from "./dom.js";
import { api } from "./link.js";
import { openSettings } from "./settings.js";
import { onState, state } from "./state.js";
import { notice } from "./toasts.js";
import { addWords, labelled, words } from "./words.js";

addWords({
  "composer.hint": ["Ask for anything…", "想做什么，直接说…"],
  "composer.message": ["Message", "消息"],
  "composer.send": ["Send", "发送"],
  "composer.stop": ["Stop", "停止"],
  "composer.new": ["New", "新对话"],
  "composer.earlier": ["Earlier", "历史"],
  "composer.waiting": ["Next: {text}", "排队中：{text}"],
  "composer.counted": ["{total} tokens", "{total} token"],
  "composer.estimated": ["about {total} tokens", "约 {total} token"],
  "composer.unknown": ["tokens unknown", "token 用量未知"],
  "composer.context": [" · context {fill} · cache {hits}", " · 上下文 {fill} · 缓存命中 {hits}"],
});

const KEPT = 100;

const sent = JSON.parse(sessionStorage.sent ?? "[]");
let recalled = sent.length; // the place in `sent` that the box shows
let unsent = "";

export const input = el("textarea", {
  id: "message",
  rows: 1,
  enterkeyhint: "send",
  oninput: remember,
  onkeydown: press,
});
export const microphoneButton = el("button", { id: "microphone", class: "button" }, icon("microphone"));
labelled(labelled(input, "placeholder", "composer.hint"), "aria-label", "composer.message");
input.value = sessionStorage.input ?? "";

const send = labelled(
  el("button", { class: "button good", onclick: sendInput }, icon("send")),
  "aria-label",
  "composer.send",
);
const stop = action("stop", "stop", () => api("stop"));
const forIdleTimes = [action("plus", "new", () => api("open")), action("list", "earlier", openConversations)];
const waiting = el("div", { class: "waiting" });
const tokens = el("p", { id: "tokens" });
stop.classList.add("bad");

export const composer = el(
  "div",
  { id: "composer" },
  waiting,
  tokens,
  el("div", { class: "line" }, input, microphoneButton, send),
  el("div", { class: "line actions" }, stop, forIdleTimes),
);

/** Sends a request. If it is refused, the text comes back into the box. */
export function submit(text) {
  return api("ask", { text }).then(addToHistory, (error) => {
    offer(text.replace(new RegExp(state.key_pattern, "g"), "[key]"));
    if (state.model.problem) openSettings();
    else notice(error.message);
  });
}

/** Takes the request as the server gives it back, which is without any API key. */
function addToHistory({ text }) {
  if (sent.at(-1) !== text) sent.push(text);
  sent.splice(0, sent.length - KEPT);
  sessionStorage.sent = JSON.stringify(sent);
  recalled = sent.length;
}

/** Adds to what is in the box. */
export function offer(text) {
  input.value = [input.value.trimEnd(), text].filter(Boolean).join(" ");
  remember();
}

function remember() {
  sessionStorage.input = input.value;
}

function sendInput() {
  const text = input.value.trim();
  input.value = "";
  input.focus();
  remember();
  if (text) submit(text);
}

function press(event) {
  if (event.isComposing || event.keyCode === 229) return; // Safari ends the composition before this event
  const { value, selectionStart } = input;
  if (event.key === "Enter" && !event.shiftKey) sendInput();
  else if (event.key === "ArrowUp" && recalled > 0 && !value.slice(0, selectionStart).includes("\n"))
    recall(-1);
  else if (event.key === "ArrowDown" && recalled < sent.length && !value.includes("\n", selectionStart))
    recall(1);
  else return;
  event.preventDefault();
}

function recall(step) {
  if (recalled === sent.length) unsent = input.value;
  recalled += step;
  input.value = sent[recalled] ?? unsent;
  remember();
}

function action(picture, name, run) {
  function onclick() {
    input.focus();
    run().catch((error) => notice(error.message));
  }
  return el("button", { class: "button", onclick }, icon(picture), words(`composer.${name}`));
}

/** It says 0% and 100% only if they are exact. */
function percent(part, whole) {
  if (part === null) return "–";
  const rounded = Math.round((100 * part) / whole);
  return `${part > 0 && part < whole ? Math.min(Math.max(rounded, 1), 99) : rounded}%`;
}

onState(() => {
  if ((state.is_busy ? forIdleTimes : [stop]).includes(document.activeElement)) input.focus();
  // Each button keeps its place, so that a late click on one cannot land on another.
  stop.disabled = !state.is_busy;
  for (const button of forIdleTimes) button.disabled = state.is_busy;
  waiting.replaceChildren(...state.waiting.map((text) => el("p", {}, words("composer.waiting", { text }))));
  const { total, context, hit_rate: rate, is_estimate: isEstimate } = state.tokens;
  const fill = percent(context, state.settings.model.context_tokens);
  const known = isEstimate ? "composer.estimated" : "composer.counted";
  tokens.replaceChildren(
    total === null ? words("composer.unknown") : words(known, { total: total.toLocaleString("en") }),
    words("composer.context", { fill, hits: percent(rate, 1) }),
  );
});
