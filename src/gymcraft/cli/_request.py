"""What `gymcraft run` was asked for."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class RunRequest:
    task: str
    agent: str
    seed: int
    options: list[str]
    max_steps: int | None
    trace: Path | None
    gif: Path | None
    gif_view: str | None
    connect: str | None
    address: str | None
    as_json: bool
    goal: str | None
    prompt: str | None
    model: str | None
    base_url: str | None = field(repr=False)
    api_key: str | None = field(repr=False)
