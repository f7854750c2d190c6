"""`gymcraft eval`: runs a sweep under a progress bar, and ends with its table."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rich import progress
from rich.cells import cell_len
from rich.console import Console

from gymcraft.cli.terminal.output import compile_notice, escape_controls, print_error
from gymcraft.runs.sweep import scores
from gymcraft.runs.sweep.folder import ResultRow, SweepFolder, UnfinishedRow, open_folder
from gymcraft.runs.sweep.planning import Sweep
from gymcraft.runs.sweep.ray_workers import RayWorkers
from gymcraft.runs.sweep.report import report_file, write_report
from gymcraft.runs.sweep.running import SweepRunner
from gymcraft.runs.sweep.workers import LocalWorkers
from gymcraft.util.errors import BadInputError

_MAX_DEFAULT_WORKERS = 8  # each needs its own memory, and a share of the provider's rate limit
_MAX_WORKERS = 60 if sys.platform == "win32" else 256  # Windows waits on at most 63 pipes


def run_sweep(sweep: Sweep, out: Path, count: int | None, ray: str | None, as_json: bool) -> bool:
    """Returns whether every episode that was asked for has its result."""
    if ray is None and count and count > _MAX_WORKERS:
        raise BadInputError(f"one machine runs at most {_MAX_WORKERS} workers; for more, use --ray")
    jobs = list(sweep.jobs())
    with open_folder(out) as folder:
        report_file(out)
        with compile_notice():
            folder.agree_to(sweep.terms())
        folder.tidy()
        missing = [job for job in jobs if job.key not in folder.rows]
        default_count = min(_MAX_DEFAULT_WORKERS, os.cpu_count() or 1)
        workers = (
            RayWorkers(ray.strip(), count)
            if missing and ray is not None
            else LocalWorkers(count or default_count)
        )
        try:
            with closing(workers), _progress(len(jobs) - len(missing), len(jobs)) as on_episode:
                SweepRunner(folder, missing, on_episode).run(workers)
        finally:  # also after Ctrl-C
            folder.tidy()
            write_report(folder)
            _show(folder, as_json)
        return all(job.key in folder.rows for job in jobs)


@contextmanager
def _progress(done: int, total: int) -> Iterator[Callable[[ResultRow | UnfinishedRow], None]]:
    console, reported = Console(stderr=True), set[str]()
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=2,
        disable=not console.is_terminal,
    ) as bar:  # fmt: skip
        episodes = bar.add_task("", total=total, completed=done)

        def on_episode(line: ResultRow | UnfinishedRow) -> None:
            nonlocal done
            done += 1
            bar.advance(episodes)
            if (
                isinstance(line, UnfinishedRow)
                and line.reason != "not_played"
                and line.message not in reported
            ):
                reported.add(line.message)
                print_error(f"{line.key.player}: {line.message}")
            if not console.is_terminal and 10 * done // total > 10 * (done - 1) // total:  # for a log file
                print(f"{done}/{total} episodes", file=sys.stderr, flush=True)

        yield on_episode


def _show(folder: SweepFolder, as_json: bool) -> None:
    if as_json:
        print(json.dumps(scores.summary(folder)), flush=True)
        return
    rows = [[escape_controls(cell) for cell in row] for row in scores.table_rows(scores.scores_of(folder))]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (
            cell + gap if at < 2 else gap + cell for at, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        print("  ".join(cells).rstrip())
    print(
        "",
        *scores.comparison_warnings(folder),
        f"Report: {folder.path / 'report.html'}",
        sep="\n",
        flush=True,
    )
