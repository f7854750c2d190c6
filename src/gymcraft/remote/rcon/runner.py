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
from gymcraft.remote.rcon.tellraw import click_event, tellraws
from gymcraft.util.errors import GymCraftError

_COLOUR = re.compile("§[0-9a-fk-orx]", re.IGNORECASE)
_FORK = re.compile(r"execute (?:.* )?(?:(?:as|at|on) |(?:if|unless) .* (?:run|if|unless) )")
_SPARE_BYTES = 50  # for Paper's prefixes, and a longer position after a teleport


class RconRunner:
    def __init__(self, folder: GameFolder | None, address: str, password: str, version: str) -> None:
        self.lock = threading.RLock()
        self._folder = folder
        self._version = version and dialect_of(version).version  # a mistyped one is refused at once
        self._link = RconConnection(folder, address, password, self._forget_dialect)
        self._dialect: Dialect | None = None

    @property
    def is_available(self) -> bool:
        return self._link.is_on

    @property
    def dialect(self) -> Dialect:
        """Found again on each new connection. Where the folder tells, the server need not be running."""
        if dialect := self._dialect:
            return dialect
        with self.lock:
            self._dialect = detect(self._folder, self._link, self._version)
            return self._dialect

    def query(self, command: str) -> str:
        may_be_silent = bool(_FORK.search(command))
        return _COLOUR.sub("", self.read(command, lambda reply: reply or may_be_silent))

    def read(self, command: str, is_valid: Callable[[str], object]) -> str:
        """The reply as it is. The command is sent again while the reply is lost or not valid."""
        return retry(lambda: self._send(self._spell(command)), is_valid)

    def change(self, command: str) -> str:
        return _COLOUR.sub("", self._send(self._spell(command)))

    def run(self, order: CommandRequest) -> CommandOutcome:
        with self.lock:
            self._link.open()
            prefixes, vanillas = self._link.prefixes, self.dialect.commands
            if order.command.clauses or order.command.name in vanillas or self.dialect.plugins_after_run:
                mark = outcomes.new_mark()
                line = prefixes.spell(outcomes.wrap(order, mark), vanillas)
                return outcomes.outcome_of(self, order, mark, _COLOUR.sub("", self._send(line)))
            line = outcomes.with_name(order).text  # `execute` cannot reach this plugin
            reply = self._send("/" + line if line.startswith("/") else line)  # the server drops one slash
            return outcomes.console_outcome(_COLOUR.sub("", reply))

    def excess_bytes(self, order: CommandRequest) -> int:
        line = outcomes.wrap(order, outcomes.new_mark()).text
        return max(0, len(line.encode()) + _SPARE_BYTES - MAX_SENT_BYTES)

    def tell(self, target: str, text: str, colour: str = "white", suggestion: str = "") -> None:
        with self.lock:
            click = click_event(suggestion, self.dialect) if suggestion else None
            for command in tellraws(target, text, colour, click):
                if (reply := self.change(command)) == "No player was found":
                    raise GymCraftError(f"the message was not shown: {target} is not online")
                if reply.startswith("Error executing"):  # as from a server that is stopping
                    raise LostReplyError("the server failed over the message, which may not have been shown")

    def close(self) -> None:
        self._link.close()

    def _spell(self, line: str) -> str:
        """So that it reaches vanilla's command, where a plugin has replaced that."""
        if line.startswith("execute ") and " run " not in line:  # a test, of which there are thousands
            return line
        with self.lock:
            self._link.open()
            # The server drops one slash itself, so that WorldEdit's //set needs both.
            command = parse_command(line if line.startswith("//") else line.removeprefix("/"))
            return self._link.prefixes.spell(command, self.dialect.commands)

    def _send(self, line: str) -> str:
        with self.lock:
            return self._link.open().send(line).rstrip("\n")

    def _forget_dialect(self) -> None:
        self._dialect = None
