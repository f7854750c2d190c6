"""The system prompt of each tier. It only covers the commands that the task offers."""

import re

from gymcraft.agents.text.reply_parser import ReplyParser
from gymcraft.agents.text.skill_commands import SkillCommand, offered_commands
from gymcraft.agents.text.tiers import ASSISTED, RAW
from gymcraft.agents.text.view.local_map import LEGEND
from gymcraft.llm._commands import usage
from gymcraft.llm._prompt import default_prompt, format_prompt, world_rules
from gymcraft.llm._reply import format_reply
from gymcraft.protocol.actions import ACTIONS

_DONE_HELP = "/done - End the episode, as a last line. Only what the world shows counts, not your word."
_SENSES = (
    "x grows to the east, y upwards and z to the south. Your position is the cell of your feet, and your "
    "head is in the cell above.",
    "You can carry fewer than 30 stacks, and cannot pick up or craft more.",
    "You see up to 15 blocks far, but no blocks behind others. Of those that you have seen, the observation "
    "lists the nearest of each kind, with x3 for three close together.",
    f"The map has a sign for each block of ground around you, with north at the top. {LEGEND}",
    "Health and food go up to 20. If the world has walls, some observations give its lowest and highest "
    "cell.",
    "A tag such as #logs or #planks stands for any of its kind.",
    "Each milestone of the task is rewarded once, when you reach it. Some tasks also reward progress.",
)
_ON_YOUR_OWN = (
    "Nothing searches, tunnels, eats or fights for you. A command stops when you are hurt or a monster "
    "comes close, so that you can react. Health returns while your food is 18 or more."
)
_LOOKED_AFTER = "While a long command runs, you eat and defend yourself without being told."
_BLOCK_RULES = (
    "In place of each <...>, write a value. Take positions and ids from the latest observation.",
    "Commands run in order, and each gets one result line. The first that fails or is stopped cancels the "
    "rest, and nothing is undone.",
    "Time passes only while a command runs, at 20 ticks a second. A command stops when its ticks run out: "
    "the number in brackets below, unless you end its line with ticks=N.",
)
_REPLACEMENTS = {
    "move_to": "walk", "break_block": "dig", "set_block": "place", "use_item": "use", "attack_once": "fight",
    "set_attack_target": "fight", "pick_up_item": "collect", "drop_item": "drop", "open_menu": "open",
    "noop": "wait",
}  # fmt: skip
# The examples have placeholders, since a small model would send any real coordinates as its own move.
_EXAMPLES = {
    "dig": ("I need <item>, so I will dig the <block> at <x> <y> <z>.", ["/dig <x> <y> <z>"]),
    "walk": ("I will go to the <thing> at <x> <y> <z>.", ["/walk <x> <y> <z>"]),
}
_PLAIN_EXAMPLE = "<your plan>", ["/<command> <values>"]


def system_prompt(parser: ReplyParser, task: str) -> str:
    actions = parser.available_action_names()
    if parser.tier == RAW:
        return default_prompt(actions, command_reference(parser, task))
    offered = offered_commands(parser.tier, actions)
    example = next((each for name, each in _EXAMPLES.items() if name in offered), _PLAIN_EXAMPLE)
    rules = ["Rules", *(f"- {rule}" for rule in _BLOCK_RULES), *tier_rules(parser.tier, actions, task)]
    return format_prompt("a sentence", format_reply(*example), rules, command_reference(parser, task))


def tier_rules(tier: str, actions: list[str], task: str) -> list[str]:
    """How to read the observations, and what is done for the agent."""
    if tier == RAW:
        return world_rules(actions)
    rules = (*_SENSES, _ON_YOUR_OWN if tier == ASSISTED else _LOOKED_AFTER, *_task_rules(tier, actions, task))
    return [f"- {rule}" for rule in rules]


def command_reference(parser: ReplyParser, task: str) -> str:
    actions = parser.available_action_names()
    if parser.tier == RAW:
        return f"{parser.command_reference()}\n{_DONE_HELP}"
    lines = list(map(_help_line, offered_commands(parser.tier, actions).values()))
    for name in listed_actions(parser.tier, actions, task):
        lines.append(f"{usage(spec := ACTIONS[f'gymcraft:{name}'])} - {spec.help}")
    return "\n".join([*lines, _DONE_HELP])


def listed_actions(tier: str, actions: list[str], task: str) -> list[str]:
    """Every tier accepts the mod's commands. Above raw, one is listed only if nothing takes its place."""
    if tier == RAW or "open_menu" not in actions:
        return actions
    named = re.findall(r"/(\w+)", task)
    replaced = {"update_interesting_blocks", *_replacements(tier, actions)}
    return [name for name in actions if name in named and name not in replaced]


def _replacements(tier: str, actions: list[str]) -> dict[str, str]:
    commands = offered_commands(tier, actions)
    return {name: command for name, command in _REPLACEMENTS.items() if command in commands}


def _task_rules(tier: str, actions: list[str], task: str) -> list[str]:
    """A task's prompt is the same at every tier, so it may speak of the mod's commands."""
    named, rules = re.findall(r"/(\w+)", task), []
    swaps = [f"/{new} for /{old}" for old, new in _replacements(tier, actions).items() if old in named]
    if swaps and "open_menu" in actions:
        rules.append(f"The task names lower-level commands. Use {', '.join(swaps)}.")
    if re.search("slot|interesting", task):
        rules.append("You need no slot numbers, and need not choose interesting blocks.")
    return rules


def _help_line(command: SkillCommand) -> str:
    return f"{usage(command)} - {command.help}" + (f" ({command.ticks})" if command.ticks else "")
