"""Reads tool calls that arrive as text, because the server did not recognise the model's markup.

Only markup that is understood from start to end becomes calls. For the rest the model is asked again.
"""

import json
import re
from contextlib import suppress
from typing import Any

from gymcraft.providers.tool_calls import DECODER, MAX_STREAMED_CALLS, RawCall, Schemas, types_of
from gymcraft.util.types import Json

_MAX_LENGTH = 1_000_000
_NAME = r"(?P<name>[\w.-]{1,80})"
_PREFIX = r"(?:[|｜]{1,2} ?DSML ?[|｜]{1,2} ?|\w{1,16}:)?"
_TOKEN = r"<[|｜][\w▁]{1,40}[|｜]>"
# What stands around and between calls.
_WRAPPING = re.compile(
    rf"(?:\s|</?{_PREFIX}(?:tool_?calls?|function_?calls?|calls)>|</function>|\[/?TOOL_CALLS?\]|</s>|```|;"
    rf"|<\|start\|>assistant|<\|channel\|>(?:commentary|analysis)|function(?=<｜tool▁sep)|{_TOKEN})*+",
    re.IGNORECASE,
)
# DeepSeek V3, Kimi, Mistral, Llama and gpt-oss: a name, and then the arguments as JSON.
_NAME_BEFORE_JSON = re.compile(
    rf"(?:<function=|to=)?{_NAME}(?::\d+)?>?(?:\s|{_TOKEN}|\[ARGS\]|```|json|commentary)*+(?=\{{)"
)
# Qwen3-Coder, DeepSeek V4 and MiniMax: an element for the call, and one for each argument.
_ELEMENT = re.compile(rf'<{_PREFIX}(?:function=|(?:invoke|function) name=)"?{_NAME}"?>')
_ELEMENT_END = re.compile(rf"\s*</{_PREFIX}(?:function|invoke)>")
_PARAMETER = re.compile(
    rf'\s*<{_PREFIX}parameter(?:=| name=)"?{_NAME}"?(?: string="(?P<string>true|false)")?>'
    rf"\n?(?P<value>.*?)\n?</{_PREFIX}parameter>",
    re.DOTALL,
)
# GLM: a name, and then keys and values.
_BARE_NAME = re.compile(rf"{_NAME}(?=\s*(?:<arg_key>|</tool_call>))")
_BARE_END = re.compile(r"\s*</tool_call>")
_PAIR = re.compile(rf"\s*<arg_key>{_NAME}</arg_key>\s*<arg_value>(?P<value>.*?)</arg_value>", re.DOTALL)


def read_calls(markup: str, schemas: Schemas) -> list[RawCall]:
    """The calls that the whole text consists of, or none."""
    calls: list[RawCall] = []
    at = 0
    try:
        while len(markup) <= _MAX_LENGTH and len(calls) <= MAX_STREAMED_CALLS:
            wrapping = _WRAPPING.match(markup, at)
            at = wrapping.end() if wrapping else at
            if at == len(markup):
                return calls
            found, at = _read_next(markup, at, schemas)
            calls += [RawCall(name=name, pieces=[json.dumps(arguments)]) for name, arguments in found]
    except (ValueError, RecursionError):
        pass
    return []


def unmarked_call_at(text: str, schemas: Schemas) -> int | None:
    """Where a call of one of these tools starts that has no markup, such as `give(item="egg")`."""
    names = "(?:{})".format("|".join(map(re.escape, schemas)))
    forms = (
        rf"""["'](?:name|tool|tool_name|function|action)["']\s?:\s?["'](?:functions\.)?{names}["']"""
        r"""(?=\s*,\s*["'](?:arguments|parameters|args|\w*input)["'])""",
        rf"(?<!`)(?:\bcall:|\bfunctions\.|\bdefault_api[.:]){names}\b|^Action: {names}$|^<{names}[ />]",
        rf"^[ \t]{{0,8}}\[?{names}(?:\(\s*(?:\w+ ?[=:]|[{{\[\"']|\)\]?$)|\s{{0,8}}\{{|\s{{0,8}}<arg_key>)",
        rf"^\[(?:Calling tool|Tool call):? {names}\b",
    )
    if found := re.search("|".join(forms), text, re.MULTILINE):
        starts = (text.find(mark, 0, found.start()) for mark in ("```", "[{", "{"))
        return min((each for each in starts if each >= 0), default=found.start())
    return 0 if _is_arguments(text, schemas) else None


def _is_arguments(text: str, schemas: Schemas) -> bool:
    """Whether the text is nothing but the arguments of a tool."""
    with suppress(ValueError, RecursionError):
        if isinstance(given := DECODER.decode(text.strip()), dict):
            return any(
                each.get("required") and {*each["required"]} <= given.keys() <= {*each.get("properties", ())}
                for each in schemas.values()
            )
    return False


def _read_next(text: str, at: int, schemas: Schemas) -> tuple[list[tuple[str, Json]], int]:
    if text[at] in "[{":
        value, end = DECODER.raw_decode(text, at)
        return [_from_object(each) for each in (value if isinstance(value, list) else [value])], end
    if head := _NAME_BEFORE_JSON.match(text, at):
        arguments, end = DECODER.raw_decode(text, head.end())
        return [(head["name"], arguments)], end
    for start, item, closing in ((_ELEMENT, _PARAMETER, _ELEMENT_END), (_BARE_NAME, _PAIR, _BARE_END)):
        if head := start.match(text, at):
            properties = schemas.get(head["name"], {}).get("properties", {})
            arguments, end = {}, head.end()
            while found := item.match(text, end):
                arguments[found["name"]], end = _value(found, properties.get(found["name"])), found.end()
            if closed := closing.match(text, end):
                return [(head["name"], arguments)], closed.end()
    raise ValueError("not a tool call")


def _from_object(value: Any) -> tuple[str, Json]:
    if isinstance(value, dict) and isinstance(value.get("function"), dict):
        value = value["function"]
    if isinstance(value, dict) and isinstance(name := value.get("name") or value.get("tool_name"), str):
        rest = value.keys() - {"name", "tool_name", "id", "tool_call_id", "type"}
        if not rest:
            return name, {}
        if rest in ({"arguments"}, {"parameters"}):
            return name, value[rest.pop()]
    raise ValueError("not a tool call")


def _value(found: re.Match[str], schema: Any) -> Any:
    """These formats put no quotes around a string, so the schema tells it from JSON."""
    is_string = found.groupdict().get("string")
    if is_string == "false" or (not is_string and types_of(schema) - {"null"} != {"string"}):
        with suppress(ValueError):
            return DECODER.decode(found["value"].strip())
    return found["value"]
