"""Running episodes, recording them as traces, and replaying traces."""

from gymcraft.runs.episode import play
from gymcraft.runs.records import Result, Setup, Step
from gymcraft.runs.replaying import MismatchError, replay
from gymcraft.runs.team import play_team
from gymcraft.runs.trace import Trace, TraceWriter, read_trace

__all__ = [
    "MismatchError",
    "Result",
    "Setup",
    "Step",
    "Trace",
    "TraceWriter",
    "play",
    "play_team",
    "read_trace",
    "replay",
]
