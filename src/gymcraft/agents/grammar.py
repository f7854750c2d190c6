"""The grammar of a reply in GBNF, for servers that can constrain a model's decoding.

It is made from the commands alone. It knows nothing of the world, so it rules out no move for being a bad one.
"""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from gymcraft.llm._reply import FENCE, OPENING
from gymcraft.protocol.arguments import (
    Argument,
    CommandSpec,
    FlagArgument,
    IdArgument,
    IdListArgument,
    IntegerArgument,
    NumberArgument,
    RowsArgument,
    TextArgument,
    UuidArgument,
)
from gymcraft.rules import vanilla
from gymcraft.rules.ids import short

# Without limits, a small model repeats itself until it runs out of tokens.
MAX_PLAN_LENGTH, MAX_LINES = 200, 16


def reply_grammar(commands: Iterable[CommandSpec]) -> str:
    """A reply is one optional line of plan, and then a block of `commands` that may end with `/done`."""
    rules = {
        "root": f"plan? {_literal(OPENING)} {_literal(chr(10))} body {_literal(FENCE)}",
        "plan": f'[^`<\\[\\n]{{1,{MAX_PLAN_LENGTH}}} "\\n"',  # no fence and no reasoning tag can start in it
        "body": f'timeout? (command "\\n"){{1,{MAX_LINES}}} "/done\\n"? | "/done\\n"',
        "timeout": '"/timeout " ([1-9] | [1-5] [0-9] | "60") "\\n"',
        "command": " | ".join(map(_command, commands)),
        "word": "[a-z0-9_:#]{1,64}",
        "text": "[^` \\n] [^`\\n]{0,255}",
        "uuid": '[0-9a-f]{8} ("-" [0-9a-f]{4}){3} "-" [0-9a-f]{12}',
        **_name_rules(),
    }
    return "".join(f"{name} ::= {body}\n" for name, body in rules.items())


def _command(command: CommandSpec) -> str:
    targets = " | ".join(
        f"{_literal(' ' + target.keyword)} {_arguments(target.arguments)}" for target in command.targets
    )
    if targets:
        targets = f"({targets})?" if command.default_target else f"({targets})"
    return f"{_literal('/' + command.name)} {_arguments(command.arguments)} {targets}"


def _arguments(arguments: Sequence[Argument]) -> str:
    if not arguments:
        return ""
    first = arguments[0]
    if isinstance(first, RowsArgument):
        return _arguments(first.columns)
    if isinstance(first, IdListArgument):
        return f'" " ({" | ".join(_literal(each.name) for each in arguments)}) (" " block){{1,8}}'
    words = f'" " {_value(first)} {_arguments(arguments[1:])}'
    return words if first.default is None else f"({words})?"


def _value(argument: Argument) -> str:
    if isinstance(argument, NumberArgument):
        return _number(argument)
    if isinstance(argument, FlagArgument):
        return '("true" | "false")'
    if isinstance(argument, UuidArgument):
        return "uuid"
    if isinstance(argument, IdArgument) and argument.field in _name_rules():
        return argument.field
    return "text" if isinstance(argument, TextArgument) else "word"


def _number(argument: NumberArgument) -> str:
    """The sign and the number of digits. The parser checks the exact bounds."""
    is_whole = isinstance(argument, IntegerArgument)
    digits = len(str(int(max(-argument.low, argument.high))))
    number = f"[1-9] [0-9]{{0,{digits - 1}}}" if digits > 1 else f"[1-{max(1, int(argument.high))}]"
    if argument.low <= 0 and not (isinstance(argument, IntegerArgument) and argument.positive):
        number = f'("0" | {number})'
    sign = '"-"? ' if argument.low < 0 else ""
    return sign + number + ("" if is_whole else ' ("." [0-9]{1,2})?')


@cache
def _name_rules() -> dict[str, str]:
    def rule(registry: Any) -> str:
        names = sorted(short(record.name) for record in registry)
        tags = sorted(short(tag) for tag in registry.tags)
        return f'"minecraft:"? ({_prefix_tree(names)}) | "#" ({_prefix_tree(tags)})'

    return {"item": rule(vanilla().items), "block": rule(vanilla().blocks)}


def _prefix_tree(names: Sequence[str]) -> str:
    """Sorted names as nested choices. In a flat list, the server would try each name for each token."""
    choices = []
    for letter, group in groupby(names, lambda name: name[:1]):
        endings = [name[1:] for name in group]
        if len(endings) == 1:
            choices.append(_literal(letter + endings[0]))
        else:
            choices.append(f"{_literal(letter)} ({_prefix_tree(endings)})")
    return " | ".join(choices)


def _literal(text: str) -> str:
    return json.dumps(text)
