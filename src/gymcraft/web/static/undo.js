// The Undo and Redo buttons under a request. A press only asks for the preview, on the approval card.

import { input } from "./composer.js";
import { el, icon } from "./dom.js";
import { api } from "./link.js";
import { onState, state } from "./state.js";
import { afterPause } from "./steady.js";
import { notice } from "./toasts.js";
import { addWords, labelled, words } from "./words.js";

addWords({
  "undo.undo": ["Undo", "撤销"],
  "undo.redo": ["Redo", "重做"],
  "undo.hint": ["Shows what will change, and asks first", "先显示会有哪些变化，再由你确认"],
  "undo.undone": ["Undone", "已撤销"],
  "undo.partly": ["Partly undone", "已部分撤销"],
  "undo.more": ["and {count} more", "等 {all} 项"],
});

let isReady = false;
let cancelPause;

/** It is empty while the request has nothing to undo or redo. */
export function undoRow(request) {
  const row = el("div", { class: "undo", "data-request": request });
  fill(row);
  return row;
}

function fill(row) {
  const { request } = row.dataset;
  const { undo, redo } = state.undo_buttons?.[request] ?? {};
  if (!undo && !redo) return row.replaceChildren();
  const { first, count } = undo ?? redo;
  const parts = [
    undo && button("undo", request),
    redo && button("redo", request),
    redo && el("span", { class: "undone" }, words(undo ? "undo.partly" : "undo.undone")),
    el("span", { class: "changes" }, first),
    count > 1 && el("span", {}, words("undo.more", { count: count - 1, all: count })),
  ];
  row.replaceChildren(...parts.filter(Boolean));
}

function button(direction, request) {
  function onclick() {
    input.focus();
    hold();
    api("undo", { request, direction }).catch((error) => notice(error.message));
  }
  const attributes = { class: `button for-${direction}`, disabled: !isReady, onclick };
  return labelled(el("button", attributes, icon("undo"), words(`undo.${direction}`)), "title", "undo.hint");
}

/** The buttons wait while a request runs, and for a moment after anything has moved them. */
function hold() {
  cancelPause?.();
  setReady(false);
  if (!state.is_busy) cancelPause = afterPause(() => setReady(true));
}

function setReady(value) {
  isReady = value;
  for (const each of document.querySelectorAll(".undo .button")) each.disabled = !isReady;
}

onState((_, before) => {
  const hasChanged = state.undo_buttons !== before.undo_buttons;
  if (hasChanged) document.querySelectorAll("[data-request]").forEach(fill);
  if (hasChanged || state.is_busy !== before.is_busy) hold();
});
