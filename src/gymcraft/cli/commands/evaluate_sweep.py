"""`gymcraft eval`: reads its seeds, tasks and agents, runs the sweep, and prints its table."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path

from rich import progress
from rich.cells import cell_len
from rich.console import Console

from gymcraft.cli.options.agents import read_agent_spec, refuse_unused_llm_flags, with_others
from gymcraft.cli.options.common import AgentModelFlags
from gymcraft.cli.options.key_values import read_options
from gymcraft.cli.terminal.output import print_error, print_json, print_note
from gymcraft.protocol.arguments import INT32_MAX
from gymcraft.rules.version import RULES_VERSION
from gymcraft.runs.agent_specs import AgentSpec, agent_label, normalize_agent_name
from gymcraft.runs.sweep import scores
from gymcraft.runs.sweep.folder import ResultRow, SweepFolder, UnfinishedRow, open_folder
from gymcraft.runs.sweep.jobs import SweepJob
from gymcraft.runs.sweep.planning import MAX_EPISODES, Sweep, SweepTask
from gymcraft.runs.sweep.ray_workers import RayWorkers
from gymcraft.runs.sweep.replays import missing_pages, write_pages
from gymcraft.runs.sweep.report import report_file, write_report
from gymcraft.runs.sweep.running import SweepRunner
from gymcraft.runs.sweep.workers import LocalWorkers, Workers
from gymcraft.tasks.registry import find_task
from gymcraft.tasks.splits import SPLITS
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.loading import absolute_reference
from gymcraft.util.text import escape_controls

_MAX_DEFAULT_WORKERS = 8  # each needs its own memory, and a share of the provider's rate limit
_MAX_WORKERS = 60 if sys.platform == "win32" else 256  # Windows waits on at most 63 pipes


def read_seeds(text: str | None, split: str | None) -> list[int]:
    """From --seeds or --split."""
    if split is not None:
        if text is not None:
            raise BadInputError("--seeds and --split both choose the seeds; drop one")
        if (name := split.strip().lower()) not in SPLITS:
            raise unknown("split", name, SPLITS)
        return list(SPLITS[name])
    if text is None:
        raise BadInputError("choose the seeds, with --seeds 0-99, --split train or --split test")
    seeds: dict[int, None] = {}
    for part in re.split("[,，]", text):
        found = re.fullmatch(r"\s*(\d{1,10})\s*(?:-\s*(\d{1,10})\s*)?", part)
        if not found or not (first := int(found[1])) <= (last := int(found[2] or first)) <= INT32_MAX:
            raise BadInputError(f"--seeds takes ranges from 0 to {INT32_MAX}, such as 0-99, not {text!r:.80}")
        if len(seeds) + last - first >= MAX_EPISODES:
            raise BadInputError(f"a sweep has at most {MAX_EPISODES:,} episodes; give fewer --seeds")
        seeds |= dict.fromkeys(range(first, last + 1))
    return list(seeds)


def read_sweep_tasks(names: list[str], pairs: list[str], max_steps: int | None) -> list[SweepTask]:
    """An option goes to the tasks that have it."""
    tasks = {absolute_reference(name.strip()): find_task(name) for name in names}
    known = {option.name for task in tasks.values() for option in task.options}
    if stray := [_name(pair) for pair in pairs if _name(pair) not in known]:
        raise unknown("option", stray[0], known)
    sweep_tasks: dict[str, SweepTask] = {}
    for source, task in tasks.items():
        own = [pair for pair in pairs if any(option.name == _name(pair) for option in task.options)]
        entry = SweepTask(source, task, read_options(task, own, max_steps))
        if sweep_tasks.setdefault(task.name, entry).task is not task:
            raise BadInputError(f"two of the tasks are named {task.name}; rename one")
    return list(sweep_tasks.values())


def read_agent_specs(
    agents: list[str], models: list[str], tiers: list[str], flags: AgentModelFlags, others: AgentSpec | None
) -> dict[tuple[str, str, str], AgentSpec]:
    refuse_unused_llm_flags(agents, bool(models), flags, others)
    if "human" in (*map(normalize_agent_name, agents), others and others.agent):
        raise BadInputError("a person cannot play a sweep; use `gymcraft run --agent human`")
    if "remote" in (names := set(map(normalize_agent_name, agents))) and len(names) > 1:
        raise BadInputError("a remote bot needs a command of its own; run the others with the same --out")
    if others and others.tier and len(tiers) > 1:
        raise BadInputError("the other agents must be the same in every row; give one --tier with them")
    specs: dict[tuple[str, str, str], AgentSpec] = {}
    flags_by_tier = [replace(flags, tier=tier) for tier in tiers] or [flags]
    for agent in map(normalize_agent_name, agents):
        for model, chosen in product(models if agent == "llm" and models else [""], flags_by_tier):
            spec = with_others(read_agent_spec(agent, model, chosen), others, chosen)
            model_name = model.strip() or (spec.model.model if spec.model else "")
            name = agent_label(agent), model_name, spec.tier or ""
            if specs.setdefault(name, spec) != spec:
                raise BadInputError(f"two of the agents are named {name[0]}; rename one")
    return specs


def _name(pair: str) -> str:
    return pair.partition("=")[0].strip()


def run_sweep(
    sweep: Sweep,
    out: Path,
    count: int | None,
    ray: str | None,
    bot_port: int | None,
    replays: int,
    as_json: bool,
) -> bool:
    """Returns whether every episode that was asked for has its result."""
    if ray is None and count and count > _MAX_WORKERS:
        raise BadInputError(f"one machine runs at most {_MAX_WORKERS} workers; for more, use --ray")
    jobs = list(sweep.jobs())
    with open_folder(out) as folder:
        report_file(out)
        config = sweep.config()
        missing = [job for job in jobs if job.key not in folder.rows]
        conflict = folder.result_of_other_rules(job.key for job in missing)
        if conflict or (not missing and folder.rules_versions != [RULES_VERSION]):
            # Only pages are written, so that the release that began the sweep can still finish it.
            folder.check_config(config, any_task_version=True)
            with _reporting(folder, as_json), closing(_local_workers(count, ray)) as local:
                _write_replay_pages(folder, sweep, replays, local)
            if conflict:
                raise _other_rules_error(folder, conflict)
            return True
        folder.save_config(config)
        folder.sort_files()
        local = _local_workers(count, ray)
        workers: Workers = RayWorkers(ray.strip(), count) if missing and ray is not None else local
        if missing and bot_port is not None:
            from gymcraft.runs.sweep.remote_worker import RemoteWorker  # loads the sandbox

            workers = RemoteWorker(bot_port, print_note)
        with _reporting(folder, as_json), closing(workers), closing(local):
            _play(folder, missing, len(jobs), workers)
            _write_replay_pages(folder, sweep, replays, local)
        return all(job.key in folder.rows for job in jobs)


def _local_workers(count: int | None, ray: str | None) -> LocalWorkers:
    """With Ray, `count` is for the cluster, and these only make the replay pages."""
    return LocalWorkers(count if count and ray is None else min(_MAX_DEFAULT_WORKERS, os.cpu_count() or 1))


@contextmanager
def _reporting(folder: SweepFolder, as_json: bool) -> Iterator[None]:
    try:
        yield
    finally:  # also after Ctrl-C
        write_report(folder)
        _show(folder, as_json)


def _other_rules_error(folder: SweepFolder, row: ResultRow) -> BadInputError:
    return BadInputError(
        f"nothing was played: {folder.path} has results of {row.key.player} in {row.task} under rules "
        f"version {row.rules_version}, and this release has version {RULES_VERSION}; choose another --out, "
        f"or finish the sweep with the release that began it "
        f"(GymCraft {' or '.join(folder.config.gymcraft_versions):.80})"
    )


def _play(folder: SweepFolder, missing: list[SweepJob], total: int, workers: Workers) -> None:
    reported = set[str]()

    def on_episode(line: ResultRow | UnfinishedRow) -> None:
        if isinstance(line, UnfinishedRow) and line.reason != "not_played" and line.message not in reported:
            reported.add(line.message)
            print_error(f"{line.key.player}: {line.message}")
        advance()

    try:
        with _progress("episodes", total - len(missing), total) as advance:
            SweepRunner(folder, missing, on_episode).run(workers)
    finally:
        folder.sort_files()


def _write_replay_pages(folder: SweepFolder, sweep: Sweep, count: int, workers: LocalWorkers) -> None:
    jobs = missing_pages(folder, {entry.task.name: entry.source for entry in sweep.tasks}, count)
    with _progress("replay pages", 0, len(jobs), is_logged=False) as advance:
        for problem in write_pages(jobs, workers):
            if problem:
                print_error(problem)
            advance()


@contextmanager
def _progress(things: str, done: int, total: int, is_logged: bool = True) -> Iterator[Callable[[], None]]:
    """Shows a bar in a terminal. Elsewhere, as in a log file, it can print a line for each tenth."""
    console = Console(stderr=True)
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), things, progress.TimeRemainingColumn()
    with progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=2,
        disable=not console.is_terminal,
    ) as bar:  # fmt: skip
        work = bar.add_task("", total=total, completed=done)

        def advance() -> None:
            nonlocal done
            done += 1
            bar.advance(work)
            if is_logged and not console.is_terminal and 10 * done // total > 10 * (done - 1) // total:
                print(f"{done}/{total} {things}", file=sys.stderr, flush=True)

        yield advance


def _show(folder: SweepFolder, as_json: bool) -> None:
    if as_json:
        print_json(scores.summary(folder))
        for warning in scores.comparison_warnings(folder):
            print(escape_controls(warning), file=sys.stderr)
        return
    rows = [[escape_controls(cell) for cell in row] for row in scores.table_rows(scores.scores_of(folder))]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (
            cell + gap if heading in scores.TEXT_COLUMNS else gap + cell
            for heading, cell, gap in zip(rows[0], row, gaps, strict=True)
        )
        print("  ".join(cells).rstrip())
    print("", *map(escape_controls, scores.team_notes(folder) + scores.comparison_warnings(folder)), sep="\n")
    print(f"Report: {folder.path / 'report.html'}", flush=True)
