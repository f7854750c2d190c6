"""Identifies blocks by commands alone. No command prints a block, so it guesses and tests each guess."""

import math
import re
import time
from collections.abc import Sequence
from typing import Any

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import UNKNOWN, UNKNOWN_PROPERTIES
from gymcraft.remote.blocks.kinds import vanilla_block
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.interfaces import CommandRunner
from gymcraft.remote.world.geometry import format_position
from gymcraft.remote.world.nbt_reader import read_full_nbt
from gymcraft.rules.words import ids_of
from gymcraft.util.errors import GymCraftError
from gymcraft.util.geometry import Cell

MAX_COMMANDS = 250  # for one answer

_NO_TABLE = """
air water cave_air lava bedrock bubble_column void_air barrier light piston_head moving_piston end_portal
end_portal_frame end_gateway command_block chain_command_block repeating_command_block structure_block
structure_void jigsaw
"""


class OutOfProbesError(GymCraftError):
    """The command or time budget for one query is used up."""


class Probe:
    """Tests one dimension for one query. `limits` is its budget of commands and seconds."""

    def __init__(
        self,
        commands: CommandRunner,
        dimension: str,
        folder: GameFolder | None = None,
        limits: tuple[int, float] = (MAX_COMMANDS, math.inf),
    ) -> None:
        self.commands, self.dimension, self.folder = commands, dimension, folder
        self.commands_left, self._deadline = limits[0], time.monotonic() + limits[1]
        self._start = f"in {dimension}"

    def ask(self, clauses: str) -> str:
        self._count_command()
        return self.commands.query(f"execute {self._start} {clauses}")

    def holds(self, *tests: str) -> bool:
        """Whether all pass. An id that the server lacks fails, and so does a place that is not loaded."""
        self._count_command()
        return self.commands.passes(" ".join([self._start, *tests]))

    def first_failure(self, tests: Sequence[str]) -> int | None:
        """The index of the first failing test. Packs many tests into each command, and then bisects."""
        low, max_size = 0, self.commands.max_length - len("execute ")
        while low < len(tests):
            high, size = low + 1, len(self._start) + 1 + len(tests[low])
            while high < len(tests) and (size := size + 1 + len(tests[high])) <= max_size:
                high += 1
            if not self.holds(*tests[low:high]):
                while high - low > 1:
                    middle = (low + high) // 2
                    low, high = (middle, high) if self.holds(*tests[low:middle]) else (low, middle)
                return low
            low = high
        return None

    def is_loaded(self, cell: Cell) -> bool:
        """Whether the cell is loaded and within the world's height."""
        return self.ask(f"if block {format_position(cell)} air").startswith("Test ")

    def block(self, cell: Cell, *guesses: BlockState) -> BlockState:
        """The block and its state. For a block that 1.21.1 lacks, only a correct guess gives the state."""
        test = f"block {format_position(cell)}"
        for guess in guesses:
            if guess.properties and self.holds(f"if {test} {guess}"):
                return guess
        name = self.name(cell, *(guess.name for guess in guesses))
        if not (known := vanilla_block(name)):
            return BlockState(name, UNKNOWN_PROPERTIES)
        found = [(key, self.which(f"{test} {name}[{key}={{}}]", values)) for key, values in known.properties]
        if not all(value for _, value in found):
            return BlockState(name, UNKNOWN_PROPERTIES)
        return BlockState(name, tuple(sorted(found)))

    def name(self, cell: Cell, *guesses: str) -> str:
        at = format_position(cell)
        test = f"block {at} {{}}"
        if name := self.first(test, guesses):
            return name
        # To replace 0 slots changes nothing and drops nothing, but the reply names the block's loot table.
        reply = self.ask(f"run loot replace entity @e[limit=1] weapon.mainhand 0 mine {at}")
        if table := re.search(r"loot table ([a-z0-9_.-]+):blocks/([a-z0-9_./-]+)\s*$", reply):
            name = self.first(test, _blocks_with_table(*table.groups()))
        return name or self.which(test, [f"minecraft:{each}" for each in _NO_TABLE.split()]) or UNKNOWN.name

    def biome(self, cell: Cell) -> str:
        """Empty for a biome that 1.21.1 lacks."""
        return self.which(f"biome {format_position(cell)} {{}}", ids_of("worldgen/biome"))

    def has_data(self, cell: Cell) -> bool:
        return self.holds(f"if data block {format_position(cell)} id")

    def block_data(self, cell: Cell) -> dict[str, Any]:
        """Empty for a block that has none. `WorldReader.data` would look in the overworld."""
        if not self.has_data(cell):
            return {}
        holder = f"block {format_position(cell)}"
        return read_full_nbt(lambda command, _: self.ask(f"run {command}"), holder, "") or {}

    def which(self, test: str, choices: Sequence[str], first: str = "") -> str:
        """The choice that passes the test. One that the server lacks breaks its command, and is skipped."""
        while (at := self.first_failure([f"{first}unless {test.format(c)}" for c in choices])) is not None:
            reply = self.ask(f"{first}if {test.format(choices[at])}")
            if reply.startswith("Test passed"):
                return choices[at]
            if "<--[HERE]" not in reply:
                break
            choices = choices[at + 1 :]
        return ""

    def first(self, test: str, choices: Sequence[str]) -> str:
        """Like `which`, with one command per choice. Cheaper when the first choice is likely."""
        return next((each for each in choices if self.holds("if " + test.format(each))), "")

    def _count_command(self) -> None:
        if not self.commands_left or time.monotonic() > self._deadline:
            raise OutOfProbesError("that took too many commands to find out; ask for less at a time")
        self.commands_left -= 1


def _blocks_with_table(namespace: str, table: str) -> list[str]:
    """A wall block shares the loot table of its standing form: `wall_torch`, `oak_wall_hanging_sign`."""
    words = table.split("_")
    walls = ["_".join([*words[:at], "wall", *words[at:]]) for at in reversed(range(len(words)))]
    names = [f"{namespace}:{name}" for name in (table, *walls)]
    return [name for name in names if vanilla_block(name)] or names
