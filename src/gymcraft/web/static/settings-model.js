// The Model tab of the settings.

import { el } from "./dom.js";
import { row, setting, text } from "./fields.js";
import { api } from "./link.js";
import { form, saveChanges } from "./settings-form.js";
import { keyRow } from "./settings-key.js";
import { state } from "./state.js";
import { addWords, translated, words } from "./words.js";

addWords({
  "model.welcome": [
    "Welcome! The assistant needs a model. We suggest DeepSeek for chat: paste a key from platform.deepseek.com below. For voice we suggest SiliconFlow, in the next tab.",
    "欢迎！助手需要一个模型。对话推荐 DeepSeek：把 platform.deepseek.com 的密钥粘贴到下面即可。语音推荐硅基流动（SiliconFlow），在下一页设置。",
  ],
  "model.fixed": [
    "GymCraft was started with the model {name}, which wins over this page.",
    "启动 GymCraft 时指定了模型 {name}，它优先于此页面的设置。",
  ],
  "model.fixed.address": [
    "GymCraft was started with the address {fixed_address}, which wins over the one here.",
    "启动 GymCraft 时指定了地址 {fixed_address}，它优先于这里的地址。",
  ],
  "model.service": ["Service", "服务商"],
  "model.other": ["Another, like OpenAI's", "其他（兼容 OpenAI）"],
  "model.address": ["Address", "接口地址"],
  "model.name": ["Model", "模型"],
  "model.test": ["Save and test", "保存并测试"],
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
const service = el("select", { onchange: chooseService });
const address = text({ inputmode: "url", placeholder: "https://…/v1" });
const name = text();
const outcome = el("p", { class: "note outcome", role: "status" });
const test = el("button", { class: "button", id: "model-test", onclick: saveAndTest }, words("model.test"));

const nameRow = setting("model.name", "model.name", {
  element: name.element,
  read: () => (service.value ? `${service.value}:${name.read()}` : name.read()),
  write: (model) => showModel(model || SUGGESTED),
  // The suggestion is saved only once somebody takes it up.
  isDue: () => isSuggesting() && (isTesting || key.input.value !== "" || address.read() !== presetAddress()),
});
const addressRow = setting("model.base_url", "model.address", {
  element: address.element,
  read: () => (address.read() === presetAddress() ? "" : address.read()),
  write: (url) => address.write(url || presetAddress()),
});
const key = keyRow("model.api_key", "model-key");
const rows = [row("model.service", service), addressRow, nameRow, key];
let isTesting = false;
let tests = 0;

address.element.addEventListener("change", key.describe);

export function modelSettings() {
  return [banner, ...rows, el("div", { class: "buttons" }, test), outcome];
}

function isSuggesting() {
  return !state.model.name;
}

function presetAddress() {
  return state.presets[service.value] ?? "";
}

/** `model` is NAME or PRESET:NAME, as in the settings. */
function showModel(model) {
  if (!service.length) {
    service.append(
      ...Object.keys(state.presets).map((value) => el("option", { value }, NAMES[value] ?? value)),
    );
    service.append(el("option", { value: "" }, words("model.other")));
  }
  const [prefix, ...rest] = model.split(":");
  const isPreset = rest.length > 0 && prefix.toLowerCase() in state.presets;
  service.value = isPreset ? prefix.toLowerCase() : "";
  name.write(isPreset || !prefix ? rest.join(":") : model);
}

/** A key that was pasted for one service must not go to another. */
function chooseService() {
  const saved = state.settings.model;
  const isSavedOne = service.value && saved.name.toLowerCase().startsWith(`${service.value}:`);
  showModel(isSavedOne ? saved.name : service.value === "deepseek" ? SUGGESTED : `${service.value}:`);
  address.write((isSavedOne && saved.base_url) || presetAddress());
  for (const each of rows) each.say("");
  key.clear();
  key.describe();
}

async function saveAndTest() {
  const turn = ++tests;
  const tell = (...told) => turn === tests && showOutcome(...told);
  try {
    isTesting = true;
    const saving = saveChanges();
    isTesting = false;
    if (!(await saving)) return tell("");
    tell(words("model.testing"));
    tell(words("model.works", await api("test")), "good");
  } catch (error) {
    tell(error.message, "bad");
  }
}

function showOutcome(message, kind = "") {
  outcome.className = `note outcome ${kind}`;
  outcome.replaceChildren(message);
  if (message) outcome.scrollIntoView({ block: "nearest" });
}

/** An outcome holds only for what was tested. */
function dropOutcome() {
  tests++;
  showOutcome("");
}

for (const each of rows) each.addEventListener("input", dropOutcome);
form.addEventListener("discard", dropOutcome);
form.addEventListener("show", () => {
  const { model } = state;
  for (const each of rows) each.hidden = model.is_fixed;
  const about = model.is_fixed
    ? "fixed"
    : model.fixed_address
      ? "fixed.address"
      : isSuggesting() && "welcome";
  banner.replaceChildren(about ? words(`model.${about}`, model) : "");
  banner.hidden = !about;
  if (model.name && model.problem && !outcome.textContent) showOutcome(translated(model.problem), "bad");
});
