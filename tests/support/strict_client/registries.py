"""The registries and tags of the configuration."""

from support.strict_client.facts import by_name, require, require_id, require_identifier, short, table
from support.strict_client.text import check_text

REQUIRED_FIELDS = {
    "worldgen/biome": "has_precipitation temperature downfall effects",
    "chat_type": "chat narration",
    "trim_pattern": "asset_id template_item description",
    "trim_material": "asset_name ingredient item_model_index description",
    "wolf_variant": "wild_texture tame_texture angry_texture biomes",
    "painting_variant": "asset_id width height",
    "dimension_type": "has_skylight has_ceiling ultrawarm natural coordinate_scale bed_works"
    " respawn_anchor_works min_y height logical_height infiniburn ambient_light piglin_safe has_raids"
    " monster_spawn_light_level monster_spawn_block_light_limit",
    "damage_type": "message_id scaling exhaustion",
    "banner_pattern": "asset_id translation_key",
    "enchantment": "description supported_items weight max_level min_cost max_cost anvil_cost slots",
    "jukebox_song": "sound_event description length_in_seconds comparator_output",
}
# Those of the client's own registries that tags and command arguments name.
BUILT_IN = (
    "attribute", "block", "block_entity_type", "cat_variant", "entity_type", "fluid", "game_event",
    "instrument", "item", "mob_effect", "particle_type", "point_of_interest_type", "potion", "sound_event",
)  # fmt: skip
_DAMAGE_TYPES = (
    "in_fire", "campfire", "lightning_bolt", "on_fire", "lava", "hot_floor", "in_wall", "cramming", "drown",
    "starve", "cactus", "fall", "fly_into_wall", "out_of_world", "generic", "magic", "wither",
    "dragon_breath", "dry_out", "sweet_berry_bush", "freeze", "stalagmite", "outside_border", "generic_kill",
)  # fmt: skip
_BIOME_COLORS = {"fog_color", "sky_color", "water_color", "water_fog_color"}
_FLUIDS = ("empty", "flowing_water", "water", "flowing_lava", "lava")
_TABLES = {"block": "blocks", "item": "items", "entity_type": "entities"}
# Swimming, climbing and the speed of tools depend on these.
_FLUID_TAGS = {"water": {1, 2}, "lava": {3, 4}}
_BLOCK_TAGS = {
    "climbable": "ladder",
    "mineable/axe": "oak_log",
    "mineable/hoe": "hay_block",
    "mineable/pickaxe": "stone",
    "mineable/shovel": "dirt",
    "incorrect_for_wooden_tool": "iron_ore",
}
_WORLD_LIMIT = 2032


class Registries:
    def __init__(self, knows_core_pack):
        self.entries = {name: {} for name in REQUIRED_FIELDS}
        self._knows_core_pack = knows_core_pack
        self._tags = {}

    def require_id(self, registry, number):
        require_id(number, len(self.entries[registry]), registry)

    def on_registry_data(self, fields):
        registry = short(fields["id"])
        require(registry in self.entries, f"the client takes no registry {registry}")
        for entry in fields["entries"]:
            require_identifier(entry["key"])
            name, value = short(entry["key"]), entry["value"]
            require(name not in self.entries[registry], f"{registry} has {name} twice")
            self.entries[registry][name] = value
            if value is None:
                self._check_bare_name(registry, name)
            else:
                _check_entry(registry, name, value)

    def on_tags(self, fields):
        for group in fields["tags"]:
            registry = short(group["tagType"])
            require(registry in BUILT_IN or registry in self.entries, f"there is no registry {registry}")
            for tag in group["tags"]:
                require_identifier(tag["tagName"])
                self._tags[registry, short(tag["tagName"])] = set(tag["entries"])

    def on_finish_configuration(self, fields):
        for registry in ("wolf_variant", "painting_variant", "dimension_type"):
            require(self.entries[registry], f"the registry {registry} is empty")
        require("plains" in self.entries["worldgen/biome"], "the biome plains is missing")
        for name in _DAMAGE_TYPES:
            require(name in self.entries["damage_type"], f"the damage type {name} is missing")
        self._check_references("wolf_variant", "biomes", "worldgen/biome")
        self._check_references("enchantment", "exclusive_set", "enchantment")
        self._check_tags()

    def _check_bare_name(self, registry, name):
        require(self._knows_core_pack, f"{name} has no data, though the client has confirmed no pack")
        known = table("loginPacket")["dimensionCodec"][f"minecraft:{registry}"]["entries"]
        require(any(short(each["key"]) == name for each in known), f"the core pack has no {name}")

    def _check_references(self, registry, key, target):
        for name, value in self.entries[registry].items():
            named = (value or {}).get(key, [])
            for each in [named] if isinstance(named, str) else named:
                is_known = each.startswith("#") or short(each) in self.entries[target]
                require(is_known, f"{name} refers to {each}, which was not sent")

    def _check_tags(self):
        sizes = {name: len(table(file)) for name, file in _TABLES.items()} | {"fluid": len(_FLUIDS)}
        sizes |= {name: len(entries) for name, entries in self.entries.items()}
        for (registry, tag), members in self._tags.items():
            if members and registry in sizes:
                require_id(max(members), sizes[registry], f"in the tag {tag}, {registry}")
        for tag, fluids in _FLUID_TAGS.items():
            require(self._tags.get(("fluid", tag)) == fluids, f"the fluid tag {tag} is missing or wrong")
        for tag, block in _BLOCK_TAGS.items():
            members = self._tags.get(("block", tag), ())
            require(by_name("blocks")[block]["id"] in members, f"the block tag {tag} lacks {block}")


def _check_entry(registry, name, value):
    missing = set(REQUIRED_FIELDS[registry].split()) - value.keys()
    if registry == "worldgen/biome":
        missing |= _BIOME_COLORS - value.get("effects", {}).keys()
    require(not missing, f"{name} of {registry} lacks {sorted(missing)}")
    check_text(value.get("description", ""))
    if registry == "dimension_type":
        low, height = value["min_y"], value["height"]
        require(low % 16 == height % 16 == 0, "min_y and height must be multiples of 16")
        require(-_WORLD_LIMIT <= low < low + height <= _WORLD_LIMIT, "the dimension's height is out of range")
        require(value["logical_height"] <= height, "logical_height is over the height")
