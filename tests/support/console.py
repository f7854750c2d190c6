"""A small world that takes commands, with Steve in it."""

from gymcraft.commands import Console, Host
from gymcraft.world.command_kernels import teleport
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import TASK_LIMITS
from gymcraft.world.storage import player_data
from gymcraft.world.tick import advance


class Recorder(Host):
    def __init__(self, folder=None):
        self.folder, self.logged, self.shown = folder, [], []

    def log(self, text, level="INFO"):
        self.logged.append(text if level == "INFO" else f"{level} {text}")

    def show(self, player, kind, text):
        self.shown.append((player, kind, text))


class Table:
    """Steve stands at 0.5 64 0.5 on grass. Calling it runs a command, and gives what RCON would."""

    def __init__(self, folder=None, limits=TASK_LIMITS):
        level = self.level = Level((-20, 60, -20), (41, 29, 41), limits)
        for y, block in enumerate(("bedrock", "dirt", "dirt", "grass_block")):
            level.blocks[:, y] = level.rules.state_of(block)
        level.header.spawn[:] = 0, 64, 0
        steve = player_data.join(level, "Steve")
        teleport(level.world, steve, 0.5, 64.0, 0.5)
        steve.on_ground = True
        self.host = Recorder(folder)
        self.console = Console(level, self.host)
        self.console.start()

    def __call__(self, command):
        return self.console.run(command).reply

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
