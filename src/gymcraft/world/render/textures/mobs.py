"""Mob and entity models: a few boxes each, in sixteenths of a block. The designs are our own."""

import math
from typing import NamedTuple

from gymcraft.rules.model import EntityType
from gymcraft.world.render.appearance import FIXED, HAND, HEAD, LIMB, OTHER_LIMB, TUMBLING
from gymcraft.world.render.textures.blocks import block_faces
from gymcraft.world.render.textures.paint import (
    Faces,
    Image,
    drawn,
    faces,
    flat,
    grainy,
    noise,
    over,
    parse_pairs,
)
from gymcraft.world.render.textures.patterns import speckled

Triple = tuple[float, float, float]


class MobPart(NamedTuple):
    size: Triple
    pivot: Triple
    middle: Triple  # of the box, from the pivot
    skin: Faces
    moves: int = FIXED
    tilt: float = 0.0


MobModel = list[MobPart]

_EYES = "........ ........ ........ .wk..kw. ........ ........ ...kk... ........"
_SAME_MODEL_AS = parse_pairs("""
    husk zombie  drowned zombie  zombie_villager zombie  giant zombie  stray skeleton  bogged skeleton
    wither_skeleton skeleton  cave_spider spider  mooshroom cow  wandering_trader villager  witch villager
""")
_COLOURS = parse_pairs("""
    slime 74c45c  magma_cube 70240c  enderman 1c1820  blaze f0b028  ghast f0f0f0  wolf d0ccc8  fox e08030
    polar_bear f0f0ec  panda e4e4e0  snow_golem f3f7fc  bee f0c438  squid 2c4460  turtle 48a040  goat e4dccc
    piglin e0a088  zombified_piglin c89480  ender_dragon 1c1820  wither 2c2c30  pillager 74787c
    egg e8d8b0  snowball f3f7fc  ender_pearl 187c6c  potion c848b8  fireball f07820  experience_orb b8f040
    axolotl f4b4d4
""")
_INVISIBLE = ("marker", "interaction", "area_effect_cloud", "_display", "ominous_item_spawner")


def _head(skin: Image, face: str, **inks: str) -> Faces:
    return faces(skin, front=drawn(face, skin, w="f4f4f4", k="1c181c", **inks))


def _fixed(size: Triple, middle: Triple, skin: Image | Faces) -> MobPart:
    return MobPart(size, middle, (0, 0, 0), skin if isinstance(skin, tuple) else faces(skin))


def _limbs(
    size: Triple, pivot: Triple, skin: Image, moves: tuple[int, int] = (LIMB, OTHER_LIMB), tilt: float = 0
) -> MobModel:
    """A left and a right limb, which hang from their pivots."""
    x, y, z = pivot
    hang = 0, -size[1] / 2, 0
    return [
        MobPart(size, (side * x, y, z), hang, faces(skin), how, tilt)
        for side, how in zip((1, -1), moves, strict=True)
    ]


def _biped(
    head: Faces, shirt: Image, arms: Image, legs: Image, thick: float = 4, reaching: bool = False
) -> MobModel:
    return [
        MobPart((8, 8, 8), (0, 24, 0), (0, 4, 0), head, HEAD),
        _fixed((8, 12, 4), (0, 18, 0), shirt),
        *_limbs((thick, 12, thick), (2, 12, 0), legs),
        *(
            _limbs((thick, 11, thick), (4 + thick / 2, 22, 0), arms, (FIXED, FIXED), -math.pi / 2)
            if reaching
            else _limbs((thick, 12, thick), (4 + thick / 2, 24, 0), arms, (OTHER_LIMB, HAND))
        ),
    ]


def _quadruped(head: Faces, coat: Image, legs: Image, body: Triple, leg: float, skull: float = 8) -> MobModel:
    wide, tall, long = body
    return [
        MobPart((skull, skull, skull - 1), (0, leg + tall - 2, long / 2), (0, 0, 2.5), head, HEAD),
        _fixed(body, (0, leg + tall / 2, 0), coat),
        *_limbs((4, leg, 4), (wide / 2 - 2.1, leg, long / 2 - 2.1), legs),
        *_limbs((4, leg, 4), (wide / 2 - 2.1, leg, 2.1 - long / 2), legs, (OTHER_LIMB, LIMB)),
    ]


def _player() -> MobModel:
    skin, hair, shirt = grainy("dca880", 0.015), "5c3418", "e8702c"
    front = drawn(
        "hhhhhhhh hhhhh..h h......h .wb..bw. ........ ........ ...mm... ........",
        skin,
        h=hair,
        w="ffffff",
        b="2c6848",
        m="a05c48",
    )
    head = skin, grainy(hair), drawn("h h h .", skin, h=hair), front, *[drawn("h .", skin, h=hair)] * 2
    return _biped(
        head, grainy(shirt, 0.03), drawn("s . .", skin, s=shirt), drawn("j j j j j k", j="34486c", k="3c2c20")
    )


