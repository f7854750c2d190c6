"""Replaces a file's passwords and tokens with numbered placeholders, and restores them on writing."""

import bisect
import re
from collections.abc import Callable, Sequence

from gymcraft.assistant.configs.entries import ConfigEntry, ConfigKey, format_key
from gymcraft.assistant.job import RefusedError
from gymcraft.assistant.safety.secret_detection import Secret, names_in, secrets_in

_PLACEHOLDER = re.compile(r"""(["']?)<hidden-(\w{1,6})>\1""")


class Secrets:
    """The secrets in a text. Without `entries`, anything that looks like a secret setting is hidden."""

    def __init__(self, text: str, entries: Sequence[ConfigEntry] | None) -> None:
        self._text, self._is_parsed = text, entries is not None
        self._has_only_lines = self._is_parsed and not entries  # as a pack's file has
        self._found: list[Secret] = []
        overlapping = secrets_in(text, entries)
        for each in sorted(overlapping, key=lambda each: (each.start, -each.end, not each.is_whole)):
            if not self._found or each.start >= self._found[-1].end:
                self._found.append(each)
            elif each.end > self._found[-1].end:
                self._found[-1] = self._found[-1]._replace(end=each.end)
        self._marks = {str(number): each for number, each in enumerate(self._found, 1)}
        sharing: dict[int, set[ConfigKey]] = {}  # YAML aliases give one value several keys
        self._holders: dict[ConfigKey, set[ConfigKey]] = {(): {()}}
        for entry in entries or ():
            if entry.is_single and entry.key:
                self._holders[entry.key] = sharing.setdefault(entry.start, set())
                sharing[entry.start].add(names_in(entry.key))

    def shown(self, start: int = 0, end: int | None = None) -> str:
        return self._hide({each.start: mark for mark, each in self._marks.items()}, start, end)

    def restore(
        self, marked: str, read: Callable[[str], Sequence[ConfigEntry] | None], *, keep_all: bool
    ) -> tuple[str, str]:
        """Puts the secrets back into a rewritten text. Returns it, and a version that is safe to show."""
        text, places = self._fill(marked)
        kept = {mark for _, _, mark in places}
        for mark, old in self._marks.items():
            if keep_all and mark not in kept and (old.key or not self._is_parsed):
                raise RefusedError(
                    f"this would lose the secret in {format_key(old.key) or 'the file'}; "
                    f"keep <hidden-{mark}> as it is, or change that one key with key and value"
                )
        after = Secrets(text, read(text))
        labels = {}
        for start, end, mark in places:
            old, new = self._marks[mark], after._secret_covering(start, end)
            old_prefix = _line_prefix(self._text, old.start)
            has_moved = self._has_only_lines and _line_prefix(text, start) != old_prefix
            if not new or has_moved or (self._is_parsed and after._holders[new.key] - self._holders[old.key]):
                where = format_key(old.key) or "its line"
                raise RefusedError(f"<hidden-{mark}> must stay where it was, in {where}; nothing was written")
            if new.end - new.start <= end - start + 2:  # else the owner should see that it is not the same
                labels[new.start] = mark
        # A new value with spaces may be commands or further settings, so the owner must see it.
        fresh = (text[each.start : each.end] for each in after._found if each.start not in labels)
        return text, marked if any(re.search(r"\s", each) for each in fresh) else after._hide(labels)

    def _fill(self, marked: str) -> tuple[str, list[tuple[int, int, str]]]:
        text, places, at = "", [], 0
        for found in _PLACEHOLDER.finditer(marked):
            if not (secret := self._marks.get(found[2])):
                raise RefusedError(f"this file has no <hidden-{found[2]}>; read it again")
            quote, source = "" if secret.is_whole else found[1], self._text[secret.start : secret.end]
            text += marked[at : found.start()] + quote
            places.append((len(text), len(text) + len(source), found[2]))
            text, at = text + source + quote, found.end()
        return text + marked[at:], places

    def _secret_covering(self, start: int, end: int) -> Secret | None:
        index = bisect.bisect(self._found, start, key=lambda each: each.start)
        return self._found[index - 1] if index and end <= self._found[index - 1].end else None

    def _hide(self, labels: dict[int, str], at: int = 0, end: int | None = None) -> str:
        parts = []
        for each in self._found:
            if each.end > at and (end is None or each.start < end):
                first = self._text[each.start]
                quote = first if each.is_whole and first in "\"'" else ""
                label = labels.get(each.start, "new")
                parts += [self._text[at : each.start], f"{quote}<hidden-{label}>{quote}"]
                at = each.end
        return "".join(parts) + self._text[at:end]


def _line_prefix(text: str, at: int) -> str:
    """The text before that offset in its line."""
    return text[text.rfind("\n", 0, at) + 1 : at].strip()
