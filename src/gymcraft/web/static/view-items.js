// An item as the hotbar and the menus show it: its icon, its wear and its count.

import { el } from "./dom.js";

const iconAddress = (item) => `/view/icon/${item}${location.search}`;

export function slotParts() {
  return [el("img", { alt: "", draggable: "false", hidden: true }), el("i", { hidden: true }), el("span")];
}

export function fillSlot(slot, [item, count, wear]) {
  const [image, gauge, number] = slot.children;
  setIcon(image, item);
  number.textContent = count > 1 ? count : "";
  gauge.hidden = wear === 0;
  gauge.style.setProperty("--left", 1 - wear);
}

export function setIcon(image, item) {
  image.hidden = item === 0;
  if (item && image.getAttribute("src") !== iconAddress(item)) image.src = iconAddress(item);
}
