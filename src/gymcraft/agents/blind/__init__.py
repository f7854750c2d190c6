"""The blind agent: fixed replies, whatever happens. A task that it wins does not test perception."""

from collections.abc import Mapping
from typing import Any

from gymcraft.agents.blind import arenas, outdoors, survival
from gymcraft.agents.blind.script import Briefing, Script
from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.agents.text.text_game import TextGame
from gymcraft.llm._reply import format_reply

_SCRIPTS: dict[str, Script] = {
    "build": outdoors.build,
    "chop_tree": outdoors.chop_tree,
    "co_build": arenas.co_build,
    "co_craft": arenas.co_craft,
    "duel": arenas.duel,
    "fight": outdoors.fight,
    "iron_golem_warden": arenas.iron_golem_warden,
    "iron_mining": arenas.iron_mining,
    "navigate": outdoors.navigate,
    "obtain": survival.obtain,
    "obtain_diamond": survival.obtain_diamond,
    "open_chest": outdoors.open_chest,
    "parkour_mob": arenas.parkour_mob,
    "survival": survival.survival,
    "survive_night": outdoors.survive_night,
}


class BlindAgent:
    """Its script is given the task's options and its own number, and never the game."""

    def __init__(
        self,
        name: str,
        prompt: str,
        tier: str,
        options: Mapping[str, Any],
        number: int = 0,
        goal: str | None = None,
    ) -> None:
        """For a `goal` item, and for a task that it has no script for, it plays as in `obtain`."""
        self._script = survival.obtain if goal else _SCRIPTS.get(name, survival.obtain)
        self._prompt, self._tier = prompt, tier
        self._briefing = Briefing(tier, {**options, "item": goal} if goal else options, number)

    def __call__(self, game: Game) -> Turns:
        text = TextGame(game, self._prompt, self._tier)
        yield from text.prepare()
        for block in self._script(self._briefing):
            if not text.parser.commands.keys() >= {line.split()[0][1:] for line in block.splitlines()} - {
                "timeout"
            }:
                continue  # the prompt lists the task's commands
            if stop := (yield from text.play(format_reply("", [block]), Turn())):
                return stop
        return "its script has ended"
