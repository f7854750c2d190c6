"""A game client that clicks, on a bare floor at y = 79. The server's state is read with commands."""

import itertools

from gymcraft.formats import snbt
from gymcraft.rules import vanilla

DOWN, UP, NORTH, SOUTH, WEST, EAST = range(6)
START, ABORT, FINISH, DROP_STACK, DROP_ITEM, RELEASE, SWAP_HANDS = range(7)
EMPTY = {"itemCount": 0}


def location(cell):
    return dict(zip("xyz", cell, strict=True))


def stack(name, count=1, components=()):
    return {
        "itemCount": count,
        "itemId": vanilla().items[name].id,
        "addedComponentCount": len(components),
        "removedComponentCount": 0,
        "components": list(components),
        "removeComponents": [],
    }


def name_and_count(slot):
    if not slot["itemCount"]:
        return None
    return vanilla().items[slot["itemId"]].name.removeprefix("minecraft:"), slot["itemCount"]


class Clicker:
    def __init__(self, box, client):
        self.box, self.client, self.name = box, client, client.name
        self._sequences = itertools.count(1)
        box.run("kill @e[type=!player]")
        for command in ("fill -8 80 -8 8 85 8 air", "fill -8 79 -8 8 79 8 stone", "kill @e[type=item]"):
            box.run(command)
        self.go(0.5, 80, 0.5)

    def go(self, x, y, z, yaw=0, pitch=0):
        self.run(f"tp @s {x} {y} {z} {yaw} {pitch}")
        self.step()
        self.client.send("flying", onGround=True)
        self.client.sync()

    def run(self, *commands):
        self.client.sync()
        for command in commands:
            assert self.box.run(f"execute as {self.name} run {command}").ok, command

    def hold(self, item, hand="mainhand"):
        self.run(f"item replace entity @s weapon.{hand} with {item}")

    def step(self, ticks=1):
        self.client.sync()
        self.box.step(ticks)
        self.client.sync()

    def test(self, condition):
        self.client.sync()
        return self.box.run(f"execute as {self.name} if {condition}").ok

    def has_block(self, cell, block):
        return self.test("block {} {} {} ".format(*cell) + block)

    def count(self, item):
        self.client.sync()
        return self.box.run(f"clear {self.name} {item} 0").result

    def data(self, path, of="@s"):
        self.client.sync()
        said = self.box.run(f"execute as {self.name} run data get entity {of} {path}").messages[0]
        return snbt.parse(said.split("data: ", 1)[1], printed=True)

    def act(self, action, cell=(0, 0, 0)):
        sequence = next(self._sequences) if action <= FINISH else 0
        self.client.send("block_dig", status=action, location=location(cell), face=UP, sequence=sequence)
        return sequence

    def use_on(self, cell, side=UP, cursor=(0.5, 0.5, 0.5), hand=0):
        cursors = dict(zip(("cursorX", "cursorY", "cursorZ"), cursor, strict=True))
        fields = {"location": location(cell), "direction": side, "insideBlock": False, **cursors}
        self.client.send("block_place", hand=hand, sequence=next(self._sequences), **fields)

    def use(self, hand=0, yaw=0, pitch=0):
        self.client.send(
            "use_item", hand=hand, sequence=next(self._sequences), rotation={"x": yaw, "y": pitch}
        )

    def sneak(self):
        self.client.send("entity_action", entityId=self.client.entity_id, actionId=0, jumpBoost=0)

    def block_changes(self):
        """Since the last `clear`."""
        return [
            (tuple(each["location"][axis] for axis in "xyz"), vanilla().block_of(each["type"]).name[10:])
            for each in self.client.received("block_change")
        ]
