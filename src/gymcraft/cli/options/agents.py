"""Turns flags into agent specs and episode limits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gymcraft.agents.text.tiers import read_tier
from gymcraft.cli.options.common import BOT_PORT, AgentModelFlags
from gymcraft.cli.options.key_values import read_params
from gymcraft.providers import find_settings
from gymcraft.providers.chat import RETRIES, TIMEOUT
from gymcraft.rules import vanilla
from gymcraft.runs.agent_specs import (
    BUILT_IN,
    TEXT_AGENTS,
    AgentSpec,
    EpisodeLimits,
    load_user_agent,
    normalize_agent_name,
)
from gymcraft.util.errors import BadInputError
from gymcraft.util.loading import absolute_reference

_NOT_REMOTE = {
    **dict.fromkeys(("--trace", "--from", "--gif", "--watch"), "a bot takes no steps that could be recorded"),
    **dict.fromkeys(("--workers", "--ray"), "one bot plays one episode at a time"),
    **dict.fromkeys(("--other-agent", "--other-model"), "the bot plays alone"),
    "--connect": "the bot joins the embedded world",
}


def refuse_unused_llm_flags(
    agents: Sequence[str], has_model: bool, flags: AgentModelFlags, others: AgentSpec | None = None
) -> None:
    names = [normalize_agent_name(each) for each in agents]
    given = [name for name, value in vars(flags).items() if value is not None and value is not False]
    players = {*names, *([others.agent] if others else [])}
    allowed = ["task"] if "human" in names or "remote" in names else []
    if not players.isdisjoint(TEXT_AGENTS):
        allowed += ["tier", "skills"]
    stray = [name for name in given if name not in allowed]
    if others and others.model:
        stray = [name for name in stray if name == "trials"]
    if has_model:
        stray.insert(0, "model")
    if stray and "llm" not in names:
        raise BadInputError(
            f"--{stray[0].replace('_', '-')} is not for the {names[0]} agent; add --agent llm"
        )


def read_agent_spec(agent: str, model: str | None, flags: AgentModelFlags) -> AgentSpec:
    name = normalize_agent_name(agent)
    if flags.task is not None and not flags.task.strip():
        raise BadInputError("--task is empty; say what the model should do, or leave it out")
    if name not in BUILT_IN:
        load_user_agent(name)  # fail now, and not later in a worker
    tier = read_tier(flags.tier, flags.skills)
    if name != "llm":
        return AgentSpec(
            absolute_reference(name), prompt=flags.task, tier=tier if name in TEXT_AGENTS else None
        )
    params = read_params(flags.param or [])
    settings = find_settings(base_url=flags.base_url, api_key=flags.api_key, model=model, params=params)
    if flags.grammar and settings.provider != "llama.cpp":  # other servers would ignore it, unnoticed
        raise BadInputError(
            f"--grammar needs a llama.cpp server; name it, as in --model llama.cpp:{settings.model}"
        )
    return AgentSpec(
        name,
        settings,
        flags.task,
        tier,
        flags.append_only,
        flags.trials or 1,
        _seconds("--timeout", flags.timeout) or TIMEOUT,
        RETRIES if flags.retries is None else flags.retries,
        images=flags.images,
        grammar=flags.grammar,
    )


def read_others(agent: str | None, model: str | None, flags: AgentModelFlags) -> AgentSpec | None:
    """From --other-agent and --other-model."""
    if agent is None and model is None:
        return None
    spec = read_agent_spec("llm" if agent is None else agent, model, flags)
    if spec.agent == "remote":
        raise BadInputError("a remote bot plays alone, so it cannot be --other-agent")
    if model is not None and not spec.model:
        raise BadInputError(f"--other-model is not for the {spec.agent} agent; drop --other-agent")
    return spec


def with_others(spec: AgentSpec, others: AgentSpec | None, flags: AgentModelFlags) -> AgentSpec:
    if (
        flags.api_key
        and spec.model
        and others
        and others.model
        and spec.model.address != others.model.address
    ):
        raise BadInputError("--api-key would be sent to two services; put each one's key in its own variable")
    return replace(spec, others=others)


def read_bot_port(is_remote: bool, port: int | None, unusable: Mapping[str, object]) -> int | None:
    """From --java-port; None for other agents. `unusable` has the values of flags that a bot cannot use."""
    if not is_remote:
        if port is not None:
            raise BadInputError("--java-port needs --agent remote")
        return None
    if given := [flag for flag, value in unusable.items() if value is not None and value is not False]:
        raise BadInputError(f"{given[0]} does not work with --agent remote, since {_NOT_REMOTE[given[0]]}")
    return BOT_PORT if port is None else port


def read_limits(
    goal: str | None, steps: int | None, tokens: int | None = None, seconds: float | None = None
) -> EpisodeLimits:
    item = None if goal is None else vanilla().items[goal].name
    return EpisodeLimits(item, steps, tokens, _seconds("--max-seconds", seconds))


def _seconds(flag: str, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise BadInputError(f"{flag} must be a number of seconds above 0, not {value:g}")
    return value
