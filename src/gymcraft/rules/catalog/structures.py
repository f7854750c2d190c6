"""Lists structures and templates, and knows the game's for a server whose jar is out of reach."""

from collections import Counter

from gymcraft.rules.catalog.wording import counted

_NAMES = """
ancient_city bastion_remnant buried_treasure desert_pyramid end_city fortress igloo jungle_pyramid mansion
mineshaft mineshaft_mesa monument nether_fossil ocean_ruin_cold ocean_ruin_warm pillager_outpost ruined_portal
ruined_portal_desert ruined_portal_jungle ruined_portal_mountain ruined_portal_nether ruined_portal_ocean
ruined_portal_swamp shipwreck shipwreck_beached stronghold swamp_hut trail_ruins village_desert village_plains
village_savanna village_snowy village_taiga
"""
_TRIAL_CHAMBERS_SINCE = 3953  # the data version of 1.21
_TEMPLATES = 30  # more are summed up by folder

IN_SANDBOX = [
    f"minecraft:{name}"
    for name in ("desert_pyramid", "igloo", "mineshaft", "ruined_portal", "village_plains")
]


def vanilla_structures(data_version: int | None) -> list[str]:
    has_chambers = data_version is None or data_version >= _TRIAL_CHAMBERS_SINCE
    return [f"minecraft:{name}" for name in _NAMES.split() + ["trial_chambers"] * has_chambers]


def listing(structures: list[str], templates: list[str], query: str) -> list[str]:
    """Those with every word of the query, or all if none has them."""
    words = [word.removeprefix("@").removesuffix("s") for word in query.lower().split()]
    wanted = {name for name in structures + templates if all(word in name for word in words)}
    if words and not wanted:
        return [
            f"No id has {query!r:.60}; ids are English. These are all.",
            *listing(structures, templates, ""),
        ]
    lines = []
    if names := [name for name in structures if name in wanted]:
        lines += [f"{counted(len(names), 'structure')}, for: place structure ID ~ ~ ~", *_packed(names)]
    if names := [name for name in templates if name in wanted]:
        lines.append(f"{counted(len(names), 'template')}, for: place template ID ~ ~ ~")
        if len(names) > _TEMPLATES and not words:
            lines.append("By folder; give one as `query` for its ids:")
            names = [f"{folder} ({count})" for folder, count in Counter(map(_folder, names)).items()]
        lines += _packed(names)
    return lines


def _folder(name: str) -> str:
    return name[: name.index("/" if "/" in name else ":") + 1]


def _packed(names: list[str]) -> list[str]:
    return [", ".join(names[at : at + 4]) for at in range(0, len(names), 4)]
