"""The event log: hits, kills and block changes of the last ticks, which goals and advancements read."""

from gymcraft.jit.decorators import entry
from gymcraft.world.state.records import MAX_EVENTS, World


@entry
def log_event(w: World, kind: int, subject: int, actor: int, victim: int) -> None:
    if w.header.event_count < MAX_EVENTS:
        event = w.events[w.header.event_count]
        event.kind, event.subject, event.actor, event.victim = kind, subject, actor, victim
        event.noticed = False
        w.header.event_count += 1
