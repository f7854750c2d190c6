"""The state of the owner's chat. It is kept on the server, so it survives a reload and all tabs agree."""

import logging
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gymcraft.assistant.assistant import ApprovalAnswer, Assistant
from gymcraft.assistant.chat_keywords import keyword_of
from gymcraft.assistant.conversations.conversation import Conversation
from gymcraft.assistant.conversations.entries import ConversationEntry, Ended, Replied
from gymcraft.assistant.conversations.store import ConversationStore
from gymcraft.assistant.in_game.listener import Listener
from gymcraft.assistant.in_game.notifications import notify_done
from gymcraft.assistant.job import ApprovalQuestion, Asker, Job, UndoTarget
from gymcraft.assistant.request_queue import RequestQueue
from gymcraft.assistant.translations import (
    Translations,
    describe_ending,
    for_page,
    page_phrase,
    phrase,
    retry_for_page,
)
from gymcraft.assistant.undo.steps import shorten_command
from gymcraft.providers.replies import ReplyDelta
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.types import Json
from gymcraft.web.approval_card import approval_card
from gymcraft.web.change_notifier import ChangeNotifier
from gymcraft.web.chosen_player import save_player
from gymcraft.web.undo_buttons import undo_buttons
from gymcraft.web.visible_settings import visible_settings_of


@dataclass
class StreamingReply:
    """A reply that is still streaming in."""

    at: int  # the index that it will have among the entries
    text: str = ""
    reasoning: str = ""
    retrying: Translations | None = None  # why an earlier try failed


@dataclass
class _PendingApproval:
    card: Json
    deadline: float
    id: str = field(default_factory=lambda: uuid.uuid4().hex)  # so that a late click approves nothing else
    verdict: ApprovalAnswer | None = None


