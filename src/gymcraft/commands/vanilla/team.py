"""`team` and `teammsg`."""

import re

from gymcraft.commands.arguments.text_components import COLOURS
from gymcraft.commands.errors import CommandError
from gymcraft.commands.messages import ChatMessage
from gymcraft.commands.parser.execution import Deferred
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader, argument_type, command, redirect
from gymcraft.commands.teams import Team, all_teams, new_team, team_of, team_title
from gymcraft.commands.vanilla.scoreboard import ScoreHolder, describe_holders
from gymcraft.rules.words import component_of, join_texts, say

_KEY = "commands.team"
_MODIFY = "team modify <team:team>"

redirect("tm", "teammsg")


@argument_type("team")
def _team(reader: ArgumentReader) -> Deferred:
    name = reader.word()

    def resolve(source: CommandSourceStack) -> Team:
        if name not in all_teams(source.level):
            raise CommandError("team.notFound", name)
        return all_teams(source.level)[name]

    return Deferred(resolve)


@argument_type("color")
def _color(reader: ArgumentReader) -> str:
    word = reader.word()
    for name in (*COLOURS, "reset"):
        if name.replace("_", "") == re.sub("[^a-z]", "", word.lower()):
            return name
    raise reader.error("argument.color.invalid", word)


@command("team add <team=name:word> [<displayName=title:text>]")
def add(source: CommandSourceStack, name: str, title: str | None = None) -> int:
    if name in (teams := source.console.notes("teams")):
        raise CommandError(f"{_KEY}.add.duplicate")
    teams[name] = new_team(name, name if title is None else title)
    source.report(f"{_KEY}.add.success", team_title(teams[name]))
    return len(teams)


@command("team remove <team:team>")
def remove(source: CommandSourceStack, team: Team) -> int:
    del all_teams(source.level)[team["name"]]
    source.report(f"{_KEY}.remove.success", team_title(team))
    return len(all_teams(source.level))


@command("team empty <team:team>")
def empty(source: CommandSourceStack, team: Team) -> int:
    if not (count := len(team["members"])):
        raise CommandError(f"{_KEY}.empty.unchanged")
    team["members"].clear()
    source.report(f"{_KEY}.empty.success", count, team_title(team))
    return count


@command("team join <team:team> [<members:scorers>]")
def join(source: CommandSourceStack, team: Team, members: list[ScoreHolder] | None = None) -> int:
    if members is None:
        entity = source.require_entity()
        members = [ScoreHolder(source.console.score_holder_of(entity), source.console.name_of(entity))]
    _leave(source, members)
    team["members"] |= {key: True for key, _ in members}
    form, who = describe_holders(members)
    source.report(f"{_KEY}.join.success.{form}", who, team_title(team))
    return len(members)


@command("team leave <members:scorers>")
def leave(source: CommandSourceStack, members: list[ScoreHolder]) -> int:
    _leave(source, members)
    form, who = describe_holders(members)
    source.report(f"{_KEY}.leave.success.{form}", who)
    return len(members)


def _leave(source: CommandSourceStack, members: list[ScoreHolder]) -> None:
    for team in all_teams(source.level).values():
        for key, _ in members:
            team["members"].pop(key, None)


@command("team list")
def list_teams(source: CommandSourceStack) -> int:
    if titles := [team_title(each) for each in all_teams(source.level).values()]:
        source.answer(f"{_KEY}.list.teams.success", len(titles), join_texts(titles))
    else:
        source.answer(f"{_KEY}.list.teams.empty")
    return len(titles)


@command("team list <team:team>")
def list_members(source: CommandSourceStack, team: Team) -> int:
    if members := sorted(team["members"]):
        source.answer(f"{_KEY}.list.members.success", team_title(team), len(members), ", ".join(members))
    else:
        source.answer(f"{_KEY}.list.members.empty", team_title(team))
    return len(members)


@command(f"{_MODIFY} displayName <displayName=title:text>")
def set_title(source: CommandSourceStack, team: Team, title: str) -> int:
    _set(team, "displayName", component_of(title), "name.unchanged")
    source.report(f"{_KEY}.option.name.success", team_title(team))
    return 0


@command(f"{_MODIFY} option=prefix <prefix=text:text>")
@command(f"{_MODIFY} option=suffix <suffix=text:text>")
def set_affix(source: CommandSourceStack, team: Team, option: str, text: str) -> int:
    team[option] = component_of(text)
    source.answer(f"{_KEY}.option.{option}.success", text)
    return 1


@command(f"{_MODIFY} color <value:color>")
def set_color(source: CommandSourceStack, team: Team, value: str) -> int:
    _set(team, "color", value, "color.unchanged")
    source.report(f"{_KEY}.option.color.success", team_title(team), value)
    return 0


@command(f"{_MODIFY} option=friendlyFire|seeFriendlyInvisibles <allowed:bool>")
def set_flag(source: CommandSourceStack, team: Team, option: str, allowed: bool) -> int:
    key, state = option.replace("Fire", "fire"), "enabled" if allowed else "disabled"
    _set(team, option, allowed, f"{key}.already{state.title()}")
    if option == "friendlyFire" and not allowed:
        source.console.report_no_effect("sparing teammates from projectiles and explosions")
    source.report(f"{_KEY}.option.{key}.{state}", team_title(team))
    return 0


@command(
    f"{_MODIFY} option=nametagVisibility|deathMessageVisibility"
    " value=always|never|hideForOtherTeams|hideForOwnTeam"
)
@command(f"{_MODIFY} option=collisionRule value=always|never|pushOtherTeams|pushOwnTeam")
def set_rule(source: CommandSourceStack, team: Team, option: str, value: str) -> int:
    _set(team, option, value, f"{option}.unchanged")
    shown = say(f"team.{'collision' if option == 'collisionRule' else 'visibility'}.{value}")
    source.report(f"{_KEY}.option.{option}.success", team_title(team), shown)
    return 0


def _set(team: Team, option: str, value: object, unchanged: str) -> None:
    if team[option] == value:
        raise CommandError(f"{_KEY}.option.{unchanged}")
    team[option] = value


@command("teammsg <message:message>")
def tell_team(source: CommandSourceStack, message: str) -> int:
    console, entity = source.console, source.require_entity()
    if (team := team_of(source.level, console.score_holder_of(entity))) is None:
        raise CommandError("commands.teammsg.failed.noteam")
    members = [each for each in console.players() if console.player_name(each) in team["members"]]
    for player in members:
        kind = f"team_msg_command_{'outgoing' if player.id == entity.id else 'incoming'}"
        line = ChatMessage.of(kind, source.name, message, target=team_title(team), sender=source.signer)
        console.host.show(console.player_name(player), "chat", line)
    return len(members)
