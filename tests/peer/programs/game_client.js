// Raw clients on minecraft-protocol, for tests/support/game_client.py. They join only 127.0.0.1.
const { createClient } = require("minecraft-protocol");
const { serve, tap } = require("./packet_tap");

const { protocol } = require("minecraft-data")("1.21.1");
const layouts = protocol.play.toServer.types;
const clients = new Map();
const typeOf = (container, name) => container[1].find((field) => field.name === name).type;

// Two faults of minecraft-data at this version: a potion's name came only with 1.21.2, and the recipe type
// for banner patterns had long been removed.
function correctLayouts() {
  const potion = typeOf(protocol.types.SlotComponent, "data")[1].fields.potion_contents;
  potion[1] = potion[1].filter((field) => field.name !== "customName");
  const recipe = typeOf(protocol.play.toClient.types.packet_declare_recipes, "recipes")[1].type;
  const mapper = typeOf(recipe, "type")[1];
  mapper.mappings = {
    ...Object.values(mapper.mappings).filter((name) => !name.endsWith("banneraddpattern")),
  };
}

function confirmCorePack(client) {
  const write = client.write;
  const packs = [{ namespace: "minecraft", id: "core", version: "1.21.1" }];
  client.write = (name, fields) => write(name, name === "select_known_packs" ? { packs } : fields);
}

correctLayouts();
serve({
  join({ id, port, name, version, settings, confirmTeleports, confirmChunks, knowsCorePack }) {
    const options = { host: "127.0.0.1", port, username: name, auth: "offline", version };
    const client = createClient({ ...options, clientSettings: settings, hideErrors: true });
    clients.set(id, client);
    tap(id, client);
    if (knowsCorePack) confirmCorePack(client);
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
