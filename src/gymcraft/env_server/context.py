"""The state that one agent's action handlers and observation writers share."""

from collections.abc import Sequence
from typing import NamedTuple

from gymcraft.jit.structs import clear
from gymcraft.tasks.options import PLAYER_SIM
from gymcraft.tasks.task import agent_name
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.blocks.scan import BlockScan
from gymcraft.world.inventory.menus import Menus, SlotContents
from gymcraft.world.state.level import Level


class SeenMenu(NamedTuple):
    """The menu as the last observation showed it."""

    session: int
    memory: bytes  # of its containers
    contents: list[SlotContents]
    wire: bytes


class EnvContext:
    def __init__(self, task_state: TaskState, agent: int, uuids: Sequence[str]) -> None:
        """`uuids` has those of all agents. The task has been started or restored."""
        self.episode, self.task = task_state.agents[agent], task_state.task
        self.uuids, self.uuid = tuple(uuids), uuids[agent]
        self.level: Level = task_state.level
        self.world, self.player = self.level.world, self.level.header.players[agent]
        self.body = self.level.rules.entities[task_state.body_type]
        self.agent_type: str = task_state.options["entity_type"]
        self.agent_name = "Player Sim" if self.agent_type == PLAYER_SIM else self.body.title
        if len(uuids) > 1:
            self.agent_name = agent_name(agent)
        self.action_ids = [f"gymcraft:{name}" for name in self.task.actions]
        self.scan = BlockScan(*self.task.sight)
        self.sync_with_level()

    def sync_with_level(self) -> None:
        """Call after the level was rebuilt."""
        self.agent = self.episode.body
        self.job = self.agent.job  # ctypes makes a new object each time that a record's part is read
        self.state, self.inventory = self.level.player_state(self.agent), self.level.inventory_of(self.agent)
        self.menus = Menus(self.level, self.agent)
        self.seen_menu = SeenMenu(0, b"", [], b"")
        self.watch(self.state.watched_blocks)

    def watch(self, blocks: list[int]) -> None:
        self.state.watched_blocks = blocks
        self.scanned_at: tuple[int, ...] = ()  # the eyes' cell and the count of block changes
        self.scanned: dict[bool, bytes] = {}  # the encoded block lists of that scan
        clear(self.scan.watched)
        for block in blocks:
            self.scan.watched[block] = True
