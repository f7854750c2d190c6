"""The status effects of potions, and of the foods that have one."""

from gymcraft.formats import snbt
from gymcraft.world.state import records as s
from gymcraft.world.tables.rows import EffectInstance

# Effect, then ticks of the plain, the long and the strong potion; 0 where there is no such potion.
_POTIONS = {
    "swiftness": (s.SPEED, 3600, 9600, 1800),
    "slowness": (s.SLOWNESS, 1800, 4800, 400),
    "strength": (s.STRENGTH, 3600, 9600, 1800),
    "healing": (s.INSTANT_HEALTH, 1, 0, 1),
    "harming": (s.INSTANT_DAMAGE, 1, 0, 1),
    "leaping": (s.JUMP_BOOST, 3600, 9600, 1800),
    "regeneration": (s.REGENERATION, 900, 1800, 450),
    "turtle_master": (s.RESISTANCE, 400, 800, 400),
    "fire_resistance": (s.FIRE_RESISTANCE, 3600, 9600, 0),
    "water_breathing": (s.WATER_BREATHING, 3600, 9600, 0),
    "weakness": (s.WEAKNESS, 1800, 4800, 0),
    "poison": (s.POISON, 900, 1800, 432),
}
_LEVELS = {"turtle_master": (3, 4), "slowness": (1, 4)}  # of the plain and the strong potion, if not 1 and 2

FOOD_EFFECTS = {
    "golden_apple": EffectInstance(s.REGENERATION, 2, 100),
    "enchanted_golden_apple": EffectInstance(s.REGENERATION, 2, 400),
    "spider_eye": EffectInstance(s.POISON, 1, 100),
    "pufferfish": EffectInstance(s.POISON, 2, 1200),
}


def potion_effect(components: str) -> EffectInstance:
    """What a stack's `potion_contents` gives. A potion that is not in the table gives nothing."""
    contents = snbt.parse(components or "{}").get("minecraft:potion_contents", "")
    name = str(contents.get("potion", "") if isinstance(contents, dict) else contents).removeprefix(
        "minecraft:"
    )
    base = name.removeprefix("long_").removeprefix("strong_")
    if base not in _POTIONS:
        return EffectInstance()
    effect, plain, long, strong = _POTIONS[base]
    is_strong = name.startswith("strong_")
    ticks = strong if is_strong else long if name.startswith("long_") else plain
    return EffectInstance(effect, _LEVELS.get(base, (1, 2))[is_strong] if ticks else 0, ticks)
