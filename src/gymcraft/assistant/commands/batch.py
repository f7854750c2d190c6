"""Validates, approves and runs a batch of commands."""

import re
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from gymcraft.assistant.blocks.hazards import approved_check
from gymcraft.assistant.blocks.targets import depends_on_height
from gymcraft.assistant.commands.block_commands import BlockCommands
from gymcraft.assistant.commands.dependencies import ALREADY_SO, relies_on
from gymcraft.assistant.job import ApprovalQuestion, Job
from gymcraft.assistant.safety.needs_approval import check_for_guest, question_about_commands
from gymcraft.assistant.translations import describe_error
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.steps import shorten_command
from gymcraft.formats.commands.syntax import BLOCK_COMMANDS, Command, split_words
from gymcraft.remote import command_traits
from gymcraft.remote.errors import LostReplyError, UnreachableError
from gymcraft.remote.interfaces import CommandOutcome, CommandRequest
from gymcraft.util.errors import BadInputError, GymCraftError

MAX_COMMANDS = 100
MAX_GUEST_COMMANDS = 5

_STOPPED = "the request was stopped"
_LOST = "no reply came, so it may have run; check before you send it again"
# Control characters, and those that could make the owner see a different command from the one that runs.
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class CommandReport(NamedTuple):
    ok: bool
    text: str
    note: str = ""  # whether it can be undone
    is_certain: bool = True


@dataclass
class BatchResult:
    done: list[CommandReport] = field(default_factory=list)  # one for each command that was tried
    failures: dict[int, tuple[Command, str]] = field(default_factory=dict)  # with the problem, by number
    ending: str = ""  # why the rest did not run
    remarks: list[str] = field(default_factory=list)  # what was destroyed, and who was moved


def clean_commands(commands: list[str]) -> list[str]:
    lines = [" ".join(filter(None, split_words(each.strip().removeprefix("/").strip()))) for each in commands]
    if not (lines := list(filter(None, lines))):
        raise BadInputError('there is no command; give a list such as ["give @s bread 8"]')
    if len(lines) > MAX_COMMANDS:
        raise BadInputError(f"nothing ran: a call takes at most {MAX_COMMANDS} commands; send them in parts")
    for number, line in enumerate(lines, 1):
        if found := _CONTROL_CHARACTERS.search(line):
            raise BadInputError(
                f"nothing ran: command {number} has a line break or control character "
                f"(U+{ord(found[0]):04X}); give each command as one line, and as its own item of the list"
            )
    return lines


def run_batch(job: Job, commands: list[Command]) -> BatchResult:
    if job.asker.is_guest:
        if len(commands) > MAX_GUEST_COMMANDS:
            raise BadInputError(f"nothing ran: a guest may run {MAX_GUEST_COMMANDS} commands at a time")
        check_for_guest(job, commands)
    player = _player(job, commands)
    _check_lengths(job, _requests_for(job, commands, player))
    question = None if job.asker.is_guest else question_about_commands(job, commands)
    batch = BatchResult()
    for part in _split_batch(commands):
        try:
            _run_part(job, batch, part, player, question)
        except GymCraftError as error:
            if not batch.done:
                raise
            batch.ending = describe_error(error, job.language)
        if batch.ending:
            break
        question = None
    return batch


def _split_batch(commands: list[Command]) -> list[list[Command]]:
    """Splits the batch. Blocks are read once per part, so a part ends where that read would go stale."""
    parts: list[list[Command]] = [[]]
    for command in commands:
        is_move = (command.arguments or {}).get("how") == "move"
        if is_move or depends_on_height(command):
            parts.append([])
        parts[-1].append(command)
        if is_move or command_traits.may_move(command) or command.name in ("forceload", "gamerule"):
            parts.append([])
    return [part for part in parts if part]


def _requests_for(job: Job, commands: list[Command], player: str) -> list[CommandRequest]:
    """Pins the player's current location, so that a building stays in one piece if they walk away."""
    location = job.game.world.location(player) if player else None
    return [CommandRequest(each, player, location, job.asker.way) for each in commands]


def _run_part(
    job: Job, batch: BatchResult, commands: list[Command], player: str, question: ApprovalQuestion | None
) -> None:
    last: BlockCommands | None = None

    def check() -> BlockCommands:
        """Once the owner has been asked about a location, the commands stay pinned to it."""
        nonlocal last
        if last and last.hazards:
            last = BlockCommands(job, last.given_requests, last)
        else:
            last = BlockCommands(job, _requests_for(job, commands, player))
        return last

    lock = History(job).locked if any(each.name in BLOCK_COMMANDS for each in commands) else nullcontext
    with approved_check(job, lock, check, question) as blocks:
        if job.stop.is_set():
            batch.ending = _STOPPED
            return
        try:
            with blocks.recording():
                _run_all(job, batch, blocks)
        finally:
            batch.remarks += blocks.remarks


