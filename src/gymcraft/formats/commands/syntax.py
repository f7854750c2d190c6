"""Parses a command of any version, without knowing the server's registries or its mods' commands.

The clauses of `execute` and the commands that change blocks get typed arguments. Others are split into words.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gymcraft.formats.commands.coordinates import read_block_position, read_point, read_rotation
from gymcraft.formats.commands.dispatcher import CommandHandler, Dispatcher, ParsedStage
from gymcraft.formats.commands.execute import Sources, register_clauses
from gymcraft.formats.commands.reader import CommandSyntaxError, StringReader
from gymcraft.formats.commands.selectors import Selector, parse_selector
from gymcraft.formats.commands.source import CommandSource

BLOCK_COMMANDS = ("setblock", "fill", "clone", "place")

_MARKS = re.compile(r"""[ "'\[\]{}]""")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|.*""", re.DOTALL)  # an open one has no end
_HOLDER = "(block <pos:position> | entity <entity:word> | storage <id:word>)"
_CONDITIONS = f"""(
    biome|block <pos:position> <what:word>
    | blocks <start:position> <end:position> <destination:position> all|masked
    | data {_HOLDER} <path:word>
    | dimension|entity|function|predicate <what:word>
    | items (block <pos:position> | entity <entity:word>) <slots:word> <item:item_predicate>
    | loaded <pos:position>
    | score <holder:score_holder> <objective:plain> (
        matches <range:plain> | <|<=|=|>|>= <other:score_holder> <otherObjective:plain>)
    | stopwatch <id:word> <range:word>
)"""
_STORES = f"""(
    {_HOLDER} <path:word> <type:word> <scale:word>
    | bossbar <id:word> max|value
    | score <holder:score_holder> <objective:plain>
)"""
_FILL_MODES = "mode=destroy|hollow|outline|strict"


class Clause(NamedTuple):
    """One clause of `execute`."""

    words: list[str]
    arguments: Mapping[str, Any]
    apply: CommandHandler  # takes a source and the resolved arguments, and gives the sources after it
    forks: bool

    @property
    def targets(self) -> Selector | None:
        """Of `as`, `at`, `positioned as`, `rotated as` and `facing entity`."""
        targets: Selector | None = self.arguments.get("targets")
        return targets


@dataclass(frozen=True)
class Command:
    text: str
    clauses: list[Clause] = field(default_factory=list)  # of every `execute` that leads to it, in order
    words: list[str] = field(default_factory=list)  # after the last `run`; none if the line ends in a test
    arguments: Mapping[str, Any] | None = None  # of a well-formed command that changes blocks
    error: str = ""  # why it has no clauses and no words

    @property
    def name(self) -> str:
        return self.words[0].removeprefix("minecraft:") if self.words else ""

    @property
    def head(self) -> str:
        """The text before the words, such as `execute as @a run `."""
        return self.text[: len(self.text) - len(" ".join(self.words))]


def parse_command(text: str) -> Command:
    """Looks through `execute … run` and `return run`. A clause that vanilla lacks gives an `error`."""
    try:
        *stages, last = _CLAUSES.parse(StringReader(text)).stages
    except CommandSyntaxError as error:
        return Command(text, error=f"execute cannot be read from {error.text[error.at :]!r:.60}")
    if last.handler is _keep_source:
        return Command(text, [_clause(each) for each in (*stages, last)])
    words = split_words(last.text)
    return Command(text, [_clause(each) for each in stages], words, _block_arguments(words))


def split_words(text: str) -> list[str]:
    """Splits at the spaces outside quotes and brackets. Joined by spaces, the words are the text again."""
    words, start = [], 0
    while start <= len(text):
        words.append(_word_at(text, start))
        start += len(words[-1]) + 1
    return words


def _clause(stage: ParsedStage) -> Clause:
    text = stage.text.removeprefix("execute ")
    # A score's holder may have any name, so its quotes and brackets do not group words.
    is_plain = "holder" in stage.arguments and "@" not in text
    return Clause(
        text.split(" ") if is_plain else split_words(text), stage.arguments, stage.handler, stage.forks
    )


def _block_arguments(words: list[str]) -> Mapping[str, Any] | None:
    if (name := words[0].removeprefix("minecraft:")) not in BLOCK_COMMANDS:
        return None
    try:
        return _BLOCKS.parse(StringReader(" ".join([name, *words[1:]]))).stages[-1].arguments
    except CommandSyntaxError:
        return None


def _word_at(text: str, start: int) -> str:
    at, depth = start, 0
    while mark := _MARKS.search(text, at):
        at = mark.end()
        if mark[0] == " " and not depth:
            return text[start : at - 1]
        if mark[0] in "[]{}":
            depth = depth + 1 if mark[0] in "[{" else max(0, depth - 1)
        elif mark[0] != " " and (depth or at - 1 == start or text[at - 2] == "."):  # as in the path a."b c"
            at = next(_STRING.finditer(text, at - 1)).end()
    return text[start:]


def _take(reader: StringReader, word: str) -> str:
    if not word.strip():  # the game skips blanks before some arguments, so it would read on from there
        raise reader.error("command.unknown.argument")
    reader.at += len(word)
    return word


def _read_word(reader: StringReader) -> str:
    return _take(reader, _word_at(reader.text, reader.at))


def _read_plain(reader: StringReader) -> str:
    return _take(reader, reader.text[reader.at :].partition(" ")[0])


def _read_score_holder(reader: StringReader) -> str:
    return _read_word(reader) if reader.peek() == "@" else _read_plain(reader)


def _read_item_predicate(reader: StringReader) -> str:
    if (word := _read_word(reader)).strip() == "#":  # the game skips blanks after a tag's #
        raise reader.error("argument.id.invalid")
    return word


def _keep_source(source: CommandSource, **_: Any) -> Sources:
    """Assumes that a condition passes."""
    return [source]


def _unknown_entity(source: CommandSource, **_: Any) -> Sources:
    return [source.with_entity(None)]


def _unknown_height(source: CommandSource, **_: Any) -> Sources:
    x, _y, z = source.position
    return [source.replace(position=(x, math.nan, z))]


def _leaf(*_: Any, **__: Any) -> None:
    """Marks where a command ends. Only the server can run it."""


def _dispatcher() -> Dispatcher:
    dispatcher = Dispatcher()
    dispatcher.types |= {
        "dimension": StringReader.id,
        "entities": lambda reader, *_: parse_selector(_read_word(reader)),
        "id": StringReader.id,
        "item_predicate": _read_item_predicate,
        "plain": _read_plain,
        "point": read_point,
        "position": read_block_position,
        "rest": lambda reader: reader.match(".*"),
        "rotation": read_rotation,
        "score_holder": _read_score_holder,
        "word": _read_word,
    }
    return dispatcher


_CLAUSES = _dispatcher()
register_clauses(_CLAUSES)
_CLAUSES.modifier("execute on <relation:word>", forks=True)(_unknown_entity)
_CLAUSES.modifier("execute summon <entity:word>")(_unknown_entity)
_CLAUSES.modifier("execute positioned over <heightmap:word>")(_unknown_height)
_CLAUSES.modifier(f"execute if|unless {_CONDITIONS}", forks=True)(_keep_source)
_CLAUSES.command(f"execute if|unless {_CONDITIONS}")(_keep_source)
_CLAUSES.modifier(f"execute store result|success {_STORES}")(_keep_source)
_CLAUSES.redirect("minecraft:execute", "execute")
_CLAUSES.redirect("return|minecraft:return run", "")
_CLAUSES.command("[return|minecraft:return] <words:rest>")(_leaf)

_BLOCKS = _dispatcher()
for _pattern in (
    "setblock <start:position> <block:word> [mode=destroy|keep|replace|strict]",
    "fill <start:position> <end:position> <block:word>"
    f" [{_FILL_MODES}|keep | replace [<filter:word> [{_FILL_MODES}]]]",
    "clone [from <sourceDimension:id>] <start:position> <end:position> [to <targetDimension:id>]"
    " <destination:position> [strict]"
    " [(mode=replace|masked | filtered <filter:word>) [how=force|move|normal]]",
    "place kind=feature|structure <id:id> [<start:position>]",
    "place kind=jigsaw <id:id> <target:word> <depth:word> [<start:position>]",
    "place kind=template <id:id> [<start:position> [<rotation:word> [<mirror:word> [<options:rest>]]]]",
):
    _BLOCKS.command(_pattern)(_leaf)
