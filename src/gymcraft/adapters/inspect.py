"""A task, a solver and a scorer that Inspect AI finds as `gymcraft/NAME`. It needs the extra `inspect`."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import gymcraft
from gymcraft.rules.version import RULES_VERSION
from gymcraft.tasks import achievement_score
from gymcraft.tasks.registry import find_task
from gymcraft.tasks.splits import SPLITS
from gymcraft.util.errors import missing_extra, unknown
from gymcraft.util.types import Json

try:
    import inspect_ai
    from anyio.to_thread import run_sync
    from inspect_ai.dataset import Sample
    from inspect_ai.log import HeadlineMetric
    from inspect_ai.model import (
        ChatMessageAssistant,
        ChatMessageSystem,
        ChatMessageUser,
        ContentImage,
        ContentText,
    )
    from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, mean, metric, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(str(missing_extra(__name__, "inspect")), name=error.name) from error

__all__ = ["episode_reward", "evaluate", "play", "success_rate", "survival_score"]

_RESULT = "gymcraft:result"
_KEPT_INFO = ("total_reward", "success", "milestones", "reason", "steps", "ticks", "tier")
_MESSAGES = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}


@inspect_ai.task
def evaluate(
    task: str = "survival",
    split: str = "test",
    seeds: Sequence[int] | None = None,
    tier: str | None = None,
    images: bool = False,
    grammar: bool = False,
    options: Mapping[str, Any] | None = None,
) -> inspect_ai.Task:
    """One episode for each of `seeds`, or else for each seed of `split`."""
    from gymcraft.arrays._seed_cycle import read_seeds  # loads Numba, and Inspect imports us at every start

    if split not in SPLITS:
        raise unknown("split", str(split), SPLITS)
    found, chosen = find_task(task), read_seeds([seeds] if isinstance(seeds, int) else seeds) or SPLITS[split]
    with gymcraft.make_text(found, tier=tier, images=images, **options or {}) as env:
        tier = env.tier  # a bad setting has failed here, before any model is asked
    has_score = found.has_score(options)
    return inspect_ai.Task(
        dataset=[Sample(found.prompt, id=f"seed-{seed}", metadata={"seed": seed}) for seed in chosen],
        solver=play(task, tier, images, grammar, options),
        scorer=episode_reward(),
        metrics=[survival_score() if has_score else success_rate(), mean(), stderr()],
        headline_metric=HeadlineMetric(metric="survival_score" if has_score else "success_rate"),
        display_name=f"{found.name} ({tier})",
        version=found.version,
        metadata={"tier": tier, "rules_version": RULES_VERSION},
    )


@solver
def play(
    task: str = "survival",
    tier: str | None = None,
    images: bool = False,
    grammar: bool = False,
    options: Mapping[str, Any] | None = None,
) -> Solver:
    """Plays the episode whose `seed` is in the sample's metadata."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        with gymcraft.make_text(task, tier=tier, images=images, **options or {}) as env:
            context, info = await run_sync(partial(env.reset, seed=state.metadata["seed"]))
            config: Any = {"extra_body": {"grammar": env.grammar()}} if grammar else {}
            is_folded = False
            while True:
                # Stored at every turn, because a limit of Inspect's ends the solver inside `generate`.
                state.store.set(_RESULT, {name: info[name] for name in _KEPT_INFO})
                state.messages = list(map(_as_inspect_message, context["messages"]))
                if info["reason"]:
                    return state
                state = await generate(state, **config)
                if state.output.stop_reason != "model_length":
                    context, *_, info = await run_sync(env.step, state.output.completion)
                    is_folded = False
                elif is_folded:
                    info["reason"] = "context_overflow"
                else:
                    context, is_folded = env.fold(), True

    return solve


@scorer(metrics=[mean(), stderr()])
def episode_reward() -> Scorer:
    """The total reward of the episode of `play`. The score's metadata has the rest of its result."""

    async def score(state: TaskState, target: Target) -> Score:
        result = state.store.get(_RESULT)
        return Score(value=result["total_reward"], explanation=result["reason"], metadata=result)

    return score


@metric(scores="unreduced")
def survival_score() -> Metric:
    """The `score` of `gymcraft eval`: the geometric mean of the achievements' rates, from 0 to 100."""

    def compute(scores: list[SampleScore]) -> float:
        episodes = [each.score.metadata["milestones"] for each in scores]
        return achievement_score(episodes).score if episodes else math.nan

    return compute


@metric(scores="unreduced")
def success_rate() -> Metric:
    def compute(scores: list[SampleScore]) -> float:
        return (
            sum(bool(each.score.metadata["success"]) for each in scores) / len(scores) if scores else math.nan
        )

    return compute


def _as_inspect_message(message: Json) -> Any:
    content = message["content"]
    if not isinstance(content, str):
        text, picture = content
        content = [ContentText(text=text["text"]), ContentImage(image=picture["image_url"]["url"])]
    return _MESSAGES[message["role"]](content=content)
