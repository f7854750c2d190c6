"""A page that says why an episode ended, and shows its steps beside what the agent thought."""

import base64
import io
import math
from collections import Counter
from typing import NamedTuple

from PIL import Image

from gymcraft.runs import descriptions, pages, replay_outline
from gymcraft.runs.camera import EpisodeCamera
from gymcraft.runs.episode import Watcher
from gymcraft.runs.records import Result, Setup, Step, TraceRecord
from gymcraft.runs.replay_outline import LAST_TURNS, ShownTurn
from gymcraft.runs.team_traces import agent_names, agent_traces
from gymcraft.runs.trace import Trace

MAX_PICTURES = 500


class SweepLinks(NamedTuple):
    """For a page in a sweep's folder."""

    report: str  # from the page
    trace: str  # from the folder


class ReplayPage:
    """Shows every stored step. The steps that a replay reaches can also get pictures."""

    def __init__(self, trace: Trace, max_pictures: int = MAX_PICTURES) -> None:
        self._trace, self._turns = trace, replay_outline.shown_turns(trace)
        self._pictured = _turns_to_picture(self._turns, max_pictures)
        self._prompt, self._start, self._size = "", "", (0, 0)

    def watcher(self, camera: EpisodeCamera, prompt: str) -> Watcher:
        """Takes the pictures during a replay. `prompt` is shown if the trace has none."""
        self._prompt = prompt
        numbers = {name: number for number, name in enumerate(agent_names(self._trace.setup))}
        healths: list[float] = []
        turns = enumerate(self._turns)

        def watch(record: TraceRecord) -> None:
            nonlocal turns, healths
            if isinstance(record, Setup):
                turns, healths = enumerate(self._turns), [body.health for body in camera.env.level.bodies()]
                self._start = self._picture(camera, 0)
            elif isinstance(record, Step):
                (at, turn), agent = next(turns), numbers.get(record.agent, 0)
                turn.health = max(0.0, camera.env.level.body(agent).health)
                turn.damage, healths[agent] = max(0.0, healths[agent] - turn.health), turn.health
                # One of several agents can stop, and lose only later.
                turn.is_fatal = turn.is_fatal and camera.env.environment.has_ended(agent)
                if at in self._pictured:
                    turn.picture = self._picture(camera, agent)

        return watch

    def render(self, problem: str = "", sweep: SweepLinks | None = None) -> bytes:
        """`problem` is why the replay did not reach the end."""
        setup, turns = self._trace.setup, self._turns
        result = self._trace.result or _result_so_far(agent_traces(self._trace)[0].steps)
        folds = replay_outline.folds_of(turns[:-LAST_TURNS])
        return pages.render(
            "replay.html",
            setup=setup,
            prompt=self._prompt,
            problem=problem,
            sweep=sweep,
            start=self._start,
            size=self._size,
            turns=turns,
            folds=folds,
            open_turns=turns[-LAST_TURNS:] if folds else turns,
            result=result,
            has_end=self._trace.result is not None,
            deciding_turn=replay_outline.deciding_turn(turns, result),
            failed_steps=replay_outline.failed_steps(turns),
            invalid_replies=replay_outline.invalid_replies(turns),
            explain_ending=replay_outline.explain_ending,
            descriptions=descriptions,
        )

    def _picture(self, camera: EpisodeCamera, agent: int) -> str:
        image, file = Image.fromarray(camera.capture(agent)), io.BytesIO()
        image.save(file, "JPEG", quality=72, optimize=True)
        self._size = image.size
        return base64.b64encode(file.getvalue()).decode()


def _turns_to_picture(turns: list[ShownTurn], limit: int) -> set[int]:
    """Each agent's last turn, whatever the limit. Then the steps before the end, milestones and failures."""
    steps = [at for at, turn in enumerate(turns) if turn.step.has_moved]
    chosen = {at for at, turn in enumerate(turns) if turn.ending} | set(steps[-LAST_TURNS:])
    milestones = [at for at in steps if turns[at].step.milestones]
    failures = [at for at in steps if turns[at].failure]
    for wanted, share in ((milestones, 0.5), (failures, 0.5), (steps, 1)):
        left = [at for at in wanted if at not in chosen]
        count = min(len(left), math.ceil(share * (limit - len(chosen))))
        chosen.update(left[number * len(left) // count] for number in range(count))
    return chosen


def _result_so_far(steps: list[Step]) -> Result:
    """The totals of a trace that has no end line."""
    last, tokens = steps[-1] if steps else Step(0, 0), Counter[str]()
    for step in steps:
        tokens.update(step.tokens)
    reward = sum(step.reward for step in steps)
    return Result(False, reward, last.step, last.tick, "agent_stopped", "the trace ends here", tokens=tokens)
