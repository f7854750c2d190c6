// Hold a key or the button to speak.

import { isTyping, keyName } from "./dom.js";
import { onState, state } from "./state.js";
import { Talk, voiceKey } from "./voice-talk.js";
import { addWords, t } from "./words.js";

addWords({ "voice.hold": ["Hold to speak", "按住说话"] });

export function mountVoice({ button, onText, onNotice }) {
  const talk = new Talk();
  let holder; // the key's code or the pointer's id: only its release counts
  talk.element.id = "voice";
  talk.element.classList.add("panel");
  button.classList.add("voice-button");
  document.body.append(talk.element);
  onState(({ settings: { voice } }) => {
    button.title = button.ariaLabel = t("voice.hold") + (voice.key && ` (${voice.key})`);
  });

  function press(by, key) {
    if (talk.phase !== "idle" || !state.settings) return;
    holder = by;
    button.ariaPressed = true;
    talk.start(key).then(
      (text) => text && onText(text),
      (error) => onNotice(error.message),
    );
  }

  function release(by = holder) {
    if (by !== holder) return;
    holder = undefined;
    button.ariaPressed = false;
    talk.stop();
  }

  function onKeyDown(event) {
    const name = voiceKey(keyName(event));
    const isShortcut = name.length === 1 && (event.ctrlKey || event.metaKey || event.altKey);
    const isKey = name === state.settings?.voice.key && !isShortcut && !isTyping(event);
    const isButton = event.target === button && ["Space", "Enter"].includes(name);
    // A key that is still held must not type into a box that has taken the focus meanwhile.
    if (!(isKey || isButton || (event.repeat && event.code === holder))) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) press(event.code, isKey ? name : "");
  }

  addEventListener("keydown", onKeyDown, true);
  addEventListener("keyup", (event) => release(event.code), true);
  addEventListener("blur", () => release()); // the key's release would go to another window
  button.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    button.setPointerCapture(event.pointerId);
    press(event.pointerId);
  });
  button.addEventListener("lostpointercapture", (event) => release(event.pointerId));
  button.addEventListener("contextmenu", (event) => event.preventDefault()); // a long touch
}
