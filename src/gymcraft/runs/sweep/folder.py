"""A sweep's folder. An episode counts once it is in results.jsonl, which is written after its traces."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from filelock import FileLock, Timeout

from gymcraft.formats.json_lines import build, encode_line, read_lines
from gymcraft.rules.version import RULES_VERSION
from gymcraft.runs.records import Result, json_fields
from gymcraft.runs.sweep.jobs import EpisodeKey, SweepOutcome
from gymcraft.runs.trace import numbered_path
from gymcraft.util.errors import BadInputError, GymCraftError, check_version
from gymcraft.util.files import write_atomically
from gymcraft.util.text import read_text

_FORMAT, _VERSION = "gymcraft-sweep", 2
_MAX_CONFIG_BYTES = 32 << 20
# These describe a task, and follow from its settings. "skills" was a setting before each row had its tier.
NOT_COMPARED = ("milestones", "has_score", "has_one_world", "skills")


@dataclass(frozen=True, kw_only=True)
class KeyedRow:
    task: str
    agent: str
    model: str = ""
    seed: int
    tier: str = ""

    @property
    def key(self) -> EpisodeKey:
        return EpisodeKey(self.task, self.agent, self.model, self.seed, self.tier)


@dataclass(frozen=True, kw_only=True)
class ResultRow(KeyedRow, Result):
    trace: str = ""
    rules_version: int = 1  # format 1 recorded none


@dataclass(frozen=True, kw_only=True)
class UnfinishedRow(KeyedRow):
    """An episode that has no result, for a reason outside the agent's control."""

    reason: Literal["provider_error", "worker_lost", "not_played"]
    message: str = ""


@dataclass
class SweepConfig:
    """The settings that results depend on, by the name of their task or agent."""

    tasks: dict[str, dict[str, Any]] = field(default_factory=dict)
    agents: dict[str, dict[str, Any]] = field(default_factory=dict)
    gymcraft_versions: list[str] = field(default_factory=list)
    rules_versions: list[int] = field(default_factory=list)
    addresses: dict[str, list[str]] = field(default_factory=dict)  # at which each model has played


_Line = TypeVar("_Line", ResultRow, UnfinishedRow)


class SweepFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._results, self._unfinished = path / "results.jsonl", path / "unfinished.jsonl"
        self.config = self._read_config()
        self.rows = self._read(self._results, ResultRow)
        self.unfinished = {
            k: v for k, v in self._read(self._unfinished, UnfinishedRow).items() if k not in self.rows
        }
        self._trace_folder_tiers = {row.trace.rpartition("/")[0]: row.tier for row in self.rows.values()}

    @property
    def rules_versions(self) -> list[int]:
        """Those of the results."""
        return sorted({row.rules_version for row in self.rows.values()})

    def result_of_other_rules(self, keys: Iterable[EpisodeKey]) -> ResultRow | None:
        """A result of other rules than today's, which would share its score with one of these episodes."""
        others = {key.group: row for key, row in self.rows.items() if row.rules_version != RULES_VERSION}
        return next((others[key.group] for key in keys if key.group in others), None)

    def check_config(self, config: SweepConfig, any_task_version: bool = False) -> None:
        """Raises if the settings differ from those that the existing results were run with."""
        for kind, old, new in (
            ("task", self.config.tasks, config.tasks),
            ("agent", self.config.agents, config.agents),
        ):
            for name in {getattr(key, kind) for key in self.rows} & old.keys() & new.keys():
                settings = json.loads(json.dumps(new[name]))
                if any_task_version:
                    settings["version"] = old[name].get("version")
                if change := _first_change(old[name], settings, NOT_COMPARED):
                    raise BadInputError(
                        f"{self.path} has results of the {kind} {name} with {change}; "
                        "give the same settings, or another --out"
                    )

    def save_config(self, config: SweepConfig) -> None:
        """Checks and stores the settings."""
        self.check_config(config)
        self.config.tasks |= config.tasks
        for name, settings in config.agents.items():
            stored = self.config.agents.get(name, {})
            self.config.agents[name] = settings | ({"skills": True} if stored.get("skills") else {})
        self.config.gymcraft_versions = sorted({*self.config.gymcraft_versions, *config.gymcraft_versions})
        self.config.rules_versions = sorted({*self.rules_versions, *config.rules_versions})
        self._write_config()

    def add_address(self, model: str, address: str) -> None:
        """Notes where a model has played an episode."""
        if address not in (known := self.config.addresses.setdefault(model, [])):
            known.append(address)
            self._write_config()

    def _write_config(self) -> None:
        fields = {"format": _FORMAT, "version": _VERSION, **vars(self.config)}
        fields["addresses"] = dict(sorted(self.config.addresses.items()))  # whichever model finished first
        text = json.dumps(fields, indent=2, ensure_ascii=False) + "\n"
        write_atomically(self.path / "sweep.json", text.encode("utf-8", "backslashreplace"))

    def add(self, key: EpisodeKey, outcome: SweepOutcome) -> None:
        first = self.path / self._trace_folder(key) / f"seed-{key.seed}.jsonl"
        (self.path / self.replay_page(key)).unlink(missing_ok=True)  # of an episode that is played again
        trace = ""  # a remote bot leaves none
        for trial, data in enumerate(outcome.traces, 1):
            first.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(numbered_path(first, trial), data)
            trace = numbered_path(first, trial).relative_to(self.path).as_posix()
        row = ResultRow(**vars(outcome.result), **key._asdict(), trace=trace, rules_version=RULES_VERSION)
        with self._results.open("ab") as file:
            file.write(_line(row))
            file.flush()
            os.fsync(file.fileno())
        self.rows[key] = row
        self.unfinished.pop(key, None)

    def replay_page(self, key: EpisodeKey) -> str:
        """Where in the folder the episode's page is, if it has one."""
        tier = f".{key.tier}" if key.tier else ""
        return f"replays/{key.task}/{_file_name(key)}{tier}/seed-{key.seed}.html"

    def sort_files(self) -> None:
        """Sorts the lines, so that their order does not depend on the workers, and drops a truncated one."""
        _write(self._results, self.rows)
        if self.unfinished:
            _write(self._unfinished, self.unfinished)
        else:
            self._unfinished.unlink(missing_ok=True)

    def _trace_folder(self, key: EpisodeKey) -> str:
        """Before there were tiers, the folder with the plain name held traces with skills too."""
        plain = f"traces/{key.task}/{_file_name(key)}"
        if key.tier in ("", "raw") and self._trace_folder_tiers.get(plain, key.tier) == key.tier:
            return plain
        return f"{plain}.{key.tier}"

    def _read(self, path: Path, kind: type[_Line]) -> dict[EpisodeKey, _Line]:
        lines = (build(kind, fields, f"line {number} of {path}") for number, fields in read_lines(path))
        return {line.key: line for line in map(self._with_tier, lines)} if path.exists() else {}

    def _with_tier(self, line: _Line) -> _Line:
        """A model's line from before there were tiers has the one that the folder's settings imply."""
        if line.tier or not line.model:
            return line
        return replace(line, tier="skills" if self.config.agents.get(line.agent, {}).get("skills") else "raw")

    def _read_config(self) -> SweepConfig:
        file = self.path / "sweep.json"
        if not file.exists():
            if taken := [each.name for each in (self._results, self._unfinished) if each.exists()]:
                raise BadInputError(f"{self.path} has {taken[0]} but no sweep.json; choose another --out")
            return SweepConfig()
        text = read_text(file, _MAX_CONFIG_BYTES).text
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
            raise BadInputError(f"{file} is damaged, or not a file of GymCraft's; choose another --out")
        check_version(file, fields.get("version"), _VERSION)
        return build(SweepConfig, fields, str(file))


@contextmanager
def open_folder(path: Path) -> Iterator[SweepFolder]:
    """Locks the folder for this process. The system releases the lock if the process is killed."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        with FileLock(path / ".lock", timeout=0):
            yield SweepFolder(path)
    except Timeout:
        raise GymCraftError(
            f"another sweep is running in {path}; wait for it, or choose another --out"
        ) from None
    except OSError as error:
        raise GymCraftError(f"cannot use {error.filename or path}: {error.strerror or error}") from None


def in_order(keys: Iterable[EpisodeKey]) -> list[EpisodeKey]:
    return sorted(keys, key=lambda key: (key.group, key.seed))


def _write(path: Path, lines: dict[EpisodeKey, _Line]) -> None:
    write_atomically(path, b"".join(_line(lines[key]) for key in in_order(lines)))


def _line(line: KeyedRow) -> bytes:
    fields = line.key._asdict() | json_fields(line)
    if fields.get("rules_version") == 1:  # a line of format 1 stays as it was written
        del fields["rules_version"], fields["tier"]
    elif not line.tier:
        del fields["tier"]
    return encode_line(fields)


def _first_change(old: dict[str, Any], new: dict[str, Any], ignored: tuple[str, ...] = ()) -> str:
    for name in {**old, **new}:
        before, now = old.get(name), new.get(name)
        if name in ignored:
            continue
        if isinstance(before, dict) and isinstance(now, dict):
            if change := _first_change(before, now):
                return change
        elif before != now:
            shown = [
                "unset" if each is None else json.dumps(each, ensure_ascii=False) for each in (before, now)
            ]
            return f"{name} {shown[0]:.80}, not {shown[1]:.80}"
    return ""


def _file_name(key: EpisodeKey) -> str:
    """A file name that is valid everywhere. A hash separates names that differ only in unsafe characters."""
    name = f"{key.agent}-{key.model}" if key.model else key.agent
    safe = re.sub(r"[^a-z0-9_-]", "_", name.lower())[:60]
    return safe if safe == name else f"{safe}-{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}"
