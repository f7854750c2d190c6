"""All that actions and observations work on."""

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
    def __init__(self, play: TaskState, uuid: str) -> None:
        self.play, self.uuid = play, uuid
        self.level: Level = play.level
        self.world, self.agent = play.level.world, play.level.agent
        self.body = self.level.rules.entities[play.body]
        self.agent_type: str = play.options["entity_type"]
        self.agent_name = "Player Sim" if self.agent_type == PLAYER_SIM else self.body.title
        self.action_ids = [f"gymcraft:{name}" for name in play.task.actions]
        self.scan = BlockScan(*play.task.sight)
        self.follow_level()

    def follow_level(self) -> None:
        """Catches up with a level that was built anew or restored."""
        self.menus = Menus(self.level)
        self.seen_menu = SeenMenu(0, b"", [], b"")
        self.watch(self.level.side.watched_blocks)

    def watch(self, blocks: list[int]) -> None:
        self.level.side.watched_blocks = blocks
        self.scanned_at: tuple[int, ...] = ()  # the eyes' cell and the count of block changes
        self.scanned: dict[bool, bytes] = {}  # the lists made then
        clear(self.scan.watched)
        for block in blocks:
            self.scan.watched[block] = True
