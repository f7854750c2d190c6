// Builds elements. Strings become text nodes, and nothing on the page is ever parsed as HTML.

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child !== false && child != null));
  return element;
}

const ICONS = { microphone: 0, settings: 1, chat: 2, undo: 3, plus: 4, list: 5, stop: 6, star: 7, send: 8 };

/** One of the pictures in our font. */
export function icon(name) {
  return el("span", { class: "icon", "aria-hidden": "true" }, String.fromCodePoint(0xe000 + ICONS[name]));
}

/** Whether a key press belongs to a box or a dialog, and not to the page's own keys. */
export function isTyping(event) {
  return Boolean(event.target.closest?.("input, textarea, select, dialog"));
}

/** A key's name in the settings, such as H or F8. It goes by place, so that it works under a Chinese input method. */
export function keyName(event) {
  const sided = { ControlRight: "RightCtrl", AltRight: "RightAlt", ShiftRight: "RightShift" };
  return sided[event.code] ?? event.code.replace(/^(Key|Digit)/, "");
}
