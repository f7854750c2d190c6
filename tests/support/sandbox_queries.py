"""Commands that set up a sandbox and ask about it."""

from gymcraft.formats import snbt


def run(box, *commands):
    for command in commands:
        outcome = box.run(command)
        assert outcome.ok, (command, outcome.messages)


def data(box, target):
    """The NBT of an entity, or of the block at a tuple of coordinates."""
    what = f"block {target[0]} {target[1]} {target[2]}" if isinstance(target, tuple) else f"entity {target}"
    return snbt.parse(box.run(f"data get {what}").messages[0].partition(" data: ")[2])


def stacks(items):
    """The name and count in each slot of an NBT list of items."""
    return {each["Slot"]: (each["id"].removeprefix("minecraft:"), each["count"]) for each in items}


def inventory(box, name):
    return stacks(data(box, name)["Inventory"])


def holds(box, condition):
    return box.run(f"execute if {condition}").ok
