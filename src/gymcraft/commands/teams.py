"""The scoreboard's teams. Each is JSON data in the notes, whose keys are the options of `team modify`."""

from typing import Any

from gymcraft.commands.arguments import text_components
from gymcraft.rules.words import RichText, component_of
from gymcraft.world.state.level import Level

Team = dict[str, Any]


def new_team(name: str, title: str) -> Team:
    return {
        "name": name,
        "displayName": component_of(title),
        "prefix": "",
        "suffix": "",
        "color": "reset",
        "friendlyFire": True,
        "seeFriendlyInvisibles": True,
        "nametagVisibility": "always",
        "deathMessageVisibility": "always",
        "collisionRule": "always",
        "members": {},  # score holders, as keys
    }


def all_teams(level: Level) -> dict[str, Team]:
    teams: dict[str, Team] = level.side.notes.get("teams", {})
    return teams


def team_of(level: Level, holder: str) -> Team | None:
    return next((team for team in all_teams(level).values() if holder in team["members"]), None)


def member_name(team: Team, name: str) -> str:
    return _coloured(team, {"text": "", "extra": [team["prefix"], name, team["suffix"]]})


def team_title(team: Team) -> str:
    return _coloured(team, {"translate": "chat.square_brackets", "with": [team["displayName"]]})


def _coloured(team: Team, component: dict[str, Any]) -> str:
    if team["color"] != "reset":
        component["color"] = team["color"]
    return RichText(text_components.plain(component), component)
