// The inventory and the menus of blocks. It turns the mouse and keys into the game's clicks, which the server judges.

import { el, isTyping } from "./dom.js";
import { fillSlot, slotParts } from "./view-items.js";
import { menuWindow } from "./view-menu-window.js";

const [PICKUP, QUICK_MOVE, SWAP, CLONE, THROW, QUICK_CRAFT, PICKUP_ALL] = [0, 1, 2, 3, 4, 5, 6];
const [LEFT, RIGHT, MIDDLE] = [0, 1, 2];
const GAME_BUTTONS = [LEFT, MIDDLE, RIGHT]; // by the browser's numbers
const [START_DRAG, ADD_SLOT, END_DRAG] = [0, 1, 2];
const OUTSIDE = -999;
const OFF_HAND = 40;
const DOUBLE_CLICK = 250; // milliseconds
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function mountMenu(element, send, isActive) {
  const carried = el("div", { class: "menu-item menu-carried" }, slotParts());
  const tooltip = el("div", { class: "menu-tooltip", role: "tooltip" });
  const screen = el("div", { class: "view-menu", hidden: true }, carried, tooltip);
  let menu = null; // as the server last sent it
  let shown; // its window
  let hovered = null; // the button of a slot or a recipe, under the pointer or chosen by keys
  let pointer = [innerWidth / 2, innerHeight / 2];
  let drag = null;
  let lastClick = null;
  element.append(screen);

  const click = (slot, button, type) => send({ click: [menu.number, slot, button, type] });
  const close = () => send({ screen: "close" });
  const slotOf = (button) => (button?.dataset.slot ? Number(button.dataset.slot) : null);
  const contentOf = (slot) => menu.slots[slot][2];
  const isResult = (slot) => shown.slots[slot].classList.contains("menu-result");

  function draw() {
    const [item, count, wear] = menu.carried;
    shown.update(menu);
    const spread = drag?.slots.length > 1 ? drag.slots : [];
    const share = drag?.button === LEFT ? Math.floor(count / spread.length) : 1;
    for (const slot of spread) fillSlot(shown.slots[slot], [item, contentOf(slot)[1] + share, wear]);
    shown.slots.forEach((button, slot) => button.classList.toggle("menu-dragged", spread.includes(slot)));
    fillSlot(carried, [item, spread.length ? count - share * spread.length : count, wear]);
    drawPointer();
  }

  function drawPointer() {
    const [x, y] = pointer;
    tooltip.textContent = menu.carried[0] ? "" : (hovered?.dataset.name ?? "");
    carried.style.translate = `${x}px ${y}px`;
    const left = Math.max(0, Math.min(x + 16, screen.clientWidth - tooltip.offsetWidth - 4));
    tooltip.style.translate = `${left}px ${Math.max(0, y - tooltip.offsetHeight - 8)}px`;
  }

  function point(button, x, y) {
    hovered?.classList.remove("menu-hovered");
    button?.classList.add("menu-hovered");
    [hovered, pointer] = [button, [x, y]];
    drawPointer();
  }

  function follow(event) {
    point(event.target.closest(".menu-slot, .menu-recipe"), event.clientX, event.clientY);
  }

  function press(event) {
    const button = GAME_BUTTONS[event.button];
    if (button === undefined || drag || event.target.closest(".menu-close, .menu-recipes")) return;
    event.preventDefault(); // the focus stays, and the middle button does not scroll
    follow(event);
    const slot = slotOf(hovered);
    const isCarrying = menu.carried[0] !== 0;
    const first =
      lastClick?.slot === slot && event.timeStamp - lastClick.at < DOUBLE_CLICK ? lastClick : null;
    lastClick = null;
    if (slot === null) {
      if (!shown.element.contains(event.target)) click(OUTSIDE, button, PICKUP);
    } else if (button === MIDDLE && !isCarrying) {
      click(slot, button, CLONE);
    } else if (event.shiftKey || isResult(slot)) {
      click(slot, button, event.shiftKey ? QUICK_MOVE : PICKUP);
    } else if (first && button === LEFT) {
      if (first.wasCarrying) click(slot, button, PICKUP);
      click(slot, button, PICKUP_ALL);
    } else {
      if (button === LEFT) lastClick = { slot, at: event.timeStamp, wasCarrying: isCarrying };
      if (!isCarrying) return click(slot, button, PICKUP);
      drag = { button, start: slot, slots: [] };
      extendDrag();
    }
  }

  function extendDrag() {
    const slot = slotOf(hovered);
    if (!drag || slot === null || drag.slots.includes(slot) || isResult(slot)) return;
    const [item, count] = menu.carried;
    const hasEnough = drag.button === MIDDLE || count > drag.slots.length;
    if (hasEnough && [0, item].includes(contentOf(slot)[0])) drag.slots.push(slot);
    draw();
  }

  function release(event) {
    if (!drag || GAME_BUTTONS[event.button] !== drag.button) return;
    const { button, start, slots } = drag;
    drag = null;
    if (slots.length < 2) return click(slots[0] ?? start, button, PICKUP);
    const stage = (number) => number + 4 * button;
    click(OUTSIDE, stage(START_DRAG), QUICK_CRAFT);
    for (const slot of slots) click(slot, stage(ADD_SLOT), QUICK_CRAFT);
    click(OUTSIDE, stage(END_DRAG), QUICK_CRAFT);
    draw();
  }

  /** To the nearest button in that direction. */
  function moveFocus([dx, dy]) {
    const [x, y] = hovered ? middleOf(hovered) : middleOf(shown.element);
    const costs = [...shown.element.querySelectorAll(".menu-item")].map((button) => {
      const [otherX, otherY] = middleOf(button);
      const ahead = (otherX - x) * dx + (otherY - y) * dy;
      const aside = Math.abs((otherX - x) * dy + (otherY - y) * dx);
      return { button, cost: ahead > 1 ? ahead + 3 * aside : Infinity };
    });
    const nearest = costs.reduce((best, each) => (each.cost < best.cost ? each : best));
    if (nearest.cost === Infinity) return;
    nearest.button.focus();
    point(nearest.button, ...middleOf(nearest.button));
  }

  /** Returns whether the key means something here. */
  function pressKey({ code, shiftKey, ctrlKey, repeat, target }) {
    const slot = slotOf(hovered);
    if (code === "KeyQ" && slot !== null) click(slot, Number(ctrlKey || shiftKey), THROW);
    else if (ctrlKey) return false;
    else if (code === "Escape" || code === "KeyE") repeat || close();
    else if (code in ARROWS) moveFocus(ARROWS[code]);
    else if (slot === null) return false;
    else if (/^Digit[1-9]$/.test(code)) click(slot, code.at(-1) - 1, SWAP);
    else if (code === "KeyF") repeat || click(slot, OFF_HAND, SWAP);
    else if (code === "KeyG") repeat || click(slot, RIGHT, PICKUP);
    else if (!["Enter", "Space"].includes(code) || target.matches("button:not(.menu-slot)")) return false;
    else repeat || click(slot, LEFT, shiftKey ? QUICK_MOVE : PICKUP);
    return true;
  }

  let wasActive = false; // a click that closes the chat does nothing else
  screen.addEventListener("pointerdown", () => (wasActive = isActive()));
  screen.addEventListener("mousedown", (event) => wasActive && press(event));
  screen.addEventListener("mousemove", (event) => {
    follow(event);
    extendDrag();
  });
  screen.addEventListener("focusin", ({ target }) => {
    if (target.matches(".menu-item:focus-visible")) point(target, ...middleOf(target));
  });
  addEventListener("mouseup", release);
  addEventListener(
    "keydown",
    (event) => {
      if (!menu || !isActive() || isTyping(event) || event.metaKey || event.altKey) return;
      if (pressKey(event)) event.preventDefault();
    },
    true, // before Esc closes the chat
  );

  return {
    show(hud) {
      if (hud.menu?.number !== menu?.number) {
        shown?.element.remove();
        shown = hovered = drag = lastClick = null;
      }
      menu = hud.menu;
      screen.hidden = !menu;
      if (!menu) return;
      if (!shown) {
        shown = menuWindow(menu, {
          onClose: close,
          onButton: (index) => send({ button: [menu.number, index] }),
        });
        screen.prepend(shown.element);
      }
      draw();
    },
  };
}

function middleOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}
