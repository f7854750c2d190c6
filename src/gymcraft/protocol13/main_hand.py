"""The menu moves that bring a slot's item to the main hand, and that put everything back."""

from gymcraft.gym.action.components.move_menu_item_pb2 import Move
from gymcraft.gym.observation.components.menu_pb2 import ProtoMenuObservation

MAIN_HAND = 0


class CannotHoldError(Exception):
    """The item cannot be brought to the main hand. The message is the action's failure."""


class HandSwap:
    """Moves do not swap, so what the hand holds waits in a spare slot."""

    def __init__(self, menu: ProtoMenuObservation, slot: int) -> None:
        if not any(each.slot_id == slot and not each.category.startswith("menu") for each in menu.slots):
            raise CannotHoldError("slot id out of range")
        if not _count(menu, slot):
            raise CannotHoldError("source slot is empty")
        self._slot = slot
        self._spare: int | None = None
        self.moves_to_hand = [_move_stack(menu, slot, MAIN_HAND)]
        if _count(menu, MAIN_HAND):
            # The last of the backpack comes first, since new items go to the lowest empty slot.
            backpack = _empty_slots(menu, "container")[::-1]
            spare = [*backpack, *_empty_slots(menu, "offhand"), *_empty_slots(menu, "menu/crafting/input/")]
            if not spare:
                raise CannotHoldError("use item failed: no empty slot for the item in the main hand")
            self._spare = spare[0]
            self.moves_to_hand.insert(0, _move_stack(menu, MAIN_HAND, self._spare))

    def moves_back(self, menu: ProtoMenuObservation, reached_hand: bool) -> list[Move]:
        """`reached_hand` says whether all of `moves_to_hand` succeeded."""
        moves = []
        if _count(menu, MAIN_HAND):
            if not reached_hand:
                return []
            empty = [*_empty_slots(menu, "container"), *_empty_slots(menu, "offhand")]
            if _count(menu, self._slot) and empty:  # a product of the use, such as a filled bucket
                moves.append(_move_stack(menu, self._slot, empty[0]))
            moves.append(_move_stack(menu, MAIN_HAND, self._slot))
        if self._spare is not None and _count(menu, self._spare):
            moves.append(_move_stack(menu, self._spare, MAIN_HAND))
        return moves


def _count(menu: ProtoMenuObservation, slot: int) -> int:
    return next((each.item.count for each in menu.slots if each.slot_id == slot), 0)


def _empty_slots(menu: ProtoMenuObservation, category: str) -> list[int]:
    return [each.slot_id for each in menu.slots if each.category.startswith(category) and not each.item.count]


def _move_stack(menu: ProtoMenuObservation, source: int, target: int) -> Move:
    return Move(source_slot_id=source, target_slot_id=target, count=_count(menu, source))
