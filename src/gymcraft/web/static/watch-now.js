// What the followed agent is doing at this moment: the step of its plan, or its reply and the running skill.

import { el } from "./dom.js";
import { invalidOf, mark, part, piecesOf, reasonOf, retryOf, show, spaced } from "./watch-story.js";
import { addWords, labelled, words } from "./words.js";

addWords({
  now: ["What the agent is doing", "智能体正在做什么"],
  now_waiting: ["Starting...", "即将开始……"],
  now_thinking: ["Thinking...", "正在思考……"],
  now_writing: ["Writing...", "正在回复……"],
  now_acting: ["Acting", "正在行动"],
  now_stopped: ["Has finished", "已结束"],
  lastStep: ["Last step: {doing}", "最后一步：{doing}"],
  digging: ["Digging {block}", "正在挖掘 {block}"],
});

let isStreaming = false;

export function drawHeading({ name, activity, doing, is_model, text }) {
  part("now").classList.toggle("model", is_model || Boolean(text));
  show(
    "now-heading",
    activity !== "stopped" && mark("busy"),
    name && el("span", { class: "agent" }, name),
    el("h2", {}, titleOf(activity, doing, text)),
  );
}

function titleOf(activity, doing, text) {
  if (doing && activity === "acting") return doing;
  if (doing && activity === "stopped") return words("lastStep", { doing });
  return words(activity === "writing" && !text ? "now_thinking" : `now_${activity}`);
}

/** The last reply stays while the model thinks, dimmed, until the next one begins. */
export function drawWords({ activity, doing, why, reasoning, text, error, retry }) {
  const pieces = piecesOf(text);
  const said = pieces.filter((piece, at) => piece && at % 2 === 0).join("\n");
  const commands = pieces.flatMap((piece, at) => (piece && at % 2 ? piece.split("\n") : []));
  const isWaiting = activity === "thinking";
  part("now-body").classList.toggle("past", isWaiting);
  if (isWaiting && retry) show("now-words", retryOf(retry));
  else
    show(
      "now-words",
      why && reasonOf(why),
      reasoning && el("p", { class: "reasoning" }, reasoning),
      said && el("p", { class: "reply" }, said),
      error && invalidOf(error),
    );
  const isRunning = (line) => activity === "acting" && line.trim() === doing.trim();
  show(
    "now-commands",
    commands.map((line) => el("p", { class: isRunning(line) && "running" }, line)),
  );
  part("now-commands").hidden = !commands.length || (isWaiting && Boolean(retry));
  isStreaming = activity === "writing";
  scrollBoxes();
}

export function drawAction({ action, dug_block }) {
  show(
    "now-action",
    dug_block && el("span", { class: "digging" }, words("digging", { block: spaced(dug_block) })),
    action && el("span", {}, action),
  );
}

/** To the end of what streams, or else to the last of what matters most. */
function scrollBoxes() {
  for (const box of part("now-body").children) {
    const wanted = [...box.querySelectorAll(":scope > :is(.reply, .failed, .running)")].at(-1);
    box.scrollTop = isStreaming ? box.scrollHeight : (wanted?.offsetTop ?? 0);
  }
}

new ResizeObserver(scrollBoxes).observe(part("now-body"));
labelled(part("now"), "aria-label", "now");
