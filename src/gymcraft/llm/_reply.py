"""The action block that ends a model's reply."""

import re
from collections.abc import Iterable

from gymcraft.formats.model_markup import MarkupSplitter
from gymcraft.util.errors import BadInputError

FENCE = "```"
OPENING = f"{FENCE}gymcraft-action"

MAX_REPLY_LENGTH = 2_000_000
MAX_BLOCK_LENGTH = 100_000

_END_OF_OPENING = re.compile(r"[ \t]*\r?\n")


def format_reply(narrative: str, lines: Iterable[str]) -> str:
    return "\n".join([*filter(None, [narrative]), OPENING, *lines, FENCE])


def split_reply(reply: str) -> tuple[str, list[str]]:
    """The narrative and the lines of the action block."""
    if len(reply) > MAX_REPLY_LENGTH:
        raise BadInputError(f"The reply is longer than {MAX_REPLY_LENGTH} characters.")
    text, open_tag = _without_thinking(reply)
    narrative, opening, rest = text.partition(OPENING)
    if not opening and open_tag:
        raise BadInputError(f"The reply ends inside {open_tag}. Close it, then write the {OPENING} block.")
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


def _without_thinking(reply: str) -> tuple[str, str]:
    """What is left of the reply, and the reasoning tag that it ends inside, if any."""
    splitter = MarkupSplitter()
    splitter.add(reply, is_last=True)
    text = splitter.whole("text")
    return reply if text == reply.lstrip() else text, splitter.opening
