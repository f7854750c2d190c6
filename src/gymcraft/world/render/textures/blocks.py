"""Block textures, chosen by the block's name and family."""

import functools
import re

import numpy as np

from gymcraft.world.render.textures import patterns as p
from gymcraft.world.render.textures.materials import (
    COPPER_AGES,
    CORALS,
    DIRT,
    DYES,
    GRASS,
    MATERIALS,
    MINERALS,
    SNOW,
    WOODS,
)
from gymcraft.world.render.textures.paint import (
    COLUMNS,
    RING,
    ROWS,
    Faces,
    Image,
    bevelled,
    drawn,
    faces,
    flat,
    grainy,
    noise,
    only,
    over,
    shaded,
    transposed,
)
from gymcraft.world.tables.plants import CROPS

_IGNORED_AFFIXES = (
    r"^(waxed|infested|suspicious|petrified|attached|trapped)_|wall_(?=torch|skull|head|fan|banner)"
)
_SHAPE_SUFFIXES = (
    r"_(slab|stairs|wall|fence|fence_gate|button|pressure_plate|pane|carpet|block|(wall_)?(hanging_)?sign)$"
)
_TURF = {"grass_block": GRASS, "podzol": "684820", "mycelium": "74646c", "dirt_path": "a8884c"}
_TURF |= {"crimson_nylium": "8c2020", "warped_nylium": "2c7868"}
_OAK = WOODS["oak"][0]
_TOOLS = "dddddddd d......d dii..w.d dii.iiid d.w..w.d d.w..w.d d......d d......d"
_OVEN = "........ ..kkkk.. .kkkkkk. ........ ........ ..kkkk.. .k{0}k. .k{1}k."
_CARVED = "........ ........ .kk..kk. .kk..kk. ........ .kkkkkk. .k.kk.k. ........"


@functools.cache
def block_faces(name: str, variant: str = "") -> Faces:
    """Slabs, stairs and the like use their base block's faces.

    `variant` is "lit", "snowy", "upper", "moist", a crop's age, or "head" and the way that a bed faces.
    """
    name = re.sub(_IGNORED_AFFIXES, "", name)
    if name in CROPS:
        return faces(_crop(name, int(variant or 7)))
    if special := _furniture(name, variant) or _ground(name, variant) or _wooden(name, variant):
        return special
    if (image := _material(name, variant)) is not None:
        return faces(image)
    if door := re.fullmatch(r"(.+)_(trap)?door", name):
        light = 1 - 0.25 * np.isin(RING, (5, 7))
        panel = shaded(transposed(block_faces(door[1])[0]), light)
        window = (RING < 5) & (abs(ROWS - 7.5) > 1) & (abs(COLUMNS - 7.5) > 1)
        return faces(only(panel, ~window) if variant == "upper" or door[2] else panel)
    if (whole := re.sub(_SHAPE_SUFFIXES, "", name)) != name:
        return block_faces(re.sub("(brick|tile)$", r"\1s", whole))
    return faces(_stone_variant(name))


def _crop(name: str, age: int) -> Image:
    """It grows taller with its age. Ripe wheat is golden, and the other crops then show their roots."""
    growth = min(1.0, age / (3 if name == "beetroots" else 7))
    if name == "wheat":
        return p.blades("d8b848" if growth == 1 else "7cb83c", 4 + 10 * growth)
    leaves = p.blades("58b838", 4 + 6 * growth)
    root = {"carrots": "f08820", "potatoes": "d8b464", "beetroots": "a82844"}[name]
    return over(leaves, (ROWS > 12) & (COLUMNS % 5 > 1), grainy(root)) if growth == 1 else leaves


def _bed(colour: str, variant: str) -> Faces:
    blanket = grainy(colour, 0.04, 2)
    pillows = {"north": ROWS < 8, "south": ROWS > 7, "west": COLUMNS < 8, "east": COLUMNS > 7}
    top = over(blanket, pillows[variant.split()[1]], grainy("ecece4", 0.02)) if variant else blanket
    return faces(over(blanket, ROWS > 10, grainy(_OAK)), top, p.planks(_OAK))


