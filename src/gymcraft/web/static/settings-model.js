// The settings' first tab. Its fields go together, so one button saves and tests them.

import { el } from "./dom.js";
import { row, save } from "./fields.js";
import { api } from "./link.js";
import { onState, state } from "./state.js";
import { addWords, labelled, local, words } from "./words.js";

addWords({
  "model.welcome": [
    "Welcome! The assistant needs a model. We suggest DeepSeek for chat: paste a key from platform.deepseek.com below. For voice we suggest SiliconFlow, in the next tab.",
    "欢迎！助手需要一个模型。对话推荐 DeepSeek：把 platform.deepseek.com 的密钥粘贴到下面即可。语音推荐硅基流动（SiliconFlow），在下一页设置。",
  ],
  "model.fixed": [
    "{name} is set by a flag or by LLM_MODEL, which wins over this page.",
    "{name} 由命令行参数或 LLM_MODEL 指定，优先于此页面的设置。",
  ],
  "model.service": ["Service", "服务商"],
  "model.other": ["Another, like OpenAI's", "其他（兼容 OpenAI）"],
  "model.address": ["Address", "接口地址"],
  "model.name": ["Model", "模型"],
  "model.key": ["API key", "API 密钥"],
  "model.key.help": [
    "It stays on this computer, and goes only to this address.",
    "只保存在本机，只发送到上面的地址。",
  ],
  "model.key.": ["Paste it here", "粘贴到这里"],
  "model.key.stored": ["One is saved. Paste another to replace it", "已保存，粘贴新的即可替换"],
  "model.key.outside": ["One from a flag or the environment is in use", "正在使用命令行或环境变量中的密钥"],
  "model.test": ["Save and test", "保存并测试"],
  "model.forget": ["Forget the key", "删除密钥"],
  "model.testing": ["Asking the model…", "正在连接模型…"],
  "model.works": ["It works: {model} answered in {seconds} s.", "连接成功：{model} 用时 {seconds} 秒。"],
});

const NAMES = {
  deepseek: "DeepSeek",
  openai: "OpenAI",
  dashscope: "Alibaba Bailian (DashScope)",
  siliconflow: "SiliconFlow",
  ark: "Volcengine Ark",
  openrouter: "OpenRouter",
  gemini: "Gemini",
  ollama: "Ollama",
  vllm: "vLLM",
};
const SUGGESTED = "deepseek:deepseek-flash";

const banner = el("p", { class: "banner" });
const service = el("select", {
  onchange: () => show(service.value === "deepseek" ? SUGGESTED : `${service.value}:`, ""),
});
const address = el("input", {
  type: "url",
  required: true,
  spellcheck: "false",
  placeholder: "https://…/v1",
  oninput: describeKey,
});
const name = el("input", { type: "text", required: true, spellcheck: "false" });
const key = el("input", { id: "model-key", type: "password", autocomplete: "off" });
const test = el("button", { class: "button good" }, words("model.test"));
const forget = el(
  "button",
  { class: "button", type: "button", onclick: () => report(() => keep("")) },
  words("model.forget"),
);
const outcome = el("p", { class: "note outcome", role: "status" });

let savedAddress;

export function modelSettings() {
  const rows = [
    row("model.service", service),
    row("model.address", address),
    row("model.name", name),
    row("model.key", key, "model.key.help"),
  ];
  function onsubmit(event) {
    event.preventDefault();
    report(saveAndTest);
  }
  return el("form", { onsubmit }, banner, rows, el("div", { class: "buttons" }, test, forget), outcome);
}

/** `model` is NAME or PRESET:NAME, as in the settings. */
function show(model, url) {
  const [prefix, ...rest] = model.split(":");
  const isPreset = rest.length > 0 && prefix.toLowerCase() in state.presets;
  service.value = isPreset ? prefix.toLowerCase() : "";
  name.value = isPreset || !prefix ? rest.join(":") : model;
  address.value = url || (state.presets[service.value] ?? "");
  describeKey();
}

function describeKey() {
  const source = address.value === savedAddress ? state.model.key : "";
  labelled(key, "placeholder", `model.key.${source}`);
  key.required =
    !source && address.value.startsWith("https:") && address.value === state.presets[service.value];
  forget.hidden = source !== "stored" || state.model.is_fixed;
}

function keep(secret) {
  return api("key", { address: address.value, key: secret }).then(() => "");
}

async function saveAndTest() {
  outcome.replaceChildren(words("model.testing"));
  if (!state.model.is_fixed) {
    const values = { "model.name": [service.value, name.value.trim()].filter(Boolean).join(":") };
    // The file's address may have a password, which this page is not told.
    if (address.value !== state.settings.model.base_url) {
      values["model.base_url"] = address.value === state.presets[service.value] ? "" : address.value;
    }
    if (key.value.trim()) await keep(key.value.trim());
    key.value = "";
    await save(values);
  }
  return words("model.works", await api("test"));
}

async function report(work) {
  outcome.className = "note outcome";
  try {
    outcome.replaceChildren(await work());
    outcome.classList.add("good");
  } catch (error) {
    outcome.replaceChildren(error.message);
    outcome.classList.add("bad");
  }
  outcome.scrollIntoView({ block: "nearest" });
}

onState(({ model, presets, settings }, before) => {
  if (!before.settings) {
    service.append(...Object.keys(presets).map((value) => el("option", { value }, NAMES[value] ?? value)));
    service.append(el("option", { value: "" }, words("model.other")));
  }
  const saved = ({ name, base_url } = {}) => `${name} ${base_url}`;
  if (saved(settings.model) !== saved(before.settings?.model)) {
    show(settings.model.name || SUGGESTED, settings.model.base_url);
    savedAddress = address.value;
  }
  if (model === before.model && settings === before.settings) return;
  for (const control of [service, address, name, key]) {
    control.disabled = control.parentElement.hidden = model.is_fixed;
  }
  banner.replaceChildren(
    model.is_fixed ? words("model.fixed", model) : model.name ? "" : words("model.welcome"),
  );
  banner.hidden = !banner.textContent;
  if (model.name && model.problem && !outcome.textContent)
    report(() => Promise.reject(new Error(local(model.problem))));
  describeKey();
});
