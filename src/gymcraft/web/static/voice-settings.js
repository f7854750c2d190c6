// The Voice tab of the settings.

import { el } from "./dom.js";
import { keyboardKey, row, save, setting, text, toggle } from "./fields.js";
import { api } from "./link.js";
import { onState, state } from "./state.js";
import { microphones } from "./voice-recorder.js";
import { Talk, voiceApi, voiceKey } from "./voice-talk.js";
import { addWords, language, t, words } from "./words.js";

const KEYS = /^([^WASDQERFGH0-9]|F[1-9]|F1[0-2]|Right\w+)?$/;
const KEYS_RULE = [
  "Choose F1 to F12, the right Ctrl, Alt or Shift, or a letter other than W, A, S, D, Q, E, R, F, G and H.",
  "请选择 F1 到 F12、右侧的 Ctrl、Alt、Shift，或 W、A、S、D、Q、E、R、F、G、H 以外的字母。",
];

addWords({
  "voice.key.rule": KEYS_RULE,
  "voice.system.rule": KEYS_RULE,
  "voice.address.rule": [
    "An address starts with https:// or http://.",
    "地址要以 https:// 或 http:// 开头。",
  ],
  "voice.workspace.rule": ["It has only letters, digits and hyphens.", "只能包含字母、数字和连字符。"],
  "voice.language.rule": ["Use two or three small letters.", "请填两到三个小写字母。"],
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
  "voice.secret": ["API key", "API 密钥"],
  "voice.secret.stored": ["Saved for {host}", "已保存，用于 {host}"],
  "voice.secret.variable": ["Taken from {variable}", "来自 {variable}"],
  "voice.secret.none": ["Paste the key for {host}", "粘贴 {host} 的密钥"],
  "voice.forget": ["Forget", "删除"],
  "voice.microphone": ["Microphone", "麦克风"],
  "voice.microphone.help": ["Their names appear after the first test.", "测试一次之后会列出所有麦克风。"],
  "voice.default": ["The system's default", "系统默认"],
  "voice.test": ["Self-test", "自检"],
  "voice.test.start": ["Test: say something", "测试：说一句话"],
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
  const provider = el("select", { onchange: () => chooseProvider(provider.value) });
  const secret = el("input", { type: "password", autocomplete: "off", onchange: () => store(secret.value) });
  const forget = el(
    "button",
    { class: "button", type: "button", onclick: () => store("") },
    words("voice.forget"),
  );
  const microphone = el("select");
  const [address, model, whisperModel] = [text(), text(), text()];
  const rows = {
    provider: row("voice.provider", provider, "voice.provider.help"),
    workspace: checked("voice.workspace_id", "voice.workspace", text(), /^[a-z0-9-]*$/i),
    address: checked("voice.base_url", "voice.address", address, /^(https?:\/\/\S+)?$/i),
    secret: row("voice.secret", secret),
    model: setting("voice.model", "voice.model", model),
    whisperModel: setting("voice.model", "voice.model", whisperModel, "voice.whisper.help"),
    language: checked("voice.language", "voice.language", text(), /^([a-z]{2,3})?$/, "voice.language.help"),
    microphone: setting(
      "voice.microphone",
      "voice.microphone",
      { element: microphone, read: () => microphone.value, write: listMicrophones },
      "voice.microphone.help",
    ),
    test: selfTest(listMicrophones),
    key: checked("voice.key", "voice.key", heldKey(), KEYS, "voice.key.help"),
    system: checked("voice.system_key", "voice.system", heldKey(), KEYS, "voice.system.help"),
    send: setting("voice.send_at_once", "voice.send", toggle(), "voice.send.help"),
    sounds: setting("voice.sounds", "voice.sounds", toggle()),
  };
  const keyProblem = el("p", { class: "help voice-problem" });
  const tab = el("div", { class: "voice-settings" }, Object.values(rows));
  let [host, asked] = ["", 0];
  beside(secret, forget);
  rows.system.append(keyProblem);

  /** Another provider's address would get this one's recordings. */
  function chooseProvider(name) {
    save({ "voice.provider": name, "voice.base_url": "", "voice.model": "" }).catch((error) =>
      rows.provider.say(error.message, true),
    );
  }

  function store(key) {
    secret.value = "";
    rows.secret.say("");
    api("key", { address: `https://${host}`, key }).then(refresh, (error) =>
      rows.secret.say(error.message, true),
    );
  }

  async function listMicrophones() {
    const labels = (await microphones()).map(({ label }) => label);
    const chosen = state.settings.voice.microphone;
    const names = [...new Set(["", ...labels, chosen])];
    microphone.replaceChildren(
      ...names.map((value) => el("option", { value }, value || words("voice.default"))),
    );
    microphone.value = chosen;
  }

  async function refresh() {
    const turn = ++asked;
    const about = await voiceApi("about").catch((error) => rows.provider.say(error.message, true));
    if (about && turn === asked) show(about);
  }

  function show(about) {
    const preset = about.presets[about.provider];
    const isLocal = preset?.shape === "local";
    const options = Object.entries(about.presets).map(([value, { titles }]) => {
      const name = titles[language === "zh" ? 1 : 0];
      return el("option", { value }, value === "siliconflow" ? t("voice.suggested", { name }) : name);
    });
    provider.replaceChildren(el("option", { value: "" }, t("voice.none")), ...options);
    provider.value = about.provider;
    rows.provider.say("");
    rows.workspace.hidden = !preset?.without_workspace;
    rows.address.hidden = rows.model.hidden = rows.secret.hidden = !preset || isLocal;
    rows.whisperModel.hidden = !isLocal;
    rows.language.hidden = !preset?.takes_language;
    address.element.placeholder = preset?.base_url || "https://HOST/v1";
    model.element.placeholder = whisperModel.element.placeholder = preset?.model ?? "";
    host = about.host;
    secret.disabled = !host;
    secret.placeholder = host && t(`voice.secret.${about.key}`, { host, variable: preset.key_variable });
    forget.hidden = about.key !== "stored";
    keyProblem.textContent = about.key_problem?.[language] ?? "";
  }

  const isOpen = () => tab.checkVisibility();
  const ours = ({ settings }) => JSON.stringify([settings?.voice, settings?.language]);
  onState((now, before) => ours(now) !== ours(before) && isOpen() && refresh());
  new IntersectionObserver(() => isOpen() && state.settings && refresh().then(listMicrophones)).observe(tab);
  navigator.mediaDevices?.addEventListener("devicechange", () => state.settings && listMicrophones());
  return tab;
}

/** A setting that is not saved unless it fits. So a key that is pasted as the address reaches no file. */
function checked(path, label, control, pattern, help) {
  const element = setting(path, label, control, help);
  function check(event) {
    if (pattern.test(control.read())) return;
    event.stopPropagation();
    element.say(words(`${label}.rule`), true);
    if (pattern === KEYS) control.write(state.settings.voice[path.split(".")[1]]);
  }
  element.addEventListener("change", check, true);
  return element;
}

/** Puts a control and others into one cell of its row. */
function beside(control, ...others) {
  const cell = el("div", { class: "voice-cell" });
  control.replaceWith(cell);
  cell.append(control, ...others);
}

function heldKey() {
  const { element, read, write } = keyboardKey();
  return {
    element,
    read: () => (["Backspace", "Delete"].includes(read()) ? "" : voiceKey(read())),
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
  button.onblur = () => talk.stop(); // as when the dialog closes
  button.onclick = async () => {
    if (talk.phase !== "idle") return talk.stop();
    button.focus();
    button.replaceChildren(words("voice.test.stop"));
    element.say("");
    await talk.start().then(
      (text) => element.say(t("voice.heard", { text })),
      (error) => element.say(error.message, true),
    );
    button.replaceChildren(words("voice.test.start"));
    element.scrollIntoView({ block: "nearest" });
    afterwards();
  };
  return element;
}
