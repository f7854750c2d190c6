"""Asks the owner about a change to a pack, with all the reasons in one question."""

from collections.abc import Iterator, Sequence

from gymcraft.assistant.job import ApprovalQuestion, Job, Reason, RefusedError
from gymcraft.assistant.packs.changes import Change, PackChanges
from gymcraft.assistant.packs.layout import can_stop_start, is_reloadable
from gymcraft.assistant.packs.loading import LoadMethod
from gymcraft.assistant.packs.references import is_built_in, other_copies, start_file_using
from gymcraft.assistant.packs.reloading import is_foreign_pack, reload_reasons
from gymcraft.assistant.safety.needs_approval import question_about_pack_file
from gymcraft.assistant.translations import join_phrases, page_phrase, with_page


def approve_plan(job: Job, plan: PackChanges, method: LoadMethod, harms: Sequence[ApprovalQuestion]) -> None:
    """Returns at once if there is nothing to ask. `harms` are the risks already found in the files."""
    reasons = [Reason(text) for text in _reasons(job, plan, method)]
    reasons += [reason for each in harms for reason in each.reasons]
    unknown = tuple(dict.fromkeys(name for each in harms for name in each.unknown))
    # Check again after each answer, since someone may have added a pack in the meantime.
    while (risks := _unasked_risks(job, method)) or reasons:
        shown = tuple(dict.fromkeys([*reasons, *map(Reason, risks)]))
        try:
            job.approve(ApprovalQuestion("file", shown, plan.diff() or "reload", unknown))
        except RefusedError:
            if not reasons:  # otherwise the refusal may have been for the other reasons
                job.reload_answers.update(dict.fromkeys(risks, False))
            raise
        job.reload_answers.update(dict.fromkeys(risks, True))
        reasons, unknown = [], ()


def question_about_change(job: Job, change: Change) -> ApprovalQuestion | None:
    """Checks the commands in a file for risks, together with the files now on disk."""
    return None if change.text is None else question_about_pack_file(job, change.path, change.text)


def _unasked_risks(job: Job, method: LoadMethod) -> list[str]:
    """The risks of the reload that this request has not been asked about."""
    risks = reload_reasons(job) if method.reloads else []
    if refused := [each for each in risks if job.reload_answers.get(each) is False]:
        reason = join_phrases(refused, job.language)
        text = f"Not done. This needs a reload, which was not approved ({reason})."
        raise RefusedError(with_page(text, page_phrase("refused_reload", reason=reason)))
    return [each for each in risks if each not in job.reload_answers]


def _reasons(job: Job, plan: PackChanges, method: LoadMethod) -> Iterator[str]:
    if plan.changes and not plan.is_ours:
        yield job.phrase("foreign_pack", pack=plan.pack.name)
    if method.turns_on:
        yield job.phrase("enable_pack", pack=plan.pack.name)
    yield from _risks_to_start(job, plan, method)
    yield from _risks_to_other_packs(job, plan)
    yield from _risks_to_players(job, plan)


def _risks_to_start(job: Job, plan: PackChanges, method: LoadMethod) -> Iterator[str]:
    dialect = job.game.dialect
    at_start = [each.path for each in plan.changes if not is_reloadable(dialect, each.path)]
    if at_start:
        yield job.phrase("read_at_start", files=job.phrase("comma").join(at_start))
    fatal = [each.path for each in plan.changes if can_stop_start(dialect, each.path)]
    if not method.reloads and (unchecked := [path for path in fatal if path not in at_start]):
        yield job.phrase("unchecked_files", files=job.phrase("comma").join(unchecked))
    for change in plan.changes:
        may_vanish = change.text is None or not method.reloads
        if change.entry.is_tag and may_vanish and (user := start_file_using(job, change)):
            yield job.phrase("tag_needed_at_start", file=change.path, user=user)


def _risks_to_other_packs(job: Job, plan: PackChanges) -> Iterator[str]:
    copies = other_copies(job, plan)
    for change in plan.changes:
        other, old, new = copies.get(change.path), change.old_tag, change.new_tag
        if new and new.replaces and not (old and old.replaces):
            if other or is_built_in(job, change):
                yield job.phrase("replacing_tag", tag=f"#{change.entry.id}")
        elif other and change.old is None and not change.entry.is_tag and is_foreign_pack(other):
            yield job.phrase("overriding_pack", file=change.path, pack=other.name)


def _risks_to_players(job: Job, plan: PackChanges) -> Iterator[str]:
    """The game forgets progress in an advancement that is gone for even one reload."""
    for change in plan.changes:
        entry = change.entry
        if entry.kind == "advancement" and (b'"display"' in (change.old or b"") or is_built_in(job, change)):
            yield job.phrase("changing_advancement", id=entry.id)
        if entry.kind == "loot_table" and entry.name.endswith("shulker_box") and change.text is not None:
            yield job.phrase("changing_shulker_loot", id=entry.id)
