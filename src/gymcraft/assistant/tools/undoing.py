"""The tool that takes changes back."""

import time
from typing import Annotated, Literal

from pydantic import Field

from gymcraft._errors import GymCraftError
from gymcraft.assistant.job import Job, Question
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
        lines = [f"{at}. {_title(each)}: {_contents(each)}" for at, each in enumerate(history.requests(), 1)]
        return paged(job, lines, page, "Newest first:") if lines else "There is nothing to undo."
    with history.alone():  # so a batch that is still running ends first
        request = next(iter(history.requests()), None)
    if request is None:
        return "There is nothing to undo."
    if action == "undo":
        _ask_if_unfinished(job, request)
    with history.alone():
        if history.requests()[:1] != [request]:
            raise GymCraftError("another request came in between, so nothing was undone; see action=list")
        if action == "forget" or all(isinstance(step, LastingStep) for step in request.steps):
            forget(job, history, request)
            return _passed_over(history, request)
        try:
            return _told(request, take_back(job, history, request))
        except (GymCraftError, OSError) as error:
            raise GymCraftError(
                f"the undo of {_title(request)} is not complete: {error}. "
                "Undo again to go on with it, or give it up with action=forget"
            ) from None


def _ask_if_unfinished(job: Job, request: Request) -> None:
    steps = [step for step in request.steps if isinstance(step, BlockStep) and not step.is_finished]
    places = [
        f"undo all changes in {step.dimension} from x {west}, z {north} to x {east}, z {south}"
        for step in steps
        for west, north, east, south in step.areas
    ]
    if places:
        reason = (
            f"{_title(request)} was cut short, so its blocks cannot be told from what was built there since "
            "(undo with action=forget leaves them all)"
        )
        job.approve(Question("commands", reason, "\n".join(places)))


def _told(request: Request, outcome: Outcome) -> str:
    lines = [f"Undid {_title(request)}."]
    if any(isinstance(step, BlockStep) for step in request.steps):
        lines.append(f"Restored {outcome.restored} block(s).")
    if outcome.left:
        lines.append(f"Left {outcome.left} block(s) alone that were changed again since.")
    if outcome.stubborn:
        lines.append(f"{outcome.stubborn} block(s) did not stay as they were put back.")
    lines += outcome.remarks
    if lasting := _lasting(request):
        lines.append(f"Not undoable: {lasting}")
    if outcome.files:
        lines.append(f"Files: {_some([f'{done} {path}' for path, done in outcome.files.items()])}")
    return "\n".join(lines)


def _passed_over(history: History, request: Request) -> str:
    lines = [f"Nothing was taken back. The newest request, {_title(request)}, stays: {_contents(request)}"]
    if older := history.requests()[:1]:
        lines.append(
            f"Another undo would take back {_title(older[0])}. Do that only if the player asks for it."
        )
    return "\n".join(lines)


def _title(request: Request) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(request.time))
    who = request.player if request.way == "game" else request.way
    return f'"{brief(request.words)}" ({who}, {when})' if request.words else f"the request of {when} ({who})"


def _contents(request: Request) -> str:
    parts = [step.path for step in request.steps if isinstance(step, FileStep)]
    parts += [command for step in request.steps if isinstance(step, BlockStep) for command in step.commands]
    lasting = _lasting(request)
    return "; ".join(filter(None, [_some(parts), lasting and f"not undoable: {lasting}"]))


def _lasting(request: Request) -> str:
    return _some([step.what for step in request.steps if isinstance(step, LastingStep)])


def _some(parts: list[str]) -> str:
    parts = list(dict.fromkeys(parts))
    return "; ".join(parts[:_NAMED]) + f"; and {len(parts) - _NAMED} more" * (len(parts) > _NAMED)
