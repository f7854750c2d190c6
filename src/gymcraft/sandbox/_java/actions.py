"""Digging, placing, using and attacking."""

from gymcraft.sandbox._java.handler import Handler


class Actions(Handler):
    pass
