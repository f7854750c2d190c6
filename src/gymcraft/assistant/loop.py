"""The agent loop for one request: call the model and run its tool calls, until it makes no more."""

import time
from collections.abc import Callable
from dataclasses import replace

from gymcraft.assistant import pictures
from gymcraft.assistant.conversations import model_history
from gymcraft.assistant.conversations.conversation import INTERRUPTED, Conversation
from gymcraft.assistant.conversations.entries import Asked, ConversationEntry, Ended, Replied, Returned
from gymcraft.assistant.job import Asker, Job
from gymcraft.assistant.prompt import opening_messages
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.toolbox import ToolResult, tools_for
from gymcraft.assistant.tools import TOOLS
from gymcraft.assistant.translations import describe_error, for_page, page_phrase
from gymcraft.providers import ChatModel
from gymcraft.providers.errors import CancelledError, ContextOverflowError
from gymcraft.providers.replies import Reply, ReplyDelta, ToolCall
from gymcraft.util.errors import GymCraftError
from gymcraft.util.types import Json

EntryListener = Callable[[ConversationEntry | ReplyDelta], object]

MAX_CALLS = 32  # in one reply


class RequestLoop:
    """`watch` gets each entry once it is saved, and each delta of a reply as it streams in."""

    def __init__(self, job: Job, conversation: Conversation, watch: EntryListener) -> None:
        self._job, self._conversation, self._watch = job, conversation, watch
        self._partial_text: list[str] = []
        self._is_restarting = False
        self._lost_tokens: list[int] = []
        self._uncounted_replies = 0

    def run(self, model: ChatModel, call: Callable[[ToolCall], ToolResult]) -> Ended:
        self._add(Asked(self._job.request, self._job.id, time.time()))
        try:
            ending = self._rounds(model, call)
        except CancelledError:
            ending = Ended("stopped")
        except GymCraftError as error:
            ending = Ended("failed", describe_error(error, self._job.language))
        if said := "".join(self._partial_text).strip():
            self._add(Replied({"role": "assistant", "content": said}))
        if ending.how == "stopped":
            reason, shown = "Not run: the request was stopped.", page_phrase("not_run")
        else:
            reason, shown = INTERRUPTED, page_phrase("interrupted")
        for left in self._conversation.unanswered():
            self._add(Returned(left, reason, ok=False, for_page=shown))
        ending = replace(
            ending,
            estimated_tokens=sum(self._lost_tokens),
            uncounted_replies=self._uncounted_replies,
            for_page=for_page(ending.problem) if ending.problem else None,
        )
        self._add(ending)
        return ending

    def record(self, result: ToolResult) -> Ended:
        """Records a request that needed no model, such as undo, so that the model sees it later."""
        self._add(Asked(self._job.request, self._job.id, time.time()))
        self._add(Replied({"role": "assistant", "content": result.text}, for_page=for_page(result.text)))
        self._add(ending := Ended("done" if result.ok else "failed"))
        return ending

    def _rounds(self, model: ChatModel, call: Callable[[ToolCall], ToolResult]) -> Ended:
        for _ in range(self._job.settings.chat.max_rounds):
            reply = self._reply(model)
            self._partial_text = []
            if reply.usage is None:
                self._uncounted_replies += 1
            self._add(Replied(reply.message, reply.reasoning, reply.usage))
            if not reply.tool_calls:
                return _ending_of(self._job, reply)
            for number, each in enumerate(reply.tool_calls):
                if self._job.stop.is_set():
                    return Ended("stopped")
                if each.error:
                    result = self._skip(each, each.error)
                elif number >= MAX_CALLS:
                    result = self._skip(each, f"Not run: at most {MAX_CALLS} calls at once.")
                else:
                    result = call(each)
                self._add(Returned(each.id, *result, for_page=result.for_page))
        return Ended("stopped" if self._job.stop.is_set() else "rounds")

    def _skip(self, call: ToolCall, reason: str) -> ToolResult:
        if call.name in TOOLS and TOOLS[call.name].may_change(call.arguments):
            self._job.progress.failures.add(call.name)
        return ToolResult(reason, ok=False)

    def _reply(self, model: ChatModel) -> Reply:
        job, conversation = self._job, self._conversation
        opening = opening_messages(job)
        tools = tool_definitions(job.settings, job.asker, has_vision=bool(job.render))
        if model_history.is_too_long(conversation, [opening, tools], job.settings.model.context_tokens):
            self._trim()
        while True:
            messages = opening + model_history.messages_of(
                model_history.shown_entries(conversation), self._picture_url
            )
            try:
                return model.reply(
                    messages, tools, watch=self._on_delta, cancel=job.stop, on_lost=self._lost_tokens.append
                )
            except ContextOverflowError:
                if not self._trim():
                    raise

    def _picture_url(self, name: str) -> str:
        return pictures.data_url(self._job.folder, name) if self._job.render else ""

    def _trim(self) -> bool:
        if trimmed := model_history.trim_half(self._conversation):
            self._add(trimmed)
        return trimmed is not None

    def _on_delta(self, delta: ReplyDelta) -> None:
        if delta.kind == "text":
            if self._is_restarting:  # until now, the text of the failed try was the best there is
                self._partial_text, self._is_restarting = [], False
            self._partial_text.append(delta.text)
        elif delta.kind == "restart" and delta.text:
            self._is_restarting = True
        elif delta.kind == "restart":  # the text was reasoning
            self._partial_text = []
        self._watch(delta)

    def _add(self, entry: ConversationEntry) -> None:
        self._conversation.add(entry)
        self._watch(entry)


def tool_definitions(settings: Settings, asker: Asker, *, has_vision: bool = True) -> list[Json]:
    return [
        {"type": "function", "function": {"name": t.name, "description": t.help, "parameters": t.schema}}
        for t in tools_for(settings, asker, has_vision=has_vision)
    ]


def _ending_of(job: Job, reply: Reply) -> Ended:
    if reply.finish_reason == "length":
        return Ended("failed", job.phrase("cut_off"))
    if reply.finish_reason == "content_filter":
        return Ended("failed", job.phrase("filtered"))
    if not reply.text.strip():
        return Ended("failed", job.phrase("empty_reply"))
    # The model may claim a success that the results do not show.
    return Ended("done", job.phrase("unfinished") if job.progress.has_failed else "")
