"""`gymcraft run`: its flags."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gymcraft.cli._request import RunRequest

_INT32 = 2**31


def run(
    name: Annotated[
        str, Argument(metavar="TASK", help="A name from `gymcraft tasks`, FILE.py or MODULE:NAME.")
    ],
    agent: Annotated[str, Option(metavar="NAME", help="planner, llm, random or human.")] = "planner",
    seed: Annotated[int, Option(min=-_INT32, max=_INT32 - 1, metavar="N", help="For task and agent.")] = 0,
    option: Annotated[
        list[str] | None, Option(metavar="K=V", help="A task's option. May be repeated.")
    ] = None,
    max_steps: Annotated[
        int | None, Option(min=1, max=_INT32 - 1, metavar="N", help="In place of the task's limit.")
    ] = None,
    trace: Annotated[Path | None, Option(metavar="F", help="Record the episode as JSON lines.")] = None,
    gif: Annotated[Path | None, Option(metavar="F", help="Film the episode as a GIF.")] = None,
    gif_view: Annotated[
        str | None, Option(metavar="VIEW", help="eyes, overview or both.  [default: both]")
    ] = None,
    connect: Annotated[str | None, Option(metavar="UUID", help="Play this environment of a server.")] = None,
    address: Annotated[
        str | None, Option(metavar="A", help="That server.  [default: localhost:50051]")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print only the result, as one JSON line.")] = False,
    goal: Annotated[
        str | None, Option(metavar="ITEM", help="An item to get, in place of the task's goal.")
    ] = None,
    task: Annotated[
        str | None, Option(metavar="TEXT", help="llm: the prompt, in place of the task's.")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="llm: else $LLM_MODEL.")] = None,
    base_url: Annotated[str | None, Option(metavar="URL", help="llm: else $LLM_BASE_URL.")] = None,
    api_key: Annotated[str | None, Option(metavar="KEY", help="llm: else $LLM_API_KEY.")] = None,
) -> None:
    """Play one episode of a task."""
    from gymcraft.cli._episode import run_episode

    run_episode(
        RunRequest(
            task=name,
            agent=agent,
            seed=seed,
            options=option or [],
            max_steps=max_steps,
            trace=trace,
            gif=gif,
            gif_view=gif_view,
            connect=connect,
            address=address,
            as_json=as_json,
            goal=goal,
            prompt=task,
            model=model,
            base_url=base_url,
            api_key=api_key,
        )
    )
