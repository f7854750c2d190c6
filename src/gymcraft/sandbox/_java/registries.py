"""The registries and tags."""

from gymcraft.formats.java.packets import Fields
from gymcraft.world.state.level import Level


def configuration_packets(level: Level) -> list[tuple[str, Fields]]:
    return []
