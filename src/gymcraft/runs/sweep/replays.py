"""The replay pages that a report links to. Only some lost episodes get one, so their cost is bounded."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from gymcraft.runs import pages
from gymcraft.runs.replaying import replay
from gymcraft.runs.sweep.folder import ResultRow, SweepFolder
from gymcraft.runs.sweep.scores import Score, scores_of
from gymcraft.runs.sweep.workers import LocalWorkers
from gymcraft.runs.trace import read_trace
from gymcraft.tasks.registry import find_task
from gymcraft.util.errors import GymCraftError

_PICTURES = 12  # on each page


class PageJob(NamedTuple):
    folder: Path
    trace: str  # within the folder, like the page
    page: str
    task_source: str


def losses(score: Score) -> list[ResultRow]:
    """The endings take turns, so that a rare one is among the first."""
    by_ending = defaultdict(list)
    for row in score.rows:
        if not row.success:
            by_ending[row.reason, row.message if row.reason == "failure" else ""].append(row)
    return [row for row in chain.from_iterable(zip_longest(*by_ending.values())) if row]


def missing_pages(folder: SweepFolder, task_sources: Mapping[str, str], count: int) -> list[PageJob]:
    """Of the first `count` losses of each score. A folder never names code to run, so the command does."""
    jobs = [
        PageJob(folder.path, row.trace, folder.replay_page(row.key), task_sources[row.task])
        for score in scores_of(folder)
        if score.task in task_sources
        for row in losses(score)[:count]
    ]
    return [
        job for job in jobs if (job.folder / job.trace).is_file() and not (job.folder / job.page).exists()
    ]


def write_pages(jobs: list[PageJob], workers: LocalWorkers) -> Iterator[str]:
    """Yields for each job why it has no page, or an empty string."""
    for job, page in workers.map(render_page, jobs):
        if isinstance(page, bytes):
            path = job.folder / job.page
            path.parent.mkdir(parents=True, exist_ok=True)
            pages.output_file(path).save(page)
            yield ""
        else:
            yield f"{job.trace} has no replay page: {page or 'its worker died'}"


def render_page(job: PageJob) -> bytes | str:
    """The page, or why there is none. That must not fail the sweep, whose results are complete."""
    from gymcraft.runs.camera import EpisodeCamera  # loads the renderer
    from gymcraft.runs.replay_page import ReplayPage, SweepLinks

    links = SweepLinks("../" * job.page.count("/") + "report.html", job.trace)
    try:
        trace, task = read_trace(job.folder / job.trace), find_task(job.task_source)
        page, camera = ReplayPage(trace, _PICTURES), EpisodeCamera(task, every=None)
        try:
            replay(camera.env, trace, camera, page.watcher(camera, task.prompt))
        except GymCraftError as error:
            return page.render(str(error), links)
        return page.render(sweep=links)
    except Exception as error:
        return str(error) if isinstance(error, GymCraftError) else repr(error)
