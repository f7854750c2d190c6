"""The event log: hits, kills and block changes of the last ticks, which goals and advancements read.

A tick logs at most a hit and a death for each entity, and a few events for each player. Nothing is dropped,
because ticks and commands stop while half of the log is still free.
"""

from gymcraft.jit.decorators import entry
from gymcraft.world.state.records import World

EVENTS_PER_ENTITY = 5  # the length of the log, for each entity that the limits allow


@entry
def log_event(w: World, kind: int, subject: int, actor: int, victim: int) -> None:
    if w.header.event_count < EVENTS_PER_ENTITY * w.header.limits.entities:
        event = w.events[w.header.event_count]
        event.kind, event.subject, event.actor, event.victim = kind, subject, actor, victim
        event.noticed = False
        w.header.event_count += 1


@entry
def must_read_events(w: World) -> bool:
    """Whether the log must be emptied before the next tick, or the next command that hurts or kills."""
    return w.header.event_count > w.header.limits.entities
