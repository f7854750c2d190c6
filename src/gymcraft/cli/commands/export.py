"""`gymcraft export`: traces as conversations to train on."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gymcraft.cli.options import common as flags
from gymcraft.cli.terminal.output import print_text
from gymcraft.util.errors import BadInputError, GymCraftError


def export(
    paths: Annotated[list[Path], Argument(metavar="TRACE...", help="Traces, or folders of `gymcraft eval`.")],
    out: Annotated[Path, Option(metavar="F", help="The JSONL file to write.")],
    only_successes: Annotated[
        bool, Option("--only-successes", help="Leave out episodes that were lost.")
    ] = False,
    as_sent: Annotated[
        bool, Option("--as-sent", help="Give a model's requests exactly, each in its own line if need be.")
    ] = False,
    source: flags.OwnTask = None,
) -> None:
    """Write episodes as chat-format JSONL, for training."""
    import gymcraft
    from gymcraft.cli.options.environments import task_of_trace
    from gymcraft.formats.json_lines import encode_line
    from gymcraft.runs import Trace, read_trace
    from gymcraft.runs.agent_specs import prompt_for
    from gymcraft.runs.exporting import (
        Conversation,
        has_requests,
        recorded_conversations,
        replayed_conversations,
    )
    from gymcraft.runs.outputs import OutputFile
    from gymcraft.runs.team_traces import agent_traces
    from gymcraft.util.text import pluralize

    output, files = OutputFile(out, "chat file", '{"messages"', "chats.jsonl"), list(_traces_in(paths))
    make, written = functools.cache(gymcraft.make), 0

    def conversations(trace: Trace) -> Iterator[Conversation]:
        for number, own in enumerate(agent_traces(trace)):
            if only_successes and not (own.result and own.result.success):
                continue
            if has_requests(own):
                yield from recorded_conversations(own, as_sent)
            elif own.steps:
                task = task_of_trace(trace.setup, source)
                prompt = prompt_for(task, trace.setup.goal)
                yield from replayed_conversations(make(source or task.name), trace, prompt, number)

    def lines() -> Iterator[bytes]:
        nonlocal written
        for file in files:
            trace = read_trace(file)
            try:
                for conversation in conversations(trace):
                    written += 1
                    yield encode_line(conversation)
            except GymCraftError as error:
                raise type(error)(f"{file}: {error}") from None
        if not written:
            episode = "won episode" if only_successes else "episode"
            raise BadInputError(f"there is no {episode} with a step among these traces")

    output.save(lines())
    print_text(f"Wrote {pluralize(written, 'conversation')} of {pluralize(len(files), 'trace')} to {out}")


def _traces_in(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        folder = path / "traces" if (path / "traces").is_dir() else path
        yield from sorted(folder.rglob("*.jsonl")) if path.is_dir() else [path]
