"""`place structure` and `place template`."""

from gymcraft.commands.arguments.coordinates import require_loaded
from gymcraft.commands.blocks import structures, templates
from gymcraft.commands.blocks.templates import MIRRORS, ROTATIONS, update_structure_blocks
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command, unsupported
from gymcraft.formats.block_volume import VOID
from gymcraft.util.geometry import Cell, cell_of
from gymcraft.world.blocks.rotation import Transform

_ROTATION = f"<rotation:choice:argument.enum.invalid:{','.join(ROTATIONS)}>"
_MIRROR = f"<mirror:choice:argument.enum.invalid:{','.join(MIRRORS)}>"
_DECAY = "<integrity:float:0:1> [<seed:int>]"
# The folders of the game's own templates.
_BUILT_IN = (
    "ancient_city", "bastion", "end_city", "fossil", "igloo", "nether_fossils", "pillager_outpost",
    "ruined_portal", "shipwreck", "trail_ruins", "trial_chambers", "underwater_ruin", "village",
    "woodland_mansion",
)  # fmt: skip

unsupported("place feature|jigsaw")


@command("place structure <structure:id> [<pos:cell>]")
def _structure(source: CommandSourceStack, structure: str, pos: Cell | None = None) -> int:
    if structure not in structures.MEMBERS:
        raise CommandError("commands.place.structure.invalid", structure)
    if structure not in structures.DESIGNS:
        raise UnsupportedError(f"the structure {structure}; it has {', '.join(sorted(structures.DESIGNS))}")
    pos = pos or cell_of(source.position)
    structures.build(source.level, structures.DESIGNS[structure], pos)
    source.report("commands.place.structure.success", structure, *pos)
    return 1


@command(f"place template <template:id> [<pos:cell> [{_ROTATION} [{_MIRROR} [{_DECAY}]]]]")
def place_template(
    source: CommandSourceStack,
    template: str,
    pos: Cell | None = None,
    rotation: str = "none",
    mirror: str = "none",
    integrity: float = 1.0,
    seed: int = 0,
) -> int:
    console, level = source.console, source.level
    if (volume := templates.find_template(console, template)) is None:
        raise _missing(template)
    pos, turn = pos or cell_of(source.position), Transform(ROTATIONS.index(rotation), MIRRORS[mirror])
    box = templates.box_of(volume, pos, turn)
    for x, _, z in (box.corner, box.last):
        require_loaded(level, (x, level.corner[1], z))
    if (volume.cells == VOID).all():
        raise CommandError("commands.place.template.failed")
    volume = templates.with_integrity(level, volume, integrity, seed)
    written = templates.place_template(console, template, volume, pos, turn)
    update_structure_blocks(console, box, written)
    source.report("commands.place.template.success", template, *pos)
    return 1


def _missing(template: str) -> CommandError:
    namespace, path = template.split(":")
    if namespace == "minecraft" and "/" in path and path.split("/")[0] in _BUILT_IN:
        return UnsupportedError("the game's own templates")
    return CommandError("commands.place.template.invalid", template)
