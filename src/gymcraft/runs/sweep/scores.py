"""A sweep's statistics for each task and agent. Unfinished episodes are counted, but never scored."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gymcraft.rules.version import RULES_VERSION
from gymcraft.runs.sweep.folder import ResultRow, SweepFolder, UnfinishedRow, in_order
from gymcraft.tasks import AchievementScore, achievement_score
from gymcraft.util.text import count_and_percent, out_of_100, percent

TEXT_COLUMNS = ("Task", "Player", "Tier")  # the others hold numbers
_Z = statistics.NormalDist().inv_cdf(0.975)


def wilson_interval(wins: int, count: int) -> tuple[float, float]:
    """A rate's 95% interval. Unlike the normal one, it holds for few episodes and for rates near 0 or 1."""
    spread = _Z * math.sqrt(wins * (count - wins) / (count or 1) + _Z**2 / 4)
    low, high = ((wins + _Z**2 / 2 + side * spread) / (count + _Z**2) for side in (-1, 1))
    return max(0.0, round(low, 9)), min(1.0, round(high, 9))


@dataclass
class Score:
    task: str
    agent: str
    model: str
    tier: str
    rules_version: int
    achievements: Sequence[str] = ()  # of a task that is scored by them, and cannot be won
    rows: list[ResultRow] = field(default_factory=list)
    unfinished: list[UnfinishedRow] = field(default_factory=list)

    @property
    def player(self) -> str:
        return self.model or self.agent

    @property
    def label(self) -> str:
        return f"{self.player} ({self.tier})" if self.tier else self.player

    @property
    def wins(self) -> int:
        return sum(row.success for row in self.rows)

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.wins, len(self.rows))

    @cached_property
    def by_achievements(self) -> AchievementScore | None:
        if not (self.achievements and self.rows):
            return None
        return achievement_score(
            {name: name in row.milestones for name in self.achievements} for row in self.rows
        )

    @property
    def achievement_intervals(self) -> dict[str, tuple[float, float]]:
        reached = self.milestones
        return {name: wilson_interval(reached[name], len(self.rows)) for name in self.achievements}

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
    def replies(self) -> int:
        return sum(row.replies for row in self.rows)

    @property
    def invalid_replies(self) -> int:
        return sum(row.invalid_replies for row in self.rows)

    @property
    def wins_by_agent(self) -> Counter[str]:
        """Empty for a task with one agent."""
        wins = Counter[str]()
        for row in self.rows:
            wins.update({name: int(result.success) for name, result in row.agents.items()})
        return wins

    def stats(self) -> dict[str, Any]:
        rows = self.rows
        by_agent = {name: wins / len(rows) for name, wins in self.wins_by_agent.items()}
        counted = [row.tokens for row in rows if row.tokens and "cached" in row.tokens]
        return {
            "task": self.task,
            "agent": self.agent,
            "model": self.model,
            "tier": self.tier or None,
            "rules_version": self.rules_version,
            **_totals([self]),
            "interval": None if self.achievements else self.interval,
            **self._achievement_stats(),
            "mean_reward": _ratio(math.fsum(row.reward for row in rows), len(rows)),
            "median_steps": statistics.median(self.steps) if rows else None,
            "median_tokens": statistics.median(self.tokens) if self.tokens else None,
            "cache_hit_rate": _ratio(
                sum(t["cached"] for t in counted), sum(t.get("prompt", 0) for t in counted)
            ),
            "replies": self.replies,
            "invalid_replies": self.invalid_replies,
            "invalid_reply_rate": _ratio(self.invalid_replies, self.replies),
            "reasons": dict(self.reasons.most_common()),
            "milestones": dict(self.milestones),
        } | ({"success_by_agent": by_agent} if by_agent else {})

    def _achievement_stats(self) -> dict[str, Any]:
        if not (found := self.by_achievements):
            return {"score": None}
        return {
            "score": found.score,
            "score_interval": found.interval,
            "achievement_rates": found.rates,
            "achievement_intervals": self.achievement_intervals,
        }


def scores_of(folder: SweepFolder) -> list[Score]:
    """No score has results of two versions of the rules, even if their files were joined by hand."""
    scores: dict[tuple[str, str, str, str, int], Score] = {}
    versions = {key.group: row.rules_version for key, row in folder.rows.items()}
    for key in in_order([*folder.rows, *folder.unfinished]):
        row = folder.rows.get(key)
        name = *key.group, row.rules_version if row else versions.get(key.group, RULES_VERSION)
        task = folder.config.tasks.get(key.task, {})
        achievements = task.get("milestones", ()) if task.get("has_score") else ()
        score = scores.setdefault(name, Score(*name, achievements))
        if row:
            score.rows.append(row)
        else:
            score.unfinished.append(folder.unfinished[key])
    return list(scores.values())


