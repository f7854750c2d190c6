// The live view of the world: the server's frames on a canvas, under the game's bars.

import { el } from "./dom.js";
import { connect } from "./link.js";
import { mountControls } from "./view-controls.js";
import { mountDeathScreen } from "./view-death.js";
import { mountHud } from "./view-hud.js";
import { mountMenu } from "./view-menu.js";
import { addWords, labelled, words } from "./words.js";

addWords({
  viewLabel: ["The world, through the player's eyes", "玩家视角中的世界"],
  viewLoading: ["Drawing the world…", "正在绘制世界…"],
  viewCompiling: ["Compiling the engine (only once)", "正在编译引擎（只需一次）"],
});

export function mountView(element, { readOnly = false } = {}) {
  const canvas = labelled(el("canvas", { role: "img" }), "aria-label", "viewLabel");
  const pen = canvas.getContext("2d", { alpha: false });
  const progress = el("progress");
  const compiling = el("label", { hidden: true }, words("viewCompiling"), progress);
  element.classList.add("view");
  element.append(canvas, el("div", { class: "view-loading" }, el("p", {}, words("viewLoading")), compiling));
  const hud = mountHud(element);
  let isActive = true;
  let hasScreen = false;
  let frames = 0;
  let drawing = Promise.resolve();

  /** Also takes the wish back: a world that stands still may leave it open for long. */
  function ask() {
    const size = [element.clientWidth, element.clientHeight];
    link.send({ want: document.hidden || size.includes(0) ? null : size });
  }

  /** The server draws the next frame while this one is decoded, and never gets further ahead. */
  async function draw(blob) {
    ask();
    const picture = await createImageBitmap(blob);
    const { width, height } = picture;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.drawImage(picture, 0, 0);
    picture.close();
    element.dataset.frames = ++frames;
  }

  function showProgress(fraction) {
    compiling.hidden = false;
    progress.value = fraction;
  }

  function show(data) {
    hud.show(data);
    hasScreen = Boolean(data.menu || data.death);
    element.classList.toggle("view-has-screen", hasScreen);
    for (const screen of screens) screen.show(data);
    controls?.setActive(isActive && !hasScreen);
  }

  const link = connect("/view", {
    open: ask,
    message(data) {
      if (data instanceof Blob) drawing = drawing.then(() => draw(data)).catch(console.error);
      else if ("compiled" in data) showProgress(data.compiled);
      else show(data);
    },
    close: () => controls?.letGo(),
  });
  const controls = readOnly ? null : mountControls(element, link.send, hud.swing);
  const screens = readOnly
    ? []
    : [mountMenu, mountDeathScreen].map((mount) => mount(element, link.send, () => isActive));
  document.addEventListener("visibilitychange", ask);
  new ResizeObserver(ask).observe(element);

  return {
    setActive(wanted) {
      isActive = wanted;
      element.classList.toggle("view-inactive", !isActive);
      controls?.setActive(isActive && !hasScreen);
    },
  };
}
