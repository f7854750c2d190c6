// The death screen.

import { el } from "./dom.js";
import { addWords, words } from "./words.js";

addWords({ viewDied: ["You died!", "你死了！"], viewRespawn: ["Respawn", "重生"] });

const BUTTON_DELAY = 1000; // milliseconds, so that a click or a jump from the fight does not press it

export function mountDeathScreen(element, send, isActive) {
  const message = el("p");
  const button = el(
    "button",
    { class: "button", onclick: () => send({ screen: "respawn" }) },
    words("viewRespawn"),
  );
  const screen = el(
    "div",
    { class: "view-death", role: "alert", hidden: true },
    el("h2", {}, words("viewDied")),
    message,
    button,
  );
  let timer;
  element.append(screen);

  function enable() {
    button.disabled = false;
    if (isActive()) button.focus();
  }

  return {
    show({ death }) {
      if (screen.hidden === !death) return;
      screen.hidden = !death;
      message.textContent = death;
      button.disabled = true;
      clearTimeout(timer);
      if (death) timer = setTimeout(enable, BUTTON_DELAY);
    },
  };
}
