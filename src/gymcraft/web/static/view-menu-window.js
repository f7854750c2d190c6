// The window of a menu: its slots, labels and gauges, at the game's coordinates.

import { el } from "./dom.js";
import { fillSlot, slotParts } from "./view-items.js";
import { addWords, labelled, t, words } from "./words.js";

addWords({
  menuInventory: ["Inventory", "物品栏"],
  menuCrafting: ["Crafting", "合成"],
  menuChest: ["Chest", "箱子"],
  menuLargeChest: ["Large Chest", "大型箱子"],
  menuBarrel: ["Barrel", "木桶"],
  menuShulkerBox: ["Shulker Box", "潜影盒"],
  menuFurnace: ["Furnace", "熔炉"],
  menuBlastFurnace: ["Blast Furnace", "高炉"],
  menuSmoker: ["Smoker", "烟熏炉"],
  menuStonecutter: ["Stonecutter", "切石机"],
  menuEmpty: ["Empty", "空"],
  menuFuel: ["Fuel left", "剩余燃料"],
  menuProgress: ["Progress", "进度"],
  menuClose: ["Close (E or Esc)", "关闭（E 或 Esc）"],
});

const TITLES = {
  Inventory: "menuInventory",
  Crafting: "menuCrafting",
  Chest: "menuChest",
  "Large Chest": "menuLargeChest",
  Barrel: "menuBarrel",
  "Shulker Box": "menuShulkerBox",
  Furnace: "menuFurnace",
  "Blast Furnace": "menuBlastFurnace",
  Smoker: "menuSmoker",
  Stonecutter: "menuStonecutter",
};
const FURNACES = ["furnace", "blast_furnace", "smoker"];
const RESULT_SLOTS = { inventory: 0, crafting: 0, stonecutter: 1, furnace: 2, blast_furnace: 2, smoker: 2 };
const EQUIPMENT_SLOTS = { 5: "helmet", 6: "chestplate", 7: "leggings", 8: "boots", 45: "shield" };
const FIRST_ARMOR_SLOT = 5;
const PLAYER_SLOTS = 36;
const BODY_PARTS = ["head", "chest", "legs", "feet"];

function placed(element, x, y) {
  element.style.setProperty("--x", x);
  element.style.setProperty("--y", y);
  return element;
}

const part = (name, x, y, ...children) => placed(el("div", { class: `menu-${name}` }, ...children), x, y);

function gauge(name, x, y, label) {
  const element = labelled(part(name, x, y), "aria-label", label);
  element.setAttribute("role", "progressbar");
  return element;
}

function setGauge(element, done, total) {
  const share = total ? Math.min(done / total, 1) : 0;
  element.style.setProperty("--share", share);
  element.setAttribute("aria-valuenow", Math.round(100 * share));
}

function itemButton(kind, attributes) {
  return el("button", { class: `menu-item menu-${kind}`, ...attributes }, slotParts());
}

function fillButton(button, content) {
  const [item, count, , name] = content;
  fillSlot(button, content);
  button.dataset.name = name;
  button.setAttribute("aria-label", item ? `${name} ×${count}` : t("menuEmpty"));
}

/** Has the `element`, the buttons of its `slots`, and `update`. */
export function menuWindow({ type, title, slots: places }, { onClose, onButton }) {
  const name = () => (title in TITLES ? words(TITLES[title]) : title);
  const slots = places.map(([x, y], slot) => placed(itemButton("slot", { "data-slot": slot }), x - 1, y - 1));
  const close = labelled(el("button", { class: "menu-close", onclick: onClose }, "×"), "title", "menuClose");
  const element = el(
    "section",
    { class: `menu-window menu-of-${type}`, "aria-labelledby": "menu-title" },
    close,
    slots,
  );
  const [flame, arrow] = [gauge("flame", 57, 37, "menuFuel"), gauge("arrow", 80, 35, "menuProgress")];
  const recipes = part("recipes", 45, 15);
  const body = BODY_PARTS.map((each) => el("div", { class: `menu-${each}` }));
  const heading = placed(el("h2", { id: "menu-title", class: "menu-label" }, name()), 8, 5);
  element.append(heading);
  element.style.setProperty("--height", Math.max(...places.map(([, y]) => y)) + 24);
  slots[RESULT_SLOTS[type]]?.classList.add("menu-result");

  if (type === "inventory") {
    heading.className = "unseen";
    element.append(
      part("portrait", 25, 7, body),
      part("label", 97, 5, words("menuCrafting")),
      part("arrow", 135, 29),
    );
    for (const [slot, kind] of Object.entries(EQUIPMENT_SLOTS)) slots[slot].dataset.takes = kind;
  } else {
    element.append(part("label", 8, places.at(-PLAYER_SLOTS)[1] - 11, words("menuInventory")));
  }
  if (type === "crafting") element.append(part("arrow", 90, 35));
  if (FURNACES.includes(type)) element.append(flame, arrow);
  if (type === "stonecutter") element.append(recipes);

  function updateRecipes(results, chosen) {
    while (recipes.children.length > results.length) recipes.lastChild.remove();
    for (let index = recipes.children.length; index < results.length; index++) {
      recipes.append(itemButton("recipe", { onclick: () => onButton(index) }));
    }
    results.forEach((content, index) => {
      fillButton(recipes.children[index], content);
      recipes.children[index].setAttribute("aria-pressed", index === chosen);
    });
  }

  function update({ slots: contents, data, buttons }) {
    contents.forEach(([, , content], slot) => fillButton(slots[slot], content));
    if (type === "inventory") {
      body.forEach((each, row) => (each.dataset.wears = contents[FIRST_ARMOR_SLOT + row][2][3]));
    } else if (type === "stonecutter") {
      updateRecipes(buttons, data[0]);
    } else if (FURNACES.includes(type)) {
      setGauge(flame, data[0], data[1]);
      setGauge(arrow, data[2], data[3]);
    }
  }

  return { element, slots, update };
}
