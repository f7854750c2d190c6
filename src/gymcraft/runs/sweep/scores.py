"""A sweep's statistics for each task and agent. Unfinished episodes are counted, but never scored."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from gymcraft.rules.version import RULES_VERSION
from gymcraft.runs.sweep.folder import ResultRow, SweepFolder, UnfinishedRow

_Z = statistics.NormalDist().inv_cdf(0.975)


@dataclass
class Score:
    task: str
    agent: str
    model: str
    rules_version: int
    rows: list[ResultRow] = field(default_factory=list)
    unfinished: list[UnfinishedRow] = field(default_factory=list)

    @property
    def player(self) -> str:
        return self.model or self.agent

    @property
    def wins(self) -> int:
        return sum(row.success for row in self.rows)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson interval. Unlike the normal one, it holds for few episodes and rates near 0 or 1."""
        wins, count = self.wins, len(self.rows)
        spread = _Z * math.sqrt(wins * (count - wins) / (count or 1) + _Z**2 / 4)
        low, high = ((wins + _Z**2 / 2 + side * spread) / (count + _Z**2) for side in (-1, 1))
        return max(0.0, round(low, 9)), min(1.0, round(high, 9))

    @property
    def reasons(self) -> Counter[str]:
        return Counter(row.reason for row in self.rows)

    @property
    def milestones(self) -> Counter[str]:
        return Counter(name for row in self.rows for name in row.milestones)

    @property
    def steps(self) -> list[int]:
        return [row.steps for row in self.rows]

    @property
    def tokens(self) -> list[int]:
        """Prompt plus completion tokens, for each episode whose provider reported them."""
        return [
            row.tokens.get("prompt", 0) + row.tokens.get("completion", 0) for row in self.rows if row.tokens
        ]

    @property
    def success_by_agent(self) -> dict[str, float]:
        """Empty for a task with one agent."""
        wins = Counter[str]()
        for row in self.rows:
            wins.update({name: int(result.success) for name, result in row.agents.items()})
        return {name: count / len(self.rows) for name, count in wins.items()}

    def stats(self) -> dict[str, Any]:
        rows, replies = self.rows, sum(row.replies for row in self.rows)
        counted = [row.tokens for row in rows if row.tokens and "cached" in row.tokens]
        return {
            "task": self.task,
            "agent": self.agent,
            "model": self.model,
            "rules_version": self.rules_version,
            **_totals(rows, self.unfinished),
            "interval": self.interval,
            "mean_reward": _ratio(math.fsum(row.reward for row in rows), len(rows)),
            "median_steps": statistics.median(self.steps) if rows else None,
            "median_tokens": statistics.median(self.tokens) if self.tokens else None,
            "cache_hit_rate": _ratio(
                sum(t["cached"] for t in counted), sum(t.get("prompt", 0) for t in counted)
            ),
            "invalid_reply_rate": _ratio(sum(row.invalid_replies for row in rows), replies),
            "reasons": dict(self.reasons.most_common()),
            "milestones": dict(self.milestones),
        } | ({"success_by_agent": rates} if (rates := self.success_by_agent) else {})


def scores_of(folder: SweepFolder) -> list[Score]:
    """No score has results of two versions of the rules, even if their files were joined by hand."""
    scores: dict[tuple[str, str, str, int], Score] = {}
    versions = {key[:3]: row.rules_version for key, row in folder.rows.items()}
    for key in sorted([*folder.rows, *folder.unfinished]):
        row = folder.rows.get(key)
        name = *key[:3], row.rules_version if row else versions.get(key[:3], RULES_VERSION)
        score = scores.setdefault(name, Score(*name))
        if row:
            score.rows.append(row)
        else:
            score.unfinished.append(folder.unfinished[key])
    return list(scores.values())


def summary(folder: SweepFolder) -> dict[str, Any]:
    totals = _totals(list(folder.rows.values()), list(folder.unfinished.values()))
    if len(folder.rules_versions) > 1:
        totals["success_rate"] = None
    return totals | {"scores": [score.stats() for score in scores_of(folder)]}


def comparison_warnings(folder: SweepFolder) -> list[str]:
    """Warnings about anything that makes the table an unfair comparison."""
    seeds: defaultdict[str, set[frozenset[int]]] = defaultdict(set)
    for score in scores_of(folder):
        seeds[score.task].add(frozenset(row.seed for row in score.rows))
    notes = [
        f"In {task}, the players have not finished the same seeds." for task in seeds if len(seeds[task]) > 1
    ]
    if count := len(folder.unfinished):
        can_resume = not folder.result_of_other_rules(folder.unfinished)
        advice = " Run the command again to play what is missing." if can_resume else ""
        notes.append(f"Not scored: {count} unfinished.{advice}")
    if len(versions := folder.config.gymcraft_versions) > 1:
        notes.append(f"This folder was run with GymCraft {' and '.join(versions)}.")
    if others := [str(each) for each in folder.rules_versions if each != RULES_VERSION]:
        notes.append(
            f"Scores of rules version {' and '.join(others)} cannot be extended by this release, "
            f"and may not be comparable with those of its version {RULES_VERSION}."
        )
    return notes


def team_notes(folder: SweepFolder) -> list[str]:
    """Who played whom in the tasks with several agents, and how often each agent won."""
    notes = []
    for score in scores_of(folder):
        if rates := score.success_by_agent:
            others = folder.config.tasks.get(score.task, {}).get("others")
            rest = (
                f"agent_0, and {others.get('name')} the rest" if isinstance(others, dict) else "every agent"
            )
            wins = ", ".join(f"{name} {rate:.0%}" for name, rate in rates.items())
            notes.append(f"In {score.task}, {score.player} played {rest}. Wins: {wins}.")
    return notes


def _totals(rows: Sequence[ResultRow], unfinished: Sequence[UnfinishedRow]) -> dict[str, Any]:
    return {
        "episodes": len(rows),
        "success_rate": _ratio(sum(row.success for row in rows), len(rows)),
        "unfinished": len(unfinished),
        "provider_failures": sum(each.reason == "provider_error" for each in unfinished),
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def table_rows(scores: Sequence[Score]) -> list[list[str]]:
    """The table's rows, headings first, without empty columns."""

    def shown(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    rows = [["Task", "Player", "Episodes", "Success", "95% interval", "Reward", "Steps", "Tokens", "Invalid"]]
    rows[0] += ["Provider failed", "Unfinished", "Rules"]
    has_other_rules = any(score.rules_version != RULES_VERSION for score in scores)
    for score in scores:
        stats, (low, high) = score.stats(), score.interval
        rows.append(
            [
                score.task,
                score.player,
                str(stats["episodes"]),
                shown(stats["success_rate"], ".0%"),
                f"{100 * low:.0f}-{high:.0%}" if score.rows else "",
                shown(stats["mean_reward"], ".2f"),
                shown(stats["median_steps"], ",.0f"),
                shown(stats["median_tokens"], ",.0f"),
                shown(stats["invalid_reply_rate"], ".0%"),
                shown(stats["provider_failures"] or None, ""),
                shown(stats["unfinished"] or None, ""),
                str(score.rules_version) if has_other_rules else "",
            ]
        )
    columns = [column for column in zip(*rows, strict=True) if any(column[1:]) or not scores]
    return [list(row) for row in zip(*columns, strict=True)]
