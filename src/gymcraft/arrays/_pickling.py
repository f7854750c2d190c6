"""The state of a batch, as its pickle and its deep copy hold it."""

from typing import TYPE_CHECKING, Any

from gymcraft.jit.structs import as_array
from gymcraft.world.storage import snapshot

if TYPE_CHECKING:
    from gymcraft.arrays._worlds import Worlds


def _arrays(worlds: "Worlds") -> dict[str, Any]:
    observed = {f"observation {name}": array for name, array in worlds.observation.items()}
    return {"due": worlds.due, "next_seeds": worlds.next_seeds, **worlds.results, **observed}


def save_state(worlds: "Worlds") -> dict[str, Any]:
    snapshots = [
        snapshot.save(level, {}, {"goal": as_array(goal), "progress": as_array(episode.progress)})
        for level, goal, episode in zip(worlds.levels, worlds.goals, worlds.episodes, strict=True)
        if level.header.entity_count  # there are none before the first reset
    ]
    return {"snapshots": snapshots, "arrays": _arrays(worlds)}


def load_state(worlds: "Worlds", state: dict[str, Any]) -> None:
    for name, array in _arrays(worlds).items():
        array[...] = state["arrays"][name]
    for index, data in enumerate(state["snapshots"]):
        with snapshot.reading():
            saved, _, arrays = snapshot.load(data)
        level = worlds.levels[index]
        level.blocks[...] = saved.blocks
        for name in ("header", "entities", "containers"):
            snapshot.copy_fields(arrays[name], as_array(getattr(level, name)))
        snapshot.copy_fields(arrays["goal"], as_array(worlds.goals[index]))
        snapshot.copy_fields(arrays["progress"], as_array(worlds.episodes[index].progress))
