"""What players are told and shown: `say`, `me`, `tell`, `tellraw`, `title`, `playsound` and `particle`."""

import json
import math
from contextlib import suppress
from functools import partial
from typing import Any

from gymcraft.commands.arguments import text_components
from gymcraft.commands.arguments.nbt_paths import read_path
from gymcraft.commands.arguments.selectors import EntitySelector, read_selector
from gymcraft.commands.data.accessors import entity_accessor, read_block_accessor, read_storage_accessor
from gymcraft.commands.errors import CommandError
from gymcraft.commands.messages import SOUND_CHANNELS, ChatMessage, ClearedTitle, ResetTitle, Sound
from gymcraft.commands.parser.execution import Deferred
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader, argument_type, command, redirect
from gymcraft.commands.vanilla.scoreboard import read_score_holders
from gymcraft.formats import snbt
from gymcraft.rules.words import ids_of, join_texts
from gymcraft.util.geometry import Point
from gymcraft.world.state.records import Entity

_MAX_MESSAGE_LENGTH = 256
_MAX_INTERPRETED = 1000  # stored components in one text

redirect("tell|w", "msg")


@argument_type("component")
def _component(reader: ArgumentReader) -> Any:
    try:
        component, end = json.JSONDecoder(strict=False).raw_decode(reader.text, reader.at)
        text_components.check(component)
    except (ValueError, RecursionError) as error:
        raise reader.error("argument.component.invalid", getattr(error, "msg", error)) from None
    reader.at = end
    return component


@argument_type("text")
def _text(reader: ArgumentReader) -> Deferred:
    component = _component(reader)
    return Deferred(lambda source: resolve_text(component, source))


@argument_type("message")
def _message(reader: ArgumentReader) -> Deferred:
    """Selectors in it are replaced by the names of their entities, if the source may use selectors."""
    if (length := len(reader.text) - reader.at) > _MAX_MESSAGE_LENGTH:
        raise reader.error("argument.message.too_long", length, _MAX_MESSAGE_LENGTH)
    parts: list[str | EntitySelector] = [] if reader.allows_selectors else [reader.match(".*")]
    while reader.peek():
        parts.append(reader.match(r"(?:(?!@[pnraes]).)+") or read_selector(reader))
    return Deferred(lambda source: "".join(p if isinstance(p, str) else _names(p, source) for p in parts))


@argument_type("particle")
def _particle(reader: ArgumentReader) -> str:
    if (name := reader.id()) not in ids_of("particle_type"):
        raise reader.error("particle.notFound", name)
    reader.optional_compound()
    return name


def resolve_text(component: Any, source: CommandSourceStack, viewer: Entity | None = None) -> str:
    """The text of a component. `viewer` is the score holder that `*` means."""
    budget = _MAX_INTERPRETED  # stored text may name itself

    def interpret(value: str) -> str:
        nonlocal budget
        budget -= 1
        with suppress(ValueError, RecursionError):  # the game leaves out what is not a component
            if budget >= 0:
                return text_components.resolve(text_components.parse(value), look_up)
        return ""

    def look_up(part: dict[str, Any]) -> str:
        with suppress(CommandError):  # a missing value shows as empty text
            if "score" in part:
                return _score(part["score"], source, viewer)
            separator = text_components.resolve(part["separator"], look_up) if "separator" in part else ", "
            if "selector" in part:
                selector = read_selector(ArgumentReader(part["selector"], source.console))
                return _names(selector, source, separator)
            values = (each if isinstance(each, str) else snbt.dump(each) for each in _nbt(part, source))
            texts = filter(None, map(interpret, values)) if part.get("interpret") else values
            return join_texts(list(texts), separator)
        return ""

    return text_components.resolve(component, look_up)


def _names(selector: EntitySelector, source: CommandSourceStack, separator: str = ", ") -> str:
    return join_texts([source.console.display_name(each) for each in selector.find(source)], separator)


def _score(score: dict[str, Any], source: CommandSourceStack, viewer: Entity | None) -> str:
    reader = ArgumentReader(str(score.get("name")), source.console)
    holder = read_score_holders(reader, "single").resolve(source).key
    holder = source.console.score_holder_of(viewer) if holder == "*" and viewer else holder
    value = source.console.score(holder, str(score.get("objective")))
    return "" if value is None else str(value)


