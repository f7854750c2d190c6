// English and Simplified Chinese. Each module adds its own words, as { key: [English, Chinese] }.

const table = {};
const followers = new Set(); // weakly held, so that what has left the page can be forgotten
const forgetting = new FinalizationRegistry((follower) => followers.delete(follower));

export let language;

export function addWords(more) {
  for (const key in more) if (key in table) throw new Error(`the words ${key} are there already`);
  Object.assign(table, more);
}

export function t(key, values = {}) {
  return table[key][language === "zh" ? 1 : 0].replace(/\{(\w+)\}/g, (_, name) => local(values[name]));
}

/** A message of the server, which comes as { en, zh }, in the page's language. Any other value stays as it is. */
export function local(message) {
  return message?.[language] ?? message;
}

/** A text node for a message of the server, which follows the language. */
export function translated(message) {
  return follow(document.createTextNode(""), (node) => (node.data = local(message)));
}

/** A text node that follows the language. */
export function words(key, values) {
  return follow(document.createTextNode(""), (node) => (node.data = t(key, values)));
}

/** Gives an element an attribute that follows the language, such as its title. */
export function labelled(element, attribute, key, values) {
  return follow(element, (node) => node.setAttribute(attribute, t(key, values))); // the last one given wins
}

/** "en", "zh", or "auto" for the browser's. */
export function setLanguage(wanted) {
  const known = navigator.languages
    .map((each) => each.slice(0, 2))
    .find((each) => ["en", "zh"].includes(each));
  const chosen = wanted === "auto" ? (known ?? "en") : wanted;
  if (chosen === language) return;
  language = chosen;
  document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
  for (const { held, update } of followers) if (held.deref()) update(held.deref());
}

function follow(node, update) {
  const follower = { held: new WeakRef(node), update };
  followers.add(follower);
  forgetting.register(node, follower);
  update(node);
  return node;
}

setLanguage("auto");
