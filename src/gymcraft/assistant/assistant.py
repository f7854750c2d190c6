"""The assistant for one server. All front ends make their requests here, so the same rules apply."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

from gymcraft.assistant import audit
from gymcraft.assistant.api_keys import without_keys
from gymcraft.assistant.conversations.conversation import Conversation
from gymcraft.assistant.conversations.entries import Ended
from gymcraft.assistant.conversations.store import ConversationStore
from gymcraft.assistant.job import ApprovalQuestion, Asker, Job, RefusedError, Renderer
from gymcraft.assistant.loop import EntryListener, RequestLoop
from gymcraft.assistant.models import ModelFlags, Models
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.settings_file import SettingsFile
from gymcraft.assistant.toolbox import ToolResult, call_tool
from gymcraft.assistant.tools.tool import FILE_TEXTS
from gymcraft.assistant.translations import page_phrase, phrase, with_page
from gymcraft.providers.vision import takes_images
from gymcraft.remote.game import RemoteGame
from gymcraft.util.errors import BadInputError

ApprovalAnswer = Literal["yes", "always", "no", "silence", "nobody"]
Decide = Callable[[ApprovalQuestion, threading.Event], ApprovalAnswer]  # returns early once the event is set

MAX_REQUEST = 20_000  # characters

_REFUSALS = {
    "no": "the owner said no",
    "silence": "the owner did not approve it in time",
    "nobody": "nobody can be asked here; the owner can approve it with --yes",
}


class Assistant:
    """Thread-safe. `folder` holds the assistant's data for this server: see `server_data`."""

    def __init__(
        self,
        game: RemoteGame,
        folder: Path,
        file: SettingsFile,
        flags: ModelFlags | None = None,
        render: Renderer | None = None,
    ) -> None:
        self.game, self.folder, self.file, self.models = game, folder, file, Models(flags or ModelFlags())
        self._render = render
        self._stores: dict[str, ConversationStore] = {}

    @property
    def settings(self) -> Settings:
        return self.file.read()

    def conversation_store(self, person: str) -> ConversationStore:
        if person not in self._stores:
            self._stores[person] = ConversationStore(self.folder / "conversations" / person)
        return self._stores[person]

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

        def approve(question: ApprovalQuestion) -> None:
            try:
                self._approve(job, question, decide)
            except RefusedError:
                job.progress.was_denied = True
                raise

        def ran(command: str, outcome: str) -> None:
            self.log_event(job, "command", command=command, outcome=outcome)

        stop = stop or threading.Event()
        job = Job(
            self.game,
            self.settings,
            self.folder,
            asker,
            approve,
            ran,
            request,
            stop,
            language,
            render=self._render,
        )
        return job

    def ask(self, job: Job, conversation: Conversation, watch: EntryListener = lambda _: None) -> Ended:
        with self.models.acquire(job.settings.model, job.language) as model, conversation.turn():
            job = _within(conversation, job)
            job = replace(job, request=self.without_keys(job.request))
            images = job.settings.model.images
            if images == "no" or (images == "auto" and not takes_images(model.settings.model)):
                job = replace(job, render=None)
            self.log_event(job, "request", text=job.request)
            loop = RequestLoop(job, conversation, watch)
            ending = loop.run(model, lambda call: self.call(job, call.name, call.arguments))
        self.log_event(job, "end", how=ending.how, problem=ending.problem)
        return ending

    def undo(self, job: Job, conversation: Conversation, watch: EntryListener = lambda _: None) -> Ended:
        """Undoes the job's target, or else the last request, without the model. It is recorded as a turn."""
        with conversation.turn():
            job, target = _within(conversation, job), job.undo_target
            result = self.call(job, "undo", {"action": target.direction} if target else {})
            if target and job.progress.was_denied and not job.progress.has_changed:
                return Ended("stopped")  # they have only looked at the preview
            return RequestLoop(job, conversation, watch).record(result)

    def call(self, job: Job, name: str, arguments: Mapping[str, Any]) -> ToolResult:
        # A config's text may hold a password.
        shown = {key: "(not logged)" if key in FILE_TEXTS else value for key, value in arguments.items()}
        self.log_event(job, "call", tool=name, arguments=shown)
        result = call_tool(replace(job, settings=self.settings), name, arguments)
        self.log_event(job, "result", tool=name, ok=result.ok, text=result.text[:300])
        return result

    def without_keys(self, text: str) -> str:
        """What somebody wrote, with `[key]` in place of each API key."""
        return without_keys(text, self.settings, self.models.flags)

    def log_event(self, job: Job, event: str, **facts: Any) -> None:
        audit.log_event(self.folder, job.asker, job.id, event, **facts)

    def close(self) -> None:
        self.models.close()
        self.game.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _approve(self, job: Job, question: ApprovalQuestion, decide: Decide) -> None:
        question = question._replace(language=job.language)
        if job.asker.is_guest:
            raise RefusedError(f"only operators may ask for this: {question.reason}")
        answer = decide(question, job.stop)
        self.log_event(job, "approval", verdict=answer, reason=question.reason, detail=question.detail)
        if job.stop.is_set():
            text = "Not done: the request was stopped while it waited for approval."
            raise RefusedError(with_page(text, page_phrase("not_run")))
        if answer in _REFUSALS:
            text = f"Not done. This needs approval ({question.reason}), and {_REFUSALS[answer]}."
            raise RefusedError(with_page(text, page_phrase(f"refused_{answer}", reason=question.reason)))
        if answer == "always" and question.unknown:
            allowed = [*self.settings.safety.allowed_commands, *question.unknown]
            self.file.change({"safety.allowed_commands": list(dict.fromkeys(allowed))})


def _within(conversation: Conversation, job: Job) -> Job:
    """The page shows a conversation, so there "undo" means a request in it."""
    if job.asker.way != "page":
        return job
    return replace(job, own_requests=frozenset({job.id, *conversation.requests()}))
