"""The state that action handlers and observation writers share."""

from typing import NamedTuple

from gymcraft.jit.structs import clear
from gymcraft.tasks.options import PLAYER_SIM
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
    def __init__(self, task_state: TaskState, uuid: str) -> None:
        self.task_state, self.uuid = task_state, uuid
        self.level: Level = task_state.level
        self.world, self.agent = task_state.level.world, task_state.level.agent
        self.body = self.level.rules.entities[task_state.body]
        self.agent_type: str = task_state.options["entity_type"]
        self.agent_name = "Player Sim" if self.agent_type == PLAYER_SIM else self.body.title
        self.action_ids = [f"gymcraft:{name}" for name in task_state.task.actions]
        self.scan = BlockScan(*task_state.task.sight)
        self.sync_with_level()

    def sync_with_level(self) -> None:
        """Call after the level was rebuilt or restored."""
        self.menus = Menus(self.level)
        self.seen_menu = SeenMenu(0, b"", [], b"")
        self.watch(self.level.side.watched_blocks)

    def watch(self, blocks: list[int]) -> None:
        self.level.side.watched_blocks = blocks
        self.scanned_at: tuple[int, ...] = ()  # the eyes' cell and the count of block changes
        self.scanned: dict[bool, bytes] = {}  # the encoded block lists of that scan
        clear(self.scan.watched)
        for block in blocks:
            self.scan.watched[block] = True