def _nbt(part: dict[str, Any], source: CommandSourceStack) -> list[Any]:
    def reader(key: str) -> ArgumentReader:
        return ArgumentReader(str(part.get(key, "")), source.console)

    if "entity" in part:
        accessors = [entity_accessor(source, each) for each in read_selector(reader("entity")).find(source)]
    elif "block" in part:
        accessors = [read_block_accessor(reader("block")).resolve(source)]
    else:
        accessors = [read_storage_accessor(reader("storage")).resolve(source)]
    return [value for each in accessors for value in each.find(read_path(reader("nbt")))]


def _show(source: CommandSourceStack, player: Entity, kind: str, text: str) -> None:
    source.console.host.show(source.console.name_of(player), kind, text)


@command("verb=say <message:message>")
@command("verb=me <action=message:message>")
def say_to_all(source: CommandSourceStack, verb: str, message: str) -> int:
    chat_type = "say_command" if verb == "say" else "emote_command"
    line = ChatMessage.of(chat_type, source.name, message, sender=source.signer)
    source.console.host.log(f"[Not Secure] {line}")
    source.console.tell_all(line)
    return 1


@command("msg <targets:players> <message:message>")
def tell(source: CommandSourceStack, targets: list[Entity], message: str) -> int:
    whisper = partial(ChatMessage.of, name=source.name, content=message, sender=source.signer)
    for player in targets:
        _show(source, player, "chat", whisper("msg_command_incoming"))
        if not source.is_silent:
            source.messages.append(
                whisper("msg_command_outgoing", target=source.console.display_name(player))
            )
    return len(targets)


@command("tellraw <targets:players> <message:component>")
def tellraw(source: CommandSourceStack, targets: list[Entity], message: Any) -> int:
    for player in targets:
        _show(source, player, "chat", resolve_text(message, source, player))
    return len(targets)


@command("title <targets:players> kind=title|subtitle|actionbar <title:component>")
def show_title(source: CommandSourceStack, targets: list[Entity], kind: str, title: Any) -> int:
    for player in targets:
        _show(source, player, kind, resolve_text(title, source, player))
    return source.report_on(targets, f"commands.title.show.{kind}")


@command("title <targets:players> verb=clear|reset")
def clear_title(source: CommandSourceStack, targets: list[Entity], verb: str) -> int:
    for player in targets:
        _show(source, player, "title", ClearedTitle() if verb == "clear" else ResetTitle())
    return source.report_on(targets, f"commands.title.{'cleared' if verb == 'clear' else verb}")


@command("title <targets:players> times <fadeIn:time> <stay:time> <fadeOut:time>")
def time_title(
    source: CommandSourceStack, targets: list[Entity], fade_in: int, stay: int, fade_out: int
) -> int:
    for player in targets:
        _show(source, player, "times", f"{fade_in} {stay} {fade_out}")
    return source.report_on(targets, "commands.title.times")


@command(
    f"playsound <sound:id> [channel={'|'.join(SOUND_CHANNELS)} [<targets:players> [<pos:point>"
    " [<volume:float:0> [<pitch:float:0:2> [<minVolume:float:0:1>]]]]]]"
)
def playsound(
    source: CommandSourceStack,
    sound: str,
    channel: str = "master",
    targets: list[Entity] | None = None,
    pos: Point | None = None,
    volume: float = 1.0,
    pitch: float = 1.0,
    min_volume: float = 0.0,
) -> int:
    own = [source.entity] if source.entity and source.console.is_player(source.entity) else []
    targets = targets or own
    pos = pos or source.position
    near = _within(targets, pos, 16 * max(1.0, volume))
    listeners = targets if min_volume > 0 else near
    if not listeners:
        raise CommandError("commands.playsound.failed")
    for player in listeners:
        place, loudness = (pos, volume) if player in near else ((player.x, player.y, player.z), min_volume)
        _show(source, player, "sound", Sound.of(sound, channel, place, loudness, pitch))
    source.report_on(targets, "commands.playsound.success", sound)
    return len(listeners)


@command(
    "particle <name:particle> [<pos:point> [<delta:point:> <speed:float:0> <count:int:0>"
    " [mode=force|normal [<viewers:players>]]]]"
)
def particle(
    source: CommandSourceStack,
    name: str,
    pos: Point | None = None,
    mode: str = "",
    viewers: list[Entity] | None = None,
    **_: Any,
) -> int:
    in_range = _within(
        viewers or source.console.players(), pos or source.position, 512 if mode == "force" else 32
    )
    if not in_range:
        raise CommandError("commands.particle.failed")
    for player in in_range:
        _show(source, player, "particle", name)
    source.report("commands.particle.success", name)
    return len(in_range)


def _within(players: list[Entity], point: Point, reach: float) -> list[Entity]:
    return [each for each in players if math.dist((each.x, each.y, each.z), point) <= reach]
