"""How a command fails."""

from gymcraft.formats.commands.reader import CommandSyntaxError
from gymcraft.rules.words import RichText, component_of, say
from gymcraft.world.state.limits import WorldFullError

_CONTEXT = 10  # characters quoted before a syntax error


class FailureMessage(RichText):
    """A reply that reports a failure. A command that only adds one to its messages still stores success."""

    @classmethod
    def of(cls, text: str) -> "FailureMessage":
        return cls(text, {"text": "", "color": "red", "extra": [component_of(text)]})


class CommandError(Exception):
    """A failed command. `key` is the translation key of the game's message."""

    def __init__(self, key: str, *values: object) -> None:
        self.key, self.message = key, say(key, *values)
        super().__init__(str(self.message))

    def messages(self) -> list[str]:
        return [FailureMessage.of(self.message)]


class BadSyntaxError(CommandError, CommandSyntaxError):
    def __init__(self, text: str, at: int, key: str, *values: object) -> None:
        super().__init__(key, *values)
        self.text, self.at = text, at

    def messages(self) -> list[str]:
        before, rest, here = self._before(), self.text[self.at :], say("command.context.here")
        context = {
            "text": "",
            "color": "gray",
            "clickEvent": {"action": "suggest_command", "value": f"/{self.text}"},
            "extra": [
                before,
                {"text": rest, "color": "red", "underlined": True},
                {**here.component, "color": "red", "italic": True},
            ],
        }
        return [*super().messages(), FailureMessage.of(RichText(before + rest + here, context))]

    def log_message(self) -> str:
        return say("command.context.parse_error", self, self.at, self._before() + say("command.context.here"))

    def _before(self) -> str:
        ellipsis = "..." if self.at > _CONTEXT else ""
        return ellipsis + self.text[max(0, self.at - _CONTEXT) : self.at]


class UnsupportedError(CommandError):
    """A feature of the real game that is not simulated. Unlike other errors, it escapes a fork."""

    def __init__(self, what: str) -> None:
        super().__init__("The embedded world does not support %s", what)


class LimitError(UnsupportedError):
    """The world is full. The real game has no such limit, so neither a fork nor a function hides it."""

    def __init__(self, cause: WorldFullError) -> None:
        CommandError.__init__(self, "%s", str(cause).capitalize())
