// What the tests' bots can do, all through mineflayer's public API. Each takes the bot and named arguments.
const { setTimeout: sleep } = require("timers/promises");
const { goals, Movements } = require("mineflayer-pathfinder");
const { Vec3 } = require("vec3");

const PATIENCE_MS = 60_000;
const itemId = (bot, name) => bot.registry.itemsByName[name].id;
const countOf = (bot, name) => bot.inventory.count(itemId(bot, name), null);

async function until(isDone, what) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await isDone())) {
    if (Date.now() > deadline) throw new Error(`waited in vain for ${what}`);
    await sleep(25);
  }
}

// The pathfinder neither digs nor builds, so that the bot has only what it set out to get.
async function pursue(bot, goal) {
  const movements = new Movements(bot);
  Object.assign(movements, { canDig: false, allow1by1towers: false, scafoldingBlocks: [] });
  bot.pathfinder.setMovements(movements);
  // On a busy machine, a search that is cut short can give an empty path, which `goto` takes for arrival.
  bot.pathfinder.thinkTimeout = bot.pathfinder.tickTimeout = PATIENCE_MS;
  await bot.pathfinder.goto(goal);
}

async function approach(bot, name) {
  const find = () => bot.findBlock({ matching: bot.registry.blocksByName[name].id, maxDistance: 24 });
  await until(find, name);
  const block = find();
  if (bot.entity.position.distanceTo(block.position) > 3.5)
    await pursue(bot, new goals.GoalNear(...block.position.toArray(), 2));
  return block;
}

const walk = (bot, { x, z }) => pursue(bot, new goals.GoalXZ(x, z));
const hold = (bot, { item }) => bot.equip(itemId(bot, item), "hand");

// Digs the nearest `count` such blocks, then walks to the drops until it has as many more of `item`.
async function mine(bot, { block, count = 1, item = block }) {
  const isDrop = (entity) => entity.name === "item" && entity.getDroppedItem()?.name === item;
  const drops = () => Object.values(bot.entities).filter(isDrop);
  const total = () => drops().reduce((sum, drop) => sum + drop.getDroppedItem().count, countOf(bot, item));
  const before = countOf(bot, item);
  const wanted = before + count;
  for (let dug = 1; dug <= count; dug++) {
    await bot.dig(await approach(bot, block), true);
    await until(() => total() >= before + dug, `the drop of ${block}`); // mineflayer awaits no answer to a dig
  }
  await until(async () => {
    const drop = bot.nearestEntity(isDrop);
    if (drop) await pursue(bot, new goals.GoalXZ(drop.position.x, drop.position.z));
    return countOf(bot, item) >= wanted;
  }, `${wanted} of ${item}`);
}

async function craft(bot, { item, times = 1, atTable = false }) {
  const table = atTable ? await approach(bot, "crafting_table") : null;
  const [recipe] = bot.recipesFor(itemId(bot, item), null, 1, table);
  await bot.craft(recipe, times, table);
}

async function place(bot, { item, at }) {
  await pursue(bot, new goals.GoalBlock(at[0], at[1], at[2] + 2));
  await hold(bot, { item });
  await bot.placeBlock(bot.blockAt(new Vec3(...at).offset(0, -1, 0)), new Vec3(0, 1, 0));
}

async function smelt(bot, { item, fuel }) {
  const furnace = await bot.openFurnace(await approach(bot, "furnace"));
  await furnace.putFuel(itemId(bot, fuel), null, 1);
  await furnace.putInput(itemId(bot, item), null, 1);
  await until(() => furnace.progress > 0, "the furnace's arrow");
  await until(() => furnace.outputItem(), "the furnace's result");
  await furnace.takeOutput();
  furnace.close();
}

// Returns what the chest held at first, as the bot saw it.
async function useChest(bot, { take = {}, put = {} }) {
  const chest = await bot.openContainer(await approach(bot, "chest"));
  const seen = chest.containerItems().map(({ name, count }) => [name, count]);
  for (const [item, count] of Object.entries(take)) await chest.withdraw(itemId(bot, item), null, count);
  for (const [item, count] of Object.entries(put)) await chest.deposit(itemId(bot, item), null, count);
  chest.close();
  return seen;
}

async function fight(bot, { mob }) {
  const find = () => bot.nearestEntity((each) => each.name === mob);
  await until(find, mob);
  const target = find();
  let isDead = false;
  bot.on("entityDead", (entity) => (isDead ||= entity === target));
  bot.pathfinder.setGoal(new goals.GoalFollow(target, 2), true);
  await until(async () => {
    if (bot.entity.position.distanceTo(target.position) < 3) {
      await bot.lookAt(target.position.offset(0, target.height / 2, 0), true);
      bot.attack(target);
      await bot.waitForTicks(13); // a sword's cooldown
    }
    return isDead;
  }, `the death of the ${mob}`);
  bot.pathfinder.setGoal(null);
}

async function eat(bot, { item }) {
  await hold(bot, { item });
  await bot.consume();
}

// Holds keys for some ticks, facing a point. Returns in how many of them the bot was in water and in the air.
async function run(bot, { towards: [x, z], keys, ticks }) {
  const counts = { inWater: 0, inAir: 0 };
  await bot.lookAt(new Vec3(x, bot.entity.position.y + bot.entity.eyeHeight, z), true);
  for (const key of keys) bot.setControlState(key, true);
  for (let tick = 0; tick < ticks; tick++) {
    await bot.waitForTicks(1);
    counts.inWater += bot.entity.isInWater;
    counts.inAir += !bot.entity.isInWater && !bot.entity.onGround;
  }
  bot.clearControlStates();
  return counts;
}

// The blocks of a box, with z varying fastest: each state's name and properties, and 16-bit indexes into those.
async function readBlocks(bot, { corner, size }) {
  const indexes = new Uint16Array(size[0] * size[1] * size[2]);
  const states = [];
  const indexOf = new Map();
  const at = new Vec3(0, 0, 0);
  let next = 0;
  for (at.x = corner[0]; at.x < corner[0] + size[0]; at.x++)
    for (at.y = corner[1]; at.y < corner[1] + size[1]; at.y++)
      for (at.z = corner[2]; at.z < corner[2] + size[2]; at.z++) {
        if (!bot.world.getColumnAt(at)) await until(() => bot.world.getColumnAt(at), `the chunk at ${at}`);
        const state = bot.world.getBlockStateId(at);
        if (!indexOf.has(state)) {
          const block = bot.blockAt(at);
          indexOf.set(state, states.push({ name: block.name, properties: block.getProperties() }) - 1);
        }
        indexes[next++] = indexOf.get(state);
      }
  return { states, indexes: Buffer.from(indexes.buffer) };
}

module.exports = { craft, eat, fight, hold, mine, place, readBlocks, run, smelt, until, useChest, walk };
