"""What generated terrain leaves behind besides its blocks. All zero in a flat scene."""

from gymcraft.world.records import I64, Record, record


@record
class Land(Record):
    seed: I64