def _zombie() -> MobModel:
    skin = grainy("5c944c", 0.06, 2, 2)
    face = _head(skin, "hhhhhhhh h.h...hh ........ .kk..kk. ........ ...hh... ..khkk.. ........", h="38602c")
    return _biped(face, grainy("2c9498"), skin, grainy("484088"), reaching=True)


def _skeleton() -> MobModel:
    bone = grainy("d4d2c8", 0.03)
    face = _head(bone, "........ ........ .kk..kk. .kk..kk. ...kk... ........ .k.kk.k. ........")
    ribs = drawn("bbbbbb ..bb.. bbbbbb ..bb.. bbbbbb ..bb.. ..bb.. bbbbbb", b="d4d2c8")
    return [
        *_biped(face, ribs, bone, bone, 2, reaching=True),
        _fixed((1, 14, 1), (-5, 22, 11), flat("70522c")),
    ]


def _creeper() -> MobModel:
    skin = over(grainy("58b848", 0.14, 2, 2), noise("creeper", 2, 2) > 0.7, flat("b8dcb0"))
    face = _head(skin, "........ .k....k. .kk..kk. ........ ..kkkk.. .kkkkkk. .k.kk.k. ........")
    feet = [*_limbs((4, 6, 4), (2, 6, 4), skin), *_limbs((4, 6, 4), (2, 6, -4), skin, (OTHER_LIMB, LIMB))]
    return [
        MobPart((8, 8, 8), (0, 18, 0), (0, 4, 0), face, HEAD),
        _fixed((8, 12, 4), (0, 12, 0), skin),
        *feet,
    ]


def _spider() -> MobModel:
    skin = grainy("3c322c", 0.12, 2, 2)
    face = _head(skin, "........ .r....r. ..r..r.. .rr..rr. ........ ........ ..w..w.. ..w..w..", r="e82020")
    model = [
        _fixed((8, 7, 7), (0, 8, 7), face),
        _fixed((6, 5, 6), (0, 8, 1), skin),
        _fixed((10, 9, 11), (0, 9, -7), skin),
    ]
    for pair, z in enumerate((4.5, 1.5, -1.5, -4.5)):
        gait = (LIMB, OTHER_LIMB) if pair % 2 else (OTHER_LIMB, LIMB)
        model += [_fixed((24, 1.5, 1.5), (0, 9, z), skin), *_limbs((1.5, 9, 1.5), (11.5, 9, z), skin, gait)]
    return model


def _cow() -> MobModel:
    coat = over(grainy("54402e"), noise("cow", 5, 5) > 0.35, grainy("ece8e0", 0.02))
    face = _head(
        grainy("54402e"),
        "...ww... ...ww... wk.ww.kw ........ ........ ..pppp.. ..kppk.. ..pppp..",
        p="dca8a0",
    )
    horns = _limbs((1, 3, 1), (4, 26, 11), flat("d8d4c4"), (FIXED, FIXED))
    return [*_quadruped(face, coat, drawn(". . . k", grainy("54402e"), k="302820"), (12, 11, 18), 10), *horns]


def _pig() -> MobModel:
    skin = grainy("f0a4a0", 0.025, 2, 2)
    face = _head(skin, "........ ........ kw....wk ........ ..pppp.. ..PppP.. ..pppp.. ........", p="dc7c84")
    return _quadruped(face, skin, drawn(". . . k", skin, k="9c6460"), (10, 8, 16), 6)


def _sheep() -> MobModel:
    wool = grainy("eeeeea", 0.035, 2, 2)
    face = _head(
        wool,
        "........ .ssssss. .ssssss. .kwsswk. .ssssss. .ssppss. .ssppss. ........",
        s="c0a088",
        p="e8a8a8",
    )
    return _quadruped(face, wool, drawn(". s s", wool, s="c0a088"), (12, 10, 16), 9, 7)


def _chicken() -> MobModel:
    down, yellow = grainy("f4f4f0", 0.025), flat("f0b030")
    return [
        _fixed((4, 6, 3), (0, 11, 4), _head(down, ".... k..k .... ....")),
        _fixed((3, 1.5, 2), (0, 11, 6.5), yellow),
        _fixed((1.5, 2, 1), (0, 9.2, 6), flat("dc2820")),
        _fixed((7, 5, 8), (0, 6.5, 0), down),
        *_limbs((1, 4, 1), (1.5, 4, 0), yellow),
    ]


