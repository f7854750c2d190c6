"""The tool that takes changes back."""

import time
from typing import Annotated, Literal

from pydantic import Field

from gymcraft._errors import GymCraftError
from gymcraft.assistant.job import Job, Question
from gymcraft.assistant.phrases import about_error, listed
from gymcraft.assistant.tools.tool import Page, paged, tool
from gymcraft.assistant.undo.history import BlockStep, FileStep, History, LastingStep, Request, brief
from gymcraft.assistant.undo.restoring import Outcome, forget, take_back

Action = Annotated[
    Literal["undo", "list", "forget"],
    Field(description="list shows what can be undone. forget drops the newest request and restores nothing."),
]

_NAMED = 5  # of a request's files, and of what stays


@tool(reads=False)
def undo(job: Job, action: Action = "undo", page: Page = 1) -> str:
    """Takes back the newest request: its blocks (setblock, fill, clone, place), configs and data-pack files.
    Nothing else can be undone. Call it once for each request that the player wants taken back."""
    history = History(job)
    if action == "list":
        lines = [
            f"{at}. {_title(job, each)}: {_contents(job, each)}"
            for at, each in enumerate(history.requests(), 1)
        ]
        return paged(job, lines, page, "Newest first:") if lines else job.words("nothing_to_undo")
    with history.alone():  # so a batch that is still running ends first
        request = next(iter(history.requests(1)), None)
    if request is None:
        return job.words("nothing_to_undo")
    if action == "undo":
        _ask_if_unfinished(job, request)
    history = History(job, request.id)
    with history.alone():
        if history.requests(1) != [request]:
            raise GymCraftError(job.words("undo_overtaken"))
        if action == "forget" or all(isinstance(step, LastingStep) for step in request.steps):
            forget(job, history, request)
            return _passed_over(job, history, request)
        try:
            return _told(job, request, take_back(job, history, request))
        except (GymCraftError, OSError) as error:
            title, problem = _title(job, request), about_error(error, job.language)
            raise GymCraftError(job.words("undo_incomplete", title=title, problem=problem)) from None


def _ask_if_unfinished(job: Job, request: Request) -> None:
    steps = [step for step in request.steps if isinstance(step, BlockStep) and not step.is_finished]
    places = [
        job.words("undo_area", dimension=step.dimension, west=west, north=north, east=east, south=south)
        for step in steps
        for west, north, east, south in step.areas
    ]
    if places:
        reason = job.words("cut_short", title=_title(job, request))
        job.approve(Question("commands", reason, "\n".join(places)))


def _told(job: Job, request: Request, outcome: Outcome) -> str:
    lines = [job.words("undid", title=_title(job, request))]
    if any(isinstance(step, BlockStep) for step in request.steps):
        lines.append(job.words("blocks_restored", count=outcome.restored))
    if outcome.left:
        lines.append(job.words("blocks_left", count=outcome.left))
    if outcome.stubborn:
        lines.append(job.words("blocks_stubborn", count=outcome.stubborn))
    lines += outcome.remarks
    if lasting := _lasting(job, request):
        lines.append(job.words("lasting", what=lasting))
    if files := [job.words(done, path=path) for path, done in outcome.files.items()]:
        lines.append(job.words("files", files=_some(job, files)))
    return "\n".join(lines)


def _passed_over(job: Job, history: History, request: Request) -> str:
    lines = [job.words("passed_over", title=_title(job, request), contents=_contents(job, request))]
    lines += [job.words("next_undo", title=_title(job, older)) for older in history.requests(1)]
    return "\n".join(lines)


def _title(job: Job, request: Request) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(request.time))
    ways = {"game": request.player, "terminal": job.words("way_terminal"), "page": job.words("way_page")}
    name = "request_named" if request.words else "request_unnamed"
    return job.words(name, words=brief(request.words), who=ways.get(request.way, request.way), when=when)


def _contents(job: Job, request: Request) -> str:
    parts = [step.path for step in request.steps if isinstance(step, FileStep)]
    parts += [command for step in request.steps if isinstance(step, BlockStep) for command in step.commands]
    lasting = _lasting(job, request)
    both = _some(job, parts), lasting and job.words("lasting_part", what=lasting)
    return listed(filter(None, both), job.language)


def _lasting(job: Job, request: Request) -> str:
    return _some(job, [step.what for step in request.steps if isinstance(step, LastingStep)])


def _some(job: Job, parts: list[str]) -> str:
    parts = list(dict.fromkeys(parts))
    return listed(parts[:_NAMED], job.language, left_out=len(parts) - _NAMED)
