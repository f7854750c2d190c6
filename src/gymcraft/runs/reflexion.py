"""Reflexion: a model plays the same episode again and again, with its own notes on what went wrong."""

from collections import Counter
from dataclasses import replace

from gymcraft.agents import Agent, LLMAgent
from gymcraft.protocol.env import ProtocolEnv
from gymcraft.runs.episode import Watcher, play
from gymcraft.runs.records import Result, Setup
from gymcraft.util.errors import BadInputError


def play_trials(env: ProtocolEnv, agent: Agent, setup: Setup, *watchers: Watcher, trials: int) -> Result:
    """Plays until the first success. Returns the last trial's result, with the tokens and replies of all."""
    if trials < 1:
        raise BadInputError(f"trials must be at least 1, not {trials}")
    tokens, replies, invalid = Counter[str](), 0, 0
    for trial in range(1, trials + 1):
        result = play(env, agent, setup, *watchers)
        tokens.update(result.tokens)
        replies, invalid = replies + result.replies, invalid + result.invalid_replies
        if result.success or trial == trials or not isinstance(agent, LLMAgent):
            break
        usage = agent.reflect(_ending(result))
        tokens.update(usage.counts() if usage else None)
        setup = replace(setup, agent={**setup.agent, "trial": trial + 1, "lessons": agent.lessons})
    return replace(
        result, tokens=dict(tokens) or None, replies=replies, invalid_replies=invalid, trials=trial
    )


def _ending(result: Result) -> str:
    why = result.reason.replace("_", " ") + (f" ({result.message})" if result.message else "")
    return f"{why} after {result.steps} steps, with the milestones: {', '.join(result.milestones) or 'none'}"
