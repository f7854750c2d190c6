// One utterance, from the press to the transcript, and the meter that shows it.

import { el, icon } from "./dom.js";
import { api } from "./link.js";
import { beep } from "./sounds.js";
import { state } from "./state.js";
import { record } from "./voice-recorder.js";
import { addWords, language, t } from "./words.js";

addWords({
  "voice.opening": ["Opening the microphone…", "正在打开麦克风…"],
  "voice.recording": ["Listening… {seconds}/{limit} s", "正在听… {seconds}/{limit} 秒"],
  "voice.transcribing": ["Transcribing…", "正在识别…"],
  "voice.level": ["Microphone level", "麦克风音量"],
  "voice.early": [
    "Keep holding until it says “Listening”, and then speak.",
    "请按住不放，看到“正在听”再说话。",
  ],
});

/** Like `api`, but the server's advice becomes an Error in the page's language. */
export async function voiceApi(name, body) {
  const answer = await api(`voice/${name}`, body);
  if (answer.advice) throw new Error(answer.advice[language]);
  return answer;
}

export class Talk {
  #caption = el("span");
  #bar = el("div");
  #meter = el("div", { class: "voice-meter", role: "meter", "aria-valuemax": 1 }, this.#bar);
  #release = () => {};
  phase = "idle";
  element = el(
    "div",
    { class: "voice", "data-phase": "idle" },
    icon("microphone"),
    this.#caption,
    this.#meter,
  );

  /** Resolves to what was said until `stop`, or to nothing if the system-wide key has this press of `key`. */
  async start(key = "") {
    const released = new Promise((resolve) => (this.#release = resolve));
    const { microphone, sounds } = state.settings.voice;
    try {
      this.#show("opening");
      const { taken, limit } = await voiceApi("begin", { key });
      if (taken) return "";
      const opening = record(microphone, limit);
      const recording = await Promise.race([opening, released]);
      if (!recording) {
        opening.then((late) => late.stop()).catch(() => {}); // the browser may still be asking for permission
        throw new Error(t("voice.early"));
      }
      if (sounds) beep([660, 880]);
      await this.#listen(recording, released, limit);
      const wav = recording.stop();
      if (sounds) beep([880, 660]);
      this.#show("transcribing");
      return (await voiceApi("transcribe", await wav)).text;
    } finally {
      this.#show("idle");
    }
  }

  stop() {
    this.#release();
  }

  async #listen(recording, released, limit) {
    const since = performance.now();
    const tick = () => {
      const seconds = Math.floor((performance.now() - since) / 1000);
      this.#show("recording", { seconds, limit }, recording.level());
      if (seconds >= limit) this.stop();
    };
    const timer = setInterval(tick, 50);
    tick();
    await Promise.race([released, recording.ended]);
    clearInterval(timer);
  }

  #show(phase, values, level = 0) {
    this.phase = this.element.dataset.phase = phase;
    this.#caption.textContent = phase === "idle" ? "" : t(`voice.${phase}`, values);
    this.#meter.ariaLabel = t("voice.level");
    this.#meter.ariaValueNow = level.toFixed(2);
    this.#bar.style.clipPath = `inset(0 ${100 - 5 * Math.round(level * 20)}% 0 0)`;
  }
}

/** Browsers name the right-hand keys the other way round than the settings do. */
export function voiceKey(name) {
  return { ControlRight: "RightCtrl", AltRight: "RightAlt", ShiftRight: "RightShift" }[name] ?? name;
}
