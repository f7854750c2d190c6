"""Serves one player: their requests run in order, in a conversation and on a thread of their own."""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from gymcraft.assistant.assistant import ApprovalAnswer, Assistant
from gymcraft.assistant.chat_keywords import keyword_of
from gymcraft.assistant.conversations.entries import ConversationEntry, Ended, Replied
from gymcraft.assistant.conversations.store import ConversationStore
from gymcraft.assistant.in_game.access import RateLimit, asker_for, check_accounts
from gymcraft.assistant.in_game.approval import Approver, Confirmation
from gymcraft.assistant.in_game.notifications import notify_done
from gymcraft.assistant.in_game.online_players import OnlinePlayer, OnlinePlayers
from gymcraft.assistant.in_game.outbox import Outbox
from gymcraft.assistant.in_game.progress import ProgressBar
from gymcraft.assistant.job import ApprovalQuestion, Asker, Job, RefusedError
from gymcraft.assistant.request_queue import MAX_WAITING, RequestQueue
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.translations import describe_ending, describe_tokens, language_of, phrase
from gymcraft.providers.replies import ReplyDelta
from gymcraft.util.errors import GymCraftError

_MAX_REPLY = 4000  # characters; the chat keeps 100 rows of about 50


class PlayerSession:
    def __init__(self, assistant: Assistant, player: OnlinePlayer, online: OnlinePlayers) -> None:
        self._assistant, self._name, self._uuid = assistant, player.name, player.uuid
        self.outbox = Outbox(assistant.game, player, online)
        self._approver = Approver(self.outbox, self._phrase)
        self._confirmation = Confirmation(self._approver)
        self._refusal: ApprovalAnswer | None = None  # set if the running request was not confirmed
        self._requests, self._refusals = RateLimit(), RateLimit()
        self._settings, self._language = Settings(), "en"
        self.queue = RequestQueue(self._serve, self._report)

    def hear(self, text: str, settings: Settings, *, is_proven: bool = False) -> None:
        """Handles the text after the prefix. Returns without waiting for the model.

        `is_proven` is for text that came with the player's UUID, which needs no confirmation.
        """
        self._settings, self._language = settings, language_of(text, settings, self._language)
        if not (asker := self._asker()):
            if self._refusals.allows(1):
                job = self._job(Asker("game", self._name, is_guest=True), text or "?")
                self._assistant.log_event(job, "forbidden", text=text)
                self._say("only_the_host" if self._assistant.game.world.host() else "forbidden", "red")
        elif problem := check_accounts(self._assistant.game, settings.safety).problem:
            if self._refusals.allows(3):
                self._say(problem, "red")
        elif self._approver.try_answer(text):
            return
        elif keyword_of(text) == "stop":
            if not self.queue.stop():
                self._say("idle")
        elif asker.is_guest and not self._requests.allows(count := settings.safety.guest_requests_per_minute):
            if self._refusals.allows(3):
                self._say("too_fast", "red", count=count)
        elif not text or keyword_of(text) == "help":
            self._say("help")
        elif len(self.queue.jobs) >= MAX_WAITING:
            self._say("too_many", "red", text=text)
        else:
            job = self._job(asker, text)
            if keyword_of(text) not in ("new", "tokens"):
                self._confirmation.add(job, is_proven=is_proven)
            self.queue.add(job)

    def reject_ambiguous(self, settings: Settings) -> None:
        """Rejects a request that could be from this player or from another with the same display name."""
        self._settings = settings
        if self._asker() and self._refusals.allows(3):
            self._say("same_name", "red")

    def begin_visit(self) -> None:
        """Called on join, as the log may have missed the last leave. A pending question stays open."""
        self._confirmation.end_visit()

    def end_visit(self) -> None:
        self._approver.cancel()
        self._confirmation.end_visit()

    def _asker(self) -> Asker | None:
        return asker_for(self._name, self._uuid, self._assistant.game, self._settings.safety)

    def _job(self, asker: Asker, text: str) -> Job:
        def decide(question: ApprovalQuestion, stop: threading.Event) -> ApprovalAnswer:
            verdict = self._approver.decide(question, stop, self._settings.safety.approval_seconds)
            return verdict if self._asker() == asker else "no"  # they may have lost their rank meanwhile

        job = self._assistant.job(asker, text, decide, language=self._language)
        job = replace(job, confirm=lambda: self._confirm(job))
        return job

    def _confirm(self, job: Job) -> None:
        if self._confirmation.covers(job):
            return
        if not self._refusal:  # a model that tries again must not have the player asked again
            verdict = self._confirmation.ask(job)
            self._assistant.log_event(job, "confirmation", verdict=verdict)
            if verdict in ("yes", "always") and self._asker() == job.asker and not job.stop.is_set():
                return
            self._refusal = verdict
        raise RefusedError("Not done: the player did not confirm that this request is theirs.")

    def _serve(self, job: Job) -> None:
        # What an operator was shown stays out of the conversation that they would have as a guest.
        person = f"{self._uuid}-guest" if job.asker.is_guest else self._uuid
        store = self._assistant.conversation_store(person)
        self._refusal = None
        try:
            self._answer(job, store)
        finally:
            self._confirmation.finish(job)
            if self._refusal == "no":  # the model must not come back to what somebody else has asked
                store.begin()
                self._say("new")

    def _answer(self, job: Job, store: ConversationStore) -> None:
        keyword = keyword_of(job.request)
        if job.stop.is_set() or self._asker() != job.asker:
            self._say("dropped", text=job.request)
        elif keyword == "new":
            store.begin()
            self._say("new")
        elif keyword == "tokens":
            self.outbox.say(describe_tokens(store.current.tokens, job.settings, self._language))
        elif keyword == "undo":
            with ProgressBar(job, self._approver):
                ending = self._assistant.undo(job, store.current, self._on_event)
            self._report(job, ending)
        else:
            self._say("thinking")
            with ProgressBar(job, self._approver) as progress:
                ending = self._assistant.ask(job, store.current, partial(self._on_event, progress=progress))
            self._report(job, ending)
            if ending.how == "done" and job.progress.is_done:
                with suppress(GymCraftError, OSError):  # the job is done all the same
                    notify_done(job.game, self._name, self._language, job.settings)

    def _on_event(self, event: ConversationEntry | ReplyDelta, progress: ProgressBar | None = None) -> None:
        if progress:
            progress.follow(event)
        if isinstance(event, Replied):
            text = event.message.get("content") or ""
            self.outbox.say(text[:_MAX_REPLY], "white")
            if len(text) > _MAX_REPLY:
                self._say("long_reply", count=_MAX_REPLY)

    def _report(self, job: Job, ending: Ended) -> None:
        if ending.how == "failed" and ending.problem and job.asker.is_guest:
            self._say("failed_for_guest", "red")  # the problem may name the owner's paths and addresses
        else:
            text = describe_ending(ending, job.settings, self._language)
            self.outbox.say(text, "red" if ending.problem else "gray")

    def _say(self, name: str, colour: str = "gray", **values: Any) -> None:
        self.outbox.say(self._phrase(name, **values), colour)

    def _phrase(self, name: str, **values: Any) -> str:
        return phrase(name, self._language, prefix=self._settings.game.prefix, **values)
