"""Playing episodes, and keeping a record of them."""

from gymcraft.runs.episode import play
from gymcraft.runs.records import Result, Setup, Step
from gymcraft.runs.trace import Trace, TraceWriter, read_trace

__all__ = ["Result", "Setup", "Step", "Trace", "TraceWriter", "play", "read_trace"]
