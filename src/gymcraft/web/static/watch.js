// The page of `gymcraft run --watch`: the world, beside the goal, the score and the agent's story.

import { el } from "./dom.js";
import { api, connect } from "./link.js";
import { mountView } from "./view.js";
import { drawAction, drawHeading, drawWords } from "./watch-now.js";
import { addEntries, mark, markFollowed, part, show, spaced } from "./watch-story.js";
import { addWords, labelled, language, setLanguage, words } from "./words.js";

addWords({
  otherLanguage: ["中文", "English"],
  seed: ["seed {seed}", "种子 {seed}"],
  getItem: ["Get {item}.", "获得 {item}。"],
  getItems: ["Get {count} {item}.", "获得 {count} 个 {item}。"],
  agent_planner: ["planner", "规划器"],
  agent_random: ["random agent", "随机智能体"],
  agent_human: ["a person", "真人玩家"],
  noPictures: [
    "A server sends no pictures, so the world is not shown.",
    "服务器不提供画面，所以这里看不到世界。",
  ],
  pause: ["Pause", "暂停"],
  resume: ["Resume", "继续"],
  paused: ["Paused", "已暂停"],
  speed: ["Speed", "速度"],
  camera: ["Camera", "镜头"],
  camera_auto: ["Auto", "自动"],
  camera_eyes: ["Eyes", "第一人称"],
  camera_overview: ["Overview", "俯瞰"],
  follow: ["Follow", "跟随"],
  steps: ["Steps", "步数"],
  ticks: ["Ticks", "游戏刻"],
  tokens: ["Tokens", "Token"],
  milestones: ["Milestones", "里程碑"],
  reachedAt: ["reached at step {step}", "在第 {step} 步达成"],
  totals: [
    "Reward {reward} · Steps {steps} · {seconds} s in the game",
    "奖励 {reward} · {steps} 步 · 游戏内 {seconds} 秒",
  ],
  end_success: ["Success!", "成功！"],
  end_failure: ["Failed", "失败"],
  end_agent_stopped: ["The agent stopped", "智能体停下了"],
  end_out_of_steps: ["Out of steps", "步数用完了"],
  end_out_of_ticks: ["Out of ticks", "游戏刻已用完"],
  end_out_of_tokens: ["Out of tokens", "Token 用完了"],
  end_out_of_time: ["Out of time", "时间到了"],
  end_context_overflow: ["Context overflow", "上下文超出上限"],
  end_invalid_replies: ["Invalid replies", "无效回复太多"],
  end_error: ["Error", "出错了"],
  end_provider_error: ["The model's service failed", "模型服务出错了"],
  end_interrupted: ["Interrupted", "已中断"],
});

const episode = {};

// Each drawing, and the parts of the episode that it shows.
const DRAWINGS = [
  [drawAbout],
  [drawWorld],
  [drawControls, "speed", "paused", "ending", "isUp"],
  [drawViews, "view", "shows_overview"],
  [drawFollowed, "followed"],
  [markFollowed, "name"],
  [drawScore, "reward", "steps", "ticks", "tokens", "is_model"],
  [drawMilestones, "milestones"],
  [drawBanner, "paused", "ending", "isUp"],
  [drawHeading, "name", "activity", "doing", "is_model", "text"],
  [drawWords, "activity", "doing", "why", "reasoning", "text", "error", "retry"],
  [drawAction, "action", "dug_block"],
];

function update({ entries = [], ...news }) {
  Object.assign(episode, news);
  if (!episode.about) return;
  addEntries(entries);
  for (const [draw, ...names] of DRAWINGS)
    if (["about", ...names].some((name) => name in news)) draw(episode);
}

function drawAbout({ about }) {
  document.title = `${about.task} · GymCraft`;
  const isOurs = ["planner", "random", "human"].includes(about.agent);
  show(
    "about",
    el("h1", {}, about.task),
    el(
      "p",
      { class: "facts" },
      isOurs ? words(`agent_${about.agent}`) : about.agent,
      " · ",
      words("seed", about),
    ),
    el("p", { id: "goal" }, about.goal ? wanted(about.goal) : about.summary),
  );
}

function wanted({ item, count }) {
  return words(count > 1 ? "getItems" : "getItem", { item: spaced(item), count });
}

function drawWorld({ has_pictures }) {
  document.body.classList.toggle("blind", !has_pictures);
  part("no-pictures").hidden = has_pictures;
  if (has_pictures && !part("world").firstChild) mountView(part("world"), { readOnly: true });
}

function drawControls({ speeds, speed, paused, ending, isUp }) {
  if (!part("pause")) {
    const choices = speeds.map((each) =>
      el("button", { class: "button", value: each, onclick: () => wish({ speed: each }) }, `${each}x`),
    );
    show(
      "controls",
      el("button", { id: "pause", class: "button", "aria-keyshortcuts": "P", onclick: togglePause }),
      labelled(el("div", { id: "speeds", class: "choices", role: "group" }, choices), "aria-label", "speed"),
    );
  }
  show("pause", el("kbd", { "aria-hidden": "true" }, "P"), words(paused ? "resume" : "pause"));
  for (const each of part("speeds").children) each.setAttribute("aria-pressed", Number(each.value) === speed);
  for (const each of part("controls").querySelectorAll("button")) each.disabled = Boolean(ending) || !isUp;
}

