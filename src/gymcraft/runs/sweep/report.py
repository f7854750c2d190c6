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
from gymcraft.runs.sweep.replays import losses
from gymcraft.runs.sweep.scores import (
    TEXT_COLUMNS,
    Score,
    comparison_warnings,
    scores_of,
    table_rows,
    team_notes,
)

_LISTED_LOSSES = 50  # for each task and player, besides those that have a replay page


def report_file(folder: Path) -> OutputFile:
    return pages.output_file(folder / "report.html")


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
        "invalid": [score for score in scores if score.replies],
        "losses": [_losses(score, folder) for score in scores if score.wins < len(score.rows)],
        "steps": _boxes([(score.label, score.steps) for score in scores]),
        "tokens": _boxes([(score.label, score.tokens) for score in scores if score.tokens]),
    }


def _losses(score: Score, folder: SweepFolder) -> dict[str, Any]:
    """The lost episodes that have a page, and the first of the others."""
    linked, others = [], []
    for row in losses(score):
        if (folder.path / (page := folder.replay_page(row.key))).is_file():
            linked.append((row, page))
        else:
            others.append((row, ""))
    return {
        "score": score,
        "count": len(linked) + len(others),
        "linked": sorted(linked, key=lambda each: each[0].seed),
        "others": sorted(others, key=lambda each: each[0].seed)[:_LISTED_LOSSES],
    }


def _boxes(series: Sequence[tuple[str, list[int]]]) -> dict[str, Any]:
    """Box plots: the minimum, quartiles and maximum of each series, and the end of their shared axis."""
    boxes = []
    for player, values in series:
        quartiles = statistics.quantiles(values, method="inclusive") if len(values) > 1 else values * 3
        boxes.append((player, [min(values), *quartiles, max(values)]))
    return {"boxes": boxes, "end": max([1, *(box[-1] for _, box in boxes)])}