def _ground(name: str, variant: str) -> Faces | None:
    if name == "farmland":
        colour = "54361e" if variant == "moist" else "8c6440"
        return faces(block_faces("dirt")[0], shaded(grainy(colour), 1 - 0.25 * (ROWS % 4 == 0)))
    if name not in _TURF:
        return None
    soil = block_faces("netherrack")[0] if "nylium" in name else p.speckled(DIRT, "6a4a30")
    turf = grainy(SNOW, 0.02) if variant == "snowy" else grainy(_TURF[name], 0.035)
    return faces(p.topped(soil, turf), turf, soil)


def _wooden(name: str, variant: str) -> Faces | None:
    found = re.fullmatch(rf"(stripped_)?({'|'.join(WOODS)})(?:_(.+))?", name)
    if not found:
        return None
    (inside, outside, foliage), part = WOODS[found[2]], found[3] or "planks"
    bark = transposed(grainy(inside, 0.04, 6)) if found[1] else p.bark(outside)
    if found[2] == "birch" and not found[1]:
        bark = over(grainy(outside, 0.03), noise("birch", 3) > 0.72, flat("3c3a34"))
    if part in ("log", "stem", "block"):
        return faces(bark, p.rings(inside, bark))
    if part in ("wood", "hyphae"):
        return faces(bark)
    if part in ("planks", "mosaic"):
        return faces(p.planks(inside))
    if part == "sapling":
        return faces(p.PATTERNS["bush"](foliage))
    return faces(p.leaves(foliage)) if part == "leaves" else None


def _material(name: str, variant: str) -> Image | None:
    if name in ("tall_grass", "large_fern", "tall_seagrass") and variant != "upper":
        return p.blades(MATERIALS[name][1], 40)
    if name in MATERIALS:
        pattern, *colours = MATERIALS[name]
        return p.PATTERNS[pattern](*colours)
    if found := re.fullmatch(r"(deepslate_|nether_)?(\w+)_ore", name):
        stone = {"deepslate_": "deepslate", "nether_": "netherrack", None: "stone"}[found[1]]
        return p.ore(block_faces(stone)[0], "e0b08c" if found[2] == "iron" else MINERALS[found[2]])
    if name in MINERALS:
        return p.PATTERNS["metal"](MINERALS[name])
    if found := re.fullmatch(r"(\w+?)_\w*coral(_block|_fan)?", name):
        return p.cobbles(CORALS[found[1]]) if found[2] == "_block" else p.blades(CORALS[found[1]], 13)
    if found := re.fullmatch(rf"(?:({'|'.join(COPPER_AGES)})_)?(cut_|chiseled_)?copper(_grate|_bulb)?", name):
        pattern = "bricks" if found[2] else {"_grate": "grate", "_bulb": "machine", None: "metal"}[found[3]]
        return p.PATTERNS[pattern](COPPER_AGES.get(found[1], MINERALS["copper"]))
    if name.endswith("candle_cake") or name.startswith("potted_"):
        return block_faces("cake" if name.endswith("cake") else "flower_pot")[0]
    if found := re.fullmatch(rf"({'|'.join(DYES)})_(\w+)", name):
        return _dyed(DYES[found[1]], found[2])
    return None


