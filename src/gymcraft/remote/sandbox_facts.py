"""What the sandbox and the assistant, which sees it only from outside, must agree on."""

import hashlib
import uuid
from pathlib import Path

GAME_VERSION = "1.21.1"
SNAPSHOT = "gymcraft.snapshot"  # in the world's folder
STRUCTURES = [  # those that it has a design for
    f"minecraft:{name}"
    for name in ("desert_pyramid", "igloo", "mineshaft", "ruined_portal", "village_plains")
]
STRUCTURE_REACH = 12  # blocks in x and z from where one of them is placed
PLANT_OUTLINE = (0.25, 0.0, 0.25, 0.75, 0.5, 0.75)  # what its crosshair hits of a block with no collision


def is_sandbox(world: Path) -> bool:
    return (world / SNAPSHOT).is_file()


def offline_uuid(name: str) -> uuid.UUID:
    """The UUID that the game gives a player whose account it has not checked."""
    digest = hashlib.md5(f"OfflinePlayer:{name}".encode(), usedforsecurity=False).digest()
    return uuid.UUID(bytes=digest, version=3)
