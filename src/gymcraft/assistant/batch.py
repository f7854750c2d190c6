"""Cleans, judges and runs a batch of commands."""

import re
from typing import NamedTuple

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.assistant.job import Job
from gymcraft.assistant.phrases import about_error
from gymcraft.assistant.safety.judging import check_for_guest, question_about_commands
from gymcraft.assistant.undo.watching import Watch
from gymcraft.formats.commands.syntax import Command, split_words
from gymcraft.remote import command_traits
from gymcraft.remote.errors import LostReplyError, UnreachableError
from gymcraft.remote.interfaces import Order

MAX_COMMANDS = 100
MAX_GUEST_COMMANDS = 5

_STOPPED = "the request was stopped"
_LOST = "no reply came, so it may have run; check before you send it again"
# Also what could make the owner read another command than the one that runs.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Done(NamedTuple):
    ok: bool
    text: str
    note: str = ""  # undo's
    is_certain: bool = True


class Batch(NamedTuple):
    done: list[Done]  # of the first commands
    ending: str = ""  # why the rest did not run


def cleaned(commands: list[str]) -> list[str]:
    lines = [" ".join(filter(None, split_words(each.strip().removeprefix("/").strip()))) for each in commands]
    if not (lines := list(filter(None, lines))):
        raise BadInputError('there is no command; give a list such as ["give @s bread 8"]')
    if len(lines) > MAX_COMMANDS:
        raise BadInputError(f"nothing ran: a call takes at most {MAX_COMMANDS} commands; send them in parts")
    for number, line in enumerate(lines, 1):
        if found := _UNSEEN.search(line):
            raise BadInputError(
                f"nothing ran: command {number} has a line break or control character "
                f"(U+{ord(found[0]):04X}); give each command as one line, and as its own item of the list"
            )
    return lines


def run_batch(job: Job, commands: list[Command]) -> Batch:
    if job.asker.is_guest:
        if len(commands) > MAX_GUEST_COMMANDS:
            raise BadInputError(f"nothing ran: a guest may run {MAX_GUEST_COMMANDS} commands at a time")
        check_for_guest(job, commands)
    player = _player(job, commands)
    stand = job.game.world.location(player) if player else None
    _check_lengths(job, [Order(each, player, stand, job.asker.way) for each in commands])
    if not job.asker.is_guest and (question := question_about_commands(job, commands)):
        job.approve(question)
        stand = None
    done: list[Done] = []
    with Watch(job) as watch:
        for command in commands:
            if job.stop.is_set():
                return Batch(done, _STOPPED)
            try:
                # Steps that the player takes meanwhile do not count, so that a building stays in one piece.
                stand = stand or (job.game.world.location(player) if player else None)
                done.append(_run(job, watch, Order(command, player, stand, job.asker.way)))
            except GymCraftError as error:
                return Batch(done, about_error(error, job.language))
            if done[-1].text == _LOST:
                return Batch(done, "the server gave no answer")
            if command_traits.may_move(command):
                stand = None
    return Batch(done)


def _run(job: Job, watch: Watch, order: Order) -> Done:
    """Raises only if the command was not sent."""
    watch.before(order.command, order.player, order.location)
    try:
        if job.stop.is_set():  # saving for undo may have taken long
            raise GymCraftError(_STOPPED)
        outcome = job.game.commands.run(order)
    except LostReplyError:
        job.audit(order.command.text, "no reply; it may have run")
        return Done(False, _LOST, _note(watch, changed=True))
    except GymCraftError:
        watch.after(changed=False)
        raise
    job.audit(order.command.text, outcome.text if outcome.ok else f"failed: {outcome.text}")
    # A function may have done much before it failed.
    acted = outcome.ok or (command_traits.calls_function(order.command) and "<--[HERE]" not in outcome.text)
    return Done(
        outcome.ok,
        outcome.text,
        _note(watch, changed=acted and not command_traits.only_reads(order.command)),
        outcome.is_certain,
    )


def _note(watch: Watch, *, changed: bool) -> str:
    try:
        return watch.after(changed=changed)
    except (GymCraftError, OSError) as error:  # the command has run, and its result must say so
        return f"perhaps not undoable: {error}"


def _player(job: Job, commands: list[Command]) -> str:
    try:
        return job.player()
    except (UnreachableError, LostReplyError):
        raise
    except GymCraftError as error:
        needy = next((each for each in commands if command_traits.needs_player(each)), None)
        if needy or job.asker.is_guest:
            raise GymCraftError(
                job.words("needs_player", command=(needy or commands[0]).text, problem=error)
            ) from None
        return ""


def _check_lengths(job: Job, orders: list[Order]) -> None:
    for number, order in enumerate(orders, 1):
        if excess := job.game.commands.excess_bytes(order):
            raise BadInputError(
                f"nothing ran: command {number} is {excess} bytes too long for RCON. Split it up, or "
                "put it in a function with write_datapack_file and run `function NAMESPACE:NAME`"
            )
