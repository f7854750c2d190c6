"""Parses item stacks. The format is detected per stack, since a save can mix the old and the new."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from gymcraft.remote.world.labels import component_text, compounds, nbt_at, quoted, short


class StackInfo(NamedTuple):
    item: str  # without `minecraft:`
    amount: int
    notes: tuple[str, ...]  # its name, damage, enchantments, potion and contents

    def __str__(self) -> str:
        return f"{self.amount} {self.item}" + (f" ({', '.join(self.notes)})" if self.notes else "")


def stack_of(data: Any) -> StackInfo | None:
    if not isinstance(nbt_at(data, "id"), str):
        return None
    amount = data.get("count", data.get("Count", 1))
    return StackInfo(short(data["id"]), int(amount) if isinstance(amount, int) else 1, _notes(data))


def slots_of(data: Any) -> dict[int, StackInfo]:
    """The stacks of an `Inventory` or of `Items`, by slot."""
    slots = {
        int(slot) if isinstance(slot := each.get("Slot"), int) else at: stack
        for at, each in enumerate(compounds(data))
        if (stack := stack_of(each))
    }
    return dict(sorted(slots.items()))


def totals(stacks: Iterable[StackInfo]) -> list[str]:
    """How many there are of each item that fills several slots."""
    amounts, places = Counter[str](), Counter[str]()
    for stack in stacks:
        amounts[stack.item] += stack.amount
        places[stack.item] += 1
    return [f"{amount} {item}" for item, amount in amounts.most_common() if places[item] > 1]


def _notes(data: dict[str, Any]) -> tuple[str, ...]:
    def part(component: str, *old: str) -> Any:
        return nbt_at(data, "components", f"minecraft:{component}") or nbt_at(data, "tag", *old)

    name, damage = component_text(part("custom_name", "display", "Name")), part("damage", "Damage")
    potion = part("potion_contents", "Potion")
    potion = potion.get("potion") if isinstance(potion, dict) else potion
    inside = compounds(part("container", "BlockEntityTag", "Items") or part("bundle_contents", "Items"))
    notes = [
        name and f"named {quoted(name)}",
        isinstance(damage, int) and damage and f"damage {damage:d}",
        *_enchantments(part("enchantments", "Enchantments")),
        *_enchantments(part("stored_enchantments", "StoredEnchantments")),
        potion and short(potion),
        inside and f"holds {len(inside)} stack(s)",
    ]
    return tuple(note for note in notes if isinstance(note, str) and note)


def _enchantments(data: Any) -> list[str]:
    """A list before 1.20.5, then a map under `levels`, and from 1.21.5 the map itself."""
    if isinstance(data, list):
        data = {str(each.get("id")): each.get("lvl") for each in compounds(data)}
    levels = data.get("levels", data) if isinstance(data, dict) else None
    if not isinstance(levels, dict):
        return []
    return [f"{short(name)} {level:d}" for name, level in levels.items() if isinstance(level, int)]
