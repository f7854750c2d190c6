"""Switches the game rule sendCommandFeedback, and gives the host their own setting back.

While the rule is on, the host sees a grey line for each command of the bot that changes something. While it
is off, the bot gets no reply except for failures. Turning it on is itself one such line.
"""

from gymcraft.remote.dialect import Dialect
from gymcraft.remote.lan.client import BOT_UUIDS, LanClient
from gymcraft.remote.lan.messages import GameMessage
from gymcraft.util.errors import GymCraftError

RULE_NAMES = ("sendCommandFeedback", "send_command_feedback")

# The world keeps the host's setting while the rule is borrowed, so that it is put back even after a crash.
_STORAGE = "storage gymcraft:feedback"


class CommandFeedback:
    def __init__(self, client: LanClient, dialect: Dialect) -> None:
        self._client, self._rule = client, f"gamerule {RULE_NAMES[dialect.snake_case_rules]}"
        self.is_on = False
        self._hosts_setting: bool | None = None  # None until it is read, since the host may change it
        self.is_borrowed = False

    @property
    def is_in_use(self) -> bool:
        return self._hosts_setting is not None

    @property
    def overrides_host(self) -> bool:
        """Whether it is on although the host keeps it off. They then see each command block's output."""
        return self.is_on and self._hosts_setting is False

    def turn(self, on: bool) -> None:
        if not self.is_in_use:
            self._read()
        if on == self.is_on:
            return
        commands = [self._set(on)]
        if not self.is_borrowed:  # written while the rule is off, so that the host sees no line for it
            note = f"data modify {_STORAGE} was_{'on' if self._hosts_setting else 'off'} set value 1b"
            commands = [note, *commands] if on else [*commands, note]
        self.is_on, self.is_borrowed = on, True
        self._run(commands)

    def restore(self) -> None:
        """Gives the rule back. It is read again at the next use."""
        setting, self._hosts_setting = self._hosts_setting, None
        if self.is_borrowed and setting is not None:
            commands = [self._set(False), f"data remove {_STORAGE} was_{'on' if setting else 'off'}"]
            self._run([*commands, self._set(True)] if setting else commands)
            self.is_borrowed = False

    def read_rule(self) -> bool:
        """The rule's value now. There is a reply only if it is on."""
        self.is_on = _says_true(self._client.run(self._rule))
        return self.is_on

    def accept_change(self) -> bool:
        """Whether the rule was turned off meanwhile. With no other bot online, that is the host's setting."""
        if not self.is_on or self.read_rule():
            return False
        if self._hosts_setting and len(BOT_UUIDS & self._client.players.keys()) <= 1:
            self._hosts_setting, self.is_borrowed = None, False
            self._client.run(f"data remove {_STORAGE} was_on")
        return True

    def _read(self) -> None:
        tests = (f'execute if data {_STORAGE} was_{each} run tellraw @s "{each}"' for each in ("on", "off"))
        messages = self._client.run(self._rule, *tests)  # together, since another bot may be at work
        notes = {each.text for each in messages} & {"on", "off"}
        self.is_on, self.is_borrowed = _says_true(messages), bool(notes)
        self._hosts_setting = "on" in notes if notes else self.is_on

    def _set(self, on: bool) -> str:
        return f"{self._rule} {str(on).lower()}"

    def _run(self, commands: list[str]) -> None:
        for message in self._client.run(*commands):
            if message.key.startswith("command."):  # a syntax error
                raise GymCraftError(f"the game refused {self._rule}: {message.text:.200}")


def _says_true(messages: list[GameMessage]) -> bool:
    return any(not each.is_failure and "true" in each.text for each in messages)