class ChatSession:
    """Thread-safe."""

    def __init__(
        self,
        assistant: Assistant,
        player: str,
        has_world: bool,
        listener: Listener | None = None,
        is_world_elsewhere: bool = False,
    ) -> None:
        self._listener = listener
        self.assistant, self.notifier = assistant, ChangeNotifier()
        self.conversation_store = assistant.conversation_store("page")
        self.conversation = _last_conversation(self.conversation_store)
        self.draft: StreamingReply | None = None
        self._queue = RequestQueue(self._serve, self._fail, self.notifier.notify)
        self._lock, self._undo_lock = threading.RLock(), threading.Lock()
        self._in_game_jobs: set[str] = set()  # ids of jobs whose requester is in the game, not on the page
        self._pending: _PendingApproval | None = None
        self._state: Json = {"has_world": has_world, "player": player, "players": []}
        self._state["undo_buttons"] = {}
        self._state["world_trouble"] = page_phrase("world_elsewhere") if is_world_elsewhere else ""
        self._state |= visible_settings_of(assistant)
        self._browser_language = "en"

    @property
    def language(self) -> str:
        """For requests that come from no browser, such as speech in the game."""
        wanted: str = self._state["settings"]["language"]
        return self._browser_language if wanted == "auto" else wanted

    def state(self) -> Json:
        jobs, pending, tokens = self._queue.jobs, self._pending, self.conversation.tokens
        return self._state | {
            "is_busy": bool(jobs),
            "waiting": [job.request for job in jobs[1:]],
            "question": pending and {"id": pending.id, "deadline": pending.deadline, **pending.card},
            "tokens": {
                "total": tokens.total,
                "context": tokens.context,
                "hit_rate": tokens.hit_rate,
                "is_estimate": tokens.is_estimate,
            },
        }

    def refresh(self, browser_language: str | None = None) -> None:
        """Polls what changes without notice: the online players and the settings file."""
        self._browser_language = browser_language or self._browser_language
        game = self.assistant.game
        changes: Json = {"players": [], "trouble": ""}
        reason = self._listener.inactive_reason("en") if self._listener else ""
        changes["chat_trouble"] = reason and for_page(reason)
        try:
            self.reread()
            changes["players"] = list(game.world.players()) if game.can_run_commands else []
            if game.is_lan and (problem := game.commands.problem):
                changes["chat_trouble"] = for_page(problem)
            changes["server"] = {
                "name": f"{game.dialect.flavour} {game.dialect.version}",
                "is_live": game.can_run_commands,
            }
        except GymCraftError as error:
            changes["trouble"] = for_page(error)
        self._update_state(**changes)
        self._update_undo_buttons()

    def reread(self, *, keys_changed: bool = False) -> None:
        self._update_state(**visible_settings_of(self.assistant, None if keys_changed else self._state))

    def choose(self, player: str) -> None:
        if player not in (online := self.assistant.game.world.players()):
            raise BadInputError(phrase("not_online", "en", name=player, online=", ".join(online) or "-"))
        self._update_state(player=player)
        save_player(self.assistant.folder, player)

    def ask(self, text: str, *, is_spoken: bool = False, language: str | None = None) -> str:
        """Returns the text without any key. It does not wait for the model, but raises if none is set up."""
        if keyword_of(text) == "stop":
            self.stop()
            return text
        if (hidden := self.assistant.without_keys(text)) != text:
            text = hidden
            self.notify(page_phrase("key_in_chat"))
        asker = Asker("page", self._state["player"])
        job = self.assistant.job(asker, text, self._decide, language=language or self.language)
        if keyword_of(text) not in ("undo", "new"):
            self.assistant.models.flags.find(job.settings.model)
        with self._lock:
            if is_spoken and not self._state["has_world"]:
                self._in_game_jobs.add(job.id)
            if not self._queue.add(job):
                raise GymCraftError(phrase("too_many", job.language, text=job.request[:80]))
        self.notifier.notify()
        return text

    def undo(self, target: UndoTarget, language: str | None = None) -> None:
        """Asks to undo or redo one request. Nothing changes until its preview is approved."""
        language = language or self.language
        with self._lock:
            self._check_idle()
            if not (asked := self.conversation.requests().get(target.request_id)):
                raise GymCraftError(phrase("other_conversation", language))
            text = phrase(f"{target.direction}_request", language, words=shorten_command(asked))
            asker = Asker("page", self._state["player"])
            job = self.assistant.job(asker, text, self._decide, language=language)
            self._queue.add(replace(job, undo_target=target))
        self.notifier.notify()

    def hear(self, text: str) -> None:
        """Handles speech recorded with the system-wide key, most likely from inside the game."""
        try:
            if self.assistant.settings.voice.send_at_once:
                if not (self._listener and self._listener.hear_host(text)):
                    self.ask(text, is_spoken=True)
                return
        except GymCraftError as error:
            self.notify(for_page(error))
        self._announce("heard", text)

    def notify(self, text: Translations) -> None:
        self._announce("notice", text)

    def answer(self, question: str, verdict: ApprovalAnswer) -> None:
        with self._lock:
            if (pending := self._pending) and pending.id == question and not pending.verdict:
                pending.verdict = verdict

    def stop(self) -> None:
        self._queue.stop()

    def switch_conversation(self, number: str | None) -> None:
        """Switches to an earlier conversation, or to a new one if `number` is None."""
        with self._lock:
            self._check_idle()
            store = self.conversation_store
            self.conversation = store.reopen(number) if number else store.begin()
            self.conversation.recover()
        self._update_undo_buttons()

    def delete_conversation(self, number: str) -> None:
        with self._lock:
            self._check_idle()
            self.conversation_store.delete(number)
            self.conversation = self.conversation_store.current
        self._update_undo_buttons()

    def close(self) -> None:
        self._queue.stop()
        self._queue.join()

    def _check_idle(self) -> None:
        if self._queue.jobs:
            raise GymCraftError(phrase("busy", self.language))

    def _update_undo_buttons(self) -> None:
        with self._undo_lock:  # so that a slow look at the history does not overwrite a later one
            self._update_state(undo_buttons=undo_buttons(self.assistant, self.conversation))

    def _serve(self, job: Job) -> None:
        keyword = "undo" if job.undo_target else keyword_of(job.request)
        if job.stop.is_set():
            self.notify(page_phrase("dropped", text=job.request))
        elif keyword == "new":
            self.conversation = self.conversation_store.begin()
        else:
            self._echo(job, f"> {job.request}")
            serve = self.assistant.undo if keyword == "undo" else self.assistant.ask
            ending = serve(job, self.conversation, lambda event: self._on_event(job, event))
            self._echo(job, describe_ending(ending, job.settings, job.language))
            if ending.how == "done" and job.progress.is_done and keyword != "undo":
                self._notify_done(job)
        self._in_game_jobs.discard(job.id)
        self._update_undo_buttons()

    def _notify_done(self, job: Job) -> None:
        self._announce("done", job.request)
        if job.id in self._in_game_jobs:
            with suppress(GymCraftError, OSError):  # the job is done all the same
                notify_done(job.game, job.player(), job.language, job.settings)

    def _fail(self, job: Job, ending: Ended) -> None:
        self.draft = None
        self.notify(for_page(text := describe_ending(ending, job.settings, job.language)))
        self._echo(job, text)
        if not job.undo_target:
            self._announce("heard", job.request)  # back into the input box

    def _on_event(self, job: Job, event: ConversationEntry | ReplyDelta) -> None:
        if not isinstance(event, ReplyDelta):
            self.draft = None
        elif event.kind == "restart":
            reason = retry_for_page(event.error) if event.error else None
            self.draft = StreamingReply(len(self.conversation.entries), retrying=reason)
        else:
            draft = self.draft = self.draft or StreamingReply(len(self.conversation.entries))
            setattr(draft, event.kind, getattr(draft, event.kind) + event.text)
        self.notifier.notify()
        if isinstance(event, Replied):
            self._echo(job, event.message.get("content") or "")

    def _decide(self, question: ApprovalQuestion, stop: threading.Event) -> ApprovalAnswer:
        job = self._queue.jobs[0]
        deadline = time.time() + job.settings.safety.approval_seconds
        pending = self._pending = _PendingApproval(approval_card(question), deadline)
        self.notifier.notify()
        self._echo(job, phrase("see_the_page", job.language, reason=question.reason))
        while not pending.verdict and time.time() < pending.deadline and not stop.wait(0.05):
            pass
        self._pending = None
        self.notifier.notify()
        return pending.verdict or "silence"

    def _echo(self, job: Job, text: str) -> None:
        if text.strip() and job.id in self._in_game_jobs:
            with suppress(GymCraftError):
                job.game.commands.tell(job.player(), f"[AI] {text.strip()}")

    def _announce(self, kind: str, text: str | Translations) -> None:
        self._update_state(**{kind: {"id": uuid.uuid4().hex, "text": text}})

    def _update_state(self, **changes: object) -> None:
        with self._lock:
            self._state = self._state | changes
        self.notifier.notify()


def _last_conversation(store: ConversationStore) -> Conversation:
    try:
        conversation = store.current
    except (
        BadInputError
    ) as error:  # a newer GymCraft has written it, and the page is the way to begin another
        logging.getLogger(__name__).warning("%s. A new conversation begins.", error)
        conversation = store.begin()
    conversation.recover()
    return conversation