function drawViews({ views, view, shows_overview }) {
  if (!view) return;
  if (!part("views").firstChild) {
    const choice = (each) =>
      el(
        "button",
        { class: "button", value: each, onclick: () => aim({ view: each }) },
        words(`camera_${each}`),
      );
    show("views", el("kbd", { "aria-hidden": "true" }, "V"), views.map(choice));
    labelled(part("views"), "aria-label", "camera");
  }
  for (const each of part("views").querySelectorAll("button"))
    each.setAttribute("aria-pressed", each.value === view);
  part("stage").classList.toggle("overview", shows_overview);
}

function drawFollowed({ about, followed }) {
  if (!about.names.length) return;
  if (!part("followed")) {
    const onchange = ({ target }) => aim({ followed: target.selectedIndex });
    const choices = about.names.map((name) => el("option", {}, name));
    show("follow", words("follow"), el("select", { id: "followed", onchange }, choices));
  }
  part("follow").hidden = false;
  part("followed").selectedIndex = followed;
}

function drawScore({ about, is_model, reward, steps, ticks, tokens }) {
  const figures = {
    reward: rounded(reward),
    steps: about.max_steps ? `${steps}/${about.max_steps}` : steps,
    ticks,
  };
  if (is_model || part("tokens")) figures.tokens = tokens || "–"; // no reply has been counted
  for (const [name, figure] of Object.entries(figures)) {
    if (!part(name)) part("score").append(el("div", {}, el("dt", {}, words(name)), el("dd", { id: name })));
    part(name).textContent = figure;
  }
}

function rounded(reward) {
  return Number(reward.toFixed(2));
}

function drawMilestones({ milestones }) {
  const rows = Object.entries(milestones).map(([name, step]) =>
    el(
      "li",
      { class: step !== null && "reached" },
      el("span", { class: "box" }, step !== null && mark("done", "reachedAt", { step })),
      spaced(name),
    ),
  );
  const count = Object.values(milestones).filter((step) => step !== null).length;
  const list =
    part("progress").querySelector("ul") ?? labelled(el("ul", { tabindex: 0 }), "aria-label", "milestones");
  const hadFocus = document.activeElement === list;
  list.replaceChildren(...rows);
  part("progress").hidden = !rows.length;
  show(
    "progress",
    el("h2", {}, words("milestones"), el("span", {}, `${count}/${rows.length}`)),
    el("progress", { value: count, max: rows.length, "aria-hidden": "true" }),
    list,
  );
  if (hadFocus) list.focus();
  list.scrollTop = (rows[count]?.offsetTop ?? list.scrollHeight) - 24;
}

function drawBanner({ paused, ending, isUp, ticks }) {
  part("banner").className = ending ? (ending.reason === "success" ? "won" : "lost") : "note";
  if (ending) {
    const totals = words("totals", {
      reward: rounded(ending.reward),
      steps: ending.steps,
      seconds: (ticks / 20).toFixed(1),
    });
    const message = ending.message && el("p", {}, ending.message);
    const agents = Object.entries(ending.agents).map(([name, reason]) =>
      el("p", {}, `${name}: `, words(`end_${reason}`)),
    );
    show("banner", el("h2", {}, words(`end_${ending.reason}`)), message, agents, el("p", {}, totals));
  } else if (!isUp) show("banner", el("p", {}, words("unreachable")));
  else show("banner", paused && el("h2", {}, words("paused")));
}

function wish(pace) {
  api("pace", pace).catch(() => {}); // the banner tells of a lost connection
}

function aim(camera) {
  api("camera", camera).catch(() => {});
}

function togglePause() {
  episode.paused = !episode.paused; // a second press may come before the answer
  wish({ paused: episode.paused });
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !episode.about) return;
  const { views, view, speeds, ending } = episode;
  if (event.code === "KeyV" && view) aim({ view: views[(views.indexOf(view) + 1) % views.length] });
  if (ending) return;
  const speed = speeds[Number(event.code.match(/^Digit(\d)$/)?.[1]) - 1];
  if (speed) wish({ speed });
  else if (event.code === "KeyP") togglePause();
});

part("language").addEventListener("click", () => {
  setLanguage(language === "zh" ? "en" : "zh");
  sessionStorage.setItem("language", language);
});
setLanguage(sessionStorage.getItem("language") ?? "auto");
show("language", words("otherLanguage"));
show("no-pictures", words("noPictures"));

connect("/news", {
  open: () => update({ isUp: true }),
  message: (news) => news.forEach(update),
  close: () => episode.isUp && update({ isUp: false }),
});
