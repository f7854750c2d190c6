"""A page that shows each step's picture beside what the agent thought."""

import base64
import io
from os import PathLike
from typing import Any

from PIL import Image

from gymcraft.runs import descriptions, pages
from gymcraft.runs.camera import EpisodeCamera
from gymcraft.runs.outputs import OutputFile
from gymcraft.runs.records import Result, Setup, Step, TraceRecord

MAX_PICTURES = 500


class ReplayPage:
    """A watcher for an episode of about `steps` steps. It writes the page when it receives the result."""

    def __init__(self, camera: EpisodeCamera, path: str | PathLike[str], prompt: str, steps: int) -> None:
        self._camera, self._prompt, self._picture_interval = camera, prompt, 1 + steps // MAX_PICTURES
        self._output = OutputFile(path, "page of GymCraft's", pages.MARK, "run.html")
        self._rows: list[dict[str, Any]] = []

    def __call__(self, record: TraceRecord) -> None:
        match record:
            case Setup():
                self._setup, self._start = record, self._picture()
            case Step():
                is_due = record.step % self._picture_interval == 0 or record.milestones
                picture = self._picture() if is_due and not record.error else ""
                lines, reward = list(descriptions.action_lines(record)), descriptions.reward_text(record)
                self._rows.append({"step": record, "picture": picture, "lines": lines, "reward": reward})
            case Result():
                page = pages.render(
                    "replay.html",
                    setup=self._setup,
                    prompt=self._prompt,
                    start=self._start,
                    size=self._size,
                    rows=self._rows,
                    result=record,
                    verdict=descriptions.outcome_text(record),
                    totals=descriptions.total_texts(record),
                )
                self._output.save(page)

    def _picture(self) -> str:
        image, file = Image.fromarray(self._camera.capture()), io.BytesIO()
        image.save(file, "JPEG", quality=80)
        self._size = image.size
        return base64.b64encode(file.getvalue()).decode()
