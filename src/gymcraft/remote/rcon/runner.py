"""Runs commands over RCON."""

import re
import threading
from collections.abc import Callable

from gymcraft.formats.commands.syntax import parse_command
from gymcraft.remote import outcomes
from gymcraft.remote.detection import detect
from gymcraft.remote.dialect import Dialect, dialect_of
from gymcraft.remote.errors import LostReplyError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.interfaces import CommandOutcome, CommandRequest
from gymcraft.remote.rcon.client import MAX_SENT_BYTES
from gymcraft.remote.rcon.connection import RconConnection, retry
from gymcraft.remote.tellraw import click_event, tellraws
from gymcraft.util.errors import GymCraftError

_COLOUR = re.compile("§[0-9a-fk-orx]", re.IGNORECASE)
_FORK = re.compile(r"execute (?:.* )?(?:(?:as|at|on) |(?:if|unless) .* (?:run|if|unless) )")
_SPARE_BYTES = 50  # for Paper's prefixes, and a longer position after a teleport


class RconRunner:
    """See `CommandRunner`."""

    max_length = MAX_SENT_BYTES - len("minecraft:")

    def __init__(self, folder: GameFolder | None, address: str, password: str, version: str) -> None:
        self.lock = threading.RLock()
        self._folder = folder
        self._version = version and dialect_of(version).version  # a mistyped one is refused at once
        self._connection = RconConnection(folder, address, password, self._forget_dialect)
        self._dialect: Dialect | None = None

    @property
    def problem(self) -> GymCraftError | None:
        return self._connection.problem

    @property
    def dialect(self) -> Dialect:
        """Found again on each new connection. Where the folder tells, the server need not be running."""
        if dialect := self._dialect:
            return dialect
        with self.lock:
            self._dialect = detect(self._folder, self._connection, self._version)
            return self._dialect

    def query(self, command: str) -> str:
        may_be_silent = bool(_FORK.search(command))
        return _COLOUR.sub("", self.read(command, lambda reply: reply or may_be_silent))

    def read(self, command: str, is_valid: Callable[[str], object]) -> str:
        """Returns the raw reply. The command is resent while the reply is lost or invalid."""
        return retry(lambda: self._send(self._with_prefix(command)), is_valid)

    def passes(self, conditions: str) -> bool:
        return self.query(f"execute {conditions}").startswith("Test passed")

    def change(self, command: str, expected: str = "") -> str:
        return _COLOUR.sub("", self._send(self._with_prefix(command)))

    def run(self, request: CommandRequest) -> CommandOutcome:
        with self.lock:
            self._connection.open()
            prefixes, vanilla_commands = self._connection.prefixes, self.dialect.commands
            command = request.command
            if command.clauses or command.name in vanilla_commands or self.dialect.plugins_after_run:
                mark = outcomes.new_success_marker()
                line = prefixes.apply(outcomes.wrap(request, mark), vanilla_commands)
                dialect, reply = self.dialect, _COLOUR.sub("", self._send(line))
                return outcomes.outcome_of(request, dialect, reply, self._has_mark(request, mark))
            line = outcomes.with_name(request).text  # `execute` cannot reach this plugin
            reply = self._send("/" + line if line.startswith("/") else line)  # the server drops one slash
            return outcomes.console_outcome(_COLOUR.sub("", reply))

    def excess_bytes(self, request: CommandRequest) -> int:
        line = outcomes.wrap(request, outcomes.new_success_marker()).text
        return max(0, len(line.encode()) + _SPARE_BYTES - MAX_SENT_BYTES)

    def tell(self, target: str, text: str, colour: str = "white", suggestion: str = "") -> None:
        with self.lock:
            click = click_event(suggestion, self.dialect) if suggestion else None
            for command in tellraws(target, text, colour, self.max_length, click):
                if (reply := self.change(command)) == "No player was found":
                    raise GymCraftError(f"the message was not shown: {target} is not online")
                if reply.startswith("Error executing"):  # as from a server that is stopping
                    raise LostReplyError("the server failed over the message, which may not have been shown")

    def show_progress(self, player: str, text: str) -> None:
        """Shows nothing, since a server tells its operators of each such command by default."""

    def close(self) -> None:
        self._connection.close()

    def _has_mark(self, request: CommandRequest, mark: int) -> bool | None:
        try:
            stored = self.query(f"data get storage {outcomes.STORAGE} {request.key}")
        except GymCraftError:  # the command may have been `stop`
            return None
        return None if stored.startswith("Error executing") else bool(re.search(rf": {mark}\b", stored))

    def _with_prefix(self, line: str) -> str:
        """Adds the prefix that reaches the vanilla command, where a plugin has replaced it."""
        if line.startswith("execute ") and " run " not in line:  # a test, of which there are thousands
            return line
        with self.lock:
            self._connection.open()
            # The server drops one slash itself, so that WorldEdit's //set needs both.
            command = parse_command(line if line.startswith("//") else line.removeprefix("/"))
            return self._connection.prefixes.apply(command, self.dialect.commands)

    def _send(self, line: str) -> str:
        with self.lock:
            return self._connection.open().send(line).rstrip("\n")

    def _forget_dialect(self) -> None:
        self._dialect = None
