// A window in front of the page. The browser keeps the focus inside it, and closes it on Esc.

import { el } from "./dom.js";
import { addWords, labelled, words } from "./words.js";

addWords({ "dialog.close": ["Done", "完成"] });

export function dialog(title, ...parts) {
  const close = el("button", { class: "button", onclick: () => element.close() }, words("dialog.close"));
  const element = el("dialog", {}, el("h2", {}, words(title)), ...parts, el("footer", {}, close));
  document.body.append(labelled(element, "aria-label", title));
  return element;
}
