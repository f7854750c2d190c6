"""Observations and step results as compact text for a model."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from google.protobuf.message import Message

from gymcraft import type_info
from gymcraft.gym.observation.common.block_view_pb2 import ProtoBlockView
from gymcraft.gym.observation.common.item_entity_view_pb2 import ProtoItemEntityView
from gymcraft.gym.observation.common.slot_pb2 import ProtoSlotView
from gymcraft.gym.observation.components.chat_pb2 import ProtoChatMessage, ProtoRecentChat
from gymcraft.gym.observation.components.interesting_blocks_pb2 import ProtoInterestingBlocks
from gymcraft.gym.observation.components.menu_pb2 import ProtoMenuObservation
from gymcraft.gym.observation.components.nearby_blocks_pb2 import ProtoNearbyBlocks
from gymcraft.gym.observation.components.nearby_entities_pb2 import ProtoNearbyEntities
from gymcraft.gym.observation.components.nearby_items_pb2 import ProtoNearbyItems
from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.gym.observation.components.world_pb2 import ProtoWorldState
from gymcraft.llm._settings import require_count
from gymcraft.llm._text import key_values, quoted
from gymcraft.type_info import Observation

__all__ = ["ObservationFormatConfig", "ObservationTextFormatter", "format_transition_result"]

_PLACE = "x y z distance"
_SELF = (
    "entity_type health max_health x y z yaw pitch "
    "on_ground in_water in_lava alive navigating target_entity_id"
)
_ENTITY = f"entity_id entity_type {_PLACE} health max_health hostile ally player item"
_CHAT_HINT = "Chat lines come from players and agents in this world, oldest first."


@dataclass(frozen=True)
class ObservationFormatConfig:
    """The number of decimal places, and the maximum number of rows in each list."""

    float_precision: int = 2
    max_entities: int = 10
    max_blocks: int = 10
    max_interesting_blocks: int = 10
    max_items: int = 10
    max_chat_messages: int = 16
    max_structures: int = 10

    def __post_init__(self) -> None:
        for name in ObservationFormatConfig.__annotations__:
            require_count(name, getattr(self, name), least=0 if name == "float_precision" else 1)


class ObservationTextFormatter:
    """Writes an observation with one heading for each component, and one row for each thing in it."""

    def __init__(self, config: ObservationFormatConfig | None = None) -> None:
        self.config = config or ObservationFormatConfig()

    def format(self, observation: Observation) -> str:
        header = observation["header"]
        status = key_values(
            game_tick=header.game_tick,
            last_action_status=header.last_action_status.lower() or "none",
            last_action_description=quoted(header.last_action_description),
        )
        lines = [f"[observation] {status}"]
        sections: list[tuple[str, str, Callable[[Any], Iterable[str]]]] = [
            ("self", type_info.OBS_SELF, self._self),
            ("world", type_info.OBS_WORLD, self._world),
            ("structures", type_info.OBS_WORLD, self._structures),
            ("entities", type_info.OBS_NEARBY_ENTITIES, self._entities),
            ("nearby_blocks", type_info.OBS_NEARBY_BLOCKS, self._nearby_blocks),
            ("interesting_blocks", type_info.OBS_INTERESTING_BLOCKS, self._interesting_blocks),
            ("items", type_info.OBS_NEARBY_ITEMS, self._items),
            ("menu", type_info.OBS_MENU, menu_lines),
            ("history chat", type_info.OBS_CHAT, self._chat),
        ]
        for name, component_id, write in sections:
            component = observation.get(component_id)
            lines += [f"{name}: unavailable"] if component is None else write(component)
        return "\n".join(lines)

    def _fields(self, message: Message, names: str) -> str:
        return key_values(
            self.config.float_precision, **{name: getattr(message, name) for name in names.split()}
        )

    def _self(self, state: ProtoSelfState) -> list[str]:
        return [f"self: {self._fields(state, _SELF)}"]

    def _world(self, world: ProtoWorldState) -> list[str]:
        place = key_values(dimension=world.dimension, biome=world.biome, structure=world.structure or "none")
        return [f"world: {place} {self._fields(world, 'day_time raining thundering')}"]

    def _structures(self, world: ProtoWorldState) -> list[str]:
        shown = world.structures[: self.config.max_structures]
        rows = [self._fields(each, f"structure_id {_PLACE}") for each in shown]
        return _listing("structures", len(world.structures), rows)

    def _entities(self, nearby: ProtoNearbyEntities) -> list[str]:
        nearest = sorted(nearby.entities, key=lambda entity: (entity.distance, entity.entity_id))
        rows = [self._fields(entity, _ENTITY) for entity in nearest[: self.config.max_entities]]
        return _listing("entities", len(nearest), rows)

    def _blocks(self, name: str, blocks: Sequence[ProtoBlockView], limit: int) -> list[str]:
        nearest = sorted(blocks, key=lambda block: (block.distance, block.x, block.y, block.z))
        return _listing(
            name, len(blocks), [self._fields(each, f"block_id {_PLACE}") for each in nearest[:limit]]
        )

    def _nearby_blocks(self, nearby: ProtoNearbyBlocks) -> list[str]:
        limit = self.config.max_blocks
        counts = Counter(block.block_id for block in nearby.blocks)
        commonest = sorted(counts, key=lambda block_id: (-counts[block_id], block_id))
        summary = [key_values(block_id=block_id, count=counts[block_id]) for block_id in commonest[:limit]]
        return self._blocks("nearby blocks", nearby.blocks, limit) + _listing(
            "block summary", len(counts), summary
        )

    def _interesting_blocks(self, watched: ProtoInterestingBlocks) -> list[str]:
        return self._blocks("interesting_blocks", watched.blocks, self.config.max_interesting_blocks)

    def _items(self, nearby: ProtoNearbyItems) -> list[str]:
        nearest = sorted(nearby.items, key=lambda drop: (drop.distance, drop.entity_id))
        return _listing(
            "items", len(nearest), [self._item(drop) for drop in nearest[: self.config.max_items]]
        )

    def _item(self, drop: ProtoItemEntityView) -> str:
        stack = key_values(entity_id=drop.entity_id, item_id=drop.item.item_id, count=drop.item.count)
        return f"{stack} {self._fields(drop, _PLACE)}"

    def _chat(self, chat: ProtoRecentChat) -> list[str]:
        rows = [_chat_row(message) for message in chat.messages[-self.config.max_chat_messages :]]
        return [*_listing("history chat(ordered by game time)", len(chat.messages), rows), _CHAT_HINT]


def format_transition_result(
    reward: float, terminated: bool, truncated: bool, info: dict[str, Any], *, advanced: bool = True
) -> str:
    """A step's reward and end flags, and the status of its batch."""
    outcome = key_values(
        advanced=advanced, reward=f"{reward:g}", terminated=bool(terminated), truncated=bool(truncated)
    )
    state = info.get("action_state")
    if not isinstance(state, Mapping):
        return f"[action-result] {outcome}"
    ending = key_values(
        status=state.get("status", "unknown"), description=quoted(str(state.get("description", "")))
    )
    return f"[action-result] {outcome}\nstate: {ending}"


