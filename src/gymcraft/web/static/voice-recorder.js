// The microphone, from opening it to a WAV that every speech service takes.

import { addWords, t } from "./words.js";

addWords({
  "voice.refused": [
    "The microphone is not allowed. Allow it beside the browser's address and in the system's privacy settings, or type.",
    "没有麦克风权限。请在浏览器地址栏旁和系统的隐私设置里允许，或者直接打字。",
  ],
  "voice.missing": [
    "No microphone was found. Plug one in, or type.",
    "没有找到麦克风。请接上麦克风，或者直接打字。",
  ],
  "voice.broken": [
    "The microphone does not start. Close other programs that use it, or choose another under Settings > Voice.",
    "麦克风无法启动。请关闭占用它的程序，或在“设置 > 语音”里换一个。",
  ],
});

const RATE = 16000;
const PROBLEMS = {
  NotAllowedError: "voice.refused",
  SecurityError: "voice.refused",
  NotFoundError: "voice.missing",
};

/** Empty until the page has been allowed to use one. */
export async function microphones() {
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  const isAlias = ({ deviceId }) => ["default", "communications"].includes(deviceId);
  return devices.filter((each) => each.kind === "audioinput" && each.label && !isAlias(each));
}

/** By name, since an id holds only for one port. The default stands in for a missing one. */
async function open(name) {
  const find = async () =>
    name && (await microphones()).find(({ label }) => label.toLowerCase().includes(name.toLowerCase()));
  const ask = (device) =>
    navigator.mediaDevices.getUserMedia({ audio: device ? { deviceId: { exact: device.deviceId } } : true });
  try {
    const known = await find();
    const stream = await ask(known);
    const revealed = !known && (await find());
    if (!revealed) return stream;
    release(stream);
    return await ask(revealed);
  } catch (error) {
    throw new Error(t(PROBLEMS[error.name] ?? "voice.broken"));
  }
}

function release(stream) {
  for (const track of stream.getTracks()) track.stop();
}

/** Starts to record. `level()` is from 0 to 1, `ended` comes if the device goes, and `stop()` gives the WAV. */
export async function record(name, maxSeconds) {
  const stream = await open(name);
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 128000 });
  const ended = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
  const context = new AudioContext();
  const meter = new AnalyserNode(context, { fftSize: 2048 });
  const latest = new Float32Array(meter.fftSize);
  context.createMediaStreamSource(stream).connect(meter);
  recorder.start();
  return {
    ended,
    level() {
      meter.getFloatTimeDomainData(latest);
      const decibels = 20 * Math.log10(Math.hypot(...latest) / Math.sqrt(latest.length));
      return Math.min(1, Math.max(0, (decibels + 50) / 42));
    },
    async stop() {
      recorder.stop();
      release(stream);
      context.close();
      return toWav((await decode(await ended)).subarray(0, maxSeconds * RATE));
    },
  };
}

/** The browser's decoder also resamples. A tap leaves too little to decode. */
async function decode(blob) {
  const sound = await new OfflineAudioContext(1, 1, RATE)
    .decodeAudioData(await blob.arrayBuffer())
    .catch(() => null);
  if (!sound) return new Float32Array();
  const [left, right] = [0, sound.numberOfChannels - 1].map((channel) => sound.getChannelData(channel));
  return left.map((sample, at) => (sample + right[at]) / 2);
}

function toWav(samples) {
  const data = Int16Array.from(samples, (sample) => Math.max(-1, Math.min(1, sample)) * 32767);
  const [long, short] = [(...values) => Uint32Array.from(values), (...values) => Uint16Array.from(values)];
  const format = ["fmt ", long(16), short(1, 1), long(RATE, 2 * RATE), short(2, 16)]; // 16-bit mono PCM
  const parts = ["RIFF", long(36 + data.byteLength), "WAVE", ...format, "data", long(data.byteLength), data];
  return new Blob(parts, { type: "audio/wav" });
}
