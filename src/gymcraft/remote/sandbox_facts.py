"""What the sandbox and the assistant, which sees it only from outside, must agree on."""

from pathlib import Path

GAME_VERSION = "1.21.1"
SNAPSHOT = "gymcraft.snapshot"  # in the world's folder
STRUCTURES = [  # those that it has a design for
    f"minecraft:{name}"
    for name in ("desert_pyramid", "igloo", "mineshaft", "ruined_portal", "village_plains")
]
STRUCTURE_REACH = 12  # blocks in x and z from where one of them is placed


def is_sandbox(world: Path) -> bool:
    return (world / SNAPSHOT).is_file()
