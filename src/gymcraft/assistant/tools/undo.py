"""The undo tool."""

from itertools import chain
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from gymcraft.assistant.blocks.hazards import Hazard, approved_check, hazard
from gymcraft.assistant.job import ApprovalQuestion, Job, Reason, RefusedError
from gymcraft.assistant.tools.tool import PageArgument, paginate, tool
from gymcraft.assistant.translations import describe_error, join_lines, join_phrases, with_page
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.reports import contents_of, preview_of, report_of, title_of
from gymcraft.assistant.undo.request_restore import RequestRestore, release_chunks
from gymcraft.assistant.undo.steps import UndoRequest
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.text import truncate

UndoAction = Annotated[
    Literal["undo", "redo", "preview", "list", "forget"],
    Field(
        description="redo brings back what was undone last. preview tells what undo would do. list shows "
        "what can be undone. forget gives a request up and restores nothing."
    ),
]
RequestNumber = Annotated[
    int | None,
    Field(
        ge=1, le=100_000, description="A number from list, where 1 is the newest. Every change shifts them."
    ),
]

_MAX_PREVIEW = 1500  # characters of a preview, in a question


class _Preview(NamedTuple):
    hazards: list[Hazard]
    detail: str


@tool(reads=False, reads_if=lambda action, **_: action in ("list", "preview"))
def undo(job: Job, action: UndoAction = "undo", request: RequestNumber = None, page: PageArgument = 1) -> str:
    """Takes back the newest request that changed blocks (setblock, fill, clone, place), configs or data-pack
    files. Nothing else can be undone, so do not call it for items, mobs or the time. Call it once for each
    request that the player wants taken back."""
    history = History(job, "redo" if action == "redo" else "undo")
    if action == "list":
        return _list(job, history, page)
    with history.locked():  # so a batch that is still running ends first
        chosen = _choose(job, history, request)
    if chosen is None:
        return job.phrase(f"nothing_to_{history.direction}")
    if action == "forget":
        return _forget(job, history, chosen)
    try:
        restore = RequestRestore(job, history, chosen)
        return _preview(job, restore, page) if action == "preview" else _restore(job, history, restore)
    except RefusedError:
        raise
    except (GymCraftError, OSError) as error:
        title, problem = title_of(job, chosen), describe_error(error, job.language)
        raise GymCraftError(job.phrase(f"{action}_failed", title=title, problem=problem)) from None


def _choose(job: Job, history: History, number: int | None) -> UndoRequest | None:
    """By default, skips the remainder of an earlier undo unless it holds items."""
    if job.undo_target:
        if not (found := history.with_id(job.undo_target.request_id)):
            raise GymCraftError(job.phrase(f"cannot_{history.direction}_now"))
        return found
    if number is None:
        own = (each for each in history.requests() if not _is_foreign(job, each))
        candidates = chain(own, history.requests())
        due = (each for each in candidates if each.holds_items or not each.is_remainder)
        return next(due, None) or history.numbered(1)
    if not (chosen := history.numbered(number)) and (requests := list(history.requests())):
        titles = (f"{at}. {title_of(job, each)}" for at, each in enumerate(requests, 1))
        raise BadInputError(f"there is no request {number} to {history.direction}, only {'; '.join(titles)}")
    return chosen


def _is_foreign(job: Job, request: UndoRequest) -> bool:
    return job.own_requests is not None and request.id not in job.own_requests


def _hazards(job: Job, restore: RequestRestore) -> list[Hazard]:
    if _is_foreign(job, restore.request):
        return [hazard(job, "foreign_request", title=title_of(job, restore.request)), *restore.hazards]
    return restore.hazards


def _list(job: Job, history: History, page: int) -> str:
    lines = [
        f"{number}. {title_of(job, each)}: {contents_of(job, each)}"
        for number, each in enumerate(history.requests(), 1)
    ]
    head = job.phrase("newest_first" if lines else "nothing_to_undo")
    if count := len(list(history.opposite().requests())):
        lines.append(job.phrase("can_redo", count=count))
    return paginate(job, lines, page, head)


def _forget(job: Job, history: History, request: UndoRequest) -> str:
    title = title_of(job, request)
    phrase = "forgets_items" if request.holds_items else "forgets"
    reason = Reason(job.phrase(phrase, title=title))
    job.approve(ApprovalQuestion("forget", (reason,), contents_of(job, request)))
    with history.locked():
        release_chunks(job, request)
        history.of(request).drop(*request.steps)
    job.progress.has_changed = True
    return job.phrase("forgot", title=title)


def _preview(job: Job, restore: RequestRestore, page: int) -> str:
    with restore.locking_world():
        restore.check()
    lines = preview_of(job, restore)
    if reasons := list(dict.fromkeys(each.text for each in _hazards(job, restore))):
        lines.insert(0, job.phrase("will_ask", reasons=join_phrases(reasons, job.language)))
    return paginate(job, lines, page, job.phrase("preview", title=title_of(job, restore.request)))


def _restore(job: Job, history: History, restore: RequestRestore) -> str:
    def check() -> _Preview:
        restore.check()
        head = job.phrase(f"{history.direction}_asked", title=title_of(job, restore.request))
        detail = join_lines([head, *preview_of(job, restore)])
        return _Preview(_hazards(job, restore), with_page(truncate(detail, _MAX_PREVIEW), detail.page))

    is_pressed = job.undo_target is not None  # a button says what it will change before it does
    with approved_check(job, restore.locking_world, check, kind=history.direction, must_ask=is_pressed):
        result = restore.run()
    lines = report_of(job, history.direction, restore.request, result)
    advice = []
    if number := history.number_of(restore.request):
        advice = [job.phrase(f"{history.direction}_kept", number=number)]
        job.progress.failures.add(restore.request.id)
    else:
        job.progress.failures.discard(restore.request.id)
    report = truncate("\n".join(lines), job.max_result_length - sum(len(each) + 1 for each in advice))
    return with_page("\n".join([report, *advice]), join_lines([*lines, *advice]).page)
