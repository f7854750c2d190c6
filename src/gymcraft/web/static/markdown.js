// Builds the tree that web/markdown.py makes of a model's text.

import { el } from "./dom.js";

export function build(node) {
  if (typeof node === "string") return document.createTextNode(node);
  const link = node.href && {
    href: node.href,
    title: node.href,
    target: "_blank",
    rel: "noopener noreferrer",
  };
  return el(node.tag, link || { start: node.start }, node.children.map(build));
}

export function markdown(blocks) {
  return el("div", { class: "markdown" }, blocks.map(build));
}
