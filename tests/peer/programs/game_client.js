// Raw clients on minecraft-protocol, for tests/support/game_client.py. They join only 127.0.0.1.
const { createClient } = require("minecraft-protocol");
const { serve, tap } = require("./packet_tap");

const layouts = require("minecraft-data")("1.21.1").protocol.play.toServer.types;
const clients = new Map();

serve({
  join({ id, port, name, version, settings, confirmTeleports, confirmChunks }) {
    const options = { host: "127.0.0.1", port, username: name, auth: "offline", version };
    const client = createClient({ ...options, clientSettings: settings, hideErrors: true });
    clients.set(id, client);
    tap(id, client);
    if (confirmTeleports)
      client.on("position", ({ teleportId }) => client.write("teleport_confirm", { teleportId }));
    if (confirmChunks)
      client.on("chunk_batch_finished", () => client.write("chunk_batch_received", { chunksPerTick: 64 }));
  },
  send({ id, name, fields }) {
    for (const field of layouts[`packet_${name}`]?.[1] ?? [])
      if (field.type === "i64" || field.type === "varlong") fields[field.name] = BigInt(fields[field.name]);
    clients.get(id).write(name, fields);
  },
  sendRaw: ({ id, bytes }) => clients.get(id).writeRaw(bytes),
  leave({ id }) {
    if (!clients.get(id).ended) clients.get(id).end();
    clients.delete(id);
  },
});
