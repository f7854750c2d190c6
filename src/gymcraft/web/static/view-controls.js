// The keyboard and the mouse, as the game has them. Keys go by place, so any layout or input method will do.

import { el, isTyping } from "./dom.js";
import { addWords, labelled, words } from "./words.js";

addWords({
  viewClick: ["Click to play", "点击画面开始游玩"],
  viewRelease: ["Esc frees the mouse", "按 Esc 释放鼠标"],
  viewWalk: ["Walk", "移动"],
  viewJump: ["Jump, swim", "跳跃、游泳"],
  viewPace: ["Sneak, sprint", "潜行、疾跑"],
  viewLook: ["Look", "转动视角"],
  viewHit: ["Hit, dig", "攻击、挖掘"],
  viewUse: ["Place, use", "放置、使用"],
  viewSlot: ["Choose", "选择物品"],
  viewItems: ["Inventory, drop", "物品栏、丢弃"],
  viewFly: ["Fly (creative)", "飞行（创造模式）"],
  viewSpace: ["Space", "空格"],
  viewMouse: ["Mouse", "鼠标"],
  viewLeft: ["Left", "左键"],
  viewRight: ["Right", "右键"],
  viewWheel: ["Wheel", "滚轮"],
  viewHide: ["Hide the keys (/)", "隐藏按键说明 (/)"],
  viewKeys: ["Keys", "按键"],
});

