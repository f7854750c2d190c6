// Hold a key or the button to speak.

import { isTyping, keyName } from "./dom.js";
import { onState, state } from "./state.js";
import { Talk } from "./voice-talk.js";
import { addWords, t } from "./words.js";

addWords({ "voice.hold": ["Hold to speak", "按住说话"] });

const HOLD_MILLISECONDS = 400;

export function mountVoice({ button, onText, onNotice }) {
  const talk = new Talk();
  let holder; // the key's code or the pointer's id: only its release counts
  let waiting; // a press in a box, until it turns out to be held or typed
  let lockedBox;
  let talking = Promise.resolve();
  talk.element.id = "voice";
  talk.element.classList.add("panel");
  button.classList.add("voice-button");
  document.body.append(talk.element);
  onState(({ settings: { voice } }) => {
    button.title = button.ariaLabel = t("voice.hold") + (voice.key && ` (${voice.key})`);
  });

  /** A new recording takes the place of one that still waits for the service. */
  async function press(by, key) {
    if (holder !== undefined || !state.settings) return;
    holder = by;
    button.ariaPressed = true;
    if (talk.phase !== "idle") {
      talk.cancel();
      await talking;
      if (holder !== by) return;
    }
    talking = talk.start(key).then(
      (text) => text && onText(text),
      (error) => onNotice(error.message),
    );
  }

  function release(by = holder) {
    if (by !== holder) return;
    holder = undefined;
    button.ariaPressed = false;
    if (lockedBox) lockedBox.readOnly = false;
    lockedBox = undefined;
    talk.stop();
  }

  /** In a box, a tap types the letter. If the key stays down, the letter is taken back and it records. */
  function waitForHold({ target: box, code }, key) {
    const { value, selectionStart, selectionEnd } = box;
    function begin() {
      stopWaiting();
      if (box.setSelectionRange) {
        box.blur(); // ends what an input method is composing
        [box.value, box.readOnly, lockedBox] = [value, true, box];
        box.focus();
        box.setSelectionRange(selectionStart, selectionEnd);
        box.dispatchEvent(new Event("input"));
      }
      press(code, key);
    }
    waiting = { code, begin, timer: setTimeout(begin, HOLD_MILLISECONDS) };
  }

  function stopWaiting() {
    clearTimeout(waiting?.timer);
    waiting = undefined;
  }

  function onKeyDown(event) {
    if (event.repeat && event.code === waiting?.code) waiting.begin();
    stopWaiting();
    if (event.key === "Escape" && talk.phase !== "idle") {
      event.stopImmediatePropagation();
      return talk.cancel();
    }
    const name = keyName(event);
    const isShortcut = name.length === 1 && (event.ctrlKey || event.metaKey || event.altKey);
    const isOurs = name === state.settings?.voice.key && !isShortcut && !event.target.closest?.("dialog");
    const isKey = isOurs && !isTyping(event);
    if (isOurs && !isKey && !event.repeat && !event.isComposing) waitForHold(event, name);
    const isButton = event.target === button && ["Space", "Enter"].includes(name);
    // A key that is still held must not type into a box that has taken the focus meanwhile.
    if (!(isKey || isButton || (event.repeat && event.code === holder))) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) press(event.code, isKey ? name : "");
  }

  addEventListener("keydown", onKeyDown, true);
  addEventListener(
    "keyup",
    (event) => {
      if (event.code === waiting?.code) stopWaiting();
      release(event.code);
    },
    true,
  );
  // The key's release would go to another window.
  addEventListener("blur", () => {
    stopWaiting();
    release();
  });
  button.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    button.setPointerCapture(event.pointerId);
    press(event.pointerId);
  });
  button.addEventListener("lostpointercapture", (event) => release(event.pointerId));
  button.addEventListener("contextmenu", (event) => event.preventDefault()); // a long touch
}
