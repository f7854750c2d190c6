// For game_clients.py. Each line of input is a port and a name, with which one more mineflayer bot joins.
// A bot runs, jumps and turns, and stops every few seconds to dig the block in front of its feet.
const mineflayer = require("mineflayer");
const readline = require("node:readline");

async function wander(bot, seed) {
  for (let turn = 1; ; turn++) {
    await bot.look(seed + 1.9 * turn, 0);
    for (const key of ["forward", "sprint", "jump"]) bot.setControlState(key, true);
    await bot.waitForTicks(80).catch(() => {});
    bot.clearControlStates();
    await bot.waitForTicks(12).catch(() => {});
    const block = bot.blockAt(bot.entity.position.offset(1, -1, 0));
    if (block?.boundingBox === "block" && bot.digTime(block) < 1000) await bot.dig(block).catch(() => {});
  }
}

let count = 0;
const input = readline.createInterface({ input: process.stdin });
input.on("close", () => process.exit());
input.on("line", (line) => {
  const [port, username] = line.split(" ");
  const bot = mineflayer.createBot({ host: "127.0.0.1", port: +port, username, auth: "offline", version: "1.21.1" });
  bot.on("end", (reason) => console.log(`${username} has left: ${reason}`));
  bot.once("spawn", () => {
    console.log("spawned");
    wander(bot, count++);
  });
});
