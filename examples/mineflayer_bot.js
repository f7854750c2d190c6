// A mineflayer bot that fetches a log and makes planks. Start `gymcraft sandbox my-world --java-port 25565`, then:
//   npm install mineflayer@4.39.0 mineflayer-pathfinder@2.4.5
//   node mineflayer_bot.js 25565
const { createBot } = require("mineflayer");
const { goals, pathfinder } = require("mineflayer-pathfinder");

const port = Number(process.argv[2] ?? 25565);
const bot = createBot({
  host: "127.0.0.1",
  port,
  username: "Woodcutter",
  auth: "offline",
  version: "1.21.1",
});
bot.loadPlugin(pathfinder);
bot.on("kicked", (reason) => console.error("Kicked:", JSON.stringify(reason)));
bot.on("end", () => process.exit());

const isLog = (thing) => /^[a-z]+_log$/.test(thing.name);

bot.once("spawn", async () => {
  bot.pathfinder.tickTimeout = 5000; // or on a busy machine, `goto` can return before it has found a path
  await bot.waitForChunksToLoad();
  const { position } = bot.findBlock({ matching: isLog, maxDistance: 32 });
  await bot.pathfinder.goto(new goals.GoalLookAtBlock(position, bot.world));
  await bot.dig(bot.blockAt(position));

  while (!bot.inventory.items().some(isLog)) {
    await bot.waitForTicks(10);
    const drop = bot.nearestEntity((entity) => entity.name === "item" && isLog(entity.getDroppedItem()));
    if (drop) await bot.pathfinder.goto(new goals.GoalXZ(drop.position.x, drop.position.z));
  }

  const planks = bot.registry.itemsByName[bot.inventory.items().find(isLog).name.replace("log", "planks")];
  await bot.craft(bot.recipesFor(planks.id)[0]);
  console.log(`I have ${bot.inventory.count(planks.id)} ${planks.displayName}.`);
  bot.quit();
});
