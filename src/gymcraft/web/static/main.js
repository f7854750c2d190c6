// The assistant's page: its parts, and the keys that lead between them.

import { approval } from "./approval.js";
import { bar } from "./bar.js";
import { composer, input, microphoneButton, offer, submit } from "./composer.js";
import { el, isTyping, keyName } from "./dom.js";
import { api, connect } from "./link.js";
import { log, take } from "./log.js";
import { openSettings } from "./settings.js";
import { onState, state, updateState } from "./state.js";
import { notice } from "./toasts.js";
import { mountView } from "./view.js";
import { mountVoice } from "./voice.js";
import { addWords, labelled, setLanguage } from "./words.js";

const REFRESH_SECONDS = 5;

addWords({ chat: ["Chat", "聊天"] });

const world = el("div", { id: "world" });
const chat = labelled(el("main", { id: "chat" }, log, approval, composer), "aria-label", "chat");
let view;

document.body.append(
  world,
  bar(() => showChat(!isOpen())),
  chat,
);

function isOpen() {
  return document.body.dataset.chat === "open";
}

/** On a real server there is nothing behind the chat, so closing it only frees the keys. */
function showChat(isWanted) {
  document.body.dataset.chat = isWanted || !state.has_world ? "open" : "closed";
  sessionStorage.chat = document.body.dataset.chat;
  log.inert = approval.inert = !isOpen();
  if (isWanted) input.focus();
  else document.activeElement.blur();
  steerOrNot();
}

function steerOrNot() {
  view?.setActive(!isOpen() && !document.querySelector("dialog[open]"));
}

function refresh() {
  if (!document.hidden) api("refresh").catch(() => {}); // the bar tells of a lost link
}

function begin() {
  document.body.classList.toggle("has-world", state.has_world);
  if (state.has_world) view = mountView(world);

  showChat(sessionStorage.chat === "open" || !state.has_world);
  mountVoice({ button: microphoneButton, onText: hear, onNotice: notice });
  if (state.model.problem) openSettings();
}

function hear(text) {
  if (state.settings.voice.send_at_once) return submit(text);
  offer(text);
  showChat(true);
}

onState((_, before) => {
  setLanguage(state.settings.language);
  if (!before.settings) begin();
  else if (state.heard?.id !== before.heard?.id) {
    offer(state.heard.text);
    showChat(true);
  }
});

addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || !state.settings) return;
  if (event.key === "Escape" && !document.querySelector("dialog[open]")) showChat(false);
  else if (keyName(event) === "H" && !isTyping(event)) {
    event.preventDefault();
    showChat(true);
  }
});

world.addEventListener("pointerdown", () => isOpen() && showChat(false));
new MutationObserver(steerOrNot).observe(document.body, { subtree: true, attributeFilter: ["open"] });
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, REFRESH_SECONDS * 1000);

connect("/chat", {
  open: refresh,
  message(news) {
    take(news.filter(({ type }) => type !== "state"));
    for (const { type, changes } of news) if (type === "state") updateState(changes);
    document.body.dataset.link = "up";
  },
  close: () => (document.body.dataset.link = "down"),
});
