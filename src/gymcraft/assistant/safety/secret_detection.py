"""Detects secrets by the name of their key and by the pattern of their value."""

import bisect
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gymcraft.assistant.configs import plain_format
from gymcraft.assistant.configs.entries import ConfigEntry, ConfigKey
from gymcraft.assistant.safety.secret_names import (
    mentions_secret,
    names_auth,
    names_key,
    names_pin,
    secret_ending,
)

# What a setting such as `auth` holds when it names a way to log in.
_AUTH_MODES = re.compile(
    r"(?i)none|null|on|off|yes|no|true|false|auto|default|(?:en|dis)abled?|required|optional|online|offline"
    r"|mojang|microsoft|floodgate|authme|basic|bearer|digest|password|token|oauth2?|ldap|plain|login"
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z0-9+/=_-]{16,}")

# Patterns that are secrets anywhere. Each has one group: the part to hide.
_SECRET_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"""(?<=:)\\?/\\?/([^\s/@"']{0,200}:[^\s"']{1,200}|[^\s/@"']{1,200})@(?=[\w\[])""",
        r"""(?i)(?:/webhooks?|hooks\.slack\.com|/bot\\?/v2\\?/hook)\\?/([\w/\\-]{8,})""",
        r"""(?i)[?&](?:key|sig|sign|auth)=([^\s&;"',]+)""",
        r"""\b(?:Bearer|Basic) ((?=[\w.~+/=-]{0,40}[\d=])[\w.~+/=-]{12,})""",
        r"""(?<![\w-])((?:sk-|gh[pousr]_|github_pat_|xox[abp]-|AKIA|AIza)[\w-]{16,})""",
        r"""(?<![\w-])((?:eyJ[\w-]{8,}|[MNO][\w-]{22,27})\.[\w-]{6,}\.[\w-]{20,})""",  # JWT, Discord
        r"""(?:/bot|(?<!\w))(\d{8,10}:[\w-]{35})(?![\w-])""",  # Telegram
        r"""-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----([^-]+)""",
        r"""(<hidden-\w{1,6}>)""",  # so that a file which has such a mark keeps it
    )
]
# A name and its value inside any text, as in an address or a command line: name=value, -Dname=value
# or --name value.
_PARAMETER = re.compile(r"""(?<![\w.-])(?:([\w.-]++)=|(--[\w.-]++) (?!-))""")
_PARAMETER_VALUE = re.compile(r"""[^\s&;"',]+""")
_ANCHORED = re.compile(r": &\w+ +(\S.*)")  # in broken YAML, a password may be its alias
_MISREAD = re.compile(r": +([&!#]\S+)\s*$")  # YAML takes it for an anchor, a tag or a comment
_COMMENT = re.compile(r"(?:#|//|^[ \t]*[!;]).*|/\*(?s:.*?)\*/", re.MULTILINE)
_SETTING = re.compile(
    r"""(?<![\w.-])([\w.-]{1,80}(?: [Kk]ey)?)["']?(?:[ \t]*[:=：]| +is\b:?| +(?=["'{]|<\n))[ \t]*"""
)
# A line of a name and a value with only spaces between them, as Redis has. It may be commented out.
_DIRECTIVE = re.compile(
    r"""(?m)^(?P<comment>[ \t]*+[#;!/]++)?[ \t]*+(?P<name>[\w.-]{1,80})[ \t]++(?![:=：{<])"""
    r"""(?P<value>\S++)(?P<rest>.*)"""
)
_VALUE = re.compile(r'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:[^"\\\n]|\\.)*"|\[[^\]]*\]|(?:.*\\\n)*.*''')


class Secret(NamedTuple):
    start: int
    end: int
    key: ConfigKey = ()  # the key of the value that contains it
    is_whole: bool = False  # it is a whole value, including its quotes


def names_secrets(name: str) -> bool:
    """Whether all that a table or file of this name holds is secret."""
    return secret_ending(name) is not None


def without_tokens(command: str) -> str:
    """Hides only the secrets that match a pattern, so that the rest of a command stays readable."""
    parts, shown_from = [], 0
    for start, end in sorted(_pattern_matches(command)):
        if start >= shown_from:
            parts += [command[shown_from:start], "<hidden>"]
        shown_from = max(shown_from, end)
    return "".join(parts) + command[shown_from:]


