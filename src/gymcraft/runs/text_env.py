"""A task as a step-wise environment that takes a model's replies and gives its messages."""

import json
import random
import threading
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import gymnasium

from gymcraft.agents.game import Turn
from gymcraft.agents.text.text_game import TextGame
from gymcraft.agents.text.tiers import read_tier
from gymcraft.formats.json_lines import build
from gymcraft.llm._settings import require_count, require_task
from gymcraft.protocol.env import ProtocolEnv, read_seed
from gymcraft.protocol.info import parse_object
from gymcraft.rules import vanilla
from gymcraft.runs.agent_specs import AgentSpec, EpisodeLimits, prompt_for
from gymcraft.runs.episode import Episode
from gymcraft.runs.records import Result, Setup, json_fields
from gymcraft.tasks import Task
from gymcraft.util.errors import BadInputError, GymCraftError, check_version, unknown
from gymcraft.util.types import Json

_MAGIC, _VERSION = b"gymcraft-text\n", 1
_MAX_SAVED_BYTES = 1 << 30
_OWN_SEEDS = 1_000_000  # those that it draws itself lie below the test seeds
_OWN_ENDINGS = ("success", "failure", "agent_stopped")  # any other is a limit


class TextEnv(gymnasium.Env[Json, str]):
    """`gymcraft.make_text` creates one. Calls from several threads take turns."""

    def __init__(
        self,
        env: ProtocolEnv,
        task: Task,
        *,
        tier: str | None = None,
        images: bool = False,
        prompt: str | None = None,
        goal: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self._env, self.task, self._lock = env, task, threading.Lock()
        self.tier, self.images = read_tier(tier) or task.tier, bool(images)
        self._goal = None if goal is None else vanilla().items[goal].name
        self.prompt = prompt_for(task, self._goal) if prompt is None else require_task(prompt)
        self._options = self._checked(options)
        self._next_seed = random.SystemRandom().randrange(_OWN_SEEDS)
        self._playing: tuple[Episode, TextGame] | None = None

    @property
    def result(self) -> Result | None:
        """What `run` and `eval` would report, once the episode has ended."""
        return self._playing[0].result if self._playing else None

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Json, Json]:
        """`options` hold for this episode, on top of those of `make_text`."""
        with self._lock:
            chosen = self._options | self._checked(options)
            seed = self._next_seed if (given := read_seed(seed)) is None else given
            limits = EpisodeLimits(self._goal, chosen.get("max_steps"))
            setup = AgentSpec("text").setup(self.task, seed, self._of_task(chosen), limits)
            setup = replace(setup, agents=[])
            self._playing = None
            episode = Episode(self._env, setup, ())
            text = self._text_game(episode)
            episode.run(text.prepare())
            self._playing = episode, text
            self._next_seed = (seed * 7621 + 1237) % _OWN_SEEDS  # this visits every one of them
            return self._context(), self._info()

    def step(self, action: str) -> tuple[Json, float, bool, bool, Json]:
        """Plays one reply. A reply that cannot be read does not move the world."""
        if not isinstance(action, str):
            raise BadInputError(f"a reply must be text, not {type(action).__name__}")
        with self._lock:
            episode, text = self._current()
            if episode.result:
                raise GymCraftError("the episode is over; call reset or restore")
            reward, invalid = episode.reward, episode.invalid_replies
            if stop := episode.run(text.play(action, Turn())):
                episode.stop(stop)
            result, info = self.result, self._info()
            info["valid"] = episode.invalid_replies == invalid
            terminated = result is not None and result.reason in _OWN_ENDINGS
            truncated = result is not None and not terminated
            return self._context(), round(episode.reward - reward, 9), terminated, truncated, info

    def fold(self) -> Json:
        """Replaces the history with a short digest, as `eval` does when a model's context is full."""
        with self._lock:
            self._current()[1].conversation.fold()
            return self._context()

    def grammar(self) -> str:
        """The GBNF grammar of a reply in this episode, which `--grammar` sends."""
        with self._lock:
            return self._current()[1].grammar()

    def snapshot(self) -> bytes:
        """The world, the conversation and all that the agent has seen, for `restore`."""
        with self._lock:
            episode, text = self._current()
            saved = {
                "version": _VERSION,
                "settings": self._settings(),
                "next_seed": self._next_seed,
                "setup": json_fields(episode.setup),
                "episode": episode.save(),
                "text": text.save(),
            }
            return _MAGIC + zlib.compress(json.dumps(saved).encode(), 1) + self._env.snapshot()

    def restore(self, data: bytes) -> tuple[Json, Json]:
        """Returns to a `snapshot` of any environment with the same settings, and answers as `reset` does."""
        with self._lock:
            try:
                saved, world = self._unpack(data)
                setup, seed = build(Setup, saved["setup"], "the snapshot"), int(saved["next_seed"])
                start: Any = self._env.restore(world)
                self._playing = None
                episode = Episode(self._env, setup, (), start)
                episode.load(saved["episode"])
                text = self._text_game(episode)
                text.load(saved["text"])
            except GymCraftError:
                raise
            except (
                ValueError,
                TypeError,
                LookupError,
                AttributeError,
                RecursionError,
                OverflowError,
                zlib.error,
            ):
                raise BadInputError("the snapshot is damaged") from None
            self._playing, self._next_seed = (episode, text), seed
            return self._context(), self._info()

    def render(self) -> Any:
        """What the agent sees, as an array of height x width x 3."""
        with self._lock:
            return self._current()[0].game.render()

    def close(self) -> None:
        self._env.close()

    def __enter__(self) -> Self:
        return self

    def _checked(self, options: Mapping[str, Any] | None) -> Json:
        known = {"max_steps", *(option.name for option in self.task.options)}
        for name in options or ():
            if name not in known:
                raise unknown(f"{self.task.name} option", str(name), known)
        if options and "max_steps" in options:
            require_count("max_steps", options["max_steps"], least=1)
        self.task.read_options(self._of_task(options or {}))
        return dict(options or {})

    def _of_task(self, options: Mapping[str, Any]) -> Json:
        """Any task takes a limit of steps, also one that has no such option."""
        return {each.name: options[each.name] for each in self.task.options if each.name in options}

    def _settings(self) -> Json:
        return {"task": self.task.name, "tier": self.tier, "images": self.images}

    def _unpack(self, data: bytes) -> tuple[Json, bytes]:
        if not isinstance(data, bytes | bytearray) or not data.startswith(_MAGIC):
            raise BadInputError("this is not a snapshot of a text environment")
        stream = zlib.decompressobj()
        saved = json.loads(stream.decompress(data[len(_MAGIC) :], _MAX_SAVED_BYTES))
        check_version("the snapshot", saved["version"], _VERSION)
        for name, own in self._settings().items():
            if (found := saved["settings"][name]) != own:
                raise BadInputError(f"the snapshot has {name}={found!r:.80}, and this environment {own!r}")
        return saved, stream.unused_data

    def _text_game(self, episode: Episode) -> TextGame:
        return TextGame(episode.game, self.prompt, self.tier, images=self.images)

    def _current(self) -> tuple[Episode, TextGame]:
        if self._playing is None:
            raise GymCraftError("no episode is running; call reset first")
        return self._playing

    def _context(self) -> Json:
        _, text = self._current()
        return {
            "messages": text.messages(),
            "observation": text.observation,
            "turn_index": len(text.conversation.folded) + len(text.conversation.exchanges),
            "available_actions": list(text.parser.commands),
        }

    def _info(self) -> Json:
        episode, _ = self._current()
        info, result = parse_object(episode.game.info, "info"), episode.result
        return info | {
            "seed": episode.setup.seed,
            "tier": self.tier,
            "milestones": {name: name in episode.milestones for name in info.get("milestones", ())},
            "success": bool(result and result.success),
            "total_reward": round(episode.reward, 9),
            "steps": episode.game.steps,
            "ticks": episode.ticks,
            "reason": result.reason if result else None,
            "message": result.message if result else "",
        }
