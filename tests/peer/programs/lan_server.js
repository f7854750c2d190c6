// Servers of minecraft-protocol on loopback, driven by lines of JSON. This does the wire: framing, encryption,
// compression and each version's packet layouts. The game's rules are in tests/support/lan_world.py.
"use strict";

const readline = require("node:readline");

// LAN always encrypts, which minecraft-protocol does only in online mode. So Mojang is replaced by the script.
const loggingIn = new Map();
require("yggdrasil").server = () => ({
  hasJoined(name, _serverId, _secret, _key, done) {
    const client = loggingIn.get(name);
    client.authenticate = done;
    emit({ ...client.ids, event: "authenticate", name });
  },
});
const protocol = require("minecraft-protocol");
const data = require("minecraft-data");
const NodeRSA = require("node-rsa");

const key = new NodeRSA({ b: 1024 });
const servers = new Map();
const clients = new Map();
const STATE_AFTER = {
  login_acknowledged: "configuration",
  configuration_acknowledged: "configuration",
  finish_configuration: "play",
};

function emit(message) {
  const plain = (_, value) => {
    if (value?.type === "Buffer") return Buffer.from(value.data).toString("hex");
    if (value?.constructor?.name === "SignedBigInt") return Number(value.valueOf());
    return typeof value === "bigint" ? Number(value) : value;
  };
  process.stdout.write(JSON.stringify(message, plain) + "\n");
}

function toNbt(value) {
  if (typeof value === "string") return { type: "string", value };
  if (typeof value === "boolean") return { type: "byte", value: Number(value) };
  if (typeof value === "number") return { type: "int", value };
  if (!Array.isArray(value)) {
    const entries = Object.entries(value).map(([name, each]) => [name, toNbt(each)]);
    return { type: "compound", value: Object.fromEntries(entries) };
  }
  let items = value.map(toNbt);
  if (new Set(items.map((each) => each.type)).size > 1) {
    items = items.map((each) => (each.type === "compound" ? each : { type: "compound", value: { "": each } }));
  }
  if (items[0]?.type === "int") return { type: "intArray", value };
  return { type: "list", value: { type: items[0]?.type ?? "end", value: items.map((each) => each.value) } };
}

function forWire(client, value) {
  if (Array.isArray(value)) return value.map((each) => forWire(client, each));
  if (value === null) return undefined;
  if (typeof value !== "object") return value;
  if ("$hex" in value) return Buffer.from(value.$hex, "hex");
  if ("$text" in value) {
    const isNbt = client.protocolVersion >= 765 && client.state !== "login";
    return isNbt ? toNbt(value.$text) : JSON.stringify(value.$text);
  }
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, forWire(client, each)]));
}

let connections = 0;
function accept(serverId, client) {
  client.ids = { server: serverId, client: ++connections };
  clients.set(connections, client);
  client.socket.setNoDelay(true);
  client.prependListener("login_start", (packet) => loggingIn.set(packet.username, client));
  client.on("packet", (fields, { name, state }, buffer, whole) => {
    if (buffer.length !== whole.length) emit({ ...client.ids, event: "fault", text: `${name} has extra bytes` });
    if (name in STATE_AFTER) client.state = STATE_AFTER[name];
    if (state !== "status") emit({ ...client.ids, event: "packet", state, name, fields });
  });
  client.on("error", (error) => {
    if (!error.syscall && error.code !== "ERR_STREAM_WRITE_AFTER_END") {
      emit({ ...client.ids, event: "fault", text: String(error) });
    }
  });
  client.on("end", () => {
    clients.delete(client.ids.client);
    emit({ ...client.ids, event: "end" });
  });
}

const operations = {
  listen({ server: id, version, port, encrypts, keepAliveMs }) {
    const server = protocol.createServer({
      host: "127.0.0.1",
      port,
      version,
      "online-mode": encrypts,
      hideErrors: true,
      checkTimeoutInterval: keepAliveMs,
      beforePing: (status) => ({ ...status, ...server.status }),
    });
    server.serverKey = key;
    server.on("connection", (client) => accept(id, client));
    server.on("login", (client) => {
      for (const name of ["login_acknowledged", "message_acknowledgement"]) client.removeAllListeners(name);
      emit({ ...client.ids, event: "login", name: client.username });
    });
    server.on("listening", () => emit({ server: id, event: "listening", port: server.socketServer.address().port }));
    servers.set(id, server);
  },
  status({ server, status }) {
    if (servers.has(server)) servers.get(server).status = status;
  },
  close({ server }) {
    servers.get(server).socketServer.close();
    servers.delete(server);
    for (const client of clients.values()) if (client.ids.server === server) client.socket.end();
    emit({ server, event: "closed" });
  },
  authenticate({ client, id }) {
    const found = clients.get(client);
    found?.authenticate(null, { id, name: found.username });
  },
  write({ client, packets }) {
    const found = clients.get(client);
    for (const [name, fields] of found ? packets : []) found.write(name, forWire(found, fields));
  },
  hangUp({ client }) {
    setImmediate(() => clients.get(client)?.socket.end());
  },
  facts({ server, version }) {
    emit({ server, event: "facts", language: data(version).language, login: data(version).loginPacket });
  },
};

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const message = JSON.parse(line);
    operations[message.operation](message);
  })
  .on("close", () => process.exit());
