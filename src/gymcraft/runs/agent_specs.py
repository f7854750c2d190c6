"""An agent and its episode limits, as data that can be sent to another process."""

import hashlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gymcraft.agents import Agent, Game, LLMAgent, Planner, RandomAgent, Turns
from gymcraft.agents.blind import BlindAgent
from gymcraft.protocol.env import ProtocolEnv
from gymcraft.providers import ChatModel
from gymcraft.providers.chat import RETRIES, TIMEOUT
from gymcraft.providers.settings import ModelSettings
from gymcraft.runs.episode import Watcher
from gymcraft.runs.records import Result, Setup
from gymcraft.runs.reflexion import play_trials
from gymcraft.runs.team import play_team
from gymcraft.tasks import Task
from gymcraft.tasks.options import PLAYER_SIM
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.loading import parse_code_reference

BUILT_IN = ("planner", "llm", "random", "blind", "human", "remote")
TEXT_AGENTS = ("llm", "blind", "human")  # those that play at a tier
_DEFAULT_MAX_STEPS = 256  # otherwise a random agent or a paid model would never stop


@dataclass(frozen=True)
class EpisodeLimits:
    goal: str | None = None
    max_steps: int | None = None
    max_tokens: int | None = None
    max_seconds: float | None = None


@dataclass(frozen=True)
class AgentSpec:
    agent: str  # one of BUILT_IN, or a user's own
    model: ModelSettings | None = None
    prompt: str | None = None
    tier: str | None = None  # None for the task's own
    append_only: bool = False
    trials: int = 1
    timeout: float = TIMEOUT
    retries: int = RETRIES
    others: "AgentSpec | None" = None  # plays all agents of a world but the first, in place of this one
    images: bool = False
    grammar: bool = False

    def setup(self, task: Task, seed: int, options: dict[str, Any], limits: EpisodeLimits) -> Setup:
        team = self.team(task.read_options(options)["agents"])
        if any(each.agent == "planner" for each in team) and not (
            limits.goal or task.goal(task.read_options(options))
        ):
            raise BadInputError(
                f"{task.name} has no goal for the planner; name an item with --goal ITEM, "
                "or use --agent random, human or llm"
            )
        is_endless = "max_steps" not in task.read_options(options) and any(
            each.agent not in ("human", "remote") for each in team
        )
        if self.agent == "remote":
            _check_remote(task, options, limits)
        steps = limits.max_steps or (_DEFAULT_MAX_STEPS if is_endless else None)
        described = [each.describe(task, limits.goal) for each in team]
        return Setup(
            task.name,
            task.version,
            seed,
            options,
            described[0],
            limits.goal,
            steps,
            limits.max_tokens,
            limits.max_seconds,
            agents=described if len(team) > 1 else [],
        )

    def team(self, count: int) -> list["AgentSpec"]:
        """Who plays each of a world's agents."""
        return [self, *[self.others or self] * (count - 1)]

    def tier_for(self, task: Task) -> str | None:
        """None for an agent that does not play through text."""
        return self.tier or task.tier if self.agent in TEXT_AGENTS else None

    def describe(self, task: Task, goal: str | None) -> dict[str, Any]:
        """The agent's description for the trace, without the API key."""
        described: dict[str, Any] = {"name": self.agent}
        if tier := self.tier_for(task):
            described |= {"tier": tier, "task": self.prompt or prompt_for(task, goal)}
        if self.agent == "remote":
            described["task"] = self.prompt or (f"Get one {goal}." if goal else task.prompt)
        if self.model:
            described |= {"model": self.model.model, "base_url": self.model.address}
            chosen = {
                "params": dict(self.model.params),
                "images": self.images,
                "grammar": self.grammar,
                "append_only": self.append_only,
            }
            described |= {name: value for name, value in chosen.items() if value}
        return self.model.without_key(described) if self.model else described

    @contextmanager
    def create_agent(self, setup: Setup, number: int = 0) -> Iterator[Agent]:
        """Creates an agent for one episode, except the human agent, which needs a terminal."""
        described = setup.agents[number] if number else setup.agent
        if self.model:
            task, tier = described["task"], described["tier"]
            with ChatModel(self.model, timeout=self.timeout, retries=self.retries) as model:
                yield LLMAgent(
                    model,
                    task,
                    tier=tier,
                    images=self.images,
                    grammar=self.grammar,
                    append_only=self.append_only,
                )
        elif self.agent == "blind":
            yield BlindAgent(
                setup.task, described["task"], described["tier"], setup.options, number, setup.goal
            )
        elif self.agent == "planner":
            yield Planner(setup.goal)
        elif self.agent in BUILT_IN:
            yield RandomAgent(setup.seed + (number << 32))  # beyond the range of the seeds
        else:
            yield load_user_agent(self.agent)

    @contextmanager
    def create_agents(self, setup: Setup, human: Agent | None = None) -> Iterator[list[Agent]]:
        """One for each agent that `setup` describes."""
        with ExitStack() as stack:
            yield [
                human
                if human and each.agent == "human"
                else stack.enter_context(each.create_agent(setup, number))
                for number, each in enumerate(self.team(len(setup.agents)))
            ]

    def check_team(self, setup: Setup) -> None:
        if setup.agents and self.trials > 1:
            raise BadInputError(f"--trials is for one agent, and {setup.task} has {len(setup.agents)}")
        if any(each.agent == "human" for each in self.team(len(setup.agents))[1:]):
            raise BadInputError(
                f"a person plays only the first of the {len(setup.agents)} agents; "
                "write --agent human, and name the rest with --other-agent or --other-model"
            )

    def play(self, env: ProtocolEnv, agents: list[Agent], setup: Setup, *watchers: Watcher) -> Result:
        if setup.agents:
            return play_team(env, agents, setup, *watchers)
        return play_trials(env, agents[0], setup, *watchers, trials=self.trials)


