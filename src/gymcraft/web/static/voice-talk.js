// One utterance, from the press to the transcript, and the meter that shows it.

import { el, icon } from "./dom.js";
import { api } from "./link.js";
import { beep } from "./sounds.js";
import { state } from "./state.js";
import { record } from "./voice-recorder.js";
import { addWords, local, t, words } from "./words.js";

addWords({
  "voice.opening": ["Opening the microphone…", "正在打开麦克风…"],
  "voice.recording": ["Listening… {seconds}/{limit} s", "正在听… {seconds}/{limit} 秒"],
  "voice.transcribing": ["Transcribing…", "正在识别…"],
  "voice.cancel": ["Cancel", "取消"],
  "voice.level": ["Microphone level", "麦克风音量"],
  "voice.early": [
    "Keep holding until it says “Listening”, and then speak.",
    "请按住不放，看到“正在听”再说话。",
  ],
});

/** Like `api`, but the server's advice becomes an Error in the page's language. */
export async function voiceApi(name, body, signal) {
  const answer = await api(`voice/${name}`, body, signal);
  if (answer.advice) throw new Error(local(answer.advice));
  return answer;
}

export class Talk {
  #caption = el("span");
  #bar = el("div");
  #meter = el("div", { class: "voice-meter", role: "meter", "aria-valuemax": 1 }, this.#bar);
  #release = () => {};
  #cancelling = new AbortController();
  phase = "idle";
  element = el(
    "div",
    { class: "voice", "data-phase": "idle" },
    icon("microphone"),
    this.#caption,
    this.#meter,
    el(
      "button",
      { class: "button cancel", type: "button", onclick: () => this.cancel() },
      words("voice.cancel"),
    ),
  );

  /** Resolves to what was said until `stop`, or to nothing after `cancel` or if the system-wide key has this press of `key`. */
  async start(key = "") {
    const released = new Promise((resolve) => (this.#release = resolve));
    const { signal } = (this.#cancelling = new AbortController());
    const { microphone, sounds } = state.settings.voice;
    try {
      this.#show("opening");
      const { taken, limit } = await voiceApi("begin", { key }, signal);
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
      return (await voiceApi("transcribe", await wav, signal)).text;
    } catch (error) {
      if (signal.aborted) return "";
      throw error;
    } finally {
      this.#show("idle");
    }
  }

  stop() {
    this.#release();
  }

  /** Drops the recording, or stops waiting for the service. */
  cancel() {
    this.#cancelling.abort();
    this.stop();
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
