// The top of the page: which server this is, who is meant by "me", and what is wrong.

import { el, icon } from "./dom.js";
import { api } from "./link.js";
import { openSettings } from "./settings.js";
import { onState, state } from "./state.js";
import { notice, toasts } from "./toasts.js";
import { addWords, labelled, translated, words } from "./words.js";

addWords({
  "bar.player": ["Player", "玩家"],
  "bar.choose": ["Choose a player", "选择玩家"],
  "bar.nobody": ["Nobody is online", "没有玩家在线"],
  "bar.away": ["{name} (offline)", "{name}（离线）"],
  "bar.pasting": ["Not connected: commands are shown for pasting", "未连接：只显示命令，需自行粘贴"],
  "bar.down": [
    "The link to GymCraft is lost. If you have started it again, open the new address that it printed.",
    "与 GymCraft 的连接已断开。如果你重新启动了它，请打开它显示的新地址。",
  ],
});

export function bar(toggleChat) {
  const server = el("span", { class: "server" });
  const trouble = el("p", { class: "trouble", role: "status" });
  const chatTrouble = el("p", { class: "trouble", role: "status" });
  const elsewhere = el("p", { class: "trouble", hidden: true });
  const players = labelled(el("select", { id: "player" }), "aria-label", "bar.player");
  players.onchange = () => api("player", { name: players.value }).catch((error) => notice(error.message));

  onState((_, before) => {
    const isLive = state.server?.is_live ?? true;
    server.replaceChildren(state.server?.name ?? "");
    if (state.world_trouble !== before.world_trouble)
      elsewhere.replaceChildren(translated(state.world_trouble));
    elsewhere.hidden = !state.world_trouble;
    players.hidden = state.has_world || !isLive;
    if (["player", "players"].some((name) => state[name] !== before[name])) fill(players);
    if (["trouble", "server"].some((name) => state[name] !== before[name])) {
      trouble.replaceChildren(state.trouble ? translated(state.trouble) : isLive ? "" : words("bar.pasting"));
      trouble.hidden = !trouble.textContent;
    }
    if (state.chat_trouble !== before.chat_trouble)
      chatTrouble.replaceChildren(translated(state.chat_trouble ?? ""));
    chatTrouble.hidden = !state.chat_trouble;
  });

  return el(
    "header",
    { id: "bar" },
    el("h1", {}, el("img", { src: "/static/icon.svg", alt: "" }), "GymCraft", server),
    players,
    el(
      "button",
      { class: "button open-chat", onclick: toggleChat },
      icon("chat"),
      words("chat"),
      el("kbd", {}, "H"),
    ),
    el("button", { class: "button", onclick: openSettings }, icon("settings"), words("settings")),
    el("p", { class: "trouble link", role: "alert" }, words("bar.down")),
    elsewhere,
    trouble,
    chatTrouble,
    toasts,
  );
}

function fill(select) {
  const { player, players } = state;
  const online = players.find((name) => name.toLowerCase() === player.toLowerCase());
  const meant = online ?? (!player && players.length === 1 ? players[0] : "");
  const instead = player
    ? words("bar.away", { name: player })
    : words(players.length ? "bar.choose" : "bar.nobody");
  select.replaceChildren(...players.map((name) => el("option", {}, name)));
  if (!meant) select.prepend(el("option", { value: "", disabled: true }, instead));
  select.value = meant;
}