def _listing(name: str, total: int, rows: list[str]) -> list[str]:
    omitted = f" omitted={total - len(rows)}" if total > len(rows) else ""
    return [f"{name}: total={total} shown={len(rows)}{omitted}", *(f"- {row}" for row in rows)]


def _chat_row(message: ProtoChatMessage) -> str:
    sender = {"sender": f"<{message.sender}>"} if message.sender else {}
    return key_values(tick=message.game_tick, **sender, content=quoted(message.content))


def menu_lines(menu: ProtoMenuObservation) -> Iterator[str]:
    if not menu.open:
        yield "menu: open=false"
        return
    yield "menu: " + key_values(
        open=True, session=menu.session_id, type=quoted(menu.menu_type), title=quoted(menu.title)
    )
    yield "menu_slots:"
    yield from _slot_rows(menu.slots) if menu.slots else ["- none"]
    if menu.properties:
        yield "menu_properties:"
        for each in sorted(menu.properties, key=lambda each: each.data_slot):
            yield "- " + key_values(data_slot=each.data_slot, name=quoted(each.name), value=each.value)
    if menu.buttons:
        yield "menu_buttons:"
        for button in sorted(menu.buttons, key=lambda button: button.button_id):
            yield "- " + key_values(id=button.button_id, name=quoted(button.name), enabled=button.enabled)


def _slot_rows(slots: Iterable[ProtoSlotView]) -> Iterator[str]:
    """A row for each stack, and one for each run of empty slots of a category."""
    numbered = enumerate(sorted(slots, key=lambda slot: slot.slot_id))
    # Along a run of consecutive ids, id minus position stays the same.
    runs = groupby(numbered, lambda at: (at[1].HasField("item"), at[1].category, at[1].slot_id - at[0]))
    for (filled, category, _), members in runs:
        run = [slot for _, slot in members]
        if filled:
            for slot in run:
                stack = slot.item
                yield "- " + key_values(
                    slot_id=slot.slot_id, category=category, item_id=stack.item_id, count=stack.count
                )
        else:
            ids = f"{run[0].slot_id}-{run[-1].slot_id}" if len(run) > 1 else run[0].slot_id
            yield "- empty " + key_values(ids=ids, category=category)
