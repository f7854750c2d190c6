"""Formats the history, the preview of an undo, and its result."""

import re
import time

from gymcraft.assistant.blocks.descriptions import (
    describe_block,
    describe_blocks,
    describe_box,
    describe_counts,
    describe_kinds,
    describe_positions,
    full_containers,
)
from gymcraft.assistant.job import Job
from gymcraft.assistant.translations import join_phrases
from gymcraft.assistant.undo.block_restore import BlockRestore
from gymcraft.assistant.undo.history import Direction
from gymcraft.assistant.undo.request_restore import RequestRestore, RestoreResult
from gymcraft.assistant.undo.steps import BlockStep, IrreversibleStep, UndoRequest, shorten_command
from gymcraft.remote.blocks.block_map import UNKNOWN
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.rules.ids import short

_TOOL_NAME = re.compile(r"[a-z]+(?:_[a-z]+)+")
_MAX_LISTED = 3  # of a request's commands and files, in the list
_MAX_NAMED = 5  # of a request's files, and of what stays


def title_of(job: Job, request: UndoRequest) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(request.time))
    ways = {"game": request.player, "terminal": job.phrase("way_terminal"), "page": job.phrase("way_page")}
    words = request.words
    if not words or _TOOL_NAME.fullmatch(words):  # the tool was called directly, with no request text
        words = next(iter(request.changes), words)
    return job.phrase(
        "request_title", words=shorten_command(words), who=ways.get(request.way, request.way), when=when
    )


def contents_of(job: Job, request: UndoRequest) -> str:
    parts = [_join_first(job, request.changes, _MAX_LISTED)]
    if count := sum(step.containers for step in request.steps if isinstance(step, BlockStep)):
        parts.append(job.phrase("held_containers", count=count))
    if request.is_remainder:
        parts.append(job.phrase("items_not_back" if request.holds_items else "partly_undone"))
    elif lasting := _irreversible_changes(job, request):
        parts.append(job.phrase("lasting_part", what=lasting))
    return join_phrases(parts, job.language)


def preview_of(job: Job, restore: RequestRestore) -> list[str]:
    lines = []
    for found in restore.blocks:
        plan, before = found.plan, found.record.before
        if plan.cells:
            box = describe_box(job, plan.cells.bounds())
            kinds = describe_kinds(job, before, plan.cells)
            lines.append(job.phrase("will_restore", count=len(plan.cells), box=box, blocks=kinds))
        if plan.built_since:
            lines.append(job.phrase("will_keep", blocks=describe_kinds(job, found.now, plan.built_since)))
        if plan.drops:
            lines.append(job.phrase("will_take", items=describe_counts(job, plan.drops)))
        lines += [job.phrase("will_move", name=name) for name in found.moved_players]
    files = {step.path: "will_restore_file" if step.blobs else "will_remove_file" for step in restore.files}
    lines += [job.phrase(name, path=path) for path, name in files.items()]
    if lasting := _irreversible_changes(job, restore.request):
        lines.append(job.phrase("lasting", what=lasting))
    for found in restore.blocks:
        lines += _skipped_lines(job, found, CellSet(), "will")
    return lines


def report_of(job: Job, direction: Direction, request: UndoRequest, result: RestoreResult) -> list[str]:
    """The most important comes first."""
    is_whole = not any(found.plan.skipped or done.not_back for found, done in result.blocks)
    count = sum(len(done.restored) for _, done in result.blocks)
    how = "whole" if is_whole else "part" if count or result.files else "nothing"
    lines = [job.phrase(f"{direction}_{how}", title=title_of(job, request))]
    if result.blocks and how != "nothing":
        lines.append(job.phrase(f"{direction}_count", count=count))
    for found, done in result.blocks:
        if cells := full_containers(found.record.before, done.restored):
            containers = describe_blocks(job, found.record.before, cells)
            lines.append(job.phrase("containers_back", containers=containers))
    if files := [job.phrase(done, path=path) for path, done in result.files.items()]:
        lines.append(job.phrase("files", files=_join_first(job, files)))
    lines += [remark for _, done in result.blocks for remark in done.remarks] + result.remarks
    later = {each.id: each for _, done in result.blocks for each in done.later}
    lines += [job.phrase(f"{direction}_first", title=title_of(job, each)) for each in later.values()]
    if not request.is_remainder and (lasting := _irreversible_changes(job, request)):
        lines.append(job.phrase("lasting", what=lasting))
    for found, done in result.blocks:
        lines += _skipped_lines(job, found, done.not_back, "blocks")
    return lines


def _skipped_lines(job: Job, found: BlockRestore, not_back: CellSet, tense: str) -> list[str]:
    plan = found.plan
    groups = {
        "not_back": not_back,
        "left": plan.changed_since,
        "doubled": plan.would_duplicate,
        "lost": plan.lost,
    }
    lines = []
    for name, cells in groups.items():
        if cells:
            positions = _positions(job, found, cells, names_obstacles=name == "left")
            lines.append(job.phrase(f"{tense}_{name}", count=len(cells), positions=positions))
    return lines


def _positions(job: Job, found: BlockRestore, cells: CellSet, names_obstacles: bool) -> str:
    """The containers come first, with what they held."""
    before, parts = found.record.before, []
    for cell in (containers := full_containers(before, cells)):
        part, obstacle = describe_block(job, before, cell), short((found.now[cell] or UNKNOWN).name)
        parts.append(job.phrase("in_the_way", block=part, obstacle=obstacle) if names_obstacles else part)
    return join_phrases(parts + describe_positions(job, cells - CellSet.of(containers)), job.language)


def _irreversible_changes(job: Job, request: UndoRequest) -> str:
    return _join_first(job, [step.what for step in request.steps if isinstance(step, IrreversibleStep)])


def _join_first(job: Job, parts: list[str], most: int = _MAX_NAMED) -> str:
    parts = list(dict.fromkeys(parts))
    return join_phrases(parts[:most], job.language, left_out=len(parts) - most)
