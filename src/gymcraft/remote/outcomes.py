"""Runs a command as a player, and learns what came of it.

`execute as` forks, and a fork swallows the message of a failure. So a command that can do without an
executor runs unforked at the player's position, with their name for @s. No reply says whether its command
failed, so each also stores its success, which is then read.
"""

import random
import re
from contextlib import suppress
from dataclasses import replace

from gymcraft.formats.commands.syntax import Command
from gymcraft.remote.command_traits import forks, is_test, needs_executor, words_with_target
from gymcraft.remote.interfaces import CommandOutcome, CommandRequest, CommandRunner
from gymcraft.util.errors import GymCraftError

_STORAGE = "gymcraft:success"

# The errors that a fork lets through.
_FAULT = re.compile(
    r"<--\[HERE\]|^(Unknown (command|function)|Error executing|An unexpected error|Maximum number of contexts"
    r"|Can't find any functions|Failed to instantiate|The embedded world does not support)"
)
_REFUSED_QUIETLY = "Can't give more than"  # `give` says so, and stores its success all the same
_UNCERTAIN = "a plugin does not report whether its command worked, so judge by its words"


def new_mark() -> int:
    """A command's success is stored as this number, so the last one need not be cleared first."""
    return random.SystemRandom().randrange(100_000, 1_000_000)


def wrap(order: CommandRequest, mark: int) -> Command:
    """What is sent for an order."""
    clauses, command = [], order.command
    if _runs_as_player(order):
        clauses.append(f"as {order.player}")
    else:
        command = with_name(order)
    if order.location:
        clauses.append(order.location.clauses)
    clauses.append(f"store success storage {_STORAGE} {order.key} int {mark}")
    return replace(command, text=f"execute {' '.join(clauses)} run {command.text}")


def with_name(order: CommandRequest) -> Command:
    """The command with the player's name in place of @s."""
    command = order.command
    words = [order.player or word if word == "@s" else word for word in words_with_target(command)]
    return replace(command, text=command.head + " ".join(words), words=words)


def outcome_of(commands: CommandRunner, order: CommandRequest, mark: int, reply: str) -> CommandOutcome:
    """`reply` is to what `wrap` gave, which has just been sent."""
    command, reply, flag = order.command, reply.strip(), None
    with suppress(GymCraftError):  # it may have been `stop`
        flag = commands.query(f"data get storage {_STORAGE} {order.key}")
    if flag and flag.startswith("Error executing"):  # a server that is stopping says nothing of the flag
        flag = None
    if flag is not None and re.search(rf": {mark}\b", flag):
        if command.name == "give" and _REFUSED_QUIETLY in reply:
            return CommandOutcome(False, _told_once(reply))
        if (
            commands.dialect.flavour == "paper"
            and command.words
            and command.name not in commands.dialect.commands
        ):
            return console_outcome(reply)
        return CommandOutcome(True, _told_once(reply) or "done")
    if is_test(command) and (not reply or reply.startswith("Test ")):
        return CommandOutcome(True, reply or "Test failed")
    # In a fork only a success has a message. A function that returns nothing stores nothing.
    if _runs_as_player(order) or forks(command) or flag is None or command.name == "function":
        if reply:
            is_ok = not _FAULT.search(reply) and _REFUSED_QUIETLY not in reply
            return CommandOutcome(is_ok, _without_prefix(reply, command))
        if flag is None:
            return CommandOutcome(True, "sent, but the server then gave no answer", is_certain=False)
        return CommandOutcome(False, _why_silent(command))
    return CommandOutcome(False, _without_prefix(reply, command) or "the game gave no reason")


def console_outcome(reply: str) -> CommandOutcome:
    """Of a plugin's command. Its sender is the console, and it always counts as a success."""
    if _FAULT.search(reply := reply.strip()):
        return CommandOutcome(False, reply)
    text = f"{reply or 'no reply'} (run by the console, not the player; {_UNCERTAIN})"
    return CommandOutcome(True, text, is_certain=False)


def _runs_as_player(order: CommandRequest) -> bool:
    return bool(order.player) and needs_executor(order.command)


def _told_once(reply: str) -> str:
    """A fork has a message for each entity. Paper puts line breaks between them, and vanilla nothing."""
    whole = reply + "\n" * ("\n" in reply)
    size = (whole * 2).find(whole, 1)
    return f"{whole[:size].strip()} ({len(whole) // size} times)" if 5 < size < len(whole) else reply


def _why_silent(command: Command) -> str:
    if forks(command):
        return "nothing matched, or it failed; after `execute as/at/if` the game gives no reason"
    if command.name == "function":
        return "there is no such function, it did not load, or its arguments are wrong"
    return "the game gives no reason for a command that must run as the player; check its arguments"


def _without_prefix(reply: str, command: Command) -> str:
    """A syntax error quotes the ten characters before the fault, which may be ours."""
    name = command.text.partition(" ")[0]
    if re.search(rf"\.\.\.[0-9]{{5}} run (minecraft:)?{re.escape(name)}( .*)?<--\[HERE\]", reply):
        return f"this server has no command {name:.40}"
    return re.sub(r"\.\.\.(?:[0-9 ]{0,7}run |un |n )(?=.*<--\[HERE\])", " ", reply, count=1)
