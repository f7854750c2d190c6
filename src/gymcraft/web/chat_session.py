"""The owner's chat. It lives here and not in a page, so a reload loses nothing and all tabs show the same."""

import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field

from gymcraft.assistant.assistant import ApprovalAnswer, Assistant
from gymcraft.assistant.conversations.conversation import Conversation
from gymcraft.assistant.conversations.entries import ConversationEntry, Ended, Replied
from gymcraft.assistant.in_game.listener import Listener
from gymcraft.assistant.in_game.notifications import notify_done
from gymcraft.assistant.job import Asker, Job, Question
from gymcraft.assistant.keywords import keyword_of
from gymcraft.assistant.phrases import about_ending, about_error, phrase
from gymcraft.assistant.request_queue import RequestQueue
from gymcraft.providers.replies import ReplyDelta
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.types import Json
from gymcraft.web.change_notifier import ChangeNotifier
from gymcraft.web.visible_settings import setup_of


@dataclass
class StreamingReply:
    """A reply on its way."""

    at: int  # the place that it will have among the entries
    text: str = ""
    reasoning: str = ""
    retrying: str = ""  # why an earlier try failed


@dataclass
class _Asking:
    question: Question
    deadline: float
    id: str = field(default_factory=lambda: uuid.uuid4().hex)  # so that a late click approves nothing else
    verdict: ApprovalAnswer | None = None


