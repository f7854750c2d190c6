"""The reset option `commands`."""

from collections.abc import Sequence

from gymcraft.commands import CommandSourceStack, Console, Host
from gymcraft.tasks.task import agent_name
from gymcraft.tasks.task_state import TaskState
from gymcraft.util.errors import BadInputError

AGENT_NAME = "Agent"


class _TaskHost(Host):
    def __init__(self, task_state: TaskState) -> None:
        self._task_state, self._level = task_state, task_state.level

    def read_events(self) -> None:
        self._task_state.count_events()

    def show(self, player: str, kind: str, text: str) -> None:
        if kind == "chat":
            self._level.side.add_chat(self._level.header.tick, "", str(text))


def run_commands(task_state: TaskState, commands: Sequence[str], seed: int) -> None:
    """Runs each command as the first agent, from wherever the earlier commands have moved it."""
    level = task_state.level
    console = Console(level, _TaskHost(task_state))
    console.notes("rules")["seed"] = seed
    bodies = level.bodies()
    for agent, body in enumerate(bodies):
        if level.rules.entities[body.type].name == "minecraft:player":
            level.player_state(body).name = agent_name(agent) if len(bodies) > 1 else AGENT_NAME
    for number, command in enumerate(commands, 1):
        outcome = console.run(command.strip(), CommandSourceStack.of_entity(console, bodies[0]))
        task_state.count_events()
        if not outcome.ok and outcome.messages:  # an `execute` that matches nothing is not a failure
            reply = " ".join(outcome.messages)
            raise BadInputError(f"option commands: command {number}, {command!r:.200}, failed: {reply:.400}")
    task_state.set_baselines()
