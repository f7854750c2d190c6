// One request on the page: what was asked, the trail of thoughts and tool calls, the replies and the ending.

import { el } from "./dom.js";
import { pictureUrl } from "./link.js";
import { build, markdown } from "./markdown.js";
import { undoRow } from "./undo.js";
import { addWords, labelled, translated, words } from "./words.js";

addWords({
  "turn.picture": ["A picture of the place", "这个地方的图片"],
  "turn.told": ["The model was told:\n", "模型收到的结果（原文）：\n"],
  "turn.step": ["1 step", "1 步"],
  "turn.steps": ["{count} steps", "{count} 步"],
  "turn.range": ["Steps {first}–{last}", "第 {first}–{last} 步"],
  "turn.thinking": ["Thinking", "思考"],
  "turn.working": ["Working", "处理中"],
  "turn.retrying": ["Trying again: {problem}", "正在重试：{problem}"],
  "turn.trimmed": [
    "The model no longer sees the older half of this conversation.",
    "这段对话较早的一半已不再发给模型。",
  ],
  "turn.stopped": ["Stopped.", "已停止。"],
  "turn.interrupted": [
    "GymCraft ended in the middle of this request. Part of it may have been done.",
    "这个请求进行到一半时 GymCraft 退出了，可能只完成了一部分。",
  ],
  "turn.damaged": [
    "Line {number} of this conversation's file is damaged, and is left out here.",
    "对话文件的第 {number} 行已损坏，这里略过了它。",
  ],
  "turn.rounds": [
    "That took all the rounds of tools. Ask to go on if you want more.",
    "工具调用轮数已用完，需要的话可以让它继续。",
  ],
  "turn.failed": ["That failed: {problem}", "出错了：{problem}"],
});

const GROUP = 30;
const GIST = 200;

export class Turn {
  #calls = new Map();
  #steps = 0;
  #trail = null; // the group that takes the next step
  #draft = null;

  /** `start` is the place of its first entry in the conversation. */
  constructor(start) {
    this.start = start;
    this.working = el("p", { class: "working" }, words("turn.working"));
    this.element = el("article", { class: "turn" }, this.working);
  }

  add(entry) {
    const wasOpen = this.#draft?.thought?.open;
    this.dropDraft();
    if (entry.kind === "asked") this.#ask(entry);
    else if (entry.kind === "damaged") this.#put(el("p", { class: "remark" }, words("turn.damaged", entry)));
    else if (entry.kind === "replied") this.#reply(entry, wasOpen);
    else if (entry.kind === "reported")
      this.#put(el("p", { class: "markdown report" }, translated(entry.text)));
    else if (entry.kind === "returned") this.#result(entry);
    else if (entry.kind === "trimmed") this.#put(el("p", { class: "remark" }, words("turn.trimmed")));
    else this.#end(entry);
  }

  retry(problem) {
    this.dropDraft();
    this.#draft = { remark: this.#put(el("p", { class: "remark" }, words("turn.retrying", { problem }))) };
  }

  /** Keeps the first `kept` blocks of the reply, adds `blocks`, and goes on with the reasoning. */
  stream({ kept, blocks, reasoning }) {
    const draft = (this.#draft ??= {});
    if (reasoning) {
      draft.thought ??= this.#thought("");
      draft.thought.lastChild.firstChild.appendData(reasoning);
      draft.thought.querySelector(".gist").textContent = draft.thought.lastChild.firstChild.data.slice(-60);
      this.#trail.querySelector(".gist").textContent = draft.thought.querySelector(".gist").textContent;
    }
    if (blocks.length) draft.reply ??= this.#put(markdown([]));
    while (draft.reply?.childNodes.length > kept) draft.reply.lastChild.remove();
    draft.reply?.append(...blocks.map(build));
  }

  dropDraft() {
    const { thought, reply, remark } = this.#draft ?? {};
    for (const part of [thought, reply, remark]) part?.remove();
    if (thought) this.#steps--;
    this.#draft = null;
  }

  #put(part) {
    this.working.before(part);
    return part;
  }

  #ask({ text, id }) {
    this.#put(el("p", { class: "asked" }, text));
    if (id) this.element.append(undoRow(id));
  }

  #reply({ blocks, reasoning, calls }, isThoughtOpen) {
    if (reasoning) this.#thought(reasoning).open = Boolean(isThoughtOpen);
    if (blocks.length) {
      this.#put(markdown(blocks));
      [this.#trail, this.#steps] = [null, 0];
    }
    for (const { id, name, arguments: given } of calls) {
      const values = Object.values(given).flat().map(written);
      const listed = Object.entries(given).map(
        ([key, value]) => `${key}: ${[value].flat().map(written).join("\n  ")}`,
      );
      this.#calls.set(id, this.#step("call running", name, values.join("; "), listed.join("\n")));
    }
  }

  #thought(text) {
    return this.#step("thought", "", text, text);
  }

  #step(kind, name, gist, whole) {
    const head = () => [
      el("span", { class: "name" }, name || words("turn.thinking")),
      el("span", { class: "gist" }, gist.slice(0, GIST)),
    ];
    const step = el(
      "details",
      { class: `step ${kind}` },
      el("summary", {}, head()),
      el("pre", {}, document.createTextNode(whole)),
    );
    if (!this.#trail || this.#trail.children.length > GROUP)
      this.#trail = this.#put(el("details", { class: "trail" }, el("summary")));
    this.#trail.append(step);
    const [last, count] = [++this.#steps, this.#trail.children.length - 1];
    const label = last > GROUP ? "turn.range" : count === 1 ? "turn.step" : "turn.steps";
    const counted = el("span", { class: "count" }, words(label, { count, first: last - count + 1, last }));
    const lastCall = [...this.#trail.querySelectorAll(".call > summary")].at(-1);
    const shown = kind === "thought" && gist && lastCall ? [...lastCall.cloneNode(true).children] : head();
    this.#trail.firstChild.replaceChildren(counted, ...shown);
    return step;
  }

  #result({ call, text, ok, picture, for_page: shown }) {
    const step = this.#calls.get(call);
    step?.classList.replace("running", ok ? "good" : "bad");
    step?.append(el("pre", { class: "result" }, shown ? translated(shown) : [words("turn.told"), text]));
    if (picture) {
      const href = pictureUrl(picture);
      const image = labelled(el("img", { src: href }), "alt", "turn.picture");
      this.#put(el("a", { class: "picture", href, target: "_blank" }, image));
      [this.#trail, this.#steps] = [null, 0];
    }
  }

  #end({ how, problem: stored, for_page: shown }) {
    const problem = shown ?? stored;
    if (how === "done" && problem) this.#put(el("p", { class: "remark failed" }, translated(problem)));
    else if (how !== "done" && (how !== "failed" || problem))
      this.#put(el("p", { class: `remark ${how}` }, words(`turn.${how}`, { problem })));
    this.working.hidden = true;
    for (const step of this.#calls.values()) step.classList.remove("running"); // its result's line is damaged
  }
}

function written(value) {
  if (typeof value !== "object" || value === null) return String(value);
  return Object.entries(value)
    .map(([key, each]) => `${key}: ${typeof each === "string" ? each : JSON.stringify(each)}`)
    .join("\n  ");
}
