"""Plays survival at the tier assisted, from the messages that a model would get and from nothing else.

python examples/text_survivor.py [SEED]
gymcraft eval survival --agent examples/text_survivor.py --split train --out results
"""

import math
import re
import sys
from collections import Counter
from itertools import cycle

import gymcraft
from gymcraft.agents import TextAgent

CELL = r"at (-?\d+) (-?\d+) (-?\d+)"
MEATS = ("beef", "porkchop", "mutton", "chicken")
COMPASS = {"east": (1, 0), "south": (0, 1), "west": (-1, 0), "north": (0, -1)}
LOOKOUTS = ((14, 0), (14, 14), (0, 18), (-18, 14), (-18, -4), (-14, -18), (6, -18), (20, -14), (0, 0))
JUNK = (
    "raw_copper",
    "redstone",
    "lapis_lazuli",
    "flint",
    "feather",
    "leather",
    "snowball",
    "gravel",
    "egg",
    "spider_eye",
    "gunpowder",
    "cobbled_deepslate",
)
ARMOR = {"iron_boots": 4, "iron_helmet": 5, "iron_leggings": 7, "iron_chestplate": 8}


class View:
    """The latest message, parsed."""

    def __init__(self, text):
        result, _, observation = text.rpartition("[observation]")
        lines = dict(line.split(": ", 1) for line in observation.splitlines() if ": " in line)
        self.went_well = not re.search("-> (failed|stopped)", result)
        self.result = result
        self.time = int(re.search(r"time_of_day (\d+)", observation)[1])
        self.cell = tuple(map(int, re.search(CELL, lines["you"]).groups()))
        self.health, self.food = map(float, re.findall(r"(?:health|food) ([\d.]+)", lines["you"]))
        self.is_outside = "on grass_block" in lines["you"]
        self.buried_at = re.search(r"suffocating in the \w+ at ([-\d ]+)", lines["you"])
        self.items = Counter()
        for count, item in re.findall(
            r"(?:^|, )(\d+ )?(\w+)", lines.get("inventory") or lines.get("inventory (full)", "")
        ):
            self.items[item] += int(count or 1)
        self.blocks = {
            name: tuple(map(int, cell))
            for name, *cell in re.findall(rf"(\w+(?: \(ripe\))?) {CELL}", lines["blocks"])
        }
        if floor := re.search(r" on (\w+)", lines["you"]):
            self.blocks.setdefault(floor[1], (self.cell[0], self.cell[1] - 1, self.cell[2]))
        self.mobs = [
            (kind, number, math.dist(self.cell, tuple(map(int, cell))), "hostile" in rest)
            for kind, number, *cell, rest in re.findall(
                rf"(\w+) id (\d+) {CELL}([^,]*)", lines.get("entities", "")
            )
        ]

    def count(self, ending):
        return sum(count for item, count in self.items.items() if item.endswith(ending))

    def block(self, ending, skip=()):
        cells = (cell for name, cell in self.blocks.items() if name.endswith(ending) and cell not in skip)
        return next(cells, None)

    def mob(self, *kinds):
        return next((number for kind, number, *_ in self.mobs if kind in kinds), None)


def at(cell, up=0):
    return f"{cell[0]} {cell[1] + up} {cell[2]}"