class ChatSession:
    """Any thread may use it."""

    def __init__(
        self, assistant: Assistant, player: str, has_world: bool, listener: Listener | None = None
    ) -> None:
        self._listener = listener
        self.assistant, self.bell, self.shelf = assistant, ChangeNotifier(), assistant.shelf("page")
        self.conversation: Conversation = self.shelf.current
        self.draft: StreamingReply | None = None
        self._line = RequestQueue(self._serve, self._fail, self.bell.ring)
        self._lock = threading.RLock()
        self._from_the_game: set[str] = set()  # the ids of jobs whose asker does not see the page
        self._asking: _Asking | None = None
        self._facts: Json = {"has_world": has_world, "player": player, "players": []}
        self._facts |= setup_of(assistant)
        self._browser_language = "en"

    @property
    def language(self) -> str:
        wanted: str = self._facts["settings"]["language"]
        return self._browser_language if wanted == "auto" else wanted

    def state(self) -> Json:
        jobs, asking, tokens = self._line.jobs, self._asking, self.conversation.tokens
        question = asking and {"id": asking.id, "deadline": asking.deadline, **asking.question._asdict()}
        return self._facts | {
            "is_busy": bool(jobs),
            "waiting": [job.request for job in jobs[1:]],
            "question": question,
            "tokens": {"total": tokens.total, "context": tokens.context, "hit_rate": tokens.hit_rate},
        }

    def refresh(self, browser_language: str = "") -> None:
        """Looks at what changes without a word: who is online, and the settings' file."""
        self._browser_language = browser_language or self._browser_language
        game = self.assistant.game
        facts: Json = {"players": [], "trouble": ""}
        facts["chat_trouble"] = self._listener.why_not(self.language) if self._listener else ""
        try:
            self.reread()
            facts["players"] = list(game.world.players()) if game.can_run_commands else []
            facts["server"] = {
                "name": f"{game.dialect.flavour} {game.dialect.version}",
                "is_live": game.can_run_commands,
            }
        except GymCraftError as error:
            facts["trouble"] = about_error(error, self.language)
        self._tell(**facts)

    def reread(self, *, keys_changed: bool = False) -> None:
        self._tell(**setup_of(self.assistant, None if keys_changed else self._facts))

    def choose(self, player: str) -> None:
        if player not in self.assistant.game.world.players():
            raise BadInputError(f"{player!r:.40} is not online")
        self._tell(player=player)

    def ask(self, text: str, *, is_spoken: bool = False) -> None:
        """Returns without waiting for the model, but raises at once if none is set up."""
        if keyword_of(text) == "stop":
            self.stop()
            return
        asker = Asker("page", self._facts["player"])
        job = self.assistant.job(asker, text, self._decide, language=self.language)
        if keyword_of(text) not in ("undo", "new"):
            self.assistant.models.flags.find(job.settings.model)
        with self._lock:
            if is_spoken and not self._facts["has_world"]:
                self._from_the_game.add(job.id)
            if not self._line.add(job):
                raise GymCraftError(phrase("too_many", job.language, text=job.request[:80]))
        self.bell.ring()

    def hear(self, text: str) -> None:
        """What was said with the system-wide key, most likely in the game."""
        try:
            if self.assistant.settings.voice.send_at_once:
                self.ask(text, is_spoken=True)
                return
        except GymCraftError as error:
            self.notify(about_error(error, self.language))
        self._announce("heard", text)

    def notify(self, text: str) -> None:
        self._announce("notice", text)

    def answer(self, question: str, verdict: ApprovalAnswer) -> None:
        with self._lock:
            if (asking := self._asking) and asking.id == question and not asking.verdict:
                asking.verdict = verdict

    def stop(self) -> None:
        self._line.stop()

    def turn_to(self, number: str | None) -> None:
        """To an earlier conversation, or a new one."""
        with self._lock:
            if self._line.jobs:
                raise GymCraftError(phrase("busy", self.language))
            self.conversation = self.shelf.reopen(number) if number else self.shelf.begin()
        self.bell.ring()

    def close(self) -> None:
        self._line.stop()
        self._line.join()

    def _serve(self, job: Job) -> None:
        keyword = keyword_of(job.request)
        if job.stop.is_set():
            self.notify(phrase("dropped", job.language, text=job.request))
        elif keyword == "new":
            self.conversation = self.shelf.begin()
        else:
            self._echo(job, f"> {job.request}")
            serve = self.assistant.undo if keyword == "undo" else self.assistant.ask
            ending = serve(job, self.conversation, lambda event: self._watch(job, event))
            self._echo(job, about_ending(ending, job.settings, job.language))
            if ending.how == "done" and job.progress.is_done and keyword != "undo":
                self._notify_done(job)
        self._from_the_game.discard(job.id)

    def _notify_done(self, job: Job) -> None:
        self._announce("done", job.request)
        if job.id in self._from_the_game:
            with suppress(GymCraftError, OSError):  # the job is done all the same
                notify_done(job.game, job.player(), job.language, job.settings)

    def _fail(self, job: Job, ending: Ended) -> None:
        self.draft = None
        self.notify(text := about_ending(ending, job.settings, job.language))
        self._echo(job, text)
        self._announce("heard", job.request)  # back into the input box

    def _watch(self, job: Job, event: ConversationEntry | ReplyDelta) -> None:
        if not isinstance(event, ReplyDelta):
            self.draft = None
        elif event.kind == "restart":
            self.draft = StreamingReply(len(self.conversation.entries), retrying=event.text)
        else:
            draft = self.draft = self.draft or StreamingReply(len(self.conversation.entries))
            setattr(draft, event.kind, getattr(draft, event.kind) + event.text)
        self.bell.ring()
        if isinstance(event, Replied):
            self._echo(job, event.message.get("content") or "")

    def _decide(self, question: Question, stop: threading.Event) -> ApprovalAnswer:
        job = self._line.jobs[0]
        asking = self._asking = _Asking(question, time.time() + job.settings.safety.approval_seconds)
        self.bell.ring()
        self._echo(job, phrase("see_the_page", job.language, reason=question.reason))
        while not asking.verdict and time.time() < asking.deadline and not stop.wait(0.05):
            pass
        self._asking = None
        self.bell.ring()
        return asking.verdict or "silence"

    def _echo(self, job: Job, text: str) -> None:
        if text.strip() and job.id in self._from_the_game:
            with suppress(GymCraftError):
                job.game.commands.tell(job.player(), f"[AI] {text.strip()}")

    def _announce(self, kind: str, text: str) -> None:
        self._tell(**{kind: {"id": uuid.uuid4().hex, "text": text}})

    def _tell(self, **facts: object) -> None:
        with self._lock:
            self._facts = self._facts | facts
        self.bell.ring()
