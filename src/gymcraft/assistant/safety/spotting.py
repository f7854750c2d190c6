"""Spots secrets: by the name of their key, and by their own shape."""

import bisect
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gymcraft.assistant.configs import plain_format
from gymcraft.assistant.configs.entries import Entry, Key

_WORD = (
    r"(?:pass(?:word|wd|phrase|code)|pwd|secret|token|credential|web_?hook|authorization|密码|密钥|令牌|口令"
    r"|(?:api|access|private|secret|licen[cs]e|auth|encryption|signing|app|client|server)[-_. ]?key"
    r"|(?<![a-z])(?:pass|pw|dsn|salt(?=\W*$)))"
)
_NAMED = re.compile(rf"{_WORD}s?(?![a-z])")
_ENDS = re.compile(rf"{_WORD}(s?)$")
_MAYBE = re.compile(r"(?<![a-z])(keys?|auth)$")  # a secret only where its value looks random
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z0-9+/=_-]{16,}")

# What is a secret wherever it stands. Each has one group: the part to hide.
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"""(?<=:)\\?/\\?/([^\s/@"']{0,200}:[^\s"']{1,200}|[^\s/@"']{1,200})@(?=[\w\[])""",
        r"""(?i)(?:/webhooks?|hooks\.slack\.com|/bot\\?/v2\\?/hook)\\?/([\w/\\-]{8,})""",
        r"""(?i)(?:pass(?:word|wd)?|pwd|secret|token|api[-_]?key|[?&](?:key|sig|sign|auth))=([^\s&;"',]+)""",
        r"""\b(?:Bearer|Basic) ((?=[\w.~+/=-]{0,40}[\d=])[\w.~+/=-]{12,})""",
        r"""(?<![\w-])((?:sk-|gh[pousr]_|github_pat_|xox[abp]-|AKIA|AIza)[\w-]{16,})""",
        r"""(?<![\w-])((?:eyJ[\w-]{8,}|[MNO][\w-]{22,27})\.[\w-]{6,}\.[\w-]{20,})""",  # JWT, Discord
        r"""(?:/bot|(?<!\w))(\d{8,10}:[\w-]{35})(?![\w-])""",  # Telegram
        r"""-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----([^-]+)""",
        r"""(<hidden-\w{1,6}>)""",  # so that a file which has such a mark keeps it
    )
]
_ANCHORED = re.compile(r": &\w+ +(\S.*)")  # in broken YAML, a password may be its alias
_COMMENT = re.compile(r"(?:#|//|^[ \t]*[!;]).*|/\*(?s:.*?)\*/", re.MULTILINE)
_SETTING = re.compile(
    r"""(?<![\w.-])([\w.-]{1,80}(?: [Kk]ey)?)["']?(?:[ \t]*[:=：]| +is\b:?| +(?=["'{]|<\n))[ \t]*"""
)
_VALUE = re.compile(r'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:[^"\\\n]|\\.)*"|\[[^\]]*\]|(?:.*\\\n)*.*''')


class Secret(NamedTuple):
    start: int
    end: int
    key: Key = ()  # of the value that it is or stands in
    is_whole: bool = False  # it is a value, with its quotes


def names_secrets(name: str) -> bool:
    """Whether all that a table or file of this name holds is secret."""
    return bool(_ENDS.search(_words(name)))


def without_tokens(command: str) -> str:
    """Hides only what is a secret by its shape, so that the rest of a command can still be read."""
    for shape in _SHAPES:
        for found in reversed(list(shape.finditer(command))):
            command = f"{command[: found.start(1)]}<hidden>{command[found.end(1) :]}"
    return command


def secrets_in(text: str, entries: Sequence[Entry] | None) -> Iterator[Secret]:
    values = sorted((each for each in entries or () if each.is_single), key=lambda each: each.start)
    for shape in _SHAPES:
        for found in shape.finditer(text):
            index = bisect.bisect(values, found.start(1), key=lambda each: each.start)
            is_in_value = index and found.start(1) < values[index - 1].end
            yield Secret(*found.span(1), values[index - 1].key if is_in_value else ())
    if entries is None:
        yield from _settings(text, 0, len(text))
        yield from (Secret(each.start, each.end) for each in plain_format.entries(text) if _is_secret(each))
        yield from (Secret(*found.span(1)) for found in _ANCHORED.finditer(text))
        return
    yield from (Secret(each.start, each.end, each.key, True) for each in values if _is_secret(each))
    starts, ends = [*(each.start for each in values), len(text)], [0, *(each.end for each in values)]
    for after, before in zip(ends, starts, strict=True):
        for comment in _COMMENT.finditer(text, after, before):
            yield from _settings(text, *comment.span())


def _is_secret(entry: Entry) -> bool:
    if isinstance(entry.value, bool) or entry.value in (None, "", "true", "false"):
        return False
    *tables, name = names_in(entry.key) or ("",)
    value, words = str(entry.value), _words(name)
    if re.fullmatch(r"-?[\d.]+", value):  # a PIN, but not max_tokens or token_price
        ending = _ENDS.search(words)
        return bool(ending and (not ending[1] or len(value) > 5 or isinstance(entry.key[-1], int)))
    is_random_key = bool(_MAYBE.search(words) and _RANDOM.fullmatch(value))
    return bool(_NAMED.search(words)) or is_random_key or any(map(names_secrets, tables))


def _settings(text: str, at: int, end: int) -> Iterator[Secret]:
    """Each `password = x` of a comment, or of a text that no parser understands."""
    while found := _SETTING.search(text, at, end):
        at, words = found.end(), _words(found[1])
        if not (_NAMED.search(words) or _MAYBE.search(words)):
            continue
        source = value[0].rstrip() if (value := _VALUE.match(text, at, end)) else ""
        if re.fullmatch(r"[|>][-+]?|[{<(\[]?", source) and _NAMED.search(words):
            source = _block(text, at, end)
        plain = source.rstrip(",").strip("\"'")
        if _is_secret(Entry((found[1],), 0, 0, plain)):
            yield Secret(at, at + len(source), (), bool(re.fullmatch(r"""(["']).*\1""", source)))
            at += len(source)


def _block(text: str, at: int, end: int) -> str:
    """The rest of the line, and the lines that are indented under it."""
    line = text[text.rfind("\n", 0, at) + 1 : at]
    indent = len(line) - len(line.lstrip())
    found = re.compile(rf".*(?:\n+(?:[ \t]{{{indent + 1}}}|[ \t]*- ).*)*").match(text, at, end)
    return found[0].rstrip() if found else ""


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().replace("pass_word", "password")


def names_in(key: Key) -> tuple[str, ...]:
    return tuple(part for part in key if isinstance(part, str))
