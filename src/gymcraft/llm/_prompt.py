"""The default system prompt. It only covers the commands that the task offers."""

from collections.abc import Mapping, Sequence
from typing import Any

from gymcraft.llm._reply import FENCE, OPENING

_RULES = """\
Rules
- Commands run in order. The first that fails stops the rest, and nothing is undone.
- You see the world again only after the whole block. Use only ids and positions that you have seen."""
_SENSES = (
    "x is east, y is up, z is south. Your position is that of your feet; your eyes are about 1.6 higher.",
    "Lists show only the nearest things. A block that is not listed may still be there.",
)

# Each is shown when its command is available.
_TIPS = {
    "break_block": "You reach blocks up to 4.5 away. Check a block's distance, and walk closer first.",
    "pick_up_item": "After mining, find the drop under items in the next observation, and pick it up.",
    "open_menu": "Your items show only while a menu is open. It stays open while you work nearby.",
    "move_menu_item": (
        "Slot 0 is your main hand; slots of category container are your backpack. To use a tool, move it to "
        "slot 0, after moving away what is there.\n"
        "- To craft, move each ingredient to its menu/crafting/input slot (1a is top left, 1b is right of "
        "it, 2a is below it), then move menu/crafting/result to an empty backpack slot. Your own grid is "
        "2x2; for 3x3, place a crafting table and open it. Take slot ids and the session from the latest "
        "observation."
    ),
}

_EXAMPLES = ("/move_to 10.5 64 -3.5 2", "/break_block 10 64 -4", "/step_move 1 0", "/jump", "/noop")

_TEAM = """\
[agents]
You are {name}, one of {count} agents in this world. Under entities, the others are: {others}.
- All agents act in the same ticks, and time stands still while any of them thinks.
- Everybody reads what you say with /send_chat, in the chat of their next observation. They see nothing else \
of your replies, nor your inventory.
- To wait for another agent, use /wait if you have it, or else many /noop lines. 20 ticks are a second."""


def with_team(task: str, info: Mapping[str, Any]) -> str:
    """In a world of several agents, the task is followed by who is who."""
    if not isinstance(agents := info.get("agents"), Mapping):
        return task
    name = info.get("agent")
    others = ", ".join(f"{other} with entity_id={agents[other]}" for other in agents if other != name)
    return f"{task}\n\n" + _TEAM.format(name=name, count=len(agents), others=others)


def world_rules(action_names: Sequence[str]) -> list[str]:
    return [f"- {rule}" for rule in (*_SENSES, *(tip for name, tip in _TIPS.items() if name in action_names))]


def default_prompt(action_names: list[str], command_reference: str) -> str:
    examples = [line for line in _EXAMPLES if line.split()[0][1:] in action_names][:2]
    rules = [_RULES, *world_rules(action_names)]
    example = "\n".join([OPENING, *(examples or ["/command arguments"]), FENCE])
    return format_prompt("a sentence or two", example, rules, command_reference)


def format_prompt(plan_length: str, example: str, rules: list[str], command_reference: str) -> str:
    """The layout of a system prompt, which is the same at every tier."""
    return "\n".join(
        [
            "You control a character in Minecraft. Complete the task, one turn at a time.",
            f"Each turn, read the observation, say your plan in {plan_length}, and end your reply with "
            "exactly one action block, one command a line, like this:",
            "",
            example,
            "",
            "Write no comments inside the block and nothing after it.",
            "",
            *rules,
            "",
            "Commands (<required>, [optional=default]; write values only, in this order)",
            command_reference,
        ]
    )
