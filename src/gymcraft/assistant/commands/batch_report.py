"""Tells what came of a batch of commands, in the room that a result has."""

import re
from collections import defaultdict
from itertools import groupby

from gymcraft.assistant.commands.batch import BatchResult

_WIDTHS = (100_000, 2000, 1000, 600, 400, 250, 160, 100)


def report(commands: list[str], batch: BatchResult, room: int) -> str:
    """Commands go by their numbers. As room runs out, successes give way first."""
    head, foot = _head(commands, batch), _notes(commands, batch, room)
    if batch.remarks:
        foot.insert(0, _cut("\n".join(batch.remarks), room // 3 if len(commands) > 1 else room // 2))
    if len(commands) == len(batch.done) == 1:
        only = batch.done[0]
        return "\n".join(
            [_cut("failed: " * (not only.ok) + only.text, room - sum(len(each) + 1 for each in foot)), *foot]
        )
    room -= sum(len(each) + 1 for each in head + foot)
    for alike in (False, True):
        failures, successes = _groups(batch, False, alike), _groups(batch, True, alike)
        for width in _WIDTHS:
            lines = [_line(each, commands, batch, width) for each in sorted(failures + successes)]
            if len("\n".join(lines)) <= room:
                return "\n".join(head + lines + foot)
    lines, groups = [], failures + successes
    for group in groups:
        line = _line(group, commands, batch, _WIDTHS[-1] if batch.done[group[0]].ok else _WIDTHS[-2])
        if len("\n".join([*lines, line])) > room * 0.8 - 40:
            break
        lines.append(line)
    failed = sorted(at for group in failures[len(lines) :] for at in group)
    rest = f"Also failed: {_numbers(failed)}" if failed else "The others succeeded."
    return "\n".join([*head, *lines, _cut(rest, max(30, room - len("\n".join(lines)) - 1)), *foot])


def _head(commands: list[str], batch: BatchResult) -> list[str]:
    head = [f"{sum(each.ok for each in batch.done)} of {len(commands)} succeeded."]
    if left := list(range(len(batch.done), len(commands))):
        head.append(f"Not run: {_numbers(left)}, since {_cut(batch.ending, 200)}")
    return head


def _notes(commands: list[str], batch: BatchResult, room: int) -> list[str]:
    sharers = defaultdict(list)
    for at, each in enumerate(batch.done):
        if each.note:
            sharers[each.note].append(at)
    notes = [
        note if len(commands) == 1 else f"{_cut(_numbers(ats), 60)}: {note}" for note, ats in sharers.items()
    ]
    return [f"({_cut('; '.join(notes), room // 3)})"] * bool(notes)


def _groups(batch: BatchResult, ok: bool, alike: bool) -> list[list[int]]:
    """Of the commands with the same text, or if `alike` with the same but for its numbers."""
    groups = defaultdict(list)
    for at, each in enumerate(batch.done):
        if each.ok == ok:
            groups[re.sub(r"-?[0-9.]+", "0", each.text) if alike else each.text].append(at)
    return list(groups.values())


def _line(group: list[int], commands: list[str], batch: BatchResult, width: int) -> str:
    first = batch.done[group[0]]
    text = _cut(" ".join(first.text.split("\n")), width)
    example = "such as " * any(batch.done[at].text != first.text for at in group)
    failure = "" if first.ok else " failed" + f" (`{_cut(commands[group[0]], 30)}`)" * (len(group) == 1)
    return f"{_numbers(group)}{failure}: {example}{text}"


def _numbers(places: list[int]) -> str:
    runs = (
        [at + 1 for _, at in run] for _, run in groupby(enumerate(places), lambda pair: pair[1] - pair[0])
    )
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _cut(text: str, width: int) -> str:
    mark = "... [cut; ask for a part]" if width > 200 else "..."
    return text if len(text) <= width else text[: width - len(mark)] + mark
