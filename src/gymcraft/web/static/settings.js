// The settings dialog and its tabs.

import { dialog } from "./dialog.js";
import { el } from "./dom.js";
import { choice, lines, longText, number, setting, text, toggle } from "./fields.js";
import { discardChanges, form, hasChanges, saveChanges, whenSettled } from "./settings-form.js";
import { modelSettings } from "./settings-model.js";
import { onState, state } from "./state.js";
import { notice } from "./toasts.js";
import { voiceSettings } from "./voice-settings.js";
import { addWords, t, words } from "./words.js";

addWords({
  settings: ["Settings", "设置"],
  "settings.model": ["Model", "模型"],
  "settings.voice": ["Voice", "语音"],
  "settings.chat": ["Chat", "对话"],
  "settings.safety": ["Safety", "安全"],
  "settings.interface": ["Interface", "界面"],
  "settings.file": ["These and a few more are in {path}", "这些设置及其他设置保存在 {path}"],
  "settings.cancel": ["Cancel", "取消"],
  "settings.edited": ["Not saved yet", "尚未保存"],
  "settings.saved": ["Saved", "已保存"],
  "settings.discarded": ["Your changes to the settings were not saved.", "对设置的修改没有保存。"],
  "settings.auto": ["As the browser", "跟随浏览器"],
});

/** A setting with its label and perhaps its help, each as [English, Chinese]. */
function field(path, control, label, help) {
  addWords({ [path]: label, ...(help && { [`${path}.help`]: help }) });
  return setting(path, path, control, help && `${path}.help`);
}

function toolList() {
  const element = el("div", { class: "tools", role: "group" });
  const boxes = () => [...element.querySelectorAll("input")];
  const read = () =>
    boxes().every((box) => box.checked)
      ? ["*"]
      : boxes()
          .filter((box) => box.checked)
          .map((box) => box.value);
  function write(chosen) {
    if (!boxes().length)
      element.append(
        ...state.tools.map((value) => el("label", {}, el("input", { type: "checkbox", value }), value)),
      );
    for (const box of boxes()) box.checked = chosen.includes("*") || chosen.includes(box.value);
  }
  return { element, read, write };
}

const TABS = {
  model: modelSettings(),
  voice: voiceSettings(),
  chat: [
    field(
      "chat.extra_prompt",
      longText(3),
      ["Extra prompt", "附加提示词"],
      ["Your server's rules, or a tone of voice.", "比如服务器规则，或说话的语气。"],
    ),
    field(
      "chat.prompt",
      longText(3),
      ["Own prompt", "自定义提示词"],
      [
        "In place of the built-in one. Leave it empty to keep that.",
        "用来替换内置提示词，留空则使用内置的。",
      ],
    ),
    field(
      "chat.max_rounds",
      number(),
      ["Rounds of tools", "工具调用轮数"],
      ["The most for one request.", "每个请求最多调用几轮。"],
    ),
    field(
      "chat.max_result_characters",
      number(),
      ["Length of a result", "工具结果长度"],
      ["In characters.", "按字符计。"],
    ),
    field(
      "model.context_tokens",
      number(),
      ["Context", "上下文长度"],
      ["In tokens. Past it, the older half is left out.", "按 token 计，超出后较早的一半不再发送。"],
    ),
    field("model.timeout_seconds", number(), ["Time for a reply", "回复时限"], ["In seconds.", "按秒计。"]),
    field("chat.tools", toolList(), ["Tools", "工具"]),
  ],
  safety: [
    field(
      "safety.guests",
      lines(),
      ["Guests", "访客"],
      [
        "Players besides operators who may ask, one on each line. * is everybody.",
        "除管理员外还可以提问的玩家，每行一个，* 表示所有人。",
      ],
    ),
    field(
      "safety.guest_commands",
      lines(),
      ["Guests' commands", "访客可用命令"],
      ["By their first words, such as: time query", "按命令开头填写，例如：time query"],
    ),
    field(
      "safety.guest_requests_per_minute",
      number(),
      ["Requests a minute", "每分钟请求数"],
      ["For each guest.", "每位访客的上限。"],
    ),
    field(
      "safety.confirm_every_request",
      toggle(),
      ["Confirm every request", "每个请求都要确认"],
      [
        "Players give a code for each request that changes something, and not only once a visit.",
        "玩家每次请求改动都要输入验证码，而不是每次上线只输入一次。",
      ],
    ),
    field(
      "safety.behind_proxy",
      toggle(),
      ["Behind a proxy", "使用代理端"],
      [
        "It checks players' accounts, so the game's chat counts with online-mode=false.",
        "由代理端验证玩家账号，因此 online-mode=false 时也接受游戏聊天中的请求。",
      ],
    ),
    field(
      "safety.allowed_commands",
      lines(),
      ["Allowed mod commands", "允许的模组命令"],
      ["These need no approval.", "这些命令无需批准。"],
    ),
    field(
      "web.allowed_domains",
      lines(),
      ["Allowed sites", "允许的网站"],
      ["Where pages may be fetched from, with subdomains.", "可以读取网页的域名，包括子域名。"],
    ),
    field(
      "safety.approval_seconds",
      number(),
      ["Time to approve", "批准时限"],
      ["In seconds. No answer is a no.", "按秒计，超时视为拒绝。"],
    ),
  ],
  interface: [
    field("language", choice({ auto: words("settings.auto"), en: "English", zh: "简体中文" }), [
      "Language",
      "语言",
    ]),
    field("page.toast", toggle(), ["Toast on this page", "网页完成提示"]),
    field("page.sound", toggle(), ["Sound on this page", "网页提示音"]),
    field("game.toast", toggle(), ["Toast in the game", "游戏内进度提示"]),
    field("game.sound", toggle(), ["Sound in the game", "游戏内提示音"]),
    field(
      "game.prefix",
      text(),
      ["Prefix in the game", "游戏内前缀"],
      ["Chat that starts with it is for the assistant.", "以它开头的聊天消息会交给助手。"],
    ),
    el("p", { class: "help", id: "settings-file" }),
  ],
};

