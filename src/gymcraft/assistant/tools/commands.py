"""Tools that run commands and speak."""

import json
import re
from itertools import zip_longest
from typing import Annotated

from pydantic import Field

from gymcraft.assistant.commands.batch import BatchResult, clean_commands, run_batch
from gymcraft.assistant.commands.batch_report import report
from gymcraft.assistant.job import Job, RefusedError
from gymcraft.assistant.safety.containers import check_no_contents
from gymcraft.assistant.safety.needs_approval import check_for_guest, question_about_commands
from gymcraft.assistant.tools.tool import NameArgument, PageArgument, TextListArgument, paginate, tool
from gymcraft.assistant.translations import join_lines, page_phrase, with_page
from gymcraft.formats.commands.syntax import Command, parse_command
from gymcraft.remote.command_traits import is_query
from gymcraft.util.errors import BadInputError, GymCraftError

_CHAT_BOX = 256  # characters
_MAX_MESSAGE = 2000


def _are_queries(commands: list[str]) -> bool:
    return all(is_query(parse_command(line)) for line in clean_commands(commands))


@tool(reads=False, for_guests=True, reads_if=_are_queries)
def execute_commands(
    job: Job,
    commands: Annotated[TextListArgument, Field(description='Up to 100, such as ["give @s diamond 64"].')],
) -> str:
    """Runs Minecraft commands in order, as the player: @s is the player, ~ their place and ^ ^ ^5 five
    blocks ahead. Gives each one's output or failure. Harmful ones wait for the owner's approval."""
    lines = clean_commands(commands)
    parsed = [parse_command(line) for line in lines]
    if job.asker.is_guest:
        check_no_contents(parsed, job.asker.player)
    if not job.game.can_run_commands:
        return _for_pasting(job, parsed)
    # They count as failed until they have run. A query that finds nothing is an answer, and no failure.
    job.progress.failures.update(f"/{each.name}" for each in parsed if not is_query(each))
    batch = run_batch(job, parsed)
    _note_progress(job, parsed, batch)
    text = report(lines, batch, job.max_result_length)
    if batch.ending or not any(each.ok for each in batch.done):
        raise GymCraftError(text)
    return text


@tool(reads=True)
def command_help(
    job: Job,
    command: Annotated[
        str, Field(max_length=200, description='Such as "give" or "execute if". Without it, all are listed.')
    ] = "",
    page: PageArgument = 1,
) -> str:
    """The syntax of a command on this server, mods' commands included."""
    if problem := job.game.commands.problem:
        raise GymCraftError(f"the player can type /help in the game. It cannot be asked: {problem}")
    name = clean_commands([command])[0].removeprefix("minecraft:") if command.strip(" /") else ""
    reply = job.game.commands.query(f"help {name}".strip()).strip()
    if not reply.startswith("/") and reply:
        raise GymCraftError(f"{reply:.200}; call command_help with no command for the list")
    # Vanilla puts nothing between messages. A name may begin with a slash of its own, as in //set.
    lines = [each.strip() for each in re.split(r"\n|(?<![/ (|\[\n])(?=/)", reply) if each.strip()]
    return paginate(job, lines, page) or f"/{name} takes nothing more"


@tool(reads=False, for_guests=True, only_adds=True)
def send_chat_message(
    job: Job,
    message: Annotated[str, Field(description="Plain text.")],
    to: Annotated[
        NameArgument, Field(description='A player\'s name, or "all". By default the player who asked.')
    ] = "",
) -> str:
    """Shows a message in the game's chat. Your answer reaches the player without it."""
    if not (message := message.strip()):
        raise BadInputError("the message is empty")
    if len(message) > _MAX_MESSAGE:
        raise BadInputError(f"a message may have {_MAX_MESSAGE} characters; make it shorter")
    if problem := job.game.commands.problem:
        raise GymCraftError(f"put the message in your answer. The chat is out of reach: {problem}")
    name = to.strip()
    if job.asker.is_guest and name.lower() not in ("", job.asker.player.lower()):
        raise RefusedError("a guest may send messages only to themselves")
    is_for_all = name.lower() in ("all", "@a") and not job.asker.is_guest
    if is_for_all and not job.game.world.players():
        raise GymCraftError(job.phrase("nobody_online"))
    target = "@a" if is_for_all else job.player(name)
    job.game.commands.tell(target, message)
    job.audit(f"tellraw {target} {json.dumps(message, ensure_ascii=False)}", "sent")
    if job.asker.way != "game" or target != job.asker.player:  # else it is only one more reply
        job.progress.has_changed = True
    return f"Sent to {'everybody' if is_for_all else target}."


def _note_progress(job: Job, commands: list[Command], batch: BatchResult) -> None:
    worked = [done.ok and done.is_certain for done in batch.done]
    changes = [(command, ok) for command, ok in zip_longest(commands, worked) if not is_query(command)]
    succeeded = [command for command, ok in changes if ok]
    failed = [command for command, ok in changes if not ok]
    job.progress.failures -= {f"/{each.name}" for each in succeeded}
    job.progress.failures |= {f"/{each.name}" for each in failed}
    job.progress.has_changed |= bool(succeeded)


def _for_pasting(job: Job, commands: list[Command]) -> str:
    if job.asker.is_guest:
        check_for_guest(job, commands)
    lines = [
        f"Nothing ran: {job.game.commands.problem}.",
        "Show these to the player, to paste into the chat with cheats on:",
    ]
    pasted = "\n".join(f"/{each.text}" for each in commands)
    shown = [with_page("", page_phrase("for_pasting", commands=pasted))]
    if question := question_about_commands(job, commands):
        lines.insert(0, f"Warn the player: {question.reason:.300}.")
        shown.insert(0, with_page("", page_phrase("paste_warning", reason=question.reason)))
    if any(len(each.text) >= _CHAT_BOX for each in commands):
        lines.insert(0, f"A command of over {_CHAT_BOX} characters must go into a command block.")
    text = "\n".join([*lines, pasted])
    if len(text) > job.max_result_length:  # half a command must never be offered for pasting
        text = "\n".join([*lines, "(your commands, each with a / in front)"])
    return with_page(text, join_lines(shown).page)
