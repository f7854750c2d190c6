"""Builds the entity type table: attributes, kind of AI and loot."""

from gymcraft.rules import Rules
from gymcraft.rules.model import EntityType
from gymcraft.world.tables import schema as t
from gymcraft.world.tables.blocks import LootOffsets

TEMPTED = ("cow", "pig", "sheep", "chicken")  # follow whoever holds their food

_AI_KINDS = {
    t.ZOMBIE: ("zombie", "husk", "drowned", "zombie_villager"),
    t.SKELETON: ("skeleton", "stray", "bogged"),
    t.CREEPER: ("creeper",),
    t.SPIDER: ("spider", "cave_spider"),
    t.VILLAGER: ("villager", "wandering_trader"),
    t.GOLEM: ("iron_golem",),
    t.WARDEN: ("warden",),
    t.PLAYER: ("player", "armor_stand"),
}
_BURNS_BY_DAY = {"zombie", "drowned", "zombie_villager", "skeleton", "stray", "bogged", "phantom"}


def add_mobs(tables: t.Tables, rules: Rules, loot: LootOffsets) -> None:
    for kind in rules.entities:
        row, name = tables.entities[kind.id], kind.name.removeprefix("minecraft:")
        _add_attributes(row, kind)
        row.monster = kind.category == "monster"
        general = t.HOSTILE if row.monster else t.PASSIVE
        row.mind = next((mind for mind, names in _AI_KINDS.items() if name in names), general)
        row.appetite = 1 << TEMPTED.index(name) if name in TEMPTED else 0
        row.burns_by_day, row.undead = name in _BURNS_BY_DAY, kind.id in rules.entity_tag("undead")
        row.fall_immune = kind.id in rules.entity_tag("fall_damage_immune")
        row.breathes_water = row.mind == t.GOLEM or kind.id in rules.entity_tag("can_breathe_under_water")
        wool = rules.item_tag("wool")
        for case in range(len(row.loot)):
            burning, by_player, sheared = bool(case & 1), bool(case & 2), bool(case & 4)
            drops = tuple(
                drop
                for drop in kind.drops
                if drop.burning in (None, burning)
                and (by_player or not drop.by_player)
                and not (sheared and drop.outcomes[0].item in wool)
            )
            row.loot[case] = loot.setdefault(drops, len(loot))


def _add_attributes(row: t.EntityRow, kind: EntityType) -> None:
    row.width, row.height, row.eye_height = kind.width, kind.height, kind.eye_height
    row.living, row.max_health, row.fire_immune = kind.living, kind.max_health, kind.fire_immune
    row.armor, row.knockback_resistance = kind.armor, kind.knockback_resistance
    row.attack_damage, row.attack_knockback = kind.attack_damage, kind.attack_knockback
    row.step_height, row.follow_range = kind.step_height, max(kind.follow_range, 16)
    # A mob presses "forward" only as hard as its speed, so the attribute counts twice.
    row.speed = kind.speed if kind.name == "minecraft:player" else min(kind.speed**2, 0.15)
