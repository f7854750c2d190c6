"""Calls the assistant's tools as a model would, with an owner who answers as the test says."""

from gymcraft.assistant.job import Asker, Job, RefusedError
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.toolbox import call_tool


class Desk:
    """Each call is a request of its own, unless it is given a `job`. `box` is the sandbox behind it."""

    def __init__(self, game, folder, box=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.game, self.folder, self.box = game, folder, box
        self.settings, self.asker = Settings(), Asker("terminal", "Steve")
        self.approves, self.questions, self.audited = False, [], []

    def set(self, **sections):
        self.settings = Settings.model_validate(sections)

    def job(self):
        return Job(self.game, self.settings, self.folder, self.asker, self._approve, self._audit)

    def call(self, tool, /, job=None, **arguments):
        return call_tool(job or self.job(), tool, arguments)

    def ok(self, tool, /, **arguments):
        text, ok, _ = self.call(tool, **arguments)
        assert ok, text
        return text

    def fails(self, tool, /, **arguments):
        text, ok, _ = self.call(tool, **arguments)
        assert not ok and "failed unexpectedly" not in text, text
        return text

    def _approve(self, question):
        self.questions.append(question)
        if not self.approves:
            raise RefusedError("the owner said no")

    def _audit(self, command, outcome):
        self.audited.append((command, outcome))
