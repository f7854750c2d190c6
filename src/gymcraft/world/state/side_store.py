"""The state that does not fit a fixed-size record, as plain data."""

from dataclasses import dataclass, field
from typing import Any

KEPT_MESSAGES = 16


@dataclass
class PlayerState:
    name: str = ""  # by which commands know the player; without one, they do not see it
    menu: dict[str, Any] | None = None  # the open menu
    menus_opened: int = 0
    watched_blocks: list[int] = field(default_factory=list)
    destination: list[float] | None = None  # of the last walk: x, y, z and the stop distance
    walk_cut_short: bool = False


@dataclass
class SideStore:
    texts: list[str] = field(default_factory=lambda: [""])  # records hold indexes into it; 0 is no text
    chat: list[list[Any]] = field(default_factory=list)  # tick, sender, text
    players: list[PlayerState] = field(default_factory=list)  # as in Header.players
    offline_players: dict[str, dict[str, Any]] = field(default_factory=dict)  # see storage/player_data.py
    notes: dict[str, Any] = field(default_factory=dict)  # scores, tags and the like, as JSON data by topic

    def add_chat(self, tick: int, sender: str, text: str) -> None:
        self.chat.append([tick, sender, text])
        del self.chat[:-KEPT_MESSAGES]