def _villager() -> MobModel:
    skin, robe = grainy("c4906c", 0.02), grainy("74503c", 0.04)
    face = _head(skin, "........ ........ ........ .kkkkkk. .wg..gw. ........ ........ ........", g="28903c")
    return [
        _fixed((8, 10, 8), (0, 27, 0), face),
        _fixed((2, 4, 2), (0, 23.5, 5), grainy("b07858")),
        _fixed((8, 17, 6), (0, 13.5, 0), robe),
        _fixed((12, 4, 4), (0, 17, 4), drawn("r.r", skin, r="5c3c2c")),
        *_limbs((4, 6, 4), (2, 6, 0), grainy("44342c")),
    ]


def _giant(skin: Image, head: Faces, chest: Image, skull: Triple) -> MobModel:
    return [
        MobPart(skull, (0, 33, 2), (0, skull[1] / 2, 0), head, HEAD),
        _fixed((18, 12, 11), (0, 27, 0), faces(skin, front=chest)),
        _fixed((10, 6, 6), (0, 18, 0), skin),
        *_limbs((6, 15, 5), (4, 15, 0), skin),
        *_limbs((4, 27, 6), (11, 33, 0), skin, (OTHER_LIMB, HAND)),
    ]


def _iron_golem() -> MobModel:
    iron = grainy("d0c8bc", 0.04, 3, 2)
    face = _head(
        iron,
        "........ ........ .nnnnnn. .kr..rk. ...nn... ...nn... ...nn... ........",
        r="c02818",
        n="9c9084",
    )
    vines = over(iron, noise("vines", 1, 4) > 0.75, grainy("4c8c30"))
    return _giant(vines, face, vines, (8, 10, 8))


def _warden() -> MobModel:
    hide = speckled("0e2830", "124450")
    face = _head(hide, "........ ........ ........ .kkkkkk. .kckkck. .kkkkkk. ..kkkk.. ........", c="30d8dc")
    chest = drawn(
        "........ .bb..bb. ...cc... .bbccbb. ...cc... .bb..bb. ........ ........",
        hide,
        b="c8d4b8",
        c="30d8dc",
    )
    return [
        *_giant(hide, face, chest, (14, 12, 9)),
        *_limbs((5, 8, 1), (9.5, 48, 2), flat("28b8c0"), (FIXED, FIXED)),
    ]


_MODELS = {
    make.__name__[1:]: make
    for make in (
        _player,
        _zombie,
        _skeleton,
        _creeper,
        _spider,
        _cow,
        _pig,
        _sheep,
        _chicken,
        _villager,
        _iron_golem,
        _warden,
    )
}


def model_of(kind: EntityType) -> tuple[MobModel, float]:
    """The model's parts, and the size of its unit in blocks."""
    name = kind.name.removeprefix("minecraft:")
    if make := _MODELS.get(_SAME_MODEL_AS.get(name, name)):
        model = make()
        height = max(piece.pivot[1] + piece.middle[1] + piece.size[1] / 2 for piece in model)
        return model, kind.height / height
    return _generic_model(name, 16 * kind.width, 16 * kind.height, kind.living), 1 / 16


def _generic_model(name: str, wide: float, tall: float, living: bool) -> MobModel:
    """A model of the entity's real size, for types without one of their own."""
    if name.endswith(_INVISIBLE) or name == "item":
        return []
    if name == "lightning_bolt":
        return [_fixed((3, 160, 3), (step % 2 * 3, 80 + 160 * step, 0), flat("f0f4ff")) for step in range(4)]
    if name.endswith(("arrow", "trident")):
        return [MobPart((1, 1, 11), (0, 2, 0), (0, 0, 0), faces(grainy("a08458")), TUMBLING)]
    coat = grainy(_COLOURS.get(name, "94785c"), 0.06, 2, 2)
    if not living:
        return [_fixed((wide, tall, wide), (0, tall / 2, 0), block_faces("tnt") if name == "tnt" else coat)]
    face = _head(coat, _EYES)
    if name in ("slime", "magma_cube", "ghast", "shulker"):
        return [_fixed((wide, tall, wide), (0, tall / 2, 0), face)]
    skull, upright = min(wide * 0.75, tall * 0.45), tall > 2 * wide
    return [
        _fixed((skull, skull, skull), (0, tall - skull / 2, 0 if upright else wide / 2), face),
        _fixed((wide * 0.8, tall * 0.47, wide * (0.5 if upright else 1)), (0, tall * 0.535, 0), coat),
        *_limbs(
            (wide * 0.3, tall * 0.3, wide * (0.3 if upright else 0.8)), (wide * 0.22, tall * 0.3, 0), coat
        ),
    ]
