"""The action block that ends a model's reply."""

import re
from collections.abc import Iterable

from gymcraft.util.errors import BadInputError

FENCE = "```"
OPENING = f"{FENCE}gymcraft-action"

MAX_REPLY_LENGTH = 2_000_000
MAX_BLOCK_LENGTH = 100_000

# Command lines are matched only to skip them: in `/send_chat <think>` the tag is plain text.
_THINKING = re.compile(
    r"(?P<command>^[ \t]*/[^\n]*)|<think>.*?(?:</think>|(?P<unclosed>\Z))|</think>", re.M | re.S
)
_END_OF_OPENING = re.compile(r"[ \t]*\r?\n")


def format_reply(narrative: str, lines: Iterable[str]) -> str:
    return "\n".join([*filter(None, [narrative]), OPENING, *lines, FENCE])


def split_reply(reply: str) -> tuple[str, list[str]]:
    """The narrative and the lines of the action block."""
    if len(reply) > MAX_REPLY_LENGTH:
        raise BadInputError(f"The reply is longer than {MAX_REPLY_LENGTH} characters.")
    text, still_thinking = _without_thinking(reply)
    narrative, opening, rest = text.partition(OPENING)
    if not opening and still_thinking:
        raise BadInputError(f"The reply ends inside <think>. Close it, then write the {OPENING} block.")
    if not opening:
        raise BadInputError(f"The reply has no action block. End it with a block that starts with {OPENING}.")
    if OPENING in rest:
        raise BadInputError(f"The reply has {OPENING} more than once. Put all commands in one block.")
    if not (line_end := _END_OF_OPENING.match(rest)):
        raise BadInputError(f"Nothing may follow {OPENING} on its line. Start the commands on the next line.")
    block = rest[line_end.end() :].rstrip()
    if not block.endswith(FENCE):
        if FENCE in block:
            raise BadInputError(f"Text follows the action block. The closing {FENCE} must end the reply.")
        raise BadInputError(f"The action block is not closed. End it with {FENCE}.")
    if len(block) > MAX_BLOCK_LENGTH:
        raise BadInputError(f"The action block is longer than {MAX_BLOCK_LENGTH} characters.")
    return narrative.rstrip(), block.removesuffix(FENCE).splitlines()


def _without_thinking(reply: str) -> tuple[str, bool]:
    """What is left of the reply, and whether it ends inside <think>."""
    kept: list[str] = []
    start = 0
    for found in _THINKING.finditer(reply):
        if found["command"]:
            continue
        kept.append(reply[start : found.start()])
        start = found.end()
        if found["unclosed"] is not None:
            return "".join(kept), True
        if found[0] == "</think>":
            kept.clear()  # some chat templates write the opening tag themselves
    return ("".join(kept) + reply[start:]).lstrip() if start else reply, False
