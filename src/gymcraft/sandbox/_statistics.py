"""Updates the objectives whose criteria count what players do. `commands/criteria.py` lists them."""

import math
from collections.abc import Iterator

from gymcraft.commands import Console, criteria
from gymcraft.commands.data.nbt_values import wrap_int
from gymcraft.world.entities.hazards import MAX_AIR
from gymcraft.world.entities.hunger import MAX_FOOD
from gymcraft.world.state import records as s

_JUMP_DELAY = 10  # what `world/physics/travel.py` sets in the tick of a jump
_DEATHS = ("deathCount", "custom:deaths", "custom:time_since_death", "health")


class Statistics:
    def __init__(self, console: Console) -> None:
        self._console, self._level = console, console.level
        self._counted_events = 0

    def watches_deaths(self) -> bool:
        return any(name in _DEATHS for name, _ in self._objectives())

    def add(self, player: s.Entity, *names: str) -> None:
        holder = self._console.score_holder_of(player)
        for name, scores in self._objectives():
            if name in names:
                scores[holder] = wrap_int(scores.get(holder, 0) + 1)

    def count_death(self, player: s.Entity, killer: s.Entity | None) -> None:
        self.add(player, "deathCount", "custom:deaths")
        self._set(player, {"custom:time_since_death": 0, "health": 0})
        if killer:
            self.add(player, f"killed_by:{_short(self._level.rules.entities[killer.type].name)}")

    def count_right_click(self, player: s.Entity) -> bool:
        """Whether the player holds an item whose only use is to be counted."""
        name = self._level.rules.items[self._held(player)].name
        if name in criteria.RODS:
            self.add(player, f"used:{_short(name)}")
        return name in criteria.RODS

    def tick(self) -> None:
        if not any(self._objectives()):
            return
        for player in self._console.players():
            self.add(player, "custom:play_time")
            if player.health > 0:
                self.add(player, "custom:time_since_death")
            if player.crouching:
                self.add(player, "custom:sneak_time")
            if player.jump_delay == _JUMP_DELAY:
                self.add(player, "custom:jump")
            health, food = math.ceil(max(0, player.health)), MAX_FOOD - player.hunger
            self._set(player, {"health": health, "food": food, "air": MAX_AIR - player.breath_used})

    def count_events(self) -> None:
        """Counts those that are new since the last call."""
        end = self._level.header.event_count
        if end > self._counted_events and any(self._objectives()):
            players = {player.id: player for player in self._console.players()}
            for event in self._level.events[self._counted_events : end]:
                if actor := players.get(event.actor):
                    self.add(actor, *self._criteria_of(event, actor))
        self._counted_events = end

    def clear_events(self) -> None:
        self._level.header.event_count = self._counted_events = 0

    def _criteria_of(self, event: s.Event, player: s.Entity) -> Iterator[str]:
        rules = self._level.rules
        held = rules.items[self._held(player)]
        if event.kind in (s.BROKEN, s.HURT) and held.tool and event.victim != player.id:
            yield f"used:{_short(held.name)}"
        if event.kind == s.BROKEN:
            yield f"mined:{_short(rules.blocks[event.subject].name)}"
        elif event.kind == s.PLACED:
            yield f"used:{_short(rules.items[rules.blocks[event.subject].item].name)}"
        elif event.kind == s.CONSUMED:
            yield f"used:{_short(rules.items[event.subject].name)}"
        elif event.kind == s.KILLED and event.victim != player.id:
            victim = _short(rules.entities[event.subject].name)
            yield from ("totalKillCount", f"killed:{victim}")
            yield from (
                ("playerKillCount", "custom:player_kills") if victim == "player" else ["custom:mob_kills"]
            )

    def _held(self, player: s.Entity) -> int:
        return int(self._level.held_by(player).item)

    def _set(self, player: s.Entity, values: dict[str, int]) -> None:
        for name, scores in self._objectives():
            if name in values:
                scores[self._console.score_holder_of(player)] = values[name]

    def _objectives(self) -> Iterator[tuple[str, dict[str, int]]]:
        """The criterion and the scores of each objective that is not set by hand."""
        for each in self._level.side.notes.get("objectives", {}).values():
            if each["criterion"] not in criteria.MANUAL:
                yield criteria.short_name(each["criterion"]), each["scores"]


def _short(name: str) -> str:
    return name.removeprefix("minecraft:")
