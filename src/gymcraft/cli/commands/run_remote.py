"""`gymcraft run --agent remote`: waits for a bot, and shows how it does."""

from contextlib import closing

from gymcraft.cli.terminal.episode_view import EpisodeView
from gymcraft.cli.terminal.output import print_json, print_note
from gymcraft.cli.terminal.screen import Screen
from gymcraft.runs.records import Result, Setup, Step, TraceRecord, json_fields
from gymcraft.tasks import Task, achievement_score
from gymcraft.tasks.goal import Op


def run_remote(task: Task, setup: Setup, java_port: int, as_json: bool) -> None:
    from gymcraft.runs.remote_agent import RemoteAgent  # loads Numba

    screen = Screen()
    view = EpisodeView(screen, task.summary)

    def show(record: TraceRecord) -> None:
        if isinstance(record, Step):
            view.print_reward(record)
            return
        view(record)
        if isinstance(record, Result) and (reached := _achievements(task, setup, record)):
            score = achievement_score([reached]).score
            screen.line(f"{sum(reached.values())} of {len(reached)} achievements, score {score:.1f}")

    def show_as_json(record: TraceRecord) -> None:
        if isinstance(record, Result):
            reached = _achievements(task, setup, record)
            score = {"score": achievement_score([reached]).score} if reached else {}
            print_json(json_fields(record) | score)

    with closing(RemoteAgent(java_port, print_note)) as agent:
        agent.play(task, setup, show_as_json if as_json else show)


def _achievements(task: Task, setup: Setup, result: Result) -> dict[str, bool]:
    """Whether each was reached. Empty for a task that has no score."""
    if setup.goal or not task.has_score(setup.options):
        return {}
    goal = task.goal(task.read_options(setup.options))
    return {line.name: line.name in result.milestones for line in goal if line.op == Op.MILESTONE}
