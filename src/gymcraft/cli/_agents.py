"""The agents that `--agent` names."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gymcraft._errors import BadInputError, unknown
from gymcraft.agents import Agent, Game, HumanAgent, LLMAgent, Planner, RandomAgent, Turns
from gymcraft.cli._request import RunRequest
from gymcraft.cli._terminal import harmless
from gymcraft.providers import ChatModel, find_settings
from gymcraft.tasks import Task


class Player(NamedTuple):
    agent: Agent
    settings: dict[str, Any]  # for the trace


def make_player(request: RunRequest, task: Task) -> Player:
    name = request.agent.strip().lower()
    if name not in _AGENTS:
        raise unknown("agent", request.agent, _AGENTS)
    flags = {"--model": request.model, "--base-url": request.base_url, "--api-key": request.api_key}
    flags |= {} if name == "human" else {"--task": request.prompt}
    if name != "llm" and (stray := [flag for flag, value in flags.items() if value is not None]):
        raise BadInputError(f"{stray[0]} is not for the {name} agent; add --agent llm")
    agent, settings = _AGENTS[name](request, task)
    return Player(agent, {"name": name, **settings})


def _planner(request: RunRequest, task: Task) -> Player:
    if not (request.goal or task.goal(task.read_options(None))):
        raise BadInputError(
            f"{task.name} has no goal for the planner; name an item with --goal ITEM, "
            "or use --agent random, human or llm"
        )
    return Player(Planner(request.goal), {"goal": request.goal} if request.goal else {})


def _llm(request: RunRequest, task: Task) -> Player:
    prompt = _prompt(request, task)
    settings = find_settings(base_url=request.base_url, api_key=request.api_key, model=request.model)
    described = {"model": settings.model, "base_url": settings.address, "task": prompt}
    return Player(LLMAgent(ChatModel(settings), prompt), described)


def _random(request: RunRequest, task: Task) -> Player:
    return Player(RandomAgent(request.seed), {})


def _human(request: RunRequest, task: Task) -> Player:
    from gymcraft.cli._keyboard import line_reader

    prompt = _prompt(request, task)

    def agent(game: Game) -> Turns:
        return HumanAgent(prompt, line_reader(game.actions), lambda text: print(harmless(text), flush=True))(
            game
        )

    return Player(agent, {})


def _prompt(request: RunRequest, task: Task) -> str:
    if request.prompt is None:
        return (
            f"Get one {request.goal}, then open your inventory to show it." if request.goal else task.prompt
        )
    if not request.prompt.strip():
        raise BadInputError("--task is empty; say what the model should do, or leave it out")
    return request.prompt


_AGENTS: dict[str, Callable[[RunRequest, Task], Player]] = {
    "planner": _planner,
    "llm": _llm,
    "random": _random,
    "human": _human,
}
