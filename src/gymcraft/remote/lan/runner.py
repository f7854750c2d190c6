"""Runs commands as the bot of a LAN world."""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from gymcraft.formats.commands.permissions import required_level
from gymcraft.formats.commands.syntax import Command, parse_command, split_words
from gymcraft.remote import outcomes
from gymcraft.remote.blocks.cleanup import Cleanup, DataFolder
from gymcraft.remote.command_traits import calls_function, forks, is_query, is_test
from gymcraft.remote.detection import detect_in_folder
from gymcraft.remote.dialect import Dialect, dialect_of
from gymcraft.remote.errors import DisconnectedError, UnreachableError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.interfaces import CommandOutcome, CommandRequest
from gymcraft.remote.lan import command_block
from gymcraft.remote.lan.client import BOT_TAG
from gymcraft.remote.lan.connection import LanConnection, Visit
from gymcraft.remote.lan.feedback import RULE_NAMES
from gymcraft.remote.lan.messages import GameMessage
from gymcraft.remote.tellraw import click_event, tellraws
from gymcraft.util.errors import BadInputError, GymCraftError

_T = TypeVar("_T")

MAX_SHOWN_CHANGES = 5  # commands in a row whose replies are read, and so shown to the host

_LONG_COMMANDS_SINCE = 766  # the protocol of 1.20.5
_NESTED_COMMANDS_WAIT_SINCE = 765  # before 1.20.3, commands run in the middle of a reload
_SHORT_LIMIT, _LONG_LIMIT = 256, 32_767  # characters of a command in the chat
_RESERVED = 56  # of the limit, for what `passes` and `without_bot` add
_MAX_PACKED_LENGTH = 2000
_NOT_IN_CHAT = re.compile("[\x00-\x1f\x7f§]")  # the server kicks a player who sends these
_SELECTOR = re.compile(r"@[aenpr](\[.*\])?", re.DOTALL)
_FOUND_TAG = "gymcraft.found"
_RELOAD_FLAG = "storage gymcraft:success reloaded"


