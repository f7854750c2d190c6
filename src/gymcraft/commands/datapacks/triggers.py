"""Turns what happens in the world into the triggers of advancements."""

from collections import deque
from collections.abc import Iterator
from ctypes import sizeof

import numpy as np

from gymcraft.commands.arguments import slots
from gymcraft.commands.arguments.items import ItemStack
from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.datapacks.advancements import (
    COMBAT_TRIGGERS,
    Advancement,
    AdvancementProgress,
    TriggerEvent,
)
from gymcraft.commands.datapacks.content import Content
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.trampoline import Work
from gymcraft.jit.structs import as_array
from gymcraft.world.inventory.player_slots import selected_slot
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level

_LOCATION_TICKS = 20
_CHAINED_EVENTS = 256  # that rewards cause and that are handled at once; the rest wait for the next call


class _LastSeen:
    """A copy of the entities, since a mob is gone by the end of the tick in which it dies."""

    def __init__(self, level: Level) -> None:
        rows = level.entity_rows()
        self._ids = np.where(rows["living"] & (rows["player"] == 0), rows["id"], -1)
        self._entities, self._containers = bytes(rows.view("u1")), bytes(level.container_rows().view("u1"))

    def find(self, entity_id: int) -> s.Entity | None:
        if not len(indexes := np.flatnonzero(self._ids == entity_id)):
            return None
        mob = slots.RemovedEntity.from_buffer_copy(self._entities, int(indexes[0]) * sizeof(s.Entity))
        if mob.inventory != s.NONE:
            mob.equipment = s.Container.from_buffer_copy(
                self._containers, mob.inventory * sizeof(s.Container)
            )
        return mob


class TriggerListener:
    def __init__(self, console: ConsoleState, progress: AdvancementProgress) -> None:
        self._console, self._progress = console, progress
        self._inventories: dict[int, tuple[bytes, list[ItemStack]]] = {}
        self._last_seen: _LastSeen | None = None
        self._queue: deque[s.Event] = deque()

    def tick(self) -> None:
        console = self._console
        for player in console.players():
            event = self._event_of(player)
            self._fire("tick", event)
            if console.level.header.tick % _LOCATION_TICKS == 0:
                self._fire("location", event)

    def queue_events(self) -> None:
        """Takes the new events in which a player has a part."""
        level = self._console.level
        events = as_array(level.events)[: level.header.event_count]
        new = np.flatnonzero(~events["noticed"])
        if len(new):
            events["noticed"], players = True, [each.id for each in self._console.players()]
            has_player = np.isin(events["actor"][new], players) | np.isin(events["victim"][new], players)
            self._queue.extend(s.Event.from_buffer_copy(level.events[at]) for at in new[has_player].tolist())

    def process_events(self) -> None:
        console = self._console
        listeners = console.attached(Content).listeners
        self.queue_events()
        for _ in range(len(self._queue) + _CHAINED_EVENTS):
            if not self._queue:
                self.queue_events()  # a reward may have added more
            if not self._queue:
                break
            for trigger, event in self._triggers_of(self._queue.popleft()):
                self._fire(trigger, event)
        if "inventory_changed" in listeners:
            for player in console.players():
                self._check_inventory(player)
        if not listeners.keys().isdisjoint(COMBAT_TRIGGERS):
            self._last_seen = _LastSeen(console.level)

    def _triggers_of(self, record: s.Event) -> Iterator[tuple[str, TriggerEvent]]:
        console, level = self._console, self._console.level
        actor = console.find(record.actor) or self._seen(record.actor)
        event = self._event_of(actor) if actor and console.is_player(actor) else None
        if record.kind in (s.HURT, s.KILLED):
            verb, victim = "hurt" if record.kind == s.HURT else "killed", console.find(record.victim)
            if event and record.victim != record.actor:
                other = victim or self._corpse(record, event.player)
                yield f"player_{verb}_entity", event._replace(other=other, attacker=actor)
            if victim and console.is_player(victim) and (actor or record.kind == s.HURT):
                yield f"entity_{verb}_player", self._event_of(victim)._replace(other=actor, attacker=actor)
        elif event and record.kind == s.CONSUMED:
            yield ("consume_item", event._replace(item=self._used_stack(event.player, record.subject)))
        elif event and record.kind == s.PLACED:
            (size_x, size_y, size_z), (left, bottom, back) = level.size, level.corner
            x, z, y = map(int, np.unravel_index(record.victim, (size_x, size_z, size_y)))
            item = self._used_stack(event.player, level.rules.blocks[record.subject].item)
            yield "placed_block", event._replace(item=item, cell=(left + x, bottom + y, back + z))

    def _seen(self, entity_id: int) -> s.Entity | None:
        return self._last_seen.find(entity_id) if self._last_seen else None

    def _event_of(self, player: s.Entity) -> TriggerEvent:
        return TriggerEvent(CommandSourceStack.of_entity(self._console, player), player)

    def _corpse(self, record: s.Event, killer: s.Entity) -> s.Entity:
        """The victim as last seen. For one that spawned and died within a tick, only the type is known."""
        corpse = self._seen(record.victim) or s.Entity(
            id=record.victim,
            type=record.subject,
            living=True,
            inventory=s.NONE,
            x=killer.x,
            y=killer.y,
            z=killer.z,
        )
        corpse.health = 0.0
        return corpse

    def _used_stack(self, player: s.Entity, item: int) -> ItemStack:
        """The event has only the item, so the components are those of the stack that was last in a hand."""
        before = self._inventories.get(player.id, (b"", []))[1]
        hand = selected_slot(self._console.level, player)
        stacks = (each for each in before[hand : hand + 1] + before[-1:] + before if each.item.id == item)
        return next(stacks, ItemStack(self._console.level.rules.items[item]))

    def _check_inventory(self, player: s.Entity) -> None:
        level = self._console.level
        raw = b"" if player.inventory == s.NONE else bytes(level.containers[player.inventory].slots)
        last, before = self._inventories.get(player.id, (b"", []))
        if raw != last:
            held = slots.EntitySlots(level, player)
            now = [held[number] for number in slots.INVENTORY if number in held]
            self._inventories[player.id] = raw, now
            event = self._event_of(player)._replace(inventory=now)
            for at, stack in enumerate(now):
                if stack != before[at] if before else stack:
                    self._fire("inventory_changed", event._replace(item=stack))

    def _fire(self, trigger: str, event: TriggerEvent) -> None:
        for advancement, key in self._console.attached(Content).listeners.get(trigger, ()):
            is_met = key in self._progress.met(event.player, advancement)
            if not is_met and not self._progress.is_done(event.player, advancement):
                self._console.drive(self._grant_if_met(advancement, key, event))

    def _grant_if_met(self, advancement: Advancement, key: str, event: TriggerEvent) -> Work[None]:
        try:
            if not all(test(event) for test in advancement.criteria[key].tests):
                return
        except CommandError as error:
            self._console.attached(Content).warn(f"In advancement {advancement.name}: {error}")
            return
        try:
            yield self._progress.grant(event.player, advancement, [key])
        except UnsupportedError:  # its function has logged it
            return
