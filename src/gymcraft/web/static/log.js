// The scrolling history. Only the last turns are on the page, so a long conversation costs no more than a short one.

import { offer, input } from "./composer.js";
import { el } from "./dom.js";
import { api } from "./link.js";
import { onState } from "./state.js";
import { Turn } from "./turn.js";
import { addWords, labelled, t, words } from "./words.js";

addWords({
  "log.name": ["Conversation", "对话"],
  "log.earlier": ["Show earlier messages", "显示更早的消息"],
  "log.welcome": ["Ask in your own words. You could try:", "用自己的话说就行，比如："],
  "log.try1": ["Give me 64 diamonds", "给我 64 个钻石"],
  "log.try2": ["Put a village 10 blocks in front of me", "在我前面 10 格放一个村庄"],
  "log.try3": ["What am I looking at?", "我在看什么？"],
  "log.try4": [
    "Make a data pack that summons lightning when I hit a zombie with a stick",
    "做一个数据包：用木棍打僵尸时召唤闪电",
  ],
});

const MOST_TURNS = 12; // while the newest is in sight
const FADE_SECONDS = 12;

const earlier = el("button", { class: "button earlier", onclick: showEarlier }, words("log.earlier"));
const welcome = el(
  "div",
  { class: "welcome" },
  el("p", {}, words("log.welcome")),
  [1, 2, 3, 4].map(suggestion),
);
const list = el("div", { class: "turns" });
export const log = labelled(
  el("div", { id: "log", role: "log", tabindex: 0 }, earlier, welcome, list),
  "aria-label",
  "log.name",
);

let conversation;
let turns = [];
let count = 0; // of the conversation's entries
let isAtEnd = true;
let isLoading = false;
let fading;

/** Takes what web/transcript.py sends. */
export function take(news) {
  for (const message of news) {
    if (message.type === "conversation") begin(message);
    else if (message.type === "entries") append(message.entries);
    else if (message.type === "draft") turns.at(-1).stream(message);
    else if (message.retrying) turns.at(-1).retry(message.retrying);
    else turns.at(-1)?.dropDraft();
  }
  if (!news.length) return;
  while (isAtEnd && turns.length > MOST_TURNS) turns.shift().element.remove();
  earlier.hidden = !turns[0]?.start;
  welcome.hidden = turns.length > 0;
  stayInSight();
}

function begin({ id, start, entries }) {
  [conversation, turns, count, isAtEnd] = [id, [], start, true];
  list.replaceChildren();
  append(entries);
}

function append(entries) {
  const known = turns.length;
  sortInto(turns, count, entries);
  count += entries.length;
  list.append(...turns.slice(known).map((turn) => turn.element));
  if (turns.length > known) isAtEnd = true;
}

function sortInto(someTurns, start, entries) {
  entries.forEach((entry, index) => {
    if (entry.kind === "asked" || !someTurns.length) someTurns.push(new Turn(start + index));
    someTurns.at(-1).add(entry);
  });
  return someTurns;
}

async function showEarlier() {
  const end = turns[0]?.start;
  if (!end || isLoading) return;
  isLoading = true;
  const older = await api("earlier", { end }).catch(() => null);
  isLoading = false;
  if (older?.id !== conversation || turns[0]?.start !== end) return;
  const fromEnd = log.scrollHeight - log.scrollTop;
  const more = sortInto([], older.start, older.entries);
  turns.unshift(...more);
  list.prepend(...more.map((turn) => turn.element));
  if (!older.start && document.activeElement === earlier) log.focus();
  earlier.hidden = !older.start;
  log.scrollTop = log.scrollHeight - fromEnd;
}

/** Behind a closed chat, the last turn shows for a while, as in the game. */
function stayInSight() {
  log.classList.add("fresh");
  clearTimeout(fading);
  fading = setTimeout(() => log.classList.remove("fresh"), FADE_SECONDS * 1000);
}

function suggestion(number) {
  function onclick() {
    offer(t(`log.try${number}`));
    input.focus();
  }
  return el("button", { onclick }, words(`log.try${number}`));
}

// Only a move upwards leaves the end: text that grows also fires this event.
let lastTop = 0;
log.onscroll = () => {
  const isNearEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
  isAtEnd = isNearEnd || (isAtEnd && log.scrollTop >= lastTop);
  lastTop = log.scrollTop;
  if (!isAtEnd && log.scrollTop < 100) showEarlier();
};
list.onclick = (event) => {
  if (event.target.closest("summary")) isAtEnd = false; // what is opened stays in place
};

const follow = new ResizeObserver(() => {
  isAtEnd ||= log.inert || log.scrollHeight === log.clientHeight;
  if (isAtEnd) log.scrollTop = log.scrollHeight;
});
follow.observe(list);
follow.observe(log);

onState(({ is_busy }) => (log.ariaBusy = is_busy));
