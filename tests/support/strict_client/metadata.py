"""The type of each entry of entity metadata. minecraft-data has only the entries' names, in their order."""

from support.strict_client.facts import require, require_id, state_count
from support.strict_client.items import check_stack
from support.strict_client.text import check_text

_NAMES_BY_TYPE = {
    "byte": "shared_flags living_entity_flags mob_flags client_flags flags pierce_level wool pumpkin peek"
    " color billboard_render_constraints text_opacity style_flags item_display spell_casting main_gene"
    " hidden_gene loyalty player_mode_customisation player_main_hand",
    "int": "air_supply ticks_frozen arrow_count stinger_count effect_color variant remaining_anger_time"
    " transformation_interpolation_start_delta_ticks transformation_interpolation_duration"
    " pos_rot_interpolation_duration brightness_override glow_color_override hurt hurtdir type bubble_time"
    " collar_color display_block display_offset swell_dir moistness_level special_type attack_target phase"
    " rotation dark_ticks_remaining type_variant strength size unhappy_counter sneeze_counter eat_counter"
    " boost_time puff_state drop_seed_at_tick line_width background_color fuse client_anger_level target_a"
    " target_b target_c inv score hooked_entity",
    "long": "last_pose_change_tick",
    "float": "health radius view_range shadow_radius shadow_strength width height damage player_absorption",
    "string": "command_name",
    "component": "text last_output",
    "optional_component": "custom_name",
    "item_stack": "item item_stack fireworks_item",
    "rotations": "head_pose body_pose left_arm_pose right_arm_pose left_leg_pose right_leg_pose",
    "block_pos": "treasure_pos start_pos home_pos travel_pos",
    "optional_block_pos": "sleeping_pos beam_target",
    "direction": "attach_face",
    "optional_uuid": "owneruuid trusted_0 trusted_1",
    "block_state": "block_state",
    "optional_block_state": "carry_state",
    "compound_tag": "shoulder_left shoulder_right",
    "particle": "particle",
    "particles": "effect_particles",
    "villager_data": "villager_data",
    "optional_unsigned_int": "attached_to_target tongue_target",
    "pose": "pose",
    "painting_variant": "painting_variant",
    "sniffer_state": "state",
    "armadillo_state": "armadillo_state",
    "vector3": "translation scale",
    "quaternion": "left_rotation right_rotation",
}
_TYPES = {name: kind for kind, names in _NAMES_BY_TYPE.items() for name in names.split()}  # else boolean
_EXCEPTIONS = {
    ("cat", "variant"): "cat_variant",
    ("frog", "variant"): "frog_variant",
    ("wolf", "variant"): "wolf_variant",
    ("mooshroom", "type"): "string",
}
_POSES, _VILLAGER_TYPES, _PROFESSIONS = 18, 7, 15


def check_entry(entity_type, entry, registries):
    entity, names = entity_type["name"], entity_type["metadataKeys"]
    require_id(entry["key"], len(names), f"of {entity}, the metadata index")
    name, value = names[entry["key"]], entry["value"]
    kind = _EXCEPTIONS.get((entity, name)) or _TYPES.get(name, "boolean")
    require(entry["type"] == kind, f"{name} of {entity} must be {kind}, not {entry['type']}")
    match kind:
        case "item_stack":
            check_stack(value, registries)
        case "component" | "optional_component" if value is not None:
            check_text(value)
        case "block_state" | "optional_block_state":
            require_id(value, state_count(), "the block state")
        case "pose":
            require_id(value, _POSES, "the pose")
        case "villager_data":
            require_id(value["villagerType"], _VILLAGER_TYPES, "the villager type")
            require_id(value["villagerProfession"], _PROFESSIONS, "the profession")
        case "wolf_variant" | "painting_variant":
            registries.require_id(kind, value.get("variantId", 0))
