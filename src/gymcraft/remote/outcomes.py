"""Runs a command as a player, and learns what came of it.

`execute as` forks, and a fork swallows the message of a failure. So a command that can do without an
executor runs unforked at the player's position, with their name for @s. No reply says whether its command
failed, so each also stores its success, which is then read.
"""

import random
import re
from dataclasses import replace

from gymcraft.formats.commands.syntax import Command
from gymcraft.remote.command_traits import forks, is_test, needs_executor, words_with_target
from gymcraft.remote.dialect import Dialect
from gymcraft.remote.interfaces import CommandOutcome, CommandRequest

STORAGE = "gymcraft:success"

# The errors that a fork lets through.
_ERROR = re.compile(
    r"<--\[HERE\]|The world is full: it holds"
    r"|^(Unknown (command|function)|Error executing|An unexpected error|Maximum number of contexts"
    r"|Can't find any functions|Failed to instantiate|The embedded world does not support)"
)
_REFUSED_QUIETLY = "Can't give more than"  # `give` says so, and stores its success all the same
_UNCERTAIN = "a plugin does not report whether its command worked, so judge by its words"


def new_success_marker() -> int:
    """A command's success is stored as this number, so the last one need not be cleared first."""
    return random.SystemRandom().randrange(100_000, 1_000_000)


def wrap(request: CommandRequest, mark: int | None) -> Command:
    """Wraps the command so that it runs for the player, and stores its success as `mark` if one is given."""
    clauses, command = [], request.command
    if _runs_as_player(request):
        clauses.append(f"as {request.player}")
    else:
        command = with_name(request)
    if request.location:
        clauses.append(request.location.clauses)
    if mark:
        clauses.append(f"store success storage {STORAGE} {request.key} int {mark}")
    return replace(command, text=f"execute {' '.join(clauses)} run {command.text}") if clauses else command


def with_name(request: CommandRequest) -> Command:
    """The command with the player's name in place of @s."""
    command = request.command
    words = [request.player or word if word == "@s" else word for word in words_with_target(command)]
    return replace(command, text=command.head + " ".join(words), words=words)


def may_fail_silently(request: CommandRequest) -> bool:
    """In a fork only a success has a message. A function that returns nothing stores nothing."""
    return _runs_as_player(request) or forks(request.command) or request.command.name == "function"


def outcome_of(
    request: CommandRequest, dialect: Dialect, reply: str, has_succeeded: bool | None
) -> CommandOutcome:
    """`has_succeeded` is what the wrapped command stored, or None if that could not be read."""
    command, reply = request.command, reply.strip()
    if has_succeeded:
        if command.name == "give" and _REFUSED_QUIETLY in reply:
            return CommandOutcome(False, _collapse_repeats(reply))
        if dialect.flavour == "paper" and command.words and command.name not in dialect.commands:
            return console_outcome(reply)
        return CommandOutcome(True, _collapse_repeats(reply) or "done")
    if is_test(command) and (not reply or reply.startswith("Test ")):
        return CommandOutcome(True, reply or "Test failed")
    if may_fail_silently(request) or has_succeeded is None:
        if reply:
            is_ok = not _ERROR.search(reply) and _REFUSED_QUIETLY not in reply
            return CommandOutcome(is_ok, _without_prefix(reply, command))
        if has_succeeded is None:
            return CommandOutcome(True, "sent, but the server then gave no answer", is_certain=False)
        return CommandOutcome(False, _why_silent(command))
    return failure(command, reply)


def failure(command: Command, reply: str) -> CommandOutcome:
    return CommandOutcome(False, _without_prefix(reply, command) or "the game gave no reason")


def console_outcome(reply: str) -> CommandOutcome:
    """The outcome of a plugin's command. The console sends it, and it always counts as a success."""
    if _ERROR.search(reply := reply.strip()):
        return CommandOutcome(False, reply)
    text = f"{reply or 'no reply'} (run by the console, not the player; {_UNCERTAIN})"
    return CommandOutcome(True, text, is_certain=False)


def _runs_as_player(request: CommandRequest) -> bool:
    return bool(request.player) and needs_executor(request.command)


def _collapse_repeats(reply: str) -> str:
    """Collapses a fork's message, repeated per entity. Paper separates the copies by line breaks."""
    whole = reply + "\n" if "\n" in reply else reply
    size = (whole * 2).find(whole, 1)
    return f"{whole[:size].strip()} ({len(whole) // size} times)" if 5 < size < len(whole) else reply


def _why_silent(command: Command) -> str:
    if forks(command):
        return "nothing matched, or it failed; after `execute as/at/if` the game gives no reason"
    if command.name == "function":
        return "there is no such function, it did not load, or its arguments are wrong"
    return "the game gives no reason for a command that must run as the player; check its arguments"


def _without_prefix(reply: str, command: Command) -> str:
    """A syntax error quotes the ten characters before it, which may belong to our wrapper."""
    name = command.text.partition(" ")[0]
    if re.search(rf"\.\.\.[0-9]{{5}} run (minecraft:)?{re.escape(name)}( .*)?<--\[HERE\]", reply):
        return f"this server has no command {name:.40}"
    return re.sub(r"\.\.\.(?:[0-9 ]{0,7}run |un |n )(?=.*<--\[HERE\])", " ", reply, count=1)