def secrets_in(text: str, entries: Sequence[ConfigEntry] | None) -> Iterator[Secret]:
    values = sorted((each for each in entries or () if each.is_single), key=lambda each: each.start)
    for start, end in _pattern_matches(text):
        index = bisect.bisect(values, start, key=lambda each: each.start)
        is_in_value = index and start < values[index - 1].end
        yield Secret(start, end, values[index - 1].key if is_in_value else ())
    if entries is None:
        yield from _settings(text, 0, len(text))
        yield from _directives(text, 0, len(text))
        guessed = plain_format.possible_entries(text)
        yield from (Secret(each.start, each.end) for each in guessed if _is_secret(each))
        yield from (Secret(*found.span(1)) for found in _ANCHORED.finditer(text))
        return
    yield from (Secret(each.start, each.end, each.key, True) for each in values if _is_secret(each))
    yield from _misread_values(text, values)
    starts, ends = [*(each.start for each in values), len(text)], [0, *(each.end for each in values)]
    for after, before in zip(ends, starts, strict=True):
        for comment in _COMMENT.finditer(text, after, before):
            yield from _settings(text, *comment.span())
            line_start = max(after, text.rfind("\n", after, comment.start()) + 1)
            yield from _directives(text, line_start, comment.end())


def _misread_values(text: str, values: Sequence[ConfigEntry]) -> Iterator[Secret]:
    """A password that lacks its quotes may leave its key empty."""
    for each in values:
        is_empty = each.value is None and each.start == each.end
        if is_empty and names_secrets(str(each.key[-1] if each.key else "")):
            line_end = text.find("\n", each.start)
            start, end = text.rfind("\n", 0, each.start) + 1, len(text) if line_end < 0 else line_end
            if found := _MISREAD.search(text, start, end):
                yield Secret(*found.span(1))


def _pattern_matches(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each. They may overlap."""
    for pattern in _SECRET_PATTERNS:
        for found in pattern.finditer(text):
            yield found.span(1)
    at = 0
    while parameter := _PARAMETER.search(text, at):
        at, name = parameter.end(), (parameter[1] or parameter[2]).removeprefix("-D")[-80:]
        if secret_ending(name) != "singular" and not names_auth(name):
            continue
        if value := _PARAMETER_VALUE.match(text, at):
            at = value.end()
            if _is_secret(ConfigEntry((name,), 0, 0, value[0])):
                yield value.span()


def _is_secret(entry: ConfigEntry) -> bool:
    if isinstance(entry.value, bool) or entry.value in (None, "", "true", "false"):
        return False
    *tables, name = names_in(entry.key) or ("",)
    value = str(entry.value)
    if re.fullmatch(r"-?[\d.]+", value):  # a PIN, but not max_tokens or token_price
        if secret_ending(name) == "plural":
            return len(value) > 5 or isinstance(entry.key[-1], int)
        return names_secrets(name) or (len(value) >= 4 and (names_auth(name) or names_pin(name)))
    return (
        mentions_secret(name)
        or (names_auth(name) and not _AUTH_MODES.fullmatch(value))
        or (names_key(name) and bool(_RANDOM.fullmatch(value)))
        or any(map(names_secrets, tables))
    )


def _directives(text: str, start: int, end: int) -> Iterator[Secret]:
    """Each line such as `requirepass x`. A comment such as `# Password settings` is left alone."""
    for found in _DIRECTIVE.finditer(text, start, end):
        name, rest = found["name"], found["rest"].strip()
        is_one_value = not rest or rest.startswith("#") or found["value"][0] in "\"'"
        is_prose = name.istitle() or not is_one_value
        if found["comment"] and is_prose:
            continue
        value = (found["value"] + found["rest"]).rstrip()
        if (names_secrets(name) or names_auth(name)) and _is_secret(ConfigEntry((name,), 0, 0, value)):
            yield Secret(found.start("value"), found.start("value") + len(value))


def _settings(text: str, at: int, end: int) -> Iterator[Secret]:
    """Each `password = x` of a comment, or of a text that no parser understands."""
    while found := _SETTING.search(text, at, end):
        at, name = found.end(), found[1]
        if not (mentions_secret(name) or names_auth(name) or names_key(name)):
            continue
        source = value[0].rstrip() if (value := _VALUE.match(text, at, end)) else ""
        if re.fullmatch(r"[|>][-+]?|[{<(\[]?", source):
            if not mentions_secret(name):  # a table such as `auth`, whose members have their own names
                continue
            source = _block(text, at, end)
        plain = source.rstrip(",").strip("\"'")
        if _is_secret(ConfigEntry((name,), 0, 0, plain)):
            yield Secret(at, at + len(source), (), bool(re.fullmatch(r"""(["']).*\1""", source)))
            at += len(source)


def _block(text: str, at: int, end: int) -> str:
    """The rest of the line, and the lines that are indented under it."""
    line = text[text.rfind("\n", 0, at) + 1 : at]
    indent = len(line) - len(line.lstrip())
    found = re.compile(rf".*(?:\n+(?:[ \t]{{{indent + 1}}}|[ \t]*- ).*)*").match(text, at, end)
    return found[0].rstrip() if found else ""


def names_in(key: ConfigKey) -> tuple[str, ...]:
    return tuple(part for part in key if isinstance(part, str))