class LanRunner:
    """See `CommandRunner`."""

    def __init__(
        self, connection: LanConnection, folder: GameFolder | None, version: str, data_folder: DataFolder
    ) -> None:
        self.lock, self._connection, self._folder = connection.lock, connection, folder
        self._version = version and dialect_of(version).version  # a mistyped one is refused at once
        self.cleanup = Cleanup(self, data_folder)
        self._cleaned_visit: Visit | None = None
        self._shown_changes, self._last_change, self._last_reply = 0, 0.0, 0.0

    @property
    def problem(self) -> GymCraftError | None:
        if self._connection.has_fixed_address:
            return None
        try:
            self._connection.open()
        except UnreachableError as error:
            return error
        return None

    @property
    def dialect(self) -> Dialect:
        try:
            return self._connection.open().dialect
        except UnreachableError:
            if not self._folder:
                raise
        return detect_in_folder(self._folder, self._version)

    @property
    def max_length(self) -> int:
        return min(_chat_limit(self._connection.open()) - _RESERVED, _MAX_PACKED_LENGTH)

    def visit(self) -> Visit:
        """The visit, for sending commands. Hold `lock`."""
        visit = self._connection.use()
        if visit is not self._cleaned_visit:
            self._cleaned_visit = visit
            self.cleanup.run_pending()
        return visit

    def query(self, command: str) -> str:
        return _retry(lambda: _text_of(self._query(command)))

    def passes(self, conditions: str) -> bool:
        with self.lock:
            return _retry(lambda: self._passes(conditions))

    def change(self, command: str, expected: str = "") -> str:
        with self.lock:
            if _reloads(parse_command(command)):
                return _text_of(self._send_unpredictable(command))
            return _text_of(self._send(command, needs_reply=False)) or expected

    def run(self, request: CommandRequest) -> CommandOutcome:
        command, mark = request.command, outcomes.new_success_marker()
        with self.lock:
            visit = self.visit()
            level, needed = visit.client.permission_level, required_level(command.name)
            if level is not None and level < needed:
                text = f"guests have {level}; the host can type it"
                if visit.client.is_dedicated:
                    text = f"{visit.client.name} has {level}; it can be typed in the server's console"
                return CommandOutcome(False, f"it needs permission level {needed}, and {text}")
            needs_mark = outcomes.may_fail_silently(request) and not is_query(command)
            line = outcomes.wrap(request, mark if needs_mark else None).text
            messages = self._send_for_user(command, line)
            has_failed = any(each.is_failure for each in messages)
            has_succeeded: bool | None = not has_failed and bool(messages or not is_query(command))
            if needs_mark:
                has_succeeded = self._has_mark(request, mark)
            reply = _text_of(messages)
            if has_failed and not has_succeeded and not (is_test(command) and reply.startswith("Test ")):
                return outcomes.failure(command, _without_wrapper(reply, command, line))
            return outcomes.outcome_of(request, visit.dialect, reply, has_succeeded)

    def excess_bytes(self, request: CommandRequest) -> int:
        line = without_bot(outcomes.wrap(request, outcomes.new_success_marker()).text)
        return max(0, len(line.encode()) + _RESERVED - command_block.MAX_LENGTH)

    def tell(self, target: str, text: str, colour: str = "white", suggestion: str = "") -> None:
        with self.lock:
            visit = self.visit()
            click = click_event(suggestion, visit.dialect) if suggestion else None
            for command in tellraws(target, text, colour, self.max_length + _RESERVED // 2, click):
                if failures := [each for each in self._send(command) if each.is_failure]:
                    is_offline = failures[0].key == "argument.entity.notfound.player"
                    reason = f"{target} is not online" if is_offline else failures[0].text
                    raise GymCraftError(f"the message was not shown: {reason}")

    def show_progress(self, player: str, text: str) -> None:
        # While replies are being read, turning them off and on again would add a line to the host's chat.
        if time.monotonic() > self._last_reply + 1 and self.lock.acquire(blocking=False):
            try:
                self.change(f"title {player} actionbar {json.dumps(text[:60], ensure_ascii=False)}")
            finally:
                self.lock.release()

    def close(self) -> None:
        self._connection.close()

    def _passes(self, conditions: str) -> bool:
        visit = self.visit()
        line = without_bot(f'execute {conditions} run tellraw {visit.client.name} "+"')
        if _fits_chat(visit, line):  # tellraw arrives whatever the game rule says
            return any(each.text == "+" for each in visit.client.run(line))
        if len(tests := _separate_tests(conditions)) > 1:
            return all(map(self._passes, tests))
        return _text_of(self._query(f"execute {conditions}")).startswith("Test passed")

    def _query(self, command: str) -> list[GameMessage]:
        with self.lock:
            visit, parsed = self.visit(), parse_command(command)
            if forks(parsed) and parsed.words and not _fits_chat(visit, without_bot(command)):
                return self._query_by_tag(parsed)
            messages = self._send(command, needs_reply=True)
            if not messages and visit.feedback.accept_change():
                messages = self._send(command, needs_reply=True)
            return messages

    def _query_by_tag(self, command: Command) -> list[GameMessage]:
        """A command block keeps only one reply, so it tags the entities for a short command to read."""
        if command.words[:4] != ["data", "get", "entity", "@s"]:
            raise BadInputError(_too_long_to_read(self.visit()))
        untag = f"tag @e[tag={_FOUND_TAG}] remove {_FOUND_TAG}"
        with self.cleanup.afterwards([untag]):
            if failures := self._send(f"{command.head}tag @s add {_FOUND_TAG}", needs_reply=False):
                return failures
            return self._send(
                f"execute as @e[tag={_FOUND_TAG}] run {' '.join(command.words)}", needs_reply=True
            )

    def _send_for_user(self, command: Command, line: str) -> list[GameMessage]:
        visit = self.visit()
        if command.name == "gamerule" and any(name in command.text for name in RULE_NAMES):
            visit.feedback.restore()
            messages = self._send(line)
            return messages or [
                GameMessage(f"{command.words[1]} is {str(visit.feedback.read_rule()).lower()}")
            ]
        if calls_function(command) or _reloads(command):
            return self._send_unpredictable(line)
        if is_query(command):
            return self._query(line)
        if time.monotonic() > self._last_change + 3:
            self._shown_changes = 0
        self._shown_changes += 1
        try:
            is_shown = self._shown_changes <= MAX_SHOWN_CHANGES and _fits_chat(visit, without_bot(line))
            return self._send(line, needs_reply=is_shown)
        finally:
            self._last_change = time.monotonic()

    def _send_unpredictable(self, line: str) -> list[GameMessage]:
        """Sends a reload or a function. Their replies are needed, and a pack may set the game rule itself."""
        visit = self.visit()
        if visit.client.protocol < _NESTED_COMMANDS_WAIT_SINCE and _reloads(parse_command(line)):
            self._send(f"data remove {_RELOAD_FLAG}", needs_reply=False)
            visit.feedback.turn(True)
            line = f"execute store success {_RELOAD_FLAG} byte 1 run {line}"
            messages = visit.client.run(line, until=f"if data {_RELOAD_FLAG}")
        else:
            messages = self._send(line, needs_reply=True)
        with suppress(GymCraftError):  # the command has run, and its result must say so
            if _reloads(parse_command(line)):
                time.sleep(0.1)  # the load functions run in the next tick
            visit.feedback.accept_change()
        return messages

    def _send(self, command: str, *, needs_reply: bool | None = None) -> list[GameMessage]:
        """With `needs_reply` None, the game rule makes no difference to the command."""
        visit, command = self.visit(), without_bot(command)
        if needs_reply:
            self._last_reply = time.monotonic()
        if not _fits_chat(visit, command):
            if len(command) > command_block.MAX_LENGTH:
                raise BadInputError(f"a command may have at most {command_block.MAX_LENGTH:,} characters")
            return command_block.run_in_command_block(
                self, self.cleanup, visit, command, needs_reply=bool(needs_reply)
            )
        if needs_reply is not None:
            visit.feedback.turn(needs_reply)
        return visit.client.run(command)

    def _has_mark(self, request: CommandRequest, mark: int) -> bool | None:
        with suppress(GymCraftError):
            return self.passes(f"if data storage {outcomes.STORAGE} {{{request.key}:{mark}}}")
        return None


def without_bot(command: str) -> str:
    """Makes the command's selectors skip the bot, which the game takes for a player like any other."""
    if "@" not in command:
        return command
    words = split_words(command)
    for at, word in enumerate(words):
        if (found := _SELECTOR.fullmatch(word)) and BOT_TAG not in word:
            options = (found[1] or "[]")[1:-1].strip()
            words[at] = f"{word[:2]}[tag=!{BOT_TAG}{',' if options else ''}{options}]"
    return " ".join(words)


def _separate_tests(conditions: str) -> list[str]:
    """`in D if A if B` as `in D if A` and `in D if B`. Empty if the conditions have another form."""
    clauses = [" ".join(each.words) for each in parse_command(f"execute {conditions}").clauses]
    start = f"{clauses.pop(0)} " if conditions.startswith("in ") and clauses else ""
    if all(each.startswith(("if ", "unless ")) for each in clauses):
        return [start + each for each in clauses]
    return []


def _retry(read: Callable[[], _T]) -> _T:
    """A read may be sent again after the connection has ended, once the bot has joined anew."""
    try:
        return read()
    except DisconnectedError:
        return read()


def _chat_limit(visit: Visit) -> int:
    return _LONG_LIMIT if visit.client.protocol >= _LONG_COMMANDS_SINCE else _SHORT_LIMIT


def _fits_chat(visit: Visit, command: str) -> bool:
    length = len(command.encode("utf-16-le")) // 2  # as Java counts
    return length <= _chat_limit(visit) and not _NOT_IN_CHAT.search(command)


def _too_long_to_read(visit: Visit) -> str:
    return (
        f"Minecraft {visit.dialect.version} takes {_chat_limit(visit)} characters and no § in the chat, and "
        "a command block keeps only one reply; make the query shorter"
    )


def _without_wrapper(reply: str, command: Command, line: str) -> str:
    """A syntax error quotes the ten characters before it. In front of the command's name, those are ours."""
    before = line[: line.rfind(" run ") + len(" run ")] if not command.clauses else ""
    if before and f"...{before[-10:]}{command.text.partition(' ')[0]}" in reply and "<--[HERE]" in reply:
        return f"this server has no command {command.name:.40}"
    return reply


def _reloads(command: Command) -> bool:
    return command.name == "reload" or command.words[:2] in (["datapack", "enable"], ["datapack", "disable"])


def _text_of(messages: list[GameMessage]) -> str:
    return "\n".join(each.text for each in messages)