def _check_remote(task: Task, given: dict[str, Any], limits: EpisodeLimits) -> None:
    options = task.read_options(given)
    if options["agents"] > 1:
        raise BadInputError(f"--agent remote is one bot, and {task.name} has {options['agents']} agents here")
    if options["entity_type"] != PLAYER_SIM:
        raise BadInputError(f"a remote bot is a player, and cannot be a {options['entity_type']}")
    if limits.max_steps or limits.max_tokens or "max_steps" in given:
        raise BadInputError("a remote bot's steps and tokens cannot be counted; limit it with --max-seconds")


def prompt_for(task: Task, goal: str | None) -> str:
    return f"Get one {goal}, then open your inventory to show it." if goal else task.prompt


def normalize_agent_name(text: str) -> str:
    """Normalises an agent's name. It must be built in, or refer to a user's file or module."""
    name = text.strip()
    if name.lower() not in BUILT_IN and not parse_code_reference(name):
        raise unknown("agent", name, [*BUILT_IN, "MODULE:NAME"])
    return name.lower() if name.lower() in BUILT_IN else name


def agent_label(agent: str) -> str:
    """An agent from a file gets the same label whichever folder it is named from."""
    source = parse_code_reference(agent)
    return f"{Path(source.place).name}:{source.name or 'agent'}" if source and source.is_file else agent


def load_user_agent(name: str) -> Agent:
    """Loads a user's agent: a generator function, or a class that is instantiated for each episode."""
    found, _ = _find(name)

    def agent(game: Game) -> Turns:
        turns: Turns = (found() if isinstance(found, type) else found)(game)
        if not isinstance(turns, Generator):
            raise BadInputError(f"{name} must yield after each game.step; see docs/agents.md")
        return turns

    return agent


def source_digest(name: str) -> str:
    """A hash of the file that defines a user's agent."""
    _, file = _find(name)
    return hashlib.sha256(Path(file).read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:12] if file else ""


def _find(name: str) -> tuple[Any, str | None]:
    source = parse_code_reference(name)
    assert source
    module = source.load()
    callables = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
    if not callable(found := getattr(module, source.name or "agent", None)):
        raise unknown(f"agent in {source.place}:", source.name or "agent", callables)
    return found, getattr(module, "__file__", None)
