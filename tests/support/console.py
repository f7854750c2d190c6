"""A small world that takes commands, with Steve in it."""

from gymcraft.commands import Console, Host
from gymcraft.tasks import Task, meadow
from gymcraft.tasks.registry import find_task
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.tick import advance

_SCENE = meadow(20, 24)


class Recorder(Host):
    def __init__(self, folder=None):
        self.folder, self.logged, self.shown = folder, [], []

    def log(self, text, level="INFO"):
        self.logged.append(text if level == "INFO" else f"{level} {text}")

    def show(self, player, kind, text):
        self.shown.append((player, kind, text))


class Table:
    """Steve stands at 0.5 64 0.5 on grass. Calling it runs a command, and gives what RCON would."""

    def __init__(self, folder=None):
        task = Task(**vars(find_task("simple_mob")) | {"scene": lambda _: _SCENE})
        self._play = TaskState(task, task.read_options(None))
        self._play.start(0)
        self.level, self.host = self._play.level, Recorder(folder)
        self.console = Console(self.level, self.host)
        self.level.player_state(self.level.body()).name = "Steve"
        self.console.start()

    def __call__(self, command):
        return "".join(self.console.run(command).messages)

    def must(self, *commands):
        """The result of the last."""
        for command in commands:
            outcome = self.console.run(command)
            assert outcome.ok, (command, outcome.messages)
        return outcome.result

    def wait(self, ticks):
        for _ in range(ticks):
            advance(self.level, 1)
            self.console.tick()
            self.level.header.event_count = 0
