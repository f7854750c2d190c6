"""The entry types of a conversation. Each entry is one line of its file."""

from dataclasses import dataclass, field
from typing import Any, Literal

from gymcraft.providers.replies import Usage

Message = dict[str, Any]
Ending = Literal["done", "stopped", "rounds", "failed", "interrupted"]


@dataclass(frozen=True)
class Asked:
    text: str
    id: str = ""  # of the request, as in the undo history; formats 1 and 2 have none, and no time
    time: float = 0


@dataclass(frozen=True)
class Replied:
    message: Message  # including tool calls, and any fields that the provider needs sent back
    reasoning: str = ""
    usage: Usage | None = None
    for_page: dict[str, str] | None = field(default=None, compare=False)  # if it is not the model's


@dataclass(frozen=True)
class Returned:
    call: str  # the tool call's id
    text: str
    ok: bool
    picture: str = ""  # a file name, for `pictures.read_picture`
    for_page: dict[str, str] | None = field(default=None, compare=False)  # by language, in place of `text`


@dataclass(frozen=True)
class Trimmed:
    start: int  # the first entry that the model is still shown


@dataclass(frozen=True)
class Ended:
    how: Ending  # "done" means that the model gave a final reply, whether or not it succeeded
    problem: str = ""  # with "done", a warning that something failed
    estimated_tokens: int = 0  # of the answers that were stopped, broke off or could not be used
    uncounted_replies: int = 0  # whole ones, for which the service gave no count
    for_page: dict[str, str] | None = field(default=None, compare=False)  # in place of `problem`


@dataclass(frozen=True)
class Damaged:
    """A line that cannot be read. It keeps its place in the file, so that it can be mended."""

    number: int
    line: bytes


ConversationEntry = Asked | Replied | Returned | Trimmed | Ended | Damaged

KINDS: dict[str, type[ConversationEntry]] = {
    "asked": Asked,
    "replied": Replied,
    "returned": Returned,
    "trimmed": Trimmed,
    "ended": Ended,
}


def fields_of(entry: ConversationEntry) -> dict[str, Any]:
    return {"kind": type(entry).__name__.lower(), **vars(entry)}
