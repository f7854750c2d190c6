// What lies over the world: crosshair, hand, hotbar, hearts, food, and the words that commands show.

import { el } from "./dom.js";
import { addWords, t } from "./words.js";

addWords({
  viewDied: ["You died!", "你死了！"],
  viewAdvancement: ["Advancement made: {name}", "达成进度：{name}"],
  viewHealth: ["Health {points} of 20", "生命值 {points}/20"],
  viewFood: ["Food {points} of 20", "饥饿值 {points}/20"],
});

const HEART = {
  rows: "..##.##.. .#aa#aa#. #abaaaaa# #aaaaaaa# #caaaaac# .#caaac#. ..#cac#.. ...#c#... ....#....".split(
    " ",
  ),
  colours: { a: "#f5222a", b: "#ffd0d0", c: "#b3121a" },
};
const FOOD = {
  rows: "..###.... .#bba#... #baaaa#.. #aaaaac#. #aaaacc#. .#accc##. ..####dd# .....#d#. ......#..".split(
    " ",
  ),
  colours: { a: "#c8793a", b: "#e85a48", c: "#8a4c22", d: "#f4ecd8" },
};
// Each face of the arm: its lightness, its rows of four texels, and the transform that places them.
const ARM = [
  [73, 4, [34, -12, 17, 17, 80, 80]],
  [65, 12, [34, -12, 17, 36, 148, 148]],
  [52, 14, [17, 17, 17, 36, 80, 80]],
];
const MOST_LINES = 8;

const iconAddress = (item) => `/view/icon/${item}${location.search}`;

export function mountHud(element) {
  const part = (name, ...children) => el("div", { class: `view-${name}` }, ...children);
  const bar = () => el("canvas", { width: 81, height: 9, role: "img" });
  const [hearts, food] = [bar(), bar()];
  const slots = Array.from({ length: 9 }, () => part("slot", el("img", { alt: "" }), el("i"), el("span")));
  const held = el("img", {
    alt: "",
    onload: () => held.classList.toggle("view-flat", held.naturalWidth === 16),
  });
  const arm = drawnArm();
  const hand = part("hand", arm, held);
  const vitals = part("vitals", hearts, food);
  const [flash, wound, aimed, name, actionbar, title, subtitle] = [
    "flash",
    "wound",
    "aimed",
    "name",
    "actionbar",
    "title",
    "subtitle",
  ].map((each) => part(each));
  const chat = el("div", { class: "view-chat", role: "log" });
  const bottom = part("bottom", actionbar, name, vitals, part("hotbar", slots));
  const titles = part("titles", title, subtitle);
  element.append(part("hud", hand, flash, wound, aimed, titles, chat, bottom), part("crosshair"));
  let last = {};
  let lastLine = 0;

  function tell(kind, text) {
    if (kind === "chat" || kind === "toast") {
      const said = kind === "chat" ? text : t("viewAdvancement", { name: text });
      const line = el("p", { class: `view-${kind}-line` }, said);
      chat.append(line);
      if (chat.children.length > MOST_LINES) chat.firstChild.remove();
      linger(line, 10_000).onfinish = () => line.remove();
    } else if (kind === "actionbar") {
      actionbar.textContent = text;
      linger(actionbar, 3000);
    } else if (kind === "subtitle") {
      subtitle.textContent = text; // as in the game, it waits for a title
    } else {
      title.textContent = kind === "death" ? t("viewDied") : text;
      if (kind === "death" || !text) subtitle.textContent = text;
      if (kind === "death") linger(wound, 2500, 0.3);
      linger(titles, 4500).onfinish = () => (subtitle.textContent = "");
    }
  }

  return {
    show(hud) {
      hud.slots.forEach((stack, at) => fill(slots[at], stack, at === hud.chosen));
      const [item] = hud.slots[hud.chosen];
      setIcon(held, item);
      arm.hidden = item !== 0;
      hand.dataset.doing = hud.doing;
      vitals.hidden = !hud.mortal;
      if (hud.health !== last.health) drawBar(hearts, HEART, hud.health, "viewHealth");
      if (hud.food !== last.food) drawBar(food, FOOD, hud.food, "viewFood");
      if (hud.aimed !== last.aimed) aimed.textContent = hud.aimed;
      if (hud.held !== last.held || hud.chosen !== last.chosen) {
        name.textContent = hud.held;
        linger(name, 2500);
      }
      if (hud.health < last.health) linger(wound, 500, 0);
      if (hud.lightning && !last.lightning) linger(flash, 450, 0); // one flash for a whole volley
      for (const [number, kind, text] of hud.lines) {
        if (number > lastLine) tell(kind, text);
        lastLine = Math.max(lastLine, number);
      }
      last = hud;
    },
    swing() {
      hand.animate({ transform: ["none", "translate(-35%, 8%) rotate(-38deg)", "none"] }, 240);
    },
  };
}

/** Shows something, and fades it out after a share of the time. */
function linger(element, milliseconds, share = 0.85) {
  for (const animation of element.getAnimations()) animation.cancel();
  return element.animate({ opacity: [1, 1, 0], offset: [0, share, 1] }, milliseconds);
}

function setIcon(image, item) {
  image.hidden = item === 0;
  if (item && image.getAttribute("src") !== iconAddress(item)) image.src = iconAddress(item);
}

function fill(slot, [item, count, wear], isChosen) {
  const [image, gauge, number] = slot.children;
  slot.classList.toggle("view-chosen", isChosen);
  setIcon(image, item);
  number.textContent = count > 1 ? count : "";
  gauge.hidden = wear === 0;
  gauge.style.setProperty("--left", 1 - wear);
}

/** Hearts fill from the left and food from the right, two points to a picture. */
function drawBar(canvas, { rows, colours }, points, label) {
  const pen = canvas.getContext("2d");
  const isFood = rows === FOOD.rows;
  for (let place = 0; place < 10; place++) {
    rows.forEach((row, y) =>
      [...row].forEach((mark, x) => {
        if (mark === ".") return;
        const isFull = 2 * place + (isFood ? x < 4 : x > 4) < points;
        pen.fillStyle = mark === "#" ? "#140c0c" : isFull ? colours[mark] : "#3a3434";
        pen.fillRect(8 * (isFood ? 9 - place : place) + x, y, 1, 1);
      }),
    );
  }
  canvas.setAttribute("aria-label", t(label, { points }));
}

function drawnArm() {
  const canvas = el("canvas", { width: 512, height: 512 });
  const pen = canvas.getContext("2d");
  for (const [lightness, rows, transform] of ARM) {
    pen.setTransform(...transform);
    for (let texel = 0; texel < 4 * rows; texel++) {
      pen.fillStyle = `hsl(25 48% ${lightness - (((texel * texel) % 11) % 3) * 1.6}%)`;
      pen.fillRect(texel % 4, Math.floor(texel / 4), 1.03, 1.03); // overlapping, so that no seam shows
    }
  }
  return canvas;
}
