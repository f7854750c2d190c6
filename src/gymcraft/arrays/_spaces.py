"""The Gymnasium spaces of one world."""

from typing import Any

import numpy as np
from gymnasium import spaces

from gymcraft.arrays._settings import ArraySettings
from gymcraft.arrays._vocabulary import Vocabulary
from gymcraft.arrays.kernels import records as r

SELF_NAMES = tuple(r.SelfRow.__annotations__)


def action_space(tables: r.VocabularyTables) -> spaces.Space[Any]:
    limits = tables.limits[: tables.choice_count]
    return spaces.Discrete(limits[0]) if tables.discrete else spaces.MultiDiscrete(limits)


def observation_space(
    settings: ArraySettings, vocab: Vocabulary, milestones: int, blueprint: bool
) -> spaces.Dict:
    view = (2 * settings.view_radius + 1, 2 * settings.view_radius + 1, r.VIEW_LAYERS)
    entity_low = np.tile(np.array([0, 0, -1, -1, -1, 0], np.float32), (r.SEEN_ENTITIES, 1))
    entity_high = np.ones_like(entity_low)
    entity_high[:, :2] = len(vocab.entities) - 1, len(vocab.items) - 1
    parts: dict[str, spaces.Space[Any]] = {
        "blocks": spaces.Box(0, len(vocab.blocks) - 1, view, np.uint8),
        "aim": spaces.Discrete(len(vocab.blocks)),
        "self": spaces.Box(-1, 1, (len(SELF_NAMES),), np.float32),
        "inventory": spaces.Box(0, np.iinfo(np.int16).max, (len(vocab.items),), np.int16),
        "held": spaces.Discrete(len(vocab.items)),
        "entities": spaces.Box(entity_low, entity_high, dtype=np.float32),
        "goal": spaces.Box(-1, 1, (r.GOAL_FIELDS + milestones,), np.float32),
    }
    if blueprint:
        parts["blueprint"] = spaces.Box(0, len(vocab.blocks) - 1, view, np.uint8)
    if settings.pixels:
        parts["pixels"] = spaces.Box(0, 255, (*settings.picture_size, 3), np.uint8)
    if settings.depth:
        from gymcraft.world.render import VIEW_DISTANCE

        parts["depth"] = spaces.Box(0, VIEW_DISTANCE, settings.picture_size, np.float32)
    return spaces.Dict(parts)
