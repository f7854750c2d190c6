// What slides in at the top right: a finished job, or advice.

import { el, icon } from "./dom.js";
import { beep } from "./sounds.js";
import { onState } from "./state.js";
import { addWords, local, words } from "./words.js";

addWords({ "toast.done": ["Job done!", "任务完成！"] });

const MOST = 3;

export const toasts = el("div", { id: "toasts", role: "status" });

export function notice(message) {
  const text = local(message);
  for (const old of toasts.querySelectorAll(".notice")) if (old.textContent === text) old.remove();
  show(el("div", { class: "toast notice" }, text), 5 + text.length / 12);
}

function show(toast, seconds) {
  toast.onclick = () => toast.remove();
  toasts.append(toast);
  if (toasts.children.length > MOST) toasts.firstChild.remove();
  setTimeout(() => toast.remove(), seconds * 1000);
}

onState((state, before) => {
  if (!before.settings) return; // that was before this page was opened
  if (state.notice?.id !== before.notice?.id) notice(state.notice.text);
  if (state.done?.id === before.done?.id) return;
  if (state.settings.page.sound) beep([523, 659, 784, 1047]);
  if (state.settings.page.toast) {
    toasts.querySelector(".done")?.remove();
    show(
      el(
        "div",
        { class: "toast done" },
        icon("star"),
        el("b", {}, words("toast.done")),
        el("p", {}, state.done.text),
      ),
      5,
    );
  }
});
