// What lies over the world: crosshair, hand, hotbar, hearts, food, armour, air, and the words that commands show.

import { el } from "./dom.js";
import { fillSlot, setIcon, slotParts } from "./view-items.js";
import { addWords, t } from "./words.js";

addWords({
  viewAdvancement: ["Advancement made: {name}", "达成进度：{name}"],
  viewHealth: ["Health {points} of 20", "生命值 {points}/20"],
  viewFood: ["Food {points} of 20", "饥饿值 {points}/20"],
  viewArmor: ["Armour {points} of 20", "护甲值 {points}/20"],
  viewAir: ["Air {points} of 20", "氧气值 {points}/20"],
});

const HEART = {
  rows: "..##.##.. .#aa#aa#. #abaaaaa# #aaaaaaa# #caaaaac# .#caaac#. ..#cac#.. ...#c#... ....#....".split(
    " ",
  ),
  colours: { a: "#f5222a", b: "#ffd0d0", c: "#b3121a" },
  label: "viewHealth",
};
const FOOD = {
  rows: "..###.... .#bba#... #baaaa#.. #aaaaac#. #aaaacc#. .#accc##. ..####dd# .....#d#. ......#..".split(
    " ",
  ),
  colours: { a: "#c8793a", b: "#e85a48", c: "#8a4c22", d: "#f4ecd8" },
  label: "viewFood",
  fillsFromRight: true,
};
const ARMOR = {
  rows: ".##...##. #ba#.#ab# #aaa#aaa# #caaaaac# .#abaaa#. .#aaaaa#. .#aaaaa#. .#caaac#. ..#####..".split(
    " ",
  ),
  colours: { a: "#c4c6d0", b: "#ffffff", c: "#8a8c98" },
  label: "viewArmor",
};
const AIR = {
  rows: "...ccc... .ccaaacc. .cbbaaac. cabaaaaac caaaaaaac caaaaabac .caaabac. .ccaaacc. ...ccc...".split(
    " ",
  ),
  colours: { a: "#58a8f8", b: "#ffffff", c: "#123c8c" },
  label: "viewAir",
  fillsFromRight: true,
  vanishes: true,
};
// Each face of the arm: its lightness, its rows of four texels, and the transform that places them.
const ARM = [
  [73, 4, [34, -12, 17, 17, 80, 80]],
  [65, 12, [34, -12, 17, 36, 148, 148]],
  [52, 14, [17, 17, 17, 36, 80, 80]],
];
const MOST_LINES = 8;

export function mountHud(element) {
  const part = (name, ...children) => el("div", { class: `view-${name}` }, ...children);
  const bar = () => el("canvas", { width: 81, height: 9, role: "img" });
  const [hearts, food, armor, air] = [bar(), bar(), bar(), bar()];
  const slots = Array.from({ length: 9 }, () => part("slot", slotParts()));
  const held = el("img", {
    alt: "",
    onload: () => held.classList.toggle("view-flat", held.naturalWidth === 16),
  });
  const arm = drawnArm();
  const hand = part("hand", arm, held);
  const vitals = part("vitals", armor, air, hearts, food);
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
      title.textContent = text;
      if (!text) subtitle.textContent = "";
      linger(titles, 4500).onfinish = () => (subtitle.textContent = "");
    }
  }

  return {
    show(hud) {
      slots.forEach((slot, at) => {
        fillSlot(slot, hud.slots[at]);
        slot.classList.toggle("view-chosen", at === hud.chosen);
      });
      const [item] = hud.slots[hud.chosen];
      setIcon(held, item);
      arm.hidden = item !== 0;
      hand.dataset.doing = hud.doing;
      vitals.hidden = !hud.mortal;
      if (hud.health !== last.health) drawBar(hearts, HEART, hud.health);
      if (hud.food !== last.food) drawBar(food, FOOD, hud.food);
      if (hud.armor !== last.armor) drawBar(armor, ARMOR, hud.armor);
      if (hud.air !== last.air) drawBar(air, AIR, hud.air ?? 20);
      armor.classList.toggle("view-unused", hud.armor === 0);
      air.classList.toggle("view-unused", hud.air === null);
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

/** Two points go to a picture. */
function drawBar(canvas, { rows, colours, label, fillsFromRight, vanishes }, points) {
  const pen = canvas.getContext("2d");
  pen.clearRect(0, 0, canvas.width, canvas.height);
  for (let place = 0; place < (vanishes ? points / 2 : 10); place++) {
    rows.forEach((row, y) =>
      [...row].forEach((mark, x) => {
        if (mark === ".") return;
        const isFull = 2 * place + (fillsFromRight ? x < 4 : x > 4) < points;
        pen.fillStyle = mark === "#" ? "#140c0c" : isFull ? colours[mark] : "#3a3434";
        pen.fillRect(8 * (fillsFromRight ? 9 - place : place) + x, y, 1, 1);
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
