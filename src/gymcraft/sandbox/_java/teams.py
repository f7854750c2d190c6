"""The scoreboard's teams, by which a client colours names and decides who pushes whom."""

import copy
from typing import TYPE_CHECKING

from gymcraft.commands.arguments.text_components import COLOURS
from gymcraft.commands.teams import Team, all_teams
from gymcraft.formats.java.packets import Kind, encode_value, encode_varint
from gymcraft.rules.words import RichText
from gymcraft.sandbox._java.handler import Handler
from gymcraft.sandbox._java.text import component

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

_CREATE, _REMOVE, _CHANGE, _JOIN, _LEAVE = range(5)
_NO_COLOUR = 21
_OPTIONS: dict[str, Kind] = {
    "name": "nbt", "friendlyFire": "i8", "nameTagVisibility": "string", "collisionRule": "string",
    "formatting": "varint", "prefix": "nbt", "suffix": "nbt",
}  # fmt: skip


class Teams(Handler):
    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self._sent: dict[str, Team] = {}  # a client keeps them when it respawns

    def send_changes(self) -> None:
        if (teams := all_teams(self.level)) == self._sent:
            return
        # Members leave first, since the client fails if one leaves a team that they are no longer on.
        for name, old in self._sent.items():
            if name not in teams:
                self._send(name, _REMOVE)
            elif left := _members_missing(old, teams[name]):
                self._send(name, _LEAVE, members=left)
        for name, team in teams.items():
            if name not in self._sent:
                self._send(name, _CREATE, team, list(team["members"]))
                continue
            if {**team, "members": None} != {**self._sent[name], "members": None}:
                self._send(name, _CHANGE, team)
            if joined := _members_missing(team, self._sent[name]):
                self._send(name, _JOIN, members=joined)
        self._sent = copy.deepcopy(teams)

    def _send(self, name: str, mode: int, team: Team | None = None, members: list[str] | None = None) -> None:
        options = _encode_options(team) if team else dict.fromkeys(_OPTIONS, b"")
        players = b""
        if members is not None:  # a score holder's name is any text, even with half of a surrogate pair
            players = encode_varint(len(members))
            players += b"".join(encode_value("bytes", each.encode(errors="replace")) for each in members)
        self.send("teams", team=name, mode=mode, players=players, **options)


def _members_missing(team: Team, other: Team) -> list[str]:
    return [each for each in team["members"] if each not in other["members"]]


def _encode_options(team: Team) -> dict[str, bytes]:
    values = {
        "name": component(RichText("", team["displayName"])),
        "friendlyFire": team["friendlyFire"] | team["seeFriendlyInvisibles"] << 1,
        "nameTagVisibility": team["nametagVisibility"],
        "collisionRule": team["collisionRule"],
        "formatting": COLOURS.index(team["color"]) if team["color"] in COLOURS else _NO_COLOUR,
        "prefix": component(RichText("", team["prefix"])),
        "suffix": component(RichText("", team["suffix"])),
    }
    return {name: encode_value(kind, values[name]) for name, kind in _OPTIONS.items()}
