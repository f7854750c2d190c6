// The way to our own server.

import { addWords, language, local, t } from "./words.js";

addWords({
  unreachable: ["GymCraft does not answer. Is it still running?", "GymCraft 没有响应，它还在运行吗？"],
  "link.stale": [
    "This page is from an earlier start of GymCraft. Open the address that it printed last.",
    "这个页面属于上一次启动的 GymCraft，请打开它最新显示的地址。",
  ],
  "link.large": ["That is too large to send.", "内容太大，无法发送。"],
  "link.failed": [
    "Something went wrong in GymCraft. Its terminal shows what.",
    "GymCraft 出错了，详情见它的终端。",
  ],
});

const REFUSALS = { 403: "link.stale", 413: "link.large" };
const token = `?token=${encodeURIComponent(new URLSearchParams(location.search).get("token") ?? "")}`;

/** Posts JSON or a Blob. A failure is an Error whose message is fit to show, with the server's `answer`. */
export async function api(name, body = {}, signal) {
  const isFile = body instanceof Blob;
  const response = await fetch(`/api/${name}${token}`, {
    signal,
    method: "POST",
    headers: { "Content-Type": isFile ? body.type : "application/json", "Page-Language": language },
    body: isFile ? body : JSON.stringify(body),
  }).catch(() => {
    signal?.throwIfAborted();
    throw new Error(t("unreachable"));
  });
  if (!response.headers.get("Content-Type")?.includes("json"))
    throw new Error(t(REFUSALS[response.status] ?? "link.failed"));
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(local(answer.error ?? answer.detail)), { answer });
  return answer;
}

export function pictureUrl(name) {
  return `/api/picture${token}&name=${encodeURIComponent(name)}`;
}

/** A WebSocket that opens again when it drops. `message` gets parsed JSON, or a Blob. */
export function connect(path, { open, message, close }) {
  let socket;
  let pause = 200;
  function start() {
    socket = new WebSocket(`ws://${location.host}${path}${token}`);
    socket.onopen = () => {
      pause = 200;
      open?.();
    };
    socket.onmessage = ({ data }) => message(typeof data === "string" ? JSON.parse(data) : data);
    socket.onclose = () => {
      close?.();
      setTimeout(start, pause);
      pause = Math.min(pause * 2, 3000);
    };
  }
  start();
  return {
    send(data) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(data));
    },
  };
}
