"""A conversation with the assistant, in the terminal."""

import sys

from gymcraft.assistant.assistant import Assistant, Decide
from gymcraft.assistant.chat_keywords import keyword_of
from gymcraft.assistant.conversations.entries import ConversationEntry, Ended, Replied, Returned
from gymcraft.assistant.job import Asker
from gymcraft.assistant.translations import (
    describe_ending,
    describe_error,
    describe_tokens,
    language_of,
    phrase,
)
from gymcraft.cli.terminal.approval_prompt import stopped_by_ctrl_c
from gymcraft.cli.terminal.keyboard import line_reader
from gymcraft.cli.terminal.output import is_interactive, print_error, print_json
from gymcraft.cli.terminal.screen import Screen
from gymcraft.providers.replies import ReplyDelta
from gymcraft.util.errors import GymCraftError
from gymcraft.util.text import escape_controls

_EXIT_CODES = {"done": 0, "rounds": 0, "failed": 1, "stopped": 130}


class TerminalChat:
    def __init__(self, assistant: Assistant, player: str, decide: Decide, as_json: bool) -> None:
        self._assistant, self._asker, self._decide = assistant, Asker("terminal", player), decide
        self._as_json, self._screen = as_json, Screen()
        self.conversation_store = assistant.conversation_store("terminal")
        self._streams, self._streamed = is_interactive(), ""
        self._language = language_of("", assistant.settings)
        self._calls: dict[str, str] = {}

    def run_loop(self) -> int:
        if is_interactive():
            self._print_note(phrase("terminal_help", self._language))
        read = line_reader("request-history.txt", redact=self._assistant.without_keys)
        while True:
            try:
                text = read("> ").strip()
            except EOFError:
                return 0
            if text.lower().strip("/") in ("exit", "quit", "退出"):
                return 0
            try:
                if text:
                    self.handle_request(text)
            except GymCraftError as error:
                print_error(describe_error(error, self._language))

    def handle_request(self, text: str) -> int:
        language = self._language = language_of(text, self._assistant.settings, self._language)
        job = self._assistant.job(self._asker, text, self._decide, language=language)
        keyword = keyword_of(text)
        if keyword == "new":
            self.conversation_store.begin()
            self._print_note(phrase("new", language))
        elif keyword == "help":
            self._print_note(phrase("terminal_help", self._language))
        conversation, ending = self.conversation_store.current, Ended("done")
        start = len(conversation.entries)
        if keyword not in ("new", "help", "tokens"):
            with stopped_by_ctrl_c(job.stop):
                serve = self._assistant.undo if keyword == "undo" else self._assistant.ask
                ending = serve(job, conversation, (lambda _: None) if self._as_json else self._show)
        if self._as_json:
            replies = [
                each.message["content"] for each in conversation.entries[start:] if isinstance(each, Replied)
            ]
            tokens = conversation.tokens
            counts = {
                "total": tokens.total,
                "context": tokens.context,
                "cache_hit_rate": tokens.hit_rate,
                "is_estimate": tokens.is_estimate,
            }
            print_json({"reply": "".join(replies[-1:]), "ending": ending.how, "tokens": counts})
        if ending.how == "failed" and ending.problem:
            print_error(ending.problem)
        else:
            self._print_note(describe_ending(ending, job.settings, language))
            if ending.how == "done" and job.progress.is_done and keyword != "undo":
                self._print_note(phrase("done", language))
            if keyword not in ("new", "help", "undo"):
                self._print_note(describe_tokens(conversation.tokens, job.settings, language))
        return _EXIT_CODES[ending.how]

    def _show(self, event: ConversationEntry | ReplyDelta) -> None:
        marks = self._screen.marks
        if isinstance(event, ReplyDelta):
            if event.kind == "text" and self._streams:
                self._streamed += event.text
                print(escape_controls(event.text), end="", flush=True)
            elif event.kind == "restart":
                self._end_line()
                if event.text:
                    self._print_note(phrase("retrying", self._language, problem=event.text))
        elif isinstance(event, Replied):
            if not self._end_line() and event.message["content"].strip():
                self._screen.line(event.message["content"].strip())
            calls = event.message.get("tool_calls", ())
            self._calls = {each["id"]: "{name} {arguments}".format(**each["function"]) for each in calls}
        elif isinstance(event, Returned):
            mark = (f"{marks['done']} ", "green") if event.ok else (f"{marks['failed']} ", "red")
            self._screen.line((_truncate(self._calls.get(event.call, "")), "cyan"), lead=(mark,))
            self._screen.line((_truncate(event.text), "dim"), lead=("  ",))
        else:
            self._end_line()

    def _end_line(self) -> bool:
        """Ends the line of a streamed reply. Returns whether one was open."""
        was_open, self._streamed = bool(self._streamed), ""
        if was_open:
            sys.stdout.write("\n")
        return was_open

    def _print_note(self, text: str) -> None:
        if text and not self._as_json:
            self._screen.line((text, "dim"))


def _truncate(text: str) -> str:
    return text if len(text) <= 400 else text[:400] + "..."
