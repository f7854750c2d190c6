"""The context of one request for its tools: who asked, on which server, and how to get approval."""

import functools
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gymcraft.assistant.settings import Settings
from gymcraft.assistant.translations import join_phrases, phrase
from gymcraft.formats.block_volume import BlockVolume
from gymcraft.remote.game import RemoteGame
from gymcraft.util.errors import GymCraftError

Renderer = Callable[[BlockVolume], bytes]  # gives a JPEG

_MAX_SUMMED_UP = 12


class RefusedError(GymCraftError):
    """A safety rule or the owner said no, and nothing was changed."""


class Asker(NamedTuple):
    way: Literal["game", "terminal", "mcp", "page"]  # the front end; all but "game" are the owner's
    player: str = ""  # whom `@s` means; by default the host, or the only one online
    is_guest: bool = False


class UndoTarget(NamedTuple):
    """The request whose button was pressed."""

    direction: Literal["undo", "redo"]
    request_id: str


class Reason(NamedTuple):
    """One warning in a request for approval."""

    text: str
    lines: tuple[str, ...] = ()  # the commands that it is about, in full


class ApprovalQuestion(NamedTuple):
    """A request for approval. All of it is shown, as plain text."""

    kind: Literal["commands", "file", "undo", "redo", "forget"]
    reasons: tuple[Reason, ...]
    detail: str  # the exact commands, a unified diff with secrets hidden, or the preview of an undo
    unknown: tuple[str, ...] = ()  # modded commands, which the owner may allow permanently
    language: str = "en"  # of the reasons; `Assistant` fills it in

    @property
    def reason(self) -> str:
        """The first reasons in one line, for the model and the logs. Whoever approves is shown them all."""
        texts = [each.text for each in self.reasons]
        return join_phrases(texts[:_MAX_SUMMED_UP], self.language, left_out=len(texts) - _MAX_SUMMED_UP)

    def is_harmful(self, line: str) -> bool:
        """Whether a reason is about this line of the detail."""
        command = self.command_in(line)
        return any(command in each.lines for each in self.reasons)

    def command_in(self, line: str) -> str:
        """A line of the detail, without a diff's mark."""
        return line.removeprefix("+").strip() if self.kind == "file" else line


@dataclass
class JobProgress:
    """What a request has achieved so far. A failure stands until the same tool or command succeeds."""

    has_changed: bool = False  # something in the game or its files
    failures: set[str] = field(default_factory=set)
    irreversible: list[str] = field(default_factory=list)  # what it did that undo cannot take back
    picture: str = ""  # the file name of the one that the current tool call has drawn
    was_denied: bool = False  # an approval was not given, which no later success makes up for

    @property
    def has_failed(self) -> bool:
        return self.was_denied or bool(self.failures)

    @property
    def is_done(self) -> bool:
        return self.has_changed and not self.has_failed


@dataclass(frozen=True)
class Job:
    game: RemoteGame
    settings: Settings
    folder: Path  # the assistant's data folder for this server; it exists
    asker: Asker
    approve: Callable[[ApprovalQuestion], None]  # returns if approved, otherwise raises `RefusedError`
    audit: Callable[[str, str], None]  # logs a command that was sent, and its result
    request: str = ""  # in the asker's words
    stop: threading.Event = field(default_factory=threading.Event)
    language: str = "en"  # of what people read: one of `translations.LANGUAGES`
    id: str = field(default_factory=lambda: uuid.uuid4().hex)  # the unit of undo
    progress: JobProgress = field(default_factory=JobProgress)
    reload_answers: dict[str, bool] = field(default_factory=dict)  # whether each risk was accepted
    # Returns once it is known that the asker made the request, and else raises `RefusedError`.
    confirm: Callable[[], None] = lambda: None
    render: Renderer | None = None  # None if there is no renderer, or the model takes no images
    undo_target: UndoTarget | None = None
    # The ids of the conversation's requests, if undo is to prefer them and to ask before it takes another.
    own_requests: frozenset[str] | None = None

    @property
    def max_result_length(self) -> int:
        """In characters."""
        return self.settings.chat.max_result_characters

    @functools.cached_property
    def history_folder(self) -> Path:
        """The undo history belongs to one world."""
        return self.game.world_data() or self.folder

    def phrase(self, name: str, /, **values: Any) -> str:
        """A phrase in the asker's language."""
        return phrase(name, self.language, **values)

    def player(self, name: str = "") -> str:
        """The named player, or else the asker's, in the server's spelling. Raises if they are offline."""
        online = {each.lower(): each for each in self.game.world.players()}
        wanted = (name or self.asker.player or self.game.world.host()).strip()
        if self.asker.is_guest and wanted.lower() != self.asker.player.lower():
            raise RefusedError("only operators may look at another player")
        if not wanted and len(online) == 1:
            return next(iter(online.values()))
        if wanted.lower() in online:
            return online[wanted.lower()]
        if not online:
            raise GymCraftError(self.phrase("nobody_online"))
        names = self.phrase("comma").join(online.values())
        raise GymCraftError(self.phrase("not_online" if wanted else "none_chosen", name=wanted, online=names))
