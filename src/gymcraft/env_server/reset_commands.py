"""The reset option `commands`."""

from collections.abc import Sequence

from gymcraft.commands import CommandSourceStack, Console, Host
from gymcraft.tasks.kernels.goals import evaluate_goal
from gymcraft.tasks.task_state import TaskState
from gymcraft.util.errors import BadInputError
from gymcraft.world.state.level import Level

AGENT_NAME = "Agent"


class _Chat(Host):
    def __init__(self, level: Level) -> None:
        self._level = level

    def show(self, player: str, kind: str, text: str) -> None:
        if kind == "chat":
            self._level.side.add_chat(self._level.header.tick, "", text)


def run_commands(task_state: TaskState, commands: Sequence[str], seed: int) -> None:
    """Runs each command as the agent, from wherever the earlier commands have moved it."""
    level = task_state.level
    console = Console(level, _Chat(level))
    console.notes("rules")["seed"] = seed
    if level.rules.entities[level.agent.type].name == "minecraft:player":
        console.notes_of(level.agent)["player"] = AGENT_NAME
    for number, command in enumerate(commands, 1):
        outcome = console.run(command.strip(), CommandSourceStack.of_entity(console, level.agent))
        if not outcome.ok and outcome.messages:  # an `execute` that matches nothing is not a failure
            reply = " ".join(outcome.messages)
            raise BadInputError(f"option commands: command {number}, {command!r:.200}, failed: {reply:.400}")
    # The agent gets no reward for what the commands changed.
    evaluate_goal(level.world, task_state.goal, False)