class Survivor:
    """Call it with the messages. Its plan is a generator that yields one command at a time."""

    def __init__(self):
        self.plan, self.reached, self.given_up = self.play(), set(), set()
        self.lookouts, self.headings = cycle(LOOKOUTS), cycle(COMPASS)
        self.heading, self.way_down = next(self.headings), []

    def __call__(self, messages):
        self.view = View(messages[-1]["content"])
        for names in re.findall(r"just reached (.*)", messages[-1]["content"]):
            self.reached.update(names.split(", "))
        return f"```gymcraft-action\n{next(self.plan, '/done')}\n```"

    def do(self, command):
        """Runs a command, deals with monsters and hunger, and returns whether the command went well."""
        for _ in range(3):
            yield command
            went_well, was_stopped = self.view.went_well, "-> stopped" in self.view.result
            yield from self.stay_alive()
            if not was_stopped or "ticks=" in command or command.startswith("/smelt"):
                break
        return went_well

    def stay_alive(self):
        for _ in range(8):
            if self.view.buried_at:
                yield f"/dig {self.view.buried_at[1]}\n/wait 4"
        for _ in range(8):
            near = [mob for mob in self.view.mobs if mob[3] and mob[2] <= (15 if mob[0] == "skeleton" else 7)]
            if not (near := [mob for mob in near if mob[1] not in self.given_up or mob[2] < 3]):
                break
            yield f"/fight {near[0][1]} ticks=200"
            if not self.view.went_well:
                self.given_up.add(near[0][1])
        for junk in filter(self.view.items.get, JUNK):
            yield f"/drop {junk}"
        foods = [f"cooked_{meat}" for meat in MEATS] + ["bread", "apple", *MEATS[:3], "rotten_flesh"]
        if self.view.food <= 17 and (food := next(filter(self.view.items.get, foods), None)):
            yield f"/eat {food}"

    def craft(self, item, count=1):
        """Makes planks, sticks and a table first, if they are short."""
        for _ in range(3):
            if self.view.count("_planks") < 10 and self.view.count("_log"):
                yield "/craft #planks"
        if self.view.items["stick"] < 2:
            yield "/craft stick"
        table = self.view.block("crafting_table")
        if not self.view.items["crafting_table"] and (not table or math.dist(table, self.view.cell) > 10):
            yield "/craft crafting_table"
        return (yield from self.do(f"/craft {item} {count}"))

    def smelt(self, raw, product, most=64):
        furnace = self.view.block("furnace")
        is_far = not furnace or math.dist(furnace, self.view.cell) > 10
        if self.view.items[raw] and is_far and not self.view.items["furnace"]:
            yield from self.craft("furnace")
        if (count := min(self.view.items[raw], most)) and not (
            yield from self.do(f"/smelt {product} {count}")
        ):
            yield from self.do("/wait 200")  # it was stopped, so the things are still in the furnace
            if furnace := self.view.block("furnace"):
                yield from (f"/open {at(furnace)}", f"/take {product}", f"/take {raw}", "/take coal")

    def dig(self, ending, count):
        if not (cell := self.view.block(ending, self.given_up)):
            return False
        if not (yield from self.do(f"/dig {at(cell)} {count}")):
            self.given_up.add(cell)
        return True

    def look_around(self):
        x, z = next(self.lookouts)
        yield from self.do(f"/walk {x} 64 {z} ticks=250")

    def gather(self, block, count, is_enough, tries=12):
        for _ in range(tries):
            if not is_enough() and not (yield from self.dig(block, count)):
                yield from self.look_around()

    def visit(self, kinds, command, is_enough):
        """Runs a command on animals, and looks for them if need be."""
        tried = set()
        for _ in range(14):
            if is_enough():
                return
            if animal := next(
                (mob[1] for mob in self.view.mobs if mob[0] in kinds and mob[1] not in tried), 0
            ):
                tried.add(animal)
                yield from self.do(f"{command} {animal}")
            else:
                yield from self.look_around()

    def advance(self, height):
        """One stretch of stairs towards a height, or of tunnel at it. It turns at any obstacle."""
        x, y, z = start = self.view.cell
        if not self.view.items["stone_pickaxe"] and self.view.items["cobblestone"] >= 3:
            yield from self.craft("stone_pickaxe")
        dx, dz = COMPASS[self.heading]
        if y == height:
            command = f"/tunnel {self.heading} 5"
        else:
            command = f"/stairs {self.heading} {'down' if y > height else 'up'} {min(5, abs(y - height))}"
        if max(abs(x + 5 * dx), abs(z + 5 * dz)) > 29 or not (yield from self.do(command)):
            if re.search("there is (lava|water)", self.view.result):
                yield f"/walk {at(start)}"
            self.heading = next(self.headings)
            yield "/wait 1"  # so that every stretch takes a turn
        elif y > height:
            self.way_down.append(start)

    def mine(self, height, is_enough, stretches):
        for _ in range(stretches):
            if is_enough():
                return
            ores = ["iron_ore"] * (self.view.items["raw_iron"] < 30) + ["coal_ore"] * (
                self.view.items["coal"] < 8
            )
            ores += ["gold_ore", "diamond_ore"] * bool(self.view.items["iron_pickaxe"])
            for ore in ores:
                cell = self.view.block(ore, self.given_up)
                if cell and math.dist(cell, self.view.cell) < 8:
                    yield from self.dig(ore, 10)
            yield from self.advance(height)

    def climb(self):
        """Back up the stairs, or up new ones."""
        while self.way_down:
            if self.way_down[-1][1] > self.view.cell[1]:
                yield from self.do(f"/walk {at(self.way_down[-1])}")
            self.way_down.pop()
        for _ in range(30):
            if not self.view.is_outside and self.view.cell[1] < 63:
                yield from self.advance(self.view.cell[1] + 4)

    def make_iron(self, wanted):
        for _ in range(2):
            yield from self.smelt("raw_iron", "iron_ingot")
        for item, ingots in wanted.items():
            if not self.view.items[item] and self.view.items["iron_ingot"] >= ingots:
                yield from self.craft(item)
                if item in ARMOR:
                    yield f"/use {item}"

    def plant(self):
        yield from self.gather("short_grass", 8, lambda: self.view.items["wheat_seeds"], tries=8)
        yield from self.gather("_leaves", 10, lambda: self.view.count("_sapling"), tries=6)
        for _ in range(4):
            if self.view.items["wheat_seeds"] and (soil := self.view.block("grass_block")):
                yield f"/dig {at(soil, 1)} ticks=10"
                yield f"/use stone_hoe block {at(soil)}\n/use wheat_seeds block {at(soil)}"
            if self.view.count("_sapling") and "plant_sapling" not in self.reached:
                yield "/place #saplings"
            if self.reached >= {"plant_wheat", "plant_sapling"}:
                return
            yield from self.look_around()

    def play(self):
        def has(item, count=1):
            return lambda: self.view.count(item) >= count

        def reached(name):
            return lambda: name in self.reached

        yield from self.gather("_log", 6, has("_log", 18), tries=16)
        yield from self.craft("wooden_pickaxe")
        yield from self.mine(44, has("cobblestone", 20), 14)
        for item in ("stone_pickaxe", "stone_sword", "stone_hoe"):
            yield from self.craft(item)
        yield "/drop wooden_pickaxe"
        yield from self.climb()
        yield from self.visit(("pig", "chicken"), "/fight", has("porkchop", 5))
        yield from self.visit(("sheep",), "/fight", has("_wool"))
        yield from self.plant()
        for meat in MEATS[1:]:
            yield from self.smelt(meat, f"cooked_{meat}", 5)

        tools = {"iron_pickaxe": 3, "iron_sword": 2, "bucket": 3, "shears": 2, "shield": 1}
        yield from self.mine(44, has("raw_iron", 35), 70)
        yield from self.make_iron(tools | ARMOR)
        yield from self.craft("torch")
        yield "/place torch\n/drop torch"
        yield from self.mine(12, has("raw_gold"), 40)
        yield from self.mine(1, has("diamond", 3), 50)
        yield from self.smelt("raw_gold", "gold_ingot", 1)
        yield from self.craft("diamond_pickaxe")
        if "wear_full_iron_armor" not in self.reached:
            yield from self.make_iron(tools)

        yield from self.climb()
        yield from self.visit(("sheep",), "/use shears entity", has("white_wool", 3))
        yield from self.visit(("sheep",), "/use shears entity", reached("shear_sheep"))
        yield from self.craft("#beds")
        yield from self.visit(("cow",), "/use bucket entity", reached("milk_cow"))
        yield "/use milk_bucket"
        for _ in range(9):
            if "fill_bucket" not in self.reached:
                if water := self.view.block("water"):
                    yield from self.do(f"/use bucket block {at(water)}")
                yield from self.look_around()
        yield "/place #beds"
        for _ in range(150):  # monsters come by themselves
            if self.view.time > 20000 or self.view.health < 10:
                yield "/sleep"
            if self.view.items["bone"] and "make_bone_meal" not in self.reached:
                yield "/craft bone_meal"
            if self.view.items["string"] >= 3 and not self.view.items["bow"]:
                yield from self.craft("bow")
            if (
                self.view.items["bow"]
                and self.view.items["arrow"]
                and (prey := self.view.mob("chicken", "pig"))
            ):
                yield f"/use bow entity {prey}\n/wait 10"
            yield from self.dig("wheat (ripe)", 4)
            yield from self.look_around() if self.view.health >= 14 else self.do("/wait 200")


def agent(game):
    """For `run` and `eval`."""
    return TextAgent(Survivor(), "Reach as many achievements as you can.", tier="assisted")(game)


if __name__ == "__main__":
    with gymcraft.make_text("survival", tier="assisted") as env:
        context, info = env.reset(seed=int(sys.argv[1]) if sys.argv[1:] else 0)
        survivor = Survivor()
        while not info["reason"]:
            context, reward, terminated, truncated, info = env.step(survivor(context["messages"]))
        print(f"{info['reason']} after {info['ticks']} ticks and {context['turn_index']} replies")
        print(*(name for name, is_reached in info["milestones"].items() if is_reached))
