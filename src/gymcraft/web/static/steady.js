// Keeps a button that changes things from taking a click that was meant for something else.

const STEADY = 600; // milliseconds; longer than the gap in a double click
const NUDGE = 4; // pixels that a hand moves without meaning to

let lastPress = -Infinity;
let mouse = null; // where it came to rest, and when; null after Tab, since then the keyboard is in use

addEventListener("pointerdown", () => (lastPress = performance.now()), { capture: true });
addEventListener("keydown", ({ key }) => key === "Tab" && (mouse = null), { capture: true });
addEventListener("pointermove", ({ pointerType, clientX: x, clientY: y }) => {
  const hasMoved = !mouse || Math.hypot(x - mouse.x, y - mouse.y) > NUDGE;
  if (pointerType === "mouse" && hasMoved) mouse = { x, y, time: performance.now() };
});

/**
 * Gives a function to call again and again. It says whether the button has stood in one place for a while with no
 * click anywhere, and has not simply turned up under a resting mouse. Then only a change of place makes it wait again.
 */
export function steadiness(button) {
  let place;
  let since;
  let isSteady = false;
  return () => {
    const { left, top, right, bottom, width } = button.getBoundingClientRect();
    const now = [left, top, right, bottom].map(Math.round).join();
    if (now !== place || !width || document.hidden)
      [place, since, isSteady] = [now, performance.now(), false];
    const isUnderMouse = mouse && mouse.x >= left && mouse.x <= right && mouse.y >= top && mouse.y <= bottom;
    const wasAimedAt = !isUnderMouse || mouse.time > since;
    isSteady ||= wasAimedAt && performance.now() - Math.max(since, lastPress) >= STEADY;
    return isSteady;
  };
}

/** Calls `then` after a while with no press of the pointer. Gives a function that cancels it. */
export function afterPause(then) {
  let timer = setTimeout(function check() {
    const left = lastPress + STEADY - performance.now();
    if (left > 0) timer = setTimeout(check, left);
    else then();
  }, STEADY);
  return () => clearTimeout(timer);
}
