"""YAML with values that lack the quotes they need, with stray tabs, or with several documents."""

import re

from gymcraft.assistant.configs import yaml_format
from gymcraft.assistant.configs.entries import ConfigEntry

_NEEDS_QUOTES = re.compile(
    r"""[%@`,\]}]
      | [|>](?![-+0-9]*+\s*+(?:\#|$))
      | (?:'(?:[^']|'')*+' | "(?:[^"\\]|\\.)*+" | \[[^][{}"']*+\] | \{[^][{}"']*+\}) \s*+ [^\s\#:]
      | "(?:[^"\\]|\\[0abtnvfre "/\\N_LP]|\\x[0-9a-fA-F]{2}|\\[uU][0-9a-fA-F]{4})*+\\.+"$
      | [^\s"'\[{&!\#:][^\t:]*+\t
    """,
    re.VERBOSE,
)
# After a dash, these begin a list or a table.
_NEEDS_QUOTES_AFTER_KEY = re.compile(r"""[-?:](?:\s|$)|[^"'\[{&!#].*:(?:\s|$)|[\[{][\w%-]*+[\]}]:""")
_COLOUR_CODE = re.compile(r"&(?![\w-]+(?:\s+[\"'\[{|>!#].*)?$)[0-9a-fk-or#]")
_STRAY_TABS = re.compile(r"(?m)(?<![ \t])[ \t]++(?=#|$)|^ *+(?:-|[\w.-]++:)[ \t]++")


def entries(text: str) -> list[ConfigEntry]:
    anchors, aliases = (set(re.findall(rf"(?<![^\s\[{{,]){sign}([\w-]+)", text)) for sign in ("&", r"\*"))

    def find_unquoted(rest: str, is_after_key: bool) -> str:
        value = re.split(r"\s#", rest, maxsplit=1)[0].rstrip()
        name = re.split(r"[^\w-]", value[1:], maxsplit=1)[0]
        if value.startswith("*"):
            return "" if name in anchors else value
        if value.startswith("&"):
            return value if _COLOUR_CODE.match(value) and name not in aliases else ""
        if _NEEDS_QUOTES.match(value) or (is_after_key and _NEEDS_QUOTES_AFTER_KEY.match(value)):
            return value
        return ""

    spaced = _STRAY_TABS.sub(lambda found: found[0].replace("\t", " "), text)
    return yaml_format.entries(spaced, find_unquoted)
