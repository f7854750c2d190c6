"""`gymcraft replay`: plays a trace again, checks it, and can show it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gymcraft.cli.options import common as flags
from gymcraft.cli.terminal.output import print_json, print_text
from gymcraft.util.errors import BadInputError, GymCraftError

if TYPE_CHECKING:
    from gymcraft.runs.outputs import OutputFile
    from gymcraft.runs.replay_page import ReplayPage


def replay(
    path: Annotated[Path, Argument(metavar="TRACE", help="A file of `run --trace` or of `eval`.")],
    html: Annotated[Path | None, Option(metavar="F", help="Write a page with its ending and steps.")] = None,
    gif: flags.Gif = None,
    view: flags.GifViewFlag = None,
    source: flags.OwnTask = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as one JSON line.")] = False,
) -> None:
    """Play a trace again, and check that the world does the same."""
    import gymcraft
    from gymcraft import runs
    from gymcraft.cli.options.environments import refuse_same_file, set_up_camera, task_of_trace
    from gymcraft.runs.descriptions import agent_texts, outcome_text, total_texts
    from gymcraft.runs.records import json_fields
    from gymcraft.runs.team_traces import replayable_steps
    from gymcraft.runs.versions import has_older_rules, rules_difference
    from gymcraft.util.text import pluralize

    refuse_same_file(TRACE=path, html=html, gif=gif)
    if view is not None and not (gif or html):
        raise BadInputError("--gif-view needs --gif FILE or --html FILE")
    trace, page, output = runs.read_trace(path), None, None
    if html:
        from gymcraft.runs.pages import output_file
        from gymcraft.runs.replay_page import ReplayPage  # loads the renderer

        output, page = output_file(html), ReplayPage(trace)
    with _page_on_failure(page, output):
        task = task_of_trace(trace.setup, source)
    camera, watchers = set_up_camera(task, gif, view) if gif or html else (None, [])
    if camera and page:
        watchers.append(page.watcher(camera, task.prompt))
    with _page_on_failure(page, output):
        result = runs.replay(camera.env if camera else gymcraft.make(task), trace, *watchers)
    if page and output:
        output.save(page.render())
    is_older = has_older_rules(trace.setup)
    steps = replayable_steps(trace)
    hashes = 0 if is_older else sum(bool(step.state_hash) for step in steps)
    if as_json:
        print_json(
            {
                **json_fields(result),
                "equal_hashes": hashes,
                "complete": bool(trace.result) and len(steps) == len(trace.steps),
            }
        )
        return
    if is_older:
        checked = f"with equal results. State hashes were not compared: {rules_difference(trace.setup)}"
    else:
        checked = "with equal state hashes" if hashes else "with equal results; the trace has no state hashes"
    count = sum(step.has_moved for step in steps)
    lines = [f"{task.name}, seed {trace.setup.seed}: replayed {pluralize(count, 'step')} {checked}."]
    if left := len(trace.steps) - len(steps):
        lines.append(
            f"Not replayed: the last {pluralize(left, 'turn')}, since another agent's step was cut off."
        )
    lines += agent_texts(result)
    lines += [f"{outcome_text(result)}; {', '.join(total_texts(result))}"]
    print_text("\n".join([*lines, *(f"Wrote {each}" for each in (gif, html) if each)]))


@contextmanager
def _page_on_failure(page: "ReplayPage | None", output: "OutputFile | None") -> Iterator[None]:
    """A trace that cannot be replayed still gets its page."""
    try:
        yield
    except GymCraftError as error:
        if page is None or output is None:
            raise
        output.save(page.render(str(error)))
        raise type(error)(
            f"{error}; wrote {output.path} with every step, but with pictures missing"
        ) from None
