// Bots on mineflayer with its default settings, for tests/support/mineflayer.py. They join only 127.0.0.1.
const { once } = require("events");
const { createBot } = require("mineflayer");
const { goals, pathfinder } = require("mineflayer-pathfinder");
const { Vec3 } = require("vec3");
const skills = require("./mineflayer_skills");
const { plain, report, serve, tap } = require("./packet_tap");

const bots = new Map();
const answer = (id, value) => report(id, "result", { value: plain(value) });
const evaluate = (id, expression) =>
  new Function("bot", "goals", "Vec3", `return (async () => (${expression}))()`)(bots.get(id), goals, Vec3);

serve({
  async join({ id, port, name, viewDistance }) {
    const bot = createBot({
      host: "127.0.0.1",
      port,
      username: name,
      auth: "offline",
      version: "1.21.1",
      viewDistance,
    });
    bots.set(id, bot);
    tap(id, bot._client);
    bot.loadPlugin(pathfinder);
    await once(bot, "spawn");
    await skills.until(() => bot.blockAt(bot.entity.position), "the chunk that the bot is in");
    answer(id);
  },
  do: async ({ id, skill, arguments: values }) => answer(id, await skills[skill](bots.get(id), values)),
  evaluate: async ({ id, expression }) => answer(id, await evaluate(id, expression)),
  waitUntil: async ({ id, expression }) =>
    answer(id, await skills.until(() => evaluate(id, expression), expression)),
  send: ({ id, name, fields }) =>
    bots.get(id)._client.write(name, name === "ping_request" ? { id: BigInt(fields.id) } : fields),
  leave({ id }) {
    if (!bots.get(id)._client.ended) bots.get(id).quit();
    bots.delete(id);
  },
});
