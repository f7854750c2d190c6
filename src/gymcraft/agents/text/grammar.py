"""The grammar of a reply in GBNF, for servers that can constrain a model's decoding.

It is made from the commands and the game's names. It knows nothing of an episode, so it allows bad moves too.
"""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby

from gymcraft.agents.text.reply_parser import ReplyParser
from gymcraft.agents.text.skill_commands import CHOICES, SkillCommand
from gymcraft.agents.text.system_prompt import listed_actions
from gymcraft.agents.text.tiers import RAW
from gymcraft.llm._reply import FENCE, OPENING
from gymcraft.protocol.arguments import (
    Argument,
    CommandSpec,
    FlagArgument,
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
_MAX_PLAN_LENGTH, _MAX_LINES, _MAX_RAW_LINES = 120, 3, 12


def reply_grammar(parser: ReplyParser, task: str) -> str:
    """One line of plan, then a block of the commands that the system prompt lists."""
    actions = listed_actions(parser.tier, parser.available_action_names(), task)
    commands = [
        each for name, each in parser.commands.items() if name in actions or isinstance(each, SkillCommand)
    ]
    lines = _MAX_RAW_LINES if parser.tier == RAW else _MAX_LINES
    timeout = '("/timeout " ([1-9] | [1-5] [0-9] | "60") "\\n")?' if actions else ""
    rules = {
        "root": f'plan {_literal(OPENING)} "\\n" body {_literal(FENCE)}',
        # Without its first words, a small model restates the observation. No fence or tag can start in it.
        "plan": f'("I need " | "I will ") [^`<\\[◁/\\n]{{1,{_MAX_PLAN_LENGTH}}} "\\n"{{1,2}}',
        # A small model would end every block with /done, and so give up after its first reply.
        "body": f'{timeout} (command "\\n"){{1,{lines}}} | "/done\\n"',
        "command": " | ".join(map(_command, commands)),
        "budget": '" ticks=" [1-9] [0-9]{0,5}',
        "text": r"[^` §\x00-\x1f\x7f] [^`§\x00-\x1f\x7f]{0,255}",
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
    budget = "budget?" if isinstance(command, SkillCommand) else ""
    return f"{_literal('/' + command.name)} {_arguments(command.arguments)} {targets} {budget}"


def _arguments(arguments: Sequence[Argument]) -> str:
    if not arguments:
        return ""
    first = arguments[0]
    if isinstance(first, RowsArgument):
        return _arguments(first.columns)
    if isinstance(first, IdListArgument):
        return f'" " ({" | ".join(_literal(each.name) for each in arguments)}) (" " block-id){{1,8}}'
    words = f'" " {_value(first)} {_arguments(arguments[1:])}'
    return words if first.default is None else f"({words})?"


def _value(argument: Argument) -> str:
    if isinstance(argument, NumberArgument):
        return _number(argument)
    if isinstance(argument, FlagArgument):
        return '("true" | "false")'
    if isinstance(argument, UuidArgument):
        return "uuid"
    if isinstance(argument, TextArgument):
        return "text"
    if isinstance(argument.default, str):
        return f"({argument.field} | {_literal(argument.default)})"
    return argument.field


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
    """A rule for each field of an `IdArgument`."""
    rules = vanilla()

    def ids(names: Iterable[str]) -> str:
        return f'"minecraft:"? ({_prefix_tree(sorted(map(short, names)))})'

    return {
        "item": f'{ids(each.name for each in rules.items)} | "#" {ids(rules.items.tags)}',
        "block": f'block-id | "#" {ids(rules.blocks.tags)}',
        "block-id": ids(each.name for each in rules.blocks),
        "mob": ids(each.name for each in rules.entities),
        "food": "item",
        "crop": "block",
        **{field: " | ".join(map(_literal, words)) for field, words in CHOICES.items()},
    }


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
