"""Separates a model's answer from the reasoning, tool calls and special tokens that a server left in it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Part = Literal["text", "reasoning", "call"]

_TAG = r"(?:\w{1,16}[:_])?(?:think(?:ing)?|thoughts?|reasoning(?:_scratchpad)?|scratchpad)"
_HEADER = r"(?:<\|start\|>assistant ?)?"  # of a message in gpt-oss's format
# The start and end of reasoning, in each family's spelling.
_REASONING = {
    "tag": (rf"<{_TAG}>", rf"</{_TAG}>"),
    "mistral": (r"\[THINK\]", r"\[/THINK\]"),
    "kimi": ("◁think▷", "◁/think▷"),
    "gemma": (r"<\|channel>(?:thought)?", r"<channel\|>"),
    "medgemma": ("<unused94>(?:thought)?", "<unused95>"),
    "cohere": (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    "openthinker": (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    "apertus": (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    "harmony": (
        rf"{_HEADER}<\|channel\|>analysis(?! to=)(?:<\|message\|>)?|<\|think\|>",
        rf"{_HEADER}<\|channel\|>final(?:<\|message\|>)?|assistantfinal",
    ),
}
CALL_START = (
    r"<(?:\w{1,16}:)?(?:tool_?calls?|function_?calls?|tool_use|tool_code)>"
    r"|<function=|<(?:function|invoke) name="
    r"|<[|｜]{1,2} ?(?:DSML|tool[_▁]call|python_(?:tag|start)|START_ACTION|action_start|FunctionCall)"
    r"|\[TOOL_(?:CALLS?|REQUEST)\]"
    rf"|{_HEADER}(?:<\|channel\|>\w{{1,12}} )?to=functions\.|<\|channel\|>commentary ?(?=<\|constrain)"
)
# The model failed to stop, and writes the other side of the conversation.
_OTHER_TURN = (
    r"(?:<\|im_start\|>|<start_of_turn>|<\|turn>|<\|start_header_id\|>|<\|start\|>)(?:user|system|tool)"
    r"|<[|｜](?:user|observation)[|｜]>"
)
_TOKEN = (
    r"(?:<\|im_start\|>|<start_of_turn>|<\|turn>|<\|start_header_id\|>|<\|start\|>|<\|begin\|>)"
    r"(?:assistant|model)|<\|channel\|>commentary|<[|｜][\w▁]{1,40}[|｜]>|<turn\|>|<(?:start|end)_of_turn>"
    rf"|<(?:seed:)?(?:eos|bos)>|<pad>|\[e~\[|<{_TAG} ?/>|</s>(?=\s{{0,8}}\Z)"
)
_MARKERS = "|".join(
    [
        *(f"(?P<open_{name}>{start})|(?P<close_{name}>{end})" for name, (start, end) in _REASONING.items()),
        f"(?P<call>{CALL_START})|(?P<turn>{_OTHER_TURN})|(?P<token>{_TOKEN})",
        "(?P<wrapper></?(?:answer|response|final)>)",
    ]
)
_MARKER = re.compile(rf"(?=[<\[◁]|to=|assistantf)(?:{_MARKERS})", re.IGNORECASE)  # the lookahead is for speed
_LONGEST_MARKER = 100
_MARKER_START = re.compile(
    r"<(?![\s\d])(?:[^>]*\Z|[|｜]|unused|start_of|/s>)|◁|\[(?=/?[Tt][HhOo]|e~|/?[Tte]?\Z)|\bto=|assistantf"
)
_MID_SENTENCE = re.compile(r"""(?:[\w,] |(?<!`)`|["'“‘(（])\Z""")
_QUOTED = re.compile(r"(?<!`)`\Z")


class Piece(NamedTuple):
    """After "retract", all earlier text has turned out to be reasoning."""

    kind: Literal["text", "reasoning", "call", "retract"]
    text: str


class MarkupSplitter:
    """Splits a reply as it streams in, wherever its chunks end.

    A reasoning tag in a line that starts with a slash is a part of that command. With `allows_mentions`, so
    is one in mid-sentence or in quotes. With `finds_calls`, all from the start of a tool call is set apart.
    """

    def __init__(self, *, allows_mentions: bool = False, finds_calls: bool = False) -> None:
        self._allows_mentions, self._finds_calls = allows_mentions, finds_calls
        self._parts: dict[Part, list[str]] = {"text": [], "reasoning": [], "call": []}
        self._state: Part = "text"
        self._held = ""  # may be the start of a marker
        self._family = ""  # of the open reasoning
        self._line_start, self._before = "", ""  # the first and last characters of the text's current line
        self._was_mentioned = self._has_ended = self._is_wrapped = False
        self.opening = ""  # the tag of reasoning that has not been closed

    def whole(self, part: Part) -> str:
        return "".join(self._parts[part])

    def add(self, text: str, *, is_last: bool = False) -> list[Piece]:
        return list(self._split(text, is_last))

    def _split(self, text: str, is_last: bool) -> Iterator[Piece]:
        text, at = self._held + text, 0
        end = len(text) if is_last else _safe_end(text)
        for marker in _MARKER.finditer(text):
            if marker.start() >= end:
                break
            yield from self._write(text[at : marker.start()])
            yield from self._mark(marker.lastgroup or "", marker[0])
            at = marker.end()
        yield from self._write(text[at:end])
        self._held = text[max(at, end) :]

    def _mark(self, name: str, marker: str) -> Iterator[Piece]:
        kind, _, family = name.partition("_")
        if family == "tag":  # <think> may be closed by </thinking>, but not by </thought>
            family = re.findall("think|thought|scratchpad|reasoning", marker.lower())[-1]
        if self._has_ended:
            return
        if self._state == "reasoning":
            ends_message = self._family == "harmony" and (kind == "call" or marker == "<|end|>")
            if (kind, family) != ("close", self._family) and not ends_message:
                yield from self._write("" if kind == "token" else marker)
                return
            self._state, self.opening = "text", ""
            if kind != "call":
                return
        if kind == "turn":
            self._has_ended = True
        elif kind in ("open", "close"):
            yield from self._mark_reasoning(kind, family, marker)
        elif self._state == "call":
            yield from self._write(marker)
        elif kind == "call" and self._finds_calls and not _QUOTED.search(self._before):
            self._state = "call"
            yield from self._write(marker)
        elif kind == "wrapper":
            self._is_wrapped |= not self._parts["text"]
            yield from self._write("" if self._is_wrapped else marker)
        elif kind == "call":
            yield from self._write(marker)

    def _mark_reasoning(self, kind: str, family: str, marker: str) -> Iterator[Piece]:
        is_command = self._state == "text" and self._line_start == "/"
        if kind == "open":
            is_mention = self._allows_mentions and "|" not in marker and _MID_SENTENCE.search(self._before)
            if is_command or is_mention or self._state == "call":
                self._was_mentioned = not is_command
                yield from self._write(marker)
            else:
                self._state, self._family, self.opening = "reasoning", family, marker
        elif is_command or self._was_mentioned or (self._allows_mentions and _QUOTED.search(self._before)):
            self._was_mentioned = False
            yield from self._write(marker)
        else:  # some chat templates write the opening tag themselves
            thought = self.whole("text") + self.whole("call")
            self._parts["text"], self._parts["call"], self._state = [], [], "text"
            self._line_start = self._before = ""
            if thought:
                self._parts["reasoning"].append(thought)
                yield Piece("retract", thought)

    def _write(self, text: str) -> Iterator[Piece]:
        if self._state == "text" and not self._parts["text"]:
            text = text.lstrip()
        if not text or self._has_ended:
            return
        if self._state == "text":
            _, line_end, line = text.rpartition("\n")
            self._line_start = ("" if line_end else self._line_start) or line.lstrip()[:1]
            self._before = (self._before + text[-2:])[-2:]
        self._parts[self._state].append(text)
        yield Piece(self._state, text)


def _safe_end(text: str) -> int:
    """Where a marker may start whose end has not arrived yet."""
    if start := _MARKER_START.search(text, max(0, len(text) - _LONGEST_MARKER)):
        return start.start()
    return len(text.removesuffix("assistant"))
