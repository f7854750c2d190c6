// Keeps a button that changes things from taking a click that was meant for something else.

const STEADY = 600; // milliseconds; longer than the gap in a double click

let lastPress = -Infinity;
addEventListener("pointerdown", () => (lastPress = performance.now()), { capture: true });

/**
 * Gives a function to call again and again. It says whether the element has stood in one place for a while, with no
 * press of the pointer anywhere. Once it has, only a move makes it wait again.
 */
export function steadiness(element) {
  let place;
  let since;
  let isSteady = false;
  return () => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const now = [x, y, width, height].map(Math.round).join();
    if (now !== place || !width || document.hidden)
      [place, since, isSteady] = [now, performance.now(), false];
    isSteady ||= performance.now() - Math.max(since, lastPress) >= STEADY;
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
