"""How fast the server ticks, by whichever command it has for that."""

import re
from contextlib import suppress
from typing import NamedTuple

from gymcraft.remote.dialect import flavours
from gymcraft.remote.interfaces import CommandRunner
from gymcraft.util.errors import GymCraftError

_NUMBER = r"(\d+(?:[.,]\d+)?)"  # with a comma in many of the server's locales
_RATE = re.compile(
    rf"TPS from last [^:]*: *\*?{_NUMBER}"  # Paper
    rf"|Overall ?: Mean tick time: [^:]*Mean TPS: {_NUMBER}"  # Forge
    rf"|Overall: {_NUMBER} TPS"  # NeoForge
)
_MILLISECONDS = re.compile(
    rf"Server tick times [^:]*:\D*{_NUMBER}/"
    rf"|Overall ?: Mean tick time: {_NUMBER}"
    rf"|Overall: \S+ TPS \({_NUMBER} ms"
    rf"|Average time per tick: {_NUMBER}"
)
_TARGET = re.compile(rf"Target tick rate: {_NUMBER}")
_STATE = re.compile(r"The game is (frozen|sprinting)")


class TickRate(NamedTuple):
    per_second: float
    milliseconds: float | None  # that a tick's work takes on average
    target: float | None  # ticks a second, if the server said
    state: str  # "frozen", "sprinting" or empty

    def __str__(self) -> str:
        parts = [self.state or f"{self.per_second:.1f} TPS"]
        if self.target is not None:
            parts.append(f"target {self.target:g} TPS")
        if self.milliseconds is not None:
            parts.append(f"{self.milliseconds:.1f} ms a tick")
        return ", ".join(parts)


def tick_rate(commands: CommandRunner, *, may_use_tick: bool = True) -> TickRate | None:
    """None where the server cannot tell. `tick` needs a permission that a guest of a LAN world lacks."""
    dialect, replies = commands.dialect, ""
    has_tick = may_use_tick and "tick" in dialect.commands
    for command in (*flavours()[dialect.flavour].tick_commands, *(["tick query"] if has_tick else [])):
        with suppress(GymCraftError):
            replies += commands.query(command) + "\n"
        if (rate := _parse(replies)) and rate.milliseconds is not None:
            return rate
    return _parse(replies)


def _parse(replies: str) -> TickRate | None:
    rate, milliseconds, target = (_number(each, replies) for each in (_RATE, _MILLISECONDS, _TARGET))
    if rate is None and target is not None and milliseconds is not None:
        rate = min(target, 1000 / milliseconds) if milliseconds else target
    state = _STATE.search(replies)
    return None if rate is None else TickRate(rate, milliseconds, target, state[1] if state else "")


def _number(pattern: re.Pattern[str], text: str) -> float | None:
    found = pattern.search(text)
    return float(next(filter(None, found.groups())).replace(",", ".")) if found else None
