"""The assistant among players who build and store things, with an owner who approves nothing."""

import random
from collections import Counter

from gymcraft.formats import snbt
from gymcraft.remote.blocks.kinds import is_passable, parse_state
from support.undoing import World, items_on_ground, position_of, set_up

# Only players have these, so whatever exists of them must be theirs.
THEIR_BLOCKS = ["gold_block", "lapis_block", "soul_torch", "red_carpet", "barrel", "barrel"]
THEIR_ITEMS = ["diamond", "emerald"]
OUR_BLOCKS = ["air"] * 3 + ["stone", "glass", "bricks", "sand", "chest", "water", "lava", "torch", "fire"]
PLAYERS = ["Steve", "Alex", "Kai"]
LOW, HIGH, FLOOR = 12, 27, 82


class SharedWorld:
    """A walled yard in the sky."""

    def __init__(self, desk, seed):
        self.desk, self.box, self.rng = desk, desk.box, random.Random(seed)
        self.blocks, self.items, self.done = {}, Counter(), Counter()
        for name in PLAYERS[1:]:
            self.box.join(name)
        set_up(self.box, "gamerule doMobSpawning false", "gamerule naturalRegeneration false")
        set_up(self.box, f"fill {LOW - 4} {FLOOR - 4} {LOW - 4} {HIGH + 4} {FLOOR + 2} {HIGH + 4} stone")
        set_up(self.box, f"fill {LOW - 3} {FLOOR + 1} {LOW - 3} {HIGH + 3} {FLOOR + 2} {HIGH + 3} air")
        for at, name in enumerate(PLAYERS):
            set_up(self.box, f"tp {name} {LOW + 5 * at} {FLOOR + 1} {LOW}")
        self.world = World(desk)

    def cell(self):
        return self.rng.randint(LOW, HIGH), FLOOR + self.rng.randint(-1, 2), self.rng.randint(LOW, HIGH)

    def box_words(self):
        x, y, z = self.cell()
        size = self.rng.randint(0, 3), self.rng.randint(0, 1), self.rng.randint(0, 3)
        return f"{x} {y} {z} {x + size[0]} {y + size[1]} {z + size[2]}"

    def free_spot(self):
        """On a firm block, and away from the players and from fluids."""
        for _ in range(200):
            x, y, z = self.cell()
            around = {
                self.world[x + dx, y + dy, z + dz] for dx in (-1, 0, 1) for dy in (0, 1) for dz in (-1, 0, 1)
            }
            is_clear = self.world[x, y, z] == self.world[x, y + 1, z] == "air"
            is_dry = not any(each.startswith(("water", "lava", "fire")) for each in around)
            is_apart = all(abs(x + 0.5 - px) + abs(z + 0.5 - pz) > 2 for px, _, pz in self.positions())
            if (
                is_clear
                and is_dry
                and self.world[x, y - 1, z] in ("stone", "bricks", "gold_block")
                and is_apart
            ):
                return x, y, z
        raise AssertionError("the yard is full")

    def positions(self):
        return [position_of(self.box, name) for name in PLAYERS]

    def request(self):
        block, (x, y, z) = self.rng.choice(OUR_BLOCKS), self.cell()
        choices = [
            f"setblock {x} {y} {z} {block}" + self.rng.choice(["", " destroy"]),
            f"fill {self.box_words()} {block}" + self.rng.choice(["", "", " destroy", " hollow", " keep"]),
            f"fill ~-1 ~{self.rng.randint(-1, 1)} ~-1 ~1 ~1 ~1 {block}",
            f"execute at {self.rng.choice(PLAYERS)} run setblock ~ ~{self.rng.randint(-1, 4)} ~ {block}",
            f"clone {self.box_words()} {x} {y} {z} replace move",
        ]
        commands = self.rng.choices(choices, [3, 5, 1, 1, 1], k=self.rng.randint(1, 2))
        return self.desk.call("execute_commands", commands=commands).ok

    def undo(self):
        return self.desk.call("undo", request=self.rng.choice([None, None, 1, 2, 3])).text.startswith("Undid")

    def redo(self):
        return self.desk.call("undo", action="redo").text.startswith("Redid")

    def build(self):
        cell, block = self.free_spot(), self.rng.choice(THEIR_BLOCKS)
        set_up(self.box, "setblock {} {} {} ".format(*cell) + block)
        self.blocks[cell] = block
        return True

    def store(self):
        """Also into the assistant's chests."""
        chests = sorted(cell for cell in self.world.data if cell[1] >= FLOOR - 1)
        if not chests:
            return False
        cell, item, count = self.rng.choice(chests), self.rng.choice(THEIR_ITEMS), self.rng.randint(1, 9)
        slot = len(self.world.data[cell]["Items"])
        set_up(
            self.box, "item replace block {} {} {} ".format(*cell) + f"container.{slot} with {item} {count}"
        )
        self.items[item] += count
        return True

    def walk(self):
        set_up(self.box, "tp {} {} {} {}".format(self.rng.choice(PLAYERS), *self.free_spot()))
        return True

    def check(self):
        self.world = world = World(self.desk)
        assert {cell: world[cell].partition("[")[0] for cell in self.blocks} == self.blocks
        found = items_on_ground(self.box) + Counter(
            each.partition("[")[0] for each in world.all_in(*self.yard())
        )
        stacks = [
            stack
            for cell, data in world.data.items()
            if cell[1] >= FLOOR - 4
            for stack in data.get("Items", [])
        ]
        for name, (x, y, z) in zip(PLAYERS, self.positions(), strict=True):
            reply = self.box.run(f"data get entity {name}").messages[0]
            player = snbt.parse(reply.partition("data: ")[2])
            assert player["Health"] == 20, name
            assert is_passable(parse_state(world[int(x // 1), int((y + 1.5) // 1), int(z // 1)])), name
            stacks += player["Inventory"]
        for stack in stacks:
            found[stack["id"].removeprefix("minecraft:")] += stack["count"]
        theirs = {name: found[name] for name in (*THEIR_BLOCKS, *THEIR_ITEMS) if found[name]}
        assert theirs == Counter(self.blocks.values()) + self.items

    def yard(self):
        return (LOW - 4, FLOOR - 4, LOW - 4), (HIGH + 4, 87, HIGH + 4)


def play(desk, seed, turns):
    game = SharedWorld(desk, seed)
    moves = {game.request: 8, game.undo: 5, game.redo: 2, game.build: 4, game.store: 3, game.walk: 2}
    for _ in range(turns):
        [move] = game.rng.choices(list(moves), list(moves.values()))
        game.done[move.__name__] += move()
        desk.box.step(game.rng.choice([1, 40]))
        game.check()
    return game.done