def summary(folder: SweepFolder) -> dict[str, Any]:
    scores = scores_of(folder)
    totals = _totals(scores)
    if len(folder.rules_versions) > 1:
        totals["wins"] = totals["success_rate"] = None
    return totals | {"scores": [score.stats() for score in scores], "warnings": comparison_warnings(folder)}


def comparison_warnings(folder: SweepFolder) -> list[str]:
    """Warnings about anything that makes the table an unfair comparison."""
    seeds: defaultdict[str, set[frozenset[int]]] = defaultdict(set)
    for score in scores_of(folder):
        seeds[score.task].add(frozenset(row.seed for row in score.rows))
    notes = [
        f"In {task}, the players have not finished the same seeds." for task in seeds if len(seeds[task]) > 1
    ]
    for task, played in seeds.items():
        config = folder.config.tasks.get(task, {})
        if config.get("has_score") and (changed := ", ".join(config.get("options", ()))):
            notes.append(f"In {task}, scores are not comparable with those at the default {changed}.")
        if config.get("has_one_world") and max(map(len, played)) > 1:
            advice = " Use --option shuffle=true for different ones." if task == "iron_mining" else ""
            notes.append(
                f"In {task}, every seed gives the same world, so a rate is of that one alone.{advice}"
            )
    if "remote" in (agents := {key.agent for key in folder.rows}) and len(agents) > 1:
        notes.append("The remote bot played in real time, while the world waited for the other players.")
    for model, addresses in folder.config.addresses.items():
        if len(addresses) > 1:
            notes.append(
                f"The name {model} stands for {' and '.join(addresses)}, which may be different models."
            )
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
        if counts := score.wins_by_agent.items():
            others = folder.config.tasks.get(score.task, {}).get("others")
            rest = (
                f"agent_0, and {others.get('name')} the rest" if isinstance(others, dict) else "every agent"
            )
            wins = ", ".join(f"{name} {count_and_percent(count, len(score.rows))}" for name, count in counts)
            player = score.player if score.tier == "raw" else score.label
            notes.append(f"In {score.task}, {player} played {rest}. Wins: {wins}.")
    return notes


def _totals(scores: Sequence[Score]) -> dict[str, Any]:
    winnable = [row for score in scores if not score.achievements for row in score.rows]
    wins = sum(row.success for row in winnable)
    unfinished = [each for score in scores for each in score.unfinished]
    return {
        "episodes": sum(len(score.rows) for score in scores),
        "wins": wins if winnable else None,
        "success_rate": _ratio(wins, len(winnable)),
        "unfinished": len(unfinished),
        "provider_failures": sum(each.reason == "provider_error" for each in unfinished),
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _interval_text(score: Score) -> str:
    if score.by_achievements:
        return "-".join(out_of_100(end, 1) for end in score.by_achievements.interval)
    low, high = score.interval
    return f"{out_of_100(100 * low)}-{percent(high)}" if score.rows else ""


def _invalid_text(score: Score) -> str:
    invalid, replies = score.invalid_replies, score.replies
    return f"{invalid:,}/{replies:,} ({percent(invalid / replies)})" if replies else ""


def table_rows(scores: Sequence[Score]) -> list[list[str]]:
    """The table's rows, headings first, without empty columns."""

    def shown(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    rows = [["Task", "Player", "Tier", "Episodes", "Wins", "Success", "Score", "95% interval"]]
    rows[0] += ["Reward", "Steps", "Tokens", "Invalid", "Provider failed", "Unfinished", "Rules"]
    has_other_rules = any(score.rules_version != RULES_VERSION for score in scores)
    for score in scores:
        stats = score.stats()
        rows.append(
            [
                score.task,
                score.player,
                score.tier,
                str(stats["episodes"]),
                shown(stats["wins"], ""),
                "" if stats["success_rate"] is None else percent(stats["success_rate"]),
                "" if stats["score"] is None else out_of_100(stats["score"], 1),
                _interval_text(score),
                shown(stats["mean_reward"], ".2f"),
                shown(stats["median_steps"], ",.0f"),
                shown(stats["median_tokens"], ",.0f"),
                _invalid_text(score),
                shown(stats["provider_failures"] or None, ""),
                shown(stats["unfinished"] or None, ""),
                str(score.rules_version) if has_other_rules else "",
            ]
        )
    columns = [column for column in zip(*rows, strict=True) if any(column[1:]) or not scores]
    return [list(row) for row in zip(*columns, strict=True)]