def _run_all(job: Job, batch: BatchResult, blocks: BlockCommands) -> None:
    for index in range(len(blocks.requests)):
        if job.stop.is_set():
            batch.ending = _STOPPED
            return
        request = blocks.requests[index]
        for number, (failed, problem) in batch.failures.items():
            if relies_on(blocks.given_requests[index].command, failed, problem, request.player):
                batch.ending = f"they rely on command {number}, which failed; mend it, and send them again"
                return
        try:
            batch.done.append(_run(job, blocks, index))
        except GymCraftError as error:
            batch.ending = describe_error(error, job.language)
            return
        if not batch.done[-1].ok:
            batch.failures[len(batch.done)] = blocks.given_requests[index].command, batch.done[-1].text
        if batch.done[-1].text == _LOST:
            batch.ending = "the server gave no answer"
            return


def _run(job: Job, blocks: BlockCommands, index: int) -> CommandReport:
    """Raises only if the command was not sent."""
    request = blocks.requests[index]
    if reason := blocks.reason_to_skip(index):
        return CommandReport(False, reason)
    if parts := blocks.parts_of(index):
        return _run_in_parts(job, blocks, index, parts)
    try:
        outcome = _send(job, request)
    except LostReplyError:
        return CommandReport(False, _LOST, _record_run(job, blocks, index))
    # A function may have done much before it failed.
    acted = outcome.ok or (command_traits.calls_function(request.command) and "<--[HERE]" not in outcome.text)
    has_changed = acted and not command_traits.only_reads(request.command)
    note = _record_run(job, blocks, index) if has_changed else ""
    return CommandReport(outcome.ok, outcome.text, note, outcome.is_certain)


def _run_in_parts(
    job: Job, blocks: BlockCommands, index: int, parts: tuple[CommandRequest, ...]
) -> CommandReport:
    outcomes: list[CommandOutcome] = []
    problem = ""
    for number, part in enumerate(parts, 1):
        try:
            outcomes.append(outcome := _send(job, part))
        except LostReplyError:
            return CommandReport(False, _LOST, _record_run(job, blocks, index))
        except GymCraftError as error:
            if not outcomes:
                raise
            outcome = CommandOutcome(False, describe_error(error, job.language))
            job.audit(part.command.text, f"failed: {outcome.text}")
        if not outcome.ok and not ALREADY_SO.match(outcome.text):
            problem = (
                f"it was split at the game's limit, and part {number} of {len(parts)} said: {outcome.text}"
            )
            break
    if not (changes := [each.text for each in outcomes if each.ok]):
        return CommandReport(False, problem or outcomes[-1].text)
    counts = [int(found[0]) for text in changes if (found := re.search(r"\d+", text))]
    done = f"Changed {sum(counts)} block(s)" if len(counts) == len(changes) else "Done"
    return CommandReport(
        not problem, problem or f"{done}, in {len(parts)} parts", _record_run(job, blocks, index)
    )


def _send(job: Job, request: CommandRequest) -> CommandOutcome:
    """Runs a command, and writes it to the audit log."""
    try:
        outcome = job.game.commands.run(request)
    except LostReplyError:
        job.audit(request.command.text, "no reply; it may have run")
        raise
    job.audit(request.command.text, outcome.text if outcome.ok else f"failed: {outcome.text}")
    return outcome


def _record_run(job: Job, blocks: BlockCommands, index: int) -> str:
    """Records that a command has run, and what undo cannot revert of it. Returns the note for its result."""
    command = blocks.requests[index].command
    what, note = shorten_command(command.text), "not undoable"
    if command.name in BLOCK_COMMANDS:
        blocks.mark_as_run(index)
        if problem := blocks.why_not_undoable(index):
            what, note = f"{what} ({problem})", f"not undoable: {problem}"
        elif effects := _effects_besides_blocks(job, command):
            what, note = job.phrase("stay_of", what=effects, command=what), f"not undoable: {effects}"
        else:
            return ""
    try:
        History(job).record_irreversible(what)
    except (GymCraftError, OSError) as error:  # the command has run, and its result must say so
        return f"{note}; {error}"
    return note


def _effects_besides_blocks(job: Job, command: Command) -> str:
    """Describes what else a block command does, which undo leaves as it is."""
    keywords = {clause.words[0] for clause in command.clauses}
    happens = {
        "stay_entities": command.name == "place" or "summon" in keywords,
        "stay_result": "store" in keywords,
        "stay_function": command_traits.calls_function(command),
    }
    return job.phrase("comma").join(job.phrase(effect) for effect in happens if happens[effect])


def _player(job: Job, commands: list[Command]) -> str:
    try:
        return job.player()
    except (UnreachableError, LostReplyError):
        raise
    except GymCraftError as error:
        needing_player = next((each for each in commands if command_traits.needs_player(each)), None)
        if needing_player or job.asker.is_guest:
            text = (needing_player or commands[0]).text
            raise GymCraftError(job.phrase("needs_player", command=text, problem=error)) from None
        return ""


def _check_lengths(job: Job, requests: list[CommandRequest]) -> None:
    for number, request in enumerate(requests, 1):
        if excess := job.game.commands.excess_bytes(request):
            raise BadInputError(
                f"nothing ran: command {number} is {excess} bytes too long to send. Split it up, or "
                "put it in a function with write_datapack_file and run `function NAMESPACE:NAME`"
            )