// Ctrl does not sprint, since Ctrl+W closes the tab.
const ACTIONS = {
  KeyW: "forward",
  KeyS: "back",
  KeyA: "left",
  KeyD: "right",
  Space: "jump",
  ShiftLeft: "sneak",
  KeyR: "sprint",
  KeyF: "hit",
  Mouse0: "hit",
  KeyG: "use",
  Mouse2: "use",
  KeyQ: "drop",
  DoubleW: "sprint",
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const DEGREES_A_PIXEL = 0.15;
const DOUBLE_TAP = 300; // milliseconds
const WHEEL_NOTCH = 50; // pixels; a touchpad sends many small steps

export function mountControls(element, send, swing) {
  const down = new Set();
  const toggleHint = mountHint(element);
  const isLocked = () => document.pointerLockElement === element;
  const lock = () => element.requestPointerLock()?.catch(() => {}); // refused for a moment after Esc
  const turn = (...degrees) => send({ turn: degrees.map((each) => Math.max(-360, Math.min(each, 360))) });
  let isActive = true;
  let staysCrouched = false;
  let wasLocked = false;
  let isTurning = false;
  let forwardAt = -Infinity;
  let wheeled = 0;

  function tell() {
    const keys = new Set([...down].map((code) => ACTIONS[code]).filter(Boolean));
    send({ keys: staysCrouched ? ["stay_crouched"] : [...keys] });
  }

  function press(code) {
    if (down.has(code)) return;
    down.add(code);
    if (code in ARROWS) return turnByArrows();
    if (code === "KeyW") {
      if (performance.now() - forwardAt < DOUBLE_TAP) down.add("DoubleW");
      forwardAt = performance.now();
    }
    if (["hit", "use", "drop"].includes(ACTIONS[code])) swing();
    tell();
  }

  function release(code) {
    if (code === "KeyW") down.delete("DoubleW");
    if (down.delete(code)) tell();
  }

  function letGo() {
    if (!down.size) return;
    down.clear();
    tell();
  }

  /** Slowly at first, so that a tap can aim. */
  function turnByArrows() {
    if (isTurning) return;
    const began = performance.now();
    let last = began - 30;
    (function step() {
      const ways = [...down].map((code) => ARROWS[code]).filter(Boolean);
      isTurning = ways.length > 0;
      if (!isTurning) return;
      const now = performance.now();
      const degrees = (Math.min(40 + (now - began) / 3, 160) * Math.min(now - last, 100)) / 1000;
      last = now;
      turn(...[0, 1].map((axis) => degrees * ways.reduce((sum, way) => sum + way[axis], 0)));
      requestAnimationFrame(step);
    })();
  }

  addEventListener("keydown", (event) => {
    const { code } = event;
    if (event.metaKey) return letGo(); // macOS reports no release while it is down
    if (!isActive || event.defaultPrevented || isTyping(event) || event.ctrlKey || event.altKey) return;
    if (code === "Space" && event.target.matches?.("button:focus-visible") && !isLocked()) return;
    if (/^Digit[1-9]$/.test(code)) send({ slot: code.at(-1) - 1 });
    else if (code === "KeyE") event.repeat || send({ screen: "inventory" });
    else if (code === "Slash") toggleHint();
    else if (code in ACTIONS || code in ARROWS) press(code);
    else return;
    event.preventDefault();
  });
  addEventListener("keyup", (event) => release(event.code), true);
  addEventListener("mouseup", (event) => release(`Mouse${event.button}`), true);
  addEventListener("blur", letGo);
  document.addEventListener("visibilitychange", letGo);
  document.addEventListener("pointerlockchange", () => {
    element.classList.toggle("view-locked", isLocked());
    if (!isLocked()) letGo();
  });
  element.addEventListener("contextmenu", (event) => event.preventDefault());
  element.addEventListener("mousedown", (event) => isLocked() && press(`Mouse${event.button}`));
  element.addEventListener(
    "click",
    (event) => isActive && !isLocked() && !event.target.closest("button") && lock(),
  );
  element.addEventListener("mousemove", ({ movementX, movementY }) => {
    if (isLocked()) turn(movementX * DEGREES_A_PIXEL, movementY * DEGREES_A_PIXEL);
  });
  element.addEventListener(
    "wheel",
    (event) => {
      if (!isActive || event.ctrlKey) return;
      wheeled += (event.deltaY || event.deltaX) * (event.deltaMode ? WHEEL_NOTCH : 1); // Shift turns it sideways
      if (Math.abs(wheeled) < WHEEL_NOTCH) return;
      send({ scroll: Math.sign(wheeled) });
      wheeled = 0;
    },
    { passive: true },
  );

  return {
    letGo,
    /** A player who sneaks stays down meanwhile, so that a question in the chat is about the same block. */
    setActive(wanted) {
      if (wanted === isActive) return;
      isActive = wanted;
      staysCrouched = !isActive && down.has("ShiftLeft");
      down.clear();
      tell();
      if (isActive && wasLocked) lock();
      if (isActive) return;
      wasLocked = isLocked();
      if (wasLocked) document.exitPointerLock();
    },
  };
}

/** Returns what shows or hides it. */
function mountHint(element) {
  const rows = [
    ["viewWalk", "W", "A", "S", "D"],
    ["viewLook", words("viewMouse"), "←↑↓→"],
    ["viewJump", words("viewSpace")],
    ["viewFly", [words("viewSpace"), " ×2"]],
    ["viewPace", "Shift", "R"],
    ["viewHit", words("viewLeft"), "F"],
    ["viewUse", words("viewRight"), "G"],
    ["viewSlot", words("viewWheel"), "1-9"],
    ["viewItems", "E", "Q"],
  ].flatMap(([what, ...keys]) => [
    el(
      "dt",
      {},
      keys.map((key) => el("kbd", {}, key)),
    ),
    el("dd", {}, words(what)),
  ]);
  const hide = el("button", { onclick: toggle }, "×");
  for (const attribute of ["aria-label", "title"]) labelled(hide, attribute, "viewHide");
  const header = el(
    "header",
    {},
    el("span", { class: "view-free" }, words("viewClick")),
    el("span", { class: "view-held" }, words("viewRelease")),
    hide,
  );
  const hint = el("aside", { class: "view-hint panel" }, header, el("dl", {}, rows));
  const show = el(
    "button",
    { class: "view-keys", onclick: toggle },
    el("kbd", {}, "/"),
    " ",
    words("viewKeys"),
  );

  function toggle() {
    localStorage.viewHintHidden = !hint.hidden;
    update();
  }

  function update() {
    hint.hidden = localStorage.viewHintHidden === "true";
    show.hidden = !hint.hidden;
  }

  update();
  element.append(hint, show);
  return toggle;
}
