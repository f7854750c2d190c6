"""Draws blocks, and keeps the newest pictures in the server's data folder."""

import base64
import re
import uuid
from pathlib import Path

from gymcraft.assistant.job import Job
from gymcraft.formats.block_volume import BlockState, BlockVolume
from gymcraft.remote.blocks.kinds import is_plant, vanilla_block
from gymcraft.util.errors import GymCraftError
from gymcraft.util.files import make_folders, write_atomically

KEPT_PICTURES = 100

# What stands for a mod's block, by the end of its name. Any other is drawn as stone.
_LOOKALIKES = {
    **{kind: f"oak_{kind}" for kind in ("log", "wood", "leaves", "planks", "fence", "trapdoor", "door")},
    **{kind: f"stone_{kind}" for kind in ("stairs", "slab", "bricks")},
    **{kind: kind for kind in ("glass", "torch", "lantern", "dirt", "sand", "grass_block", "chest")},
    "pane": "glass_pane",
    "ore": "iron_ore",
}


def draw(job: Job, volume: BlockVolume) -> Path:
    """Saves the picture, and attaches it to the result of the tool call."""
    if not job.render:
        raise GymCraftError("pictures cannot be drawn here")
    image = job.render(BlockVolume(list(map(_lookalike, volume.palette)), volume.cells))
    make_folders(folder := job.folder / "pictures")
    for old in sorted(folder.glob("*.jpg"), key=lambda path: -path.stat().st_mtime)[KEPT_PICTURES - 1 :]:
        old.unlink(missing_ok=True)
    write_atomically(path := folder / f"{uuid.uuid4().hex}.jpg", image, private=True)
    job.progress.picture = path.name
    return path


def read_picture(data_folder: Path, name: str) -> bytes | None:
    """None if it is no longer kept."""
    path = data_folder / "pictures" / name
    return path.read_bytes() if re.fullmatch(r"[0-9a-f]{32}\.jpg", name) and path.is_file() else None


def data_url(data_folder: Path, name: str) -> str:
    """Empty if it is no longer kept."""
    image = read_picture(data_folder, name)
    return f"data:image/jpeg;base64,{base64.b64encode(image).decode()}" if image else ""


def _lookalike(state: BlockState) -> BlockState:
    if block := vanilla_block(state.name):
        return state._replace(name=block.name)
    names = (name for ending, name in _LOOKALIKES.items() if state.name.endswith(ending))
    return state._replace(name="minecraft:" + next(names, "short_grass" if is_plant(state) else "stone"))
