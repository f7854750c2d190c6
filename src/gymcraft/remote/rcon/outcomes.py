"""Runs a command as a player, and learns what came of it.

`execute as` forks, and a fork swallows the message of a failure. So a command that can do without an
executor runs unforked at the player's place, with their name for @s. No reply says whether its command
failed, so each also stores its success, which is then read.
"""

import random
import re
from contextlib import suppress
from typing import NamedTuple

from gymcraft._errors import GymCraftError
from gymcraft.remote.command_line import words_of
from gymcraft.remote.habits import forks, is_function, is_test, needs_executor, with_target
from gymcraft.remote.server import Server, Stand

_STORAGE = "gymcraft:success"

# The errors that a fork lets through.
_FAULT = re.compile(
    r"<--\[HERE\]|^(Unknown (command|function)|Error executing|An unexpected error|Maximum number of contexts"
    r"|Can't find any functions|Failed to instantiate|The embedded world does not support)"
)


class Outcome(NamedTuple):
    ok: bool
    text: str


class Order(NamedTuple):
    """A command, and who runs it where. With no player it runs at the world's spawn."""

    command: str
    player: str = ""
    stand: Stand | None = None
    key: str = "last"  # of the flag; programs that share a server each need their own

    def line(self, mark: int) -> str:
        """What is sent. On success the flag becomes `mark`, so it need not be cleared first."""
        is_own = bool(self.player) and needs_executor(self.command)
        clauses = [f"as {self.player}"] * is_own + ([self.stand.clauses] if self.stand else [])
        clauses.append(f"store success storage {_STORAGE} {self.key} int {mark}")
        return f"execute {' '.join(clauses)} run {self.command if is_own else self.by_name}"

    @property
    def by_name(self) -> str:
        words = words_of(with_target(self.command))
        return " ".join(self.player or each if each == "@s" else each for each in words)


def run(server: Server, order: Order) -> Outcome:
    """Sends the command once. Raises what `Server.change` does."""
    mark, flag = random.SystemRandom().randrange(100_000, 1_000_000), None
    with server.lock:
        reply = server.change(order.line(mark)).strip()
        with suppress(GymCraftError):  # it may have been `stop`
            flag = server.query(f"data get storage {_STORAGE} {order.key}")
    if flag and flag.startswith("Error executing"):  # a server that is stopping says nothing of the flag
        flag = None
    if flag is not None and re.search(rf": {mark}\b", flag):
        return Outcome(True, _told_once(reply) or "done")
    if is_test(order.command) and (not reply or reply.startswith("Test ")):
        return Outcome(True, reply or "Test failed")
    is_forked = (order.player and needs_executor(order.command)) or forks(order.command)
    # In a fork only a success has a message. A function that returns nothing stores nothing.
    if is_forked or flag is None or is_function(order.command):
        if reply:
            return Outcome(not _FAULT.search(reply), _without_prefix(reply, order))
        if flag is None:
            return Outcome(True, "sent, but the server then gave no answer")
        return Outcome(False, _why_silent(order.command))
    return Outcome(False, _without_prefix(reply, order) or "the game gave no reason")


def run_on_console(server: Server, order: Order) -> Outcome:
    """For a plugin's command where `execute` cannot reach it."""
    line = order.by_name
    reply = server.change("/" * line.startswith("/") + line).strip()  # the server drops one
    return Outcome(not _FAULT.search(reply), f"{reply or 'done'} (run by the console, not the player)")


def _told_once(reply: str) -> str:
    """A fork has a message for each entity. Paper puts line breaks between them, and vanilla nothing."""
    whole = reply + "\n" * ("\n" in reply)
    size = (whole * 2).find(whole, 1)
    return f"{whole[:size].strip()} ({len(whole) // size} times)" if 5 < size < len(whole) else reply


def _why_silent(command: str) -> str:
    if forks(command):
        return "nothing matched, or it failed; after `execute as/at/if` the game gives no reason"
    if is_function(command):
        return "there is no such function, it did not load, or its arguments are wrong"
    return "the game gives no reason for a command that must run as the player; check its arguments"


def _without_prefix(reply: str, order: Order) -> str:
    """A syntax error quotes the ten characters before the fault, which may be ours."""
    name = order.command.partition(" ")[0]
    if re.search(rf"\.\.\.[0-9]{{5}} run (minecraft:)?{re.escape(name)}( .*)?<--\[HERE\]", reply):
        return f"this server has no command {name:.40}"
    return re.sub(r"\.\.\.(?:[0-9 ]{0,7}run |un |n )(?=.*<--\[HERE\])", " ", reply, count=1)
