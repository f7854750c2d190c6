// What game_client.js and mineflayer_bot.js share: JSON lines to and from Python, and a copy of every packet.
const readline = require("readline");

const NBT_TYPES = new Set(["byte", "short", "int", "long", "float", "double", "string", "list", "compound"]);
const isNbt = (value) => NBT_TYPES.has(value.type) && "value" in value && !("key" in value); // not metadata
const long = ([high, low]) => ({ $int: String((BigInt(high) << 32n) | BigInt(low >>> 0)) });
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

function plainNbt({ type, value }) {
  if (type === "compound") return mapValues(value, plainNbt);
  if (type === "list") return value.value.map((each) => plainNbt({ type: value.type, value: each }));
  if (type === "longArray") return value.map(long);
  return type === "long" ? long(value) : plain(value);
}

function plain(value, key) {
  if (value === undefined || value === null) return null;
  if (typeof value === "bigint") return { $int: String(value) };
  if (typeof value === "number" && !Number.isFinite(value)) return { $float: String(value) };
  if (typeof value !== "object") return value;
  if (Buffer.isBuffer(value)) return { $bytes: value.toString("base64") };
  if (key === "skyLight" || key === "blockLight") return value.map((each) => plain(Buffer.from(each)));
  if (Array.isArray(value))
    return value.constructor === Array ? value.map((each) => plain(each)) : long(value);
  return isNbt(value) ? plainNbt(value) : mapValues(value, plain);
}

function report(id, kind, details) {
  process.stdout.write(JSON.stringify({ id, kind, ...details }) + "\n");
}

// Reports each packet as it is decoded, with what minecraft-protocol would only print or silently drop.
function tap(id, client) {
  const watch = (state) => {
    const parse = client.deserializer.parsePacketBuffer.bind(client.deserializer);
    client.deserializer.parsePacketBuffer = (bytes) => {
      try {
        const packet = parse(bytes);
        const { name, params } = packet.data;
        const extra = bytes.length - packet.metadata.size;
        report(id, "received", { state, name, fields: mapValues(params ?? {}, plain), extra });
        return packet;
      } catch (error) {
        report(id, "undecodable", { state, start: bytes.toString("hex", 0, 64), error: error.message });
        throw error;
      }
    };
  };
  watch(client.state);
  client.on("state", watch);
  const write = client.write.bind(client);
  client.write = (name, fields) => {
    if (fields?.sequence !== undefined) report(id, "sent", { name, fields: plain(fields) });
    write(name, fields);
  };
  client.on("error", (error) => report(id, "error", { error: error.message }));
  client.on("end", () => report(id, "end"));
}

function revive(_, value) {
  if (value?.$bytes !== undefined) return Buffer.from(value.$bytes, "base64");
  if (value?.$int !== undefined) return BigInt(value.$int);
  if (value?.$float !== undefined) return Number(value.$float);
  return value;
}

// Runs `operations[line.operation](line)` for each line, until Python closes the pipe.
function serve(operations) {
  const lines = readline.createInterface({ input: process.stdin });
  lines.on("close", () => process.exit());
  lines.on("line", async (line) => {
    const request = JSON.parse(line, revive);
    try {
      await operations[request.operation](request);
    } catch (error) {
      report(request.id, "error", { error: error?.stack ?? String(error) });
    }
  });
}

module.exports = { plain, report, serve, tap };
