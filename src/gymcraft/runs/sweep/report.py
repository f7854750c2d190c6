"""A sweep's report: one page with the table and the plots."""

import statistics
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from gymcraft.runs import pages
from gymcraft.runs.descriptions import REASONS
from gymcraft.runs.outputs import OutputFile
from gymcraft.runs.sweep.folder import NOT_COMPARED, SweepFolder
from gymcraft.runs.sweep.scores import (
    TEXT_COLUMNS,
    Score,
    comparison_warnings,
    scores_of,
    table_rows,
    team_notes,
)

_LISTED_LOSSES = 50  # for each task and player


def report_file(folder: Path) -> OutputFile:
    return OutputFile(folder / "report.html", "page of GymCraft's", pages.MARK, "report.html")


def write_report(folder: SweepFolder) -> None:
    scores = scores_of(folder)
    tasks = [_task(name, list(group), folder) for name, group in groupby(scores, lambda score: score.task)]
    page = pages.render(
        "report.html",
        name=folder.path.resolve().name,
        episodes=len(folder.rows),
        rules_versions=folder.rules_versions,
        table=table_rows(scores),
        text_columns=TEXT_COLUMNS,
        warnings=comparison_warnings(folder),
        team_notes=team_notes(folder),
        problems=Counter(each.message for each in folder.unfinished.values() if each.message).most_common(10),
        tasks=[task for task in tasks if task["scores"]],
        config=folder.config,
        reason_names=REASONS,
        derived=NOT_COMPARED,
        listed=_LISTED_LOSSES,
    )
    report_file(folder.path).save(page)


def _task(name: str, scores: list[Score], folder: SweepFolder) -> dict[str, Any]:
    scores = [score for score in scores if score.rows]
    known = folder.config.tasks.get(name, {}).get("milestones", ())
    return {
        "name": name,
        "scores": scores,
        "has_score": any(score.achievements for score in scores),
        "milestones": list(dict.fromkeys([*known, *(each for score in scores for each in score.milestones)])),
        "reasons": [reason for reason in REASONS if any(reason in score.reasons for score in scores)],
        "invalid": [(s.label, rate) for s in scores if (rate := s.stats()["invalid_reply_rate"]) is not None],
        "steps": _boxes([(score.label, score.steps) for score in scores]),
        "tokens": _boxes([(score.label, score.tokens) for score in scores if score.tokens]),
    }


def _boxes(series: Sequence[tuple[str, list[int]]]) -> dict[str, Any]:
    """Box plots: the minimum, quartiles and maximum of each series, and the end of their shared axis."""
    boxes = []
    for player, values in series:
        quartiles = statistics.quantiles(values, method="inclusive") if len(values) > 1 else values * 3
        boxes.append((player, [min(values), *quartiles, max(values)]))
    return {"boxes": boxes, "end": max([1, *(box[-1] for _, box in boxes)])}
