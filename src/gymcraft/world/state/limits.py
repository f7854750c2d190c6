"""How large a world's tables may grow.

A table's whole range of addresses is reserved at once, and the system gives it memory page by page as rows
are used. So a table never moves, and a record that Python or a kernel holds stays valid.
"""

from gymcraft.util.errors import BadInputError
from gymcraft.world.state.records import MAX_ENTITIES, Header, Limits

SERVER_LIMITS = Limits(entities=MAX_ENTITIES, containers=65_536, updates=262_144)
TASK_LIMITS = Limits(entities=8192, containers=8192, updates=65_536)
BATCH_LIMITS = Limits(entities=1024, containers=256, updates=4096)


class WorldFullError(BadInputError):
    """A table has no room, so nothing was changed."""

    def __init__(self, limit: int, what: str) -> None:
        super().__init__(f"the world is full: it holds at most {limit:,} {what}")


def full_table(header: Header) -> WorldFullError:
    """The error for an action that needed an entity or a container, and got none."""
    if header.live_entities >= header.limits.entities:
        return WorldFullError(header.limits.entities, "entities")
    return containers_full(header)


def containers_full(header: Header) -> WorldFullError:
    return WorldFullError(header.limits.containers, "containers and inventories")
