// The row for an API key. The page is never told a key, but only whether there is one.

import { el } from "./dom.js";
import { beside, setting } from "./fields.js";
import { api } from "./link.js";
import { changes, form } from "./settings-form.js";
import { addWords, labelled, words } from "./words.js";

addWords({
  key: ["API key", "API 密钥"],
  "key.help": [
    "It stays on this computer, and goes only to this address.",
    "只保存在本机，只发送到上面的地址。",
  ],
  "key.none": ["Paste it here", "粘贴到这里"],
  "key.stored": ["One is saved. Paste to replace it", "已保存，粘贴新的即可替换"],
  "key.shared": ["The chat model's key is used", "正在使用对话模型的密钥"],
  "key.outside": ["One given at the start is used, and wins", "正在使用启动时提供的密钥，它优先"],
  "key.forgotten": ["It will be forgotten when you save", "保存后将被删除"],
  "key.forget": ["Forget", "删除"],
  "key.keep": ["Keep", "保留"],
});

/** The paths of the settings that decide whose key is meant. */
const ADDRESSES = ["model.name", "model.base_url", "voice.provider", "voice.base_url", "voice.workspace_id"];

/** Its value is null to keep the saved key, and "" to forget it. Call `describe()` when the address changes. */
export function keyRow(path, id) {
  const input = el("input", { id, type: "password", autocomplete: "off" });
  const forget = el("button", { class: "button", type: "button", onclick: toggleForgetting });
  let [host, source, isForgotten, asked] = ["", "none", false, 0];
  const read = () => input.value.trim() || (isForgotten ? "" : null);
  const element = setting(path, "key", { element: input, read, write: clear }, "key.help");
  beside(input, forget);

  function clear() {
    [input.value, isForgotten] = ["", false];
    draw();
  }

  function toggleForgetting() {
    [input.value, isForgotten] = ["", !isForgotten];
    forget.dispatchEvent(new Event("change", { bubbles: true }));
    draw();
  }

  function draw() {
    labelled(input, "placeholder", isForgotten ? "key.forgotten" : `key.${source}`);
    forget.replaceChildren(words(isForgotten ? "key.keep" : "key.forget"));
    forget.hidden = source !== "stored";
  }

  async function describe() {
    if (!element.closest("dialog[open]")) return; // the keyring may ask for a password
    const turn = ++asked;
    const sources = await api("key_sources", { values: changes(ADDRESSES) }).catch(() => ({}));
    if (turn !== asked) return;
    const now = sources[path] ?? { host: "", source: "none" };
    isForgotten &&= now.host === host;
    ({ host, source } = now);
    draw();
  }

  form.addEventListener("show", describe);
  return Object.assign(element, { input, clear, describe });
}
