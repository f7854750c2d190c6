"""Formats the results of a batch of commands within the size limit of a tool result."""

import re
from collections import defaultdict
from itertools import groupby

from gymcraft.assistant.commands.batch import BatchResult
from gymcraft.util.text import truncate

_WIDTHS = (100_000, 2000, 1000, 600, 400, 250, 160, 100)


def report(commands: list[str], batch: BatchResult, room: int) -> str:
    """Refers to commands by number. Successes are dropped first when space runs out."""
    head, foot = _header(commands, batch), _notes(commands, batch, room)
    if batch.remarks:
        foot.insert(0, _truncate("\n".join(batch.remarks), room // 3 if len(commands) > 1 else room // 2))
    if len(commands) == len(batch.done) == 1:
        only = batch.done[0]
        text = only.text if only.ok else f"failed: {only.text}"
        return "\n".join([_truncate(text, room - sum(len(each) + 1 for each in foot)), *foot])
    room -= sum(len(each) + 1 for each in head + foot)
    for alike in (False, True):
        failures, successes = _group_results(batch, False, alike), _group_results(batch, True, alike)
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
    failed = sorted(index for group in failures[len(lines) :] for index in group)
    rest = f"Also failed: {_number_ranges(failed)}" if failed else "The others succeeded."
    return "\n".join([*head, *lines, _truncate(rest, max(30, room - len("\n".join(lines)) - 1)), *foot])


def _header(commands: list[str], batch: BatchResult) -> list[str]:
    head = [f"{sum(each.ok for each in batch.done)} of {len(commands)} succeeded."]
    if left := list(range(len(batch.done), len(commands))):
        head.append(f"Not run: {_number_ranges(left)}, since {_truncate(batch.ending, 200)}")
    return head


def _notes(commands: list[str], batch: BatchResult, room: int) -> list[str]:
    by_note = defaultdict(list)
    for index, each in enumerate(batch.done):
        if each.note:
            by_note[each.note].append(index)
    notes = [
        note if len(commands) == 1 else f"{_truncate(_number_ranges(indexes), 60)}: {note}"
        for note, indexes in by_note.items()
    ]
    return [f"({_truncate('; '.join(notes), room // 3)})"] if notes else []


def _group_results(batch: BatchResult, ok: bool, alike: bool) -> list[list[int]]:
    """Groups the indexes of commands with the same result text. `alike` ignores the numbers in it."""
    groups = defaultdict(list)
    for index, each in enumerate(batch.done):
        if each.ok == ok:
            groups[re.sub(r"-?[0-9.]+", "0", each.text) if alike else each.text].append(index)
    return list(groups.values())


def _line(group: list[int], commands: list[str], batch: BatchResult, width: int) -> str:
    first = batch.done[group[0]]
    text = _truncate(" ".join(first.text.split("\n")), width)
    example = "such as " if any(batch.done[index].text != first.text for index in group) else ""
    command = f" (`{_truncate(commands[group[0]], 30)}`)" if len(group) == 1 else ""
    failure = "" if first.ok else f" failed{command}"
    return f"{_number_ranges(group)}{failure}: {example}{text}"


def _number_ranges(indexes: list[int]) -> str:
    consecutive = groupby(enumerate(indexes), lambda pair: pair[1] - pair[0])
    runs = ([index + 1 for _, index in run] for _, run in consecutive)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _truncate(text: str, width: int) -> str:
    return truncate(text, width, "... [cut; ask for a part]" if width > 200 else "...")
