"""Takes the click events that can be read with certainty out of a text, so that their commands can be judged.

Whatever is left that mentions `run_command` still asks, so every doubt here leaves the text as it is.
"""

import re
from collections.abc import Callable

_MAX_DEPTH = 4
_STRING = r""" "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' """
_BARE = r"[\w\s.+:,;={}\[\]!-] | /(?![/*])"  # no comments, which lenient JSON allows
# Every quote opens or closes a whole key or value, so all parsers agree on where the strings are.
_WELL_QUOTED = re.compile(
    rf"(?: (?: \A | [{{\[,:=] ) \s*+ (?:{_STRING}) (?= \s*+ (?: [}}\],:=] | \Z ) ) | {_BARE} )*+", re.VERBOSE
)


def _key(names: str) -> str:
    return rf""" (?: {names} | "(?:{names})" | '(?:{names})' ) \s*+ : \s*+ """


_ACTION = rf"""{_key("action|type")} (?: run_command | ["'](?:minecraft:)?run_command["'] )"""
_COMMAND = _key("value|command")
_TOKEN = re.compile(
    rf"""(?<![\w.+-]) {_key("clickEvent|click_event|action")} \{{ \s*+
        (?: {_ACTION} \s*+,\s*+ {_COMMAND} (?P<last>{_STRING})
          | {_COMMAND} (?P<first>{_STRING}) \s*+,\s*+ {_ACTION}
        ) \s*+ \}}
    | (?P<string>{_STRING})""",
    re.VERBOSE,
)


def take_clicks(text: str, accept: Callable[[str], bool], depth: int = 0) -> str:
    """JSON, SNBT, an item or a block, without the click events whose command `accept` takes."""

    def replace(token: re.Match[str]) -> str:
        content = _unquote(token["string"] or token["first"] or token["last"])
        if content is None:
            return token[0]
        if token["string"]:
            rest = take_clicks(content, accept, depth + 1)
            return token[0] if rest == content else rest
        is_plain = content.isprintable() and "§" not in content  # a client drops the others before it sends
        return "" if is_plain and accept(content.removeprefix("/")) else token[0]

    if depth > _MAX_DEPTH or "run_command" not in text or not _WELL_QUOTED.fullmatch(text):
        return text
    return _TOKEN.sub(replace, text)


def _unquote(string: str) -> str | None:
    """None if it has an escape that versions or formats read differently."""
    if not set(re.findall(r"\\(.)", string)) <= {"\\", string[0]}:
        return None
    return re.sub(r"\\(.)", r"\1", string[1:-1])
