"""The assistant on one server. Every way in makes its requests here, so all have the same rules."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

from gymcraft.assistant import audit
from gymcraft.assistant.conversations.conversation import Conversation
from gymcraft.assistant.conversations.entries import Ended
from gymcraft.assistant.conversations.store import ConversationStore
from gymcraft.assistant.job import Asker, Job, Question, RefusedError
from gymcraft.assistant.loop import EntryListener, RequestLoop
from gymcraft.assistant.models import ModelFlags, Models
from gymcraft.assistant.phrases import phrase
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.settings_file import SettingsFile
from gymcraft.assistant.toolbox import ToolResult, call_tool
from gymcraft.assistant.tools.tool import FILE_TEXTS
from gymcraft.remote.game import RemoteGame
from gymcraft.util.errors import BadInputError

ApprovalAnswer = Literal["yes", "always", "no", "silence", "nobody"]
Decide = Callable[[Question, threading.Event], ApprovalAnswer]  # it gives up once the event is set

MAX_REQUEST = 20_000  # characters

_REFUSALS = {
    "no": "the owner said no",
    "silence": "the owner did not approve it in time",
    "nobody": "nobody can be asked here; the owner can approve it with --yes",
}


class Assistant:
    """Any thread may use it. `folder` keeps what belongs to this server: see `server_data`."""

    def __init__(
        self, game: RemoteGame, folder: Path, file: SettingsFile, flags: ModelFlags | None = None
    ) -> None:
        self.game, self.folder, self.file, self.models = game, folder, file, Models(flags or ModelFlags())
        self._shelves: dict[str, ConversationStore] = {}

    @property
    def settings(self) -> Settings:
        return self.file.read()

    def shelf(self, person: str) -> ConversationStore:
        if person not in self._shelves:
            self._shelves[person] = ConversationStore(self.folder / "conversations" / person)
        return self._shelves[person]

    def job(
        self,
        asker: Asker,
        request: str,
        decide: Decide,
        stop: threading.Event | None = None,
        *,
        language: str = "en",
    ) -> Job:
        if not 0 < len(request := request.strip()) <= MAX_REQUEST:
            raise BadInputError(phrase("request_size", language, count=MAX_REQUEST))

        def approve(question: Question) -> None:
            try:
                self._approve(job, question, decide)
            except RefusedError:
                job.progress.was_denied = True
                raise

        def ran(command: str, outcome: str) -> None:
            self.note(job, "command", command=command, outcome=outcome)

        stop = stop or threading.Event()
        job = Job(self.game, self.settings, self.folder, asker, approve, ran, request, stop, language)
        return job

    def ask(self, job: Job, conversation: Conversation, watch: EntryListener = lambda _: None) -> Ended:
        with self.models.lend(job.settings.model, job.language) as model, conversation.turn():
            job = replace(job, request=model.settings.without_key(job.request))
            self.note(job, "request", text=job.request)
            turn = RequestLoop(job, conversation, watch)
            ending = turn.run(model, lambda call: self.call(job, call.name, call.arguments))
        self.note(job, "end", how=ending.how, problem=ending.problem)
        return ending

    def undo(self, job: Job, conversation: Conversation, watch: EntryListener = lambda _: None) -> Ended:
        """With no model, but so that the conversation knows."""
        with conversation.turn():
            return RequestLoop(job, conversation, watch).record(self.call(job, "undo", {}))

    def call(self, job: Job, name: str, arguments: Mapping[str, Any]) -> ToolResult:
        # A config's text may hold a password.
        shown = {key: "(not logged)" if key in FILE_TEXTS else value for key, value in arguments.items()}
        self.note(job, "call", tool=name, arguments=shown)
        result = call_tool(replace(job, settings=self.settings), name, arguments)
        self.note(job, "result", tool=name, ok=result.ok, text=result.text[:300])
        return result

    def note(self, job: Job, event: str, **facts: Any) -> None:
        audit.note(self.folder, job.asker, job.id, event, **facts)

    def close(self) -> None:
        self.models.close()
        self.game.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _approve(self, job: Job, question: Question, decide: Decide) -> None:
        if job.asker.is_guest:
            raise RefusedError(f"only operators may ask for this: {question.reason}")
        verdict = decide(question._replace(language=job.language), job.stop)
        self.note(job, "approval", verdict=verdict, reason=question.reason, detail=question.detail)
        if job.stop.is_set():
            raise RefusedError("Not done: the request was stopped while it waited for approval.")
        if verdict in _REFUSALS:
            raise RefusedError(
                f"Not done. This needs approval ({question.reason}), and {_REFUSALS[verdict]}."
            )
        if verdict == "always" and question.unknown:
            allowed = [*self.settings.safety.allowed_commands, *question.unknown]
            self.file.change({"safety.allowed_commands": list(dict.fromkeys(allowed))})
