"""A page that shows each step's picture beside what the agent thought."""

import base64
import io
from collections import Counter
from itertools import zip_longest
from os import PathLike
from typing import Any

from PIL import Image

from gymcraft.runs import descriptions, pages
from gymcraft.runs.camera import EpisodeCamera
from gymcraft.runs.episode import Watcher
from gymcraft.runs.outputs import OutputFile
from gymcraft.runs.records import Result, Setup, Step, TraceRecord
from gymcraft.runs.team_traces import agent_traces
from gymcraft.runs.trace import Trace
from gymcraft.util.errors import BadInputError

MAX_PICTURES = 500


class ReplayPage:
    """Shows every stored step. The steps that a replay reaches also get pictures."""

    def __init__(self, path: str | PathLike[str], trace: Trace) -> None:
        self._output, self._trace = OutputFile(path, "page of GymCraft's", pages.MARK, "run.html"), trace
        self._prompt, self._size = "", (0, 0)
        self._pictures: list[str] = []  # of the start, and then of each turn

    def watcher(self, camera: EpisodeCamera, prompt: str) -> Watcher:
        """Takes the pictures during a replay. `prompt` is shown if the trace has none."""
        self._prompt, interval = prompt, 1 + len(self._trace.steps) // MAX_PICTURES

        def take_picture(record: TraceRecord) -> None:
            if isinstance(record, Setup):
                self._pictures = [self._picture(camera)]
            elif isinstance(record, Step):
                is_due = record.step % interval == 0 or record.milestones
                self._pictures.append(self._picture(camera) if is_due and record.has_moved else "")

        return take_picture

    def write(self, problem: str = "") -> None:
        """`problem` is why the replay did not reach the end."""
        setup, steps, result = self._trace
        result = result or _result_so_far(agent_traces(self._trace)[0].steps)
        start, *pictures = self._pictures or [""]
        page = pages.render(
            "replay.html",
            setup=setup,
            prompt=self._prompt,
            problem=problem,
            start=start,
            size=self._size,
            rows=[_row(step, picture) for step, picture in zip_longest(steps, pictures)],
            result=result,
            verdict=descriptions.outcome_text(result),
            players=descriptions.players_text(setup),
            agents=descriptions.agent_texts(result),
            totals=descriptions.total_texts(result),
        )
        self._output.save(page)

    def _picture(self, camera: EpisodeCamera) -> str:
        image, file = Image.fromarray(camera.capture()), io.BytesIO()
        image.save(file, "JPEG", quality=80)
        self._size = image.size
        return base64.b64encode(file.getvalue()).decode()


def _row(step: Step, picture: str | None) -> dict[str, Any]:
    try:
        lines = list(descriptions.action_lines(step))
    except (LookupError, TypeError, AttributeError):  # no replay has checked this step
        raise BadInputError(f"step {step.step} of the trace has an action that cannot be read") from None
    return {"step": step, "picture": picture, "lines": lines, "reward": descriptions.reward_text(step)}


def _result_so_far(steps: list[Step]) -> Result:
    """The totals of a trace that has no end line."""
    last, tokens = steps[-1] if steps else Step(0, 0), Counter[str]()
    for step in steps:
        tokens.update(step.tokens)
    reward = sum(step.reward for step in steps)
    return Result(False, reward, last.step, last.tick, "agent_stopped", "the trace ends here", tokens=tokens)