def _dyed(colour: str, thing: str) -> Image | None:
    if thing.startswith("stained_glass"):
        return p.stained(colour)
    if thing == "terracotta":
        return (grainy(colour, 0.02) + block_faces("terracotta")[0]) / 2
    if thing == "glazed_terracotta":
        return over(flat(colour), (RING + (ROWS + COLUMNS) // 8) % 3 == 0, flat("e8e4d4"))
    if thing in ("wool", "carpet", "banner", "concrete_powder"):
        return grainy(colour, 0.04, 2)
    return grainy(colour, 0.01) if thing in ("concrete", "candle", "shulker_box") else None


def _stone_variant(name: str) -> Image:
    """A polished, chiseled or brick variant of a plainer stone. An unknown name gives grey."""
    found = re.fullmatch(r"(mossy|cracked|chiseled|polished|smooth|cut)_(.+)", name)
    laid = re.fullmatch(r"(.+)_(bricks|tiles|pillar)", name)
    if not found and not laid:
        return p.PATTERNS["machine"]("a0a0a0")
    plain, work = (found[2], found[1]) if found else laid.groups()  # type: ignore[union-attr]
    image = block_faces(plain)[0]
    colour = bytes(image[..., :3].mean(axis=(0, 1)).clip(0, 255).astype(np.uint8)).hex()
    match work:
        case "mossy":
            return over(image, noise("moss", 3, 2) > 0.3, grainy("5c7c38", 0.1))
        case "cracked":
            return shaded(image, 1 - 0.35 * (abs(ROWS - COLUMNS + 3 * noise("crack", 16, 2)) < 0.8))
        case "chiseled" | "pillar":
            return shaded(grainy(colour, 0.02), 1 - 0.22 * (RING % 3 == 1))
        case "bricks":
            return p.bricks(colour, tall=8, wide=16)
        case "tiles":
            return p.bricks(colour, tall=4, wide=4)
    return bevelled(grainy(colour, 0.02, 2), 0.04 if work == "smooth" else 0.16)


def _furniture(name: str, variant: str) -> Faces | None:
    """Crafted blocks with a drawing of their own: crafting table, furnace, chest, torch and more."""
    if name == "crafting_table":
        lines = (RING < 6) & (np.isin(ROWS, (2, 6, 9, 13)) | np.isin(COLUMNS, (2, 6, 9, 13)))
        top = shaded(grainy("c08c4c"), np.where(lines | (RING == 7), 0.55, 1.0))
        return faces(drawn(_TOOLS, p.planks(_OAK), d="5c3e20", i="c8ccd0", w="4c3418"), top, p.planks(_OAK))
    if name in ("furnace", "blast_furnace", "smoker"):
        colour = {"furnace": "808082", "blast_furnace": "626268", "smoker": "6c5c48"}[name]
        mouth = _OVEN.format(*(("fkff", "yyfy") if variant == "lit" else ("kkkk", "kkkk")))
        plate = bevelled(p.rock(colour), 0.3)
        front = drawn(mouth, plate, k="1c1a1a", f="ff7818", y="ffd848")
        return faces(bevelled(p.cobbles(colour), 0.3), plate, front=front)
    if name.endswith("_bed"):
        return _bed(DYES[name.removesuffix("_bed")], variant)
    if name == "chest":
        lid = shaded(grainy("b07c30", 0.05, 5), np.where(RING > 5, 0.45, 1.0))
        side = shaded(lid, np.where((ROWS == 6) & (RING < 6), 0.4, 1.0))
        return faces(
            side, lid, front=over(side, (abs(COLUMNS - 7.5) < 1) & (abs(ROWS - 6.5) < 2), flat("d8dce0"))
        )
    if name in ("carved_pumpkin", "jack_o_lantern"):
        side = p.PATTERNS["ribbed"]("d88020")
        return faces(side, front=drawn(_CARVED, side, k="ffe060" if name == "jack_o_lantern" else "3c1c08"))
    if name.endswith("bookshelf"):
        books = np.choose(COLUMNS[..., None] // 2 % 3, [flat("a83830"), flat("3858a0"), flat("58903c")])
        shelves = over(shaded(books, 1 + 0.3 * noise("books", 2, 8)), np.isin(ROWS % 8, (0, 7)), grainy(_OAK))
        return faces(shelves, p.planks(_OAK))
    if name == "tnt":
        sticks = p.PATTERNS["ribbed"]("d43c24")
        label = over(flat("ece8e0"), (abs(ROWS - 7.5) < 1) & (COLUMNS % 5 > 1), flat("282428"))
        return faces(over(sticks, abs(ROWS - 7.5) < 3, label), sticks)
    if name in ("torch", "soul_torch", "redstone_torch"):
        flame = {"torch": "ffd040", "soul_torch": "70e8f0", "redstone_torch": "f83020"}[name]
        return faces(over(grainy("8c6838"), ROWS < 8, grainy(flame)), flat(flame), flat("8c6838"))
    if name == "ladder":
        rails = np.isin(COLUMNS, (2, 3, 12, 13))
        return faces(only(shaded(grainy("a07c44"), 1 - 0.2 * rails), rails | ((ROWS % 4 == 1) & (RING < 8))))
    if name.endswith("rail"):
        metal = grainy("e8c040" if name == "powered_rail" else "b0b2b8")
        return faces(over(only(grainy("70522c"), ROWS % 4 % 3 > 0), np.isin(COLUMNS, (2, 3, 12, 13)), metal))
    return None
