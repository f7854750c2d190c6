// The Voice tab of the settings.

import { el } from "./dom.js";
import { beside, keyboardKey, row, setting, text, toggle } from "./fields.js";
import { form, saveChanges } from "./settings-form.js";
import { keyRow } from "./settings-key.js";
import { state } from "./state.js";
import { microphones } from "./voice-recorder.js";
import { Talk, voiceApi } from "./voice-talk.js";
import { addWords, t, translated, words } from "./words.js";

addWords({
  "voice.provider": ["Provider", "服务商"],
  "voice.provider.help": [
    "SiliconFlow is an easy start. Local Whisper needs no key, and keeps your voice on this computer.",
    "推荐从硅基流动开始。本地 Whisper 不需要密钥，录音也不会离开这台电脑。",
  ],
  "voice.none": ["Not set up", "未设置"],
  "voice.suggested": ["{name} (suggested)", "{name}（推荐）"],
  "voice.address": ["Address", "地址"],
  "voice.workspace": ["Workspace ID", "业务空间 ID"],
  "voice.model": ["Model", "模型"],
  "voice.whisper.help": [
    "tiny, base, small, a name on Hugging Face, or a folder. The first use downloads it, which takes a while.",
    "tiny、base、small、Hugging Face 上的名称，或一个文件夹。首次使用时会下载，需要等一会儿。",
  ],
  "voice.language": ["Spoken language", "说话语言"],
  "voice.language.help": ["Such as en or zh. Empty lets the model tell.", "如 zh 或 en。留空则自动判断。"],
  "voice.microphone": ["Microphone", "麦克风"],
  "voice.microphone.help": ["Their names appear after the first test.", "测试一次之后会列出所有麦克风。"],
  "voice.default": ["The system's default", "系统默认"],
  "voice.test": ["Self-test", "自检"],
  "voice.test.start": ["Save and test: say something", "保存并测试：说一句话"],
  "voice.test.stop": ["Done speaking", "说完了"],
  "voice.heard": ["I heard: {text}", "听到了：{text}"],
  "voice.key": ["Key on this page", "本页按键"],
  "voice.key.help": ["Hold it to speak, for up to a minute.", "按住说话，最长一分钟。"],
  "voice.system": ["System-wide key", "全局按键"],
  "voice.system.help": [
    "Heard in the game and in every other program, so better no letter. Backspace turns it off.",
    "在游戏和其他所有程序里都有效，所以最好别用字母键。按退格键可关闭。",
  ],
  "voice.send": ["Send at once", "立即发送"],
  "voice.send.help": ["Else what you said is put in the input box.", "关闭后，识别出的文字会放进输入框。"],
  "voice.sounds": ["Sounds", "提示音"],
});

export function voiceSettings() {
  const provider = providerChoice();
  const microphone = microphoneChoice();
  const [workspace, address, model] = [text(), text({ inputmode: "url" }), text()];
  const rows = {
    provider: setting("voice.provider", "voice.provider", provider, "voice.provider.help"),
    workspace: setting("voice.workspace_id", "voice.workspace", workspace),
    address: setting("voice.base_url", "voice.address", address),
    secret: keyRow("voice.api_key"),
    model: setting("voice.model", "voice.model", model, "voice.whisper.help"),
    language: setting("voice.language", "voice.language", text(), "voice.language.help"),
    microphone: setting("voice.microphone", "voice.microphone", microphone, "voice.microphone.help"),
    test: selfTest(microphone.list),
    key: setting("voice.key", "voice.key", heldKey(), "voice.key.help"),
    system: setting("voice.system_key", "voice.system", heldKey(), "voice.system.help"),
    send: setting("voice.send_at_once", "voice.send", toggle(), "voice.send.help"),
    sounds: setting("voice.sounds", "voice.sounds", toggle()),
  };
  const keyProblem = el("p", { class: "help voice-problem" });
  const tab = el("div", { class: "voice-settings" }, Object.values(rows));
  rows.system.append(keyProblem);

  /** Another provider's address would get this one's recordings, and its key. */
  function chooseProvider() {
    const saved = state.settings.voice;
    const kept = provider.read() === saved.provider ? saved : { base_url: "", model: "" };
    address.write(kept.base_url);
    model.write(kept.model);
    rows.secret.clear();
    rows.secret.describe();
    showRows();
  }

  function showRows() {
    const preset = state.speech_presets[provider.read()];
    const isLocal = preset?.shape === "local";
    rows.workspace.hidden = !preset?.without_workspace;
    rows.address.hidden = rows.secret.hidden = !preset || isLocal;
    rows.model.hidden = !preset;
    rows.model.querySelector(".help").hidden = !isLocal;
    rows.language.hidden = !preset?.takes_language;
    address.element.placeholder = preset?.base_url || "https://HOST/v1";
    model.element.placeholder = preset?.model ?? "";
  }

  async function showKeyProblem() {
    const about = await voiceApi("about").catch(() => null);
    keyProblem.replaceChildren(about?.key_problem ? translated(about.key_problem) : "");
  }

  provider.element.addEventListener("change", chooseProvider);
  for (const { element } of [workspace, address]) element.addEventListener("change", rows.secret.describe);
  form.addEventListener("show", () => {
    showRows();
    if (tab.closest("dialog[open]")) showKeyProblem();
  });
  return tab;
}

function providerChoice() {
  const element = el("select");
  function option([value, { titles }]) {
    const name = { en: titles[0], zh: titles[1] };
    return el(
      "option",
      { value },
      value === "siliconflow" ? words("voice.suggested", { name }) : translated(name),
    );
  }
  function write(name) {
    if (!element.length)
      element.append(
        el("option", { value: "" }, words("voice.none")),
        ...Object.entries(state.speech_presets).map(option),
      );
    element.value = name;
  }
  return { element, read: () => element.value, write };
}

function microphoneChoice() {
  const element = el("select");
  let labels = [];
  function fill(chosen) {
    const names = [...new Set(["", ...labels, chosen])];
    element.replaceChildren(
      ...names.map((value) => el("option", { value }, value || words("voice.default"))),
    );
    element.value = chosen;
  }
  async function list() {
    labels = (await microphones()).map(({ label }) => label);
    fill(element.value);
  }
  form.addEventListener("discard", list);
  navigator.mediaDevices?.addEventListener("devicechange", list);
  return { element, read: () => element.value, write: fill, list };
}

function heldKey() {
  const { element, read, write } = keyboardKey();
  return {
    element,
    read: () => (["Backspace", "Delete", "—"].includes(read()) ? "" : read()),
    write: (name) => write(name || "—"),
  };
}

/** A recording whose transcript is shown, and not sent. */
function selfTest(afterwards) {
  const talk = new Talk();
  const button = el(
    "button",
    { class: "button", type: "button", id: "voice-test" },
    words("voice.test.start"),
  );
  const element = row("voice.test", button);
  beside(button, talk.element);
  button.onblur = () => talk.stop();
  form.addEventListener("discard", () => {
    talk.cancel();
    element.say("");
  });
  button.onclick = async () => {
    if (talk.phase !== "idle") return talk.stop();
    element.say("");
    try {
      if (!(await saveChanges())) return;
      button.focus();
      button.replaceChildren(words("voice.test.stop"));
      const text = await talk.start();
      if (text) element.say(t("voice.heard", { text }));
    } catch (error) {
      element.say(error.message, true);
    }
    button.replaceChildren(words("voice.test.start"));
    element.scrollIntoView({ block: "nearest" });
    afterwards();
  };
  return element;
}
