"""The ids of the game's structures, for a server whose jar is out of reach."""

_NAMES = """
ancient_city bastion_remnant buried_treasure desert_pyramid end_city fortress igloo jungle_pyramid mansion
mineshaft mineshaft_mesa monument nether_fossil ocean_ruin_cold ocean_ruin_warm pillager_outpost ruined_portal
ruined_portal_desert ruined_portal_jungle ruined_portal_mountain ruined_portal_nether ruined_portal_ocean
ruined_portal_swamp shipwreck shipwreck_beached stronghold swamp_hut trail_ruins village_desert village_plains
village_savanna village_snowy village_taiga
"""
_TRIAL_CHAMBERS_SINCE = 3953  # the data version of 1.21

IN_SANDBOX = [
    f"minecraft:{name}"
    for name in ("desert_pyramid", "igloo", "mineshaft", "ruined_portal", "village_plains")
]


def vanilla_structures(data_version: int | None) -> list[str]:
    has_chambers = data_version is None or data_version >= _TRIAL_CHAMBERS_SINCE
    return [f"minecraft:{name}" for name in _NAMES.split() + ["trial_chambers"] * has_chambers]