const tabs = Object.keys(TABS).map((name, index) =>
  el(
    "button",
    { class: "button", role: "tab", id: `tab-${name}`, onclick: () => turnTo(index) },
    words(`settings.${name}`),
  ),
);
const sheets = Object.entries(TABS).map(([name, rows]) =>
  el("div", { class: "sheet", role: "tabpanel", "aria-labelledby": `tab-${name}` }, rows),
);
const settings = dialog("settings", el("div", { role: "tablist", onkeydown: step }, tabs), ...sheets);
const status = el("p", { class: "status", role: "status" });
let wasEdited = false;

settings.id = "settings";
settings
  .querySelector("footer")
  .replaceChildren(
    status,
    el("button", { class: "button", onclick: () => settings.close() }, words("settings.cancel")),
    el("button", { class: "button good", onclick: saveAndClose }, words("dialog.close")),
  );
for (const type of ["input", "change"]) settings.addEventListener(type, showStatus);
form.addEventListener("show", showStatus);
settings.addEventListener("refused", ({ target }) => {
  turnTo(sheets.findIndex((sheet) => sheet.contains(target)));
  target.hidden = false; // it may have been edited for another provider
});

settings.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
  if (sheets[0].hidden) save();
  else settings.querySelector("#model-test").click();
});

settings.addEventListener("close", async () => {
  await whenSettled();
  if (settings.open) return; // it has been opened again since
  if (hasChanges()) notice(t("settings.discarded"));
  discardChanges();
});

function save() {
  return saveChanges().catch((error) => {
    status.replaceChildren(error.message);
    status.classList.add("bad");
  });
}

async function saveAndClose() {
  if (await save()) settings.close();
}

function showStatus() {
  wasEdited ||= hasChanges();
  status.replaceChildren(wasEdited ? words(hasChanges() ? "settings.edited" : "settings.saved") : "");
  status.classList.remove("bad");
}

function turnTo(chosen) {
  tabs.forEach((tab, index) => {
    tab.ariaSelected = index === chosen;
    tab.tabIndex = index === chosen ? 0 : -1;
    sheets[index].hidden = index !== chosen;
  });
}

function step(event) {
  const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!way) return;
  const next = (tabs.indexOf(event.target) + way + tabs.length) % tabs.length;
  turnTo(next);
  tabs[next].focus();
}

export function openSettings() {
  // The focus goes back to where it is now. On the button, Space would open the dialog again.
  document.activeElement.blur();
  if (document.body.dataset.chat === "open") document.querySelector("#message").focus();
  turnTo(0);
  settings.showModal();
  discardChanges();
  wasEdited = false;
  showStatus();
  if (state.model.problem) settings.querySelector("#model-key").focus();
}

onState(({ settings_path: path }) =>
  settings.querySelector("#settings-file").replaceChildren(words("settings.file", { path })),
);
