"""Decides whether commands need approval before they run."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress

from gymcraft.assistant.job import ApprovalQuestion, Job, Reason, RefusedError
from gymcraft.assistant.safety.command_analyzer import CallFinder, CommandAnalyzer, Finding, KnownCommands
from gymcraft.assistant.safety.embedded_commands import harms_in, unescaped_layers
from gymcraft.assistant.safety.live_check import LiveCheck
from gymcraft.assistant.safety.pack_files import PackFiles, Resource, UnreadableError, resource_at
from gymcraft.assistant.safety.policy import POLICY, VANILLA, matching_prefix
from gymcraft.assistant.safety.secrets import Secrets
from gymcraft.assistant.safety.selector_reach import ExecutionContext
from gymcraft.assistant.translations import join_words
from gymcraft.formats.commands.syntax import Command, split_words
from gymcraft.remote.dialect import flavours, is_known
from gymcraft.util.errors import GymCraftError

_MAX_ALIKE = 100  # warnings of one kind. A batch has no more commands, but a function may have thousands
_JOINS_LINES_SINCE = 3578  # the data version of 1.20.2


def question_about_commands(job: Job, commands: Sequence[Command]) -> ApprovalQuestion | None:
    """What the owner must approve before these run, or None if they are harmless."""
    analyzer = _analyze(job, commands, _known_commands(job))
    if not analyzer.findings:
        return None
    detail = "\n".join(each.text for each in commands)
    return ApprovalQuestion("commands", _reasons(job, analyzer.findings), detail, tuple(analyzer.unknown))


def question_about_pack_file(job: Job, path: str, content: str) -> ApprovalQuestion | None:
    """The approval question for a pack's file, or None. A reload may run the commands in it."""
    path = posixpath.normpath(path.replace("\\", "/")).lower().lstrip("/").rstrip(". ")
    resource = resource_at(path) or Resource("function" if path.endswith(".mcfunction") else "file", path)
    with PackFiles(job.game.folder) as files:
        files.drafts[resource] = content
        known = _known_commands(job)
        analyzer = CommandAnalyzer(files, known, is_writing=True)
        if resource.kind != "file" or path.endswith(".json"):
            for context in sorted(
                {ExecutionContext()} | _caller_contexts(files, resource, known.joins_lines)
            ):
                analyzer.visit(resource, context)
        analyzer.finish()
        analyzer.findings |= LiveCheck(job, files, is_writing=True).findings(analyzer.world_checks)
    findings = list(analyzer.findings) or [
        Finding(reason, "", resource) for reason in (harms_in(content) if resource.kind == "file" else ())
    ]
    if re.search(r"data/minecraft/tags/entity_types?/", path):  # the rules trust #undead to hold no player
        findings.append(Finding("changes_tags", "", resource))
    if not findings:
        return None
    return ApprovalQuestion("file", _reasons(job, findings), f"{path}\n{content}", tuple(analyzer.unknown))


def check_for_guest(job: Job, commands: Sequence[Command]) -> None:
    """Raises `RefusedError` unless a guest may have all of these run."""
    configured = job.settings.safety.guest_commands
    entries = [each.strip().removeprefix("/") for each in configured if each.replace("/", "").strip()]
    for command in commands:
        if not matching_prefix(split_words(command.text), entries):
            allowed = f"only commands that begin with: {', '.join(entries)}" if entries else "no commands"
            raise RefusedError(f"nothing ran: a guest may run {allowed}")
        if any(re.search(r"@(?!s\b)", layer) for layer in unescaped_layers(command.text)):
            raise RefusedError("nothing ran: a guest may use no selector but @s")
        if command.name not in POLICY.speech and "click_command" in harms_in(command.text):
            raise RefusedError("nothing ran: click events are for operators only")  # an operator might click
    known = _known_commands(job, *(each.split()[0] for each in entries))
    if findings := _analyze(job, commands, known).findings:
        question = ApprovalQuestion("commands", _reasons(job, findings), "", language=job.language)
        raise RefusedError(f"nothing ran, since this is for operators only: {question.reason}")


def _known_commands(job: Job, *also: str) -> KnownCommands:
    names = (*job.settings.safety.allowed_commands, *also)
    allowed = {name.strip().removeprefix("/").lower() for name in names}
    try:
        dialect = job.game.dialect
    except GymCraftError:
        return KnownCommands(VANILLA, allowed, has_mods=True)
    has_mods = dialect.flavour != "vanilla" and flavours()[dialect.flavour].loads_mods
    # On a version that has no /waypoint, that is a mod's.
    vanilla, joins_lines = VANILLA & dialect.commands, dialect.data_version >= _JOINS_LINES_SINCE
    return KnownCommands(vanilla, allowed, has_mods, not is_known(dialect.version), joins_lines)


def _analyze(job: Job, commands: Sequence[Command], known: KnownCommands) -> CommandAnalyzer:
    player = "" if job.game.can_run_commands else job.asker.player
    with suppress(GymCraftError):
        player = job.player() if job.game.can_run_commands else player
    with PackFiles(job.game.folder) as files:
        analyzer = CommandAnalyzer(files, known, player)
        analyzer.batch(commands, ExecutionContext(at_requester=bool(player) or not job.game.can_run_commands))
        analyzer.finish()
        analyzer.findings |= LiveCheck(job, files, player).findings(analyzer.world_checks)
    return analyzer


def _caller_contexts(files: PackFiles, resource: Resource, joins_lines: bool) -> set[ExecutionContext]:
    """The contexts in which packs call it: `kill @s` differs after `execute as @e run function`."""
    if resource.kind not in ("function", "tags/function", "advancement"):
        return set()
    analyzer = CallFinder(files, KnownCommands(VANILLA, set(), joins_lines=joins_lines), is_writing=True)
    with suppress(UnreadableError):
        for each in files.all("function", "tags/function", "advancement", "enchantment", "dialog"):
            analyzer.start(each)
    analyzer.finish()
    return {context for each, context in analyzer.visited if each == resource}


def _reasons(job: Job, findings: Collection[Finding]) -> tuple[Reason, ...]:
    """One of each kind comes first, so that many small risks cannot push a serious one out of sight."""
    by_harm: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_harm[_harm(job, finding)].append(finding)
    firsts: list[Reason] = []
    rest: list[Reason] = []
    for harm, alike in by_harm.items():
        reasons = [_reason(job, each, harm) for each in alike[:_MAX_ALIKE]]
        if len(alike) > _MAX_ALIKE:
            reasons.append(Reason(job.phrase("more_alike", count=len(alike) - _MAX_ALIKE, harm=harm)))
        firsts.append(reasons[0])
        rest += reasons[1:]
    return tuple(dict.fromkeys(firsts + rest))


def _harm(job: Job, finding: Finding) -> str:
    why = finding.why and job.phrase(finding.why, problem=finding.problem)
    return job.phrase(finding.reason, why=why, problem=finding.problem, radius=POLICY.limits.radius)


def _reason(job: Job, finding: Finding, harm: str) -> Reason:
    """The model reads this too, so a pack's line is quoted as the file tools show it."""
    line, place = finding.line, finding.place
    line = Secrets(line[:1000], []).shown() if place else line
    subject = f"`{line[:60]}...`" if len(line) > 60 else f"`{line}`"
    if place:
        name = job.phrase(f"a_{place.kind.replace('/', '_')}", id=place.id)
        subject = job.phrase("line_in", line=subject, place=name) if line else name
    return Reason(join_words([subject, harm]), (line,) if line else ())
