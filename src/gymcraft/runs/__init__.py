"""Playing episodes, keeping a record of them, and playing that again."""

from gymcraft.runs.episode import play
from gymcraft.runs.records import Result, Setup, Step
from gymcraft.runs.replaying import MismatchError, fork, replay
from gymcraft.runs.trace import Trace, TraceWriter, read_trace
from gymcraft.runs.trials import play_trials

__all__ = [
    "MismatchError",
    "Result",
    "Setup",
    "Step",
    "Trace",
    "TraceWriter",
    "fork",
    "play",
    "play_trials",
    "read_trace",
    "replay",
]
