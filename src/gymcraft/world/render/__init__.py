"""Draws a world by casting a ray for each pixel. Only code that was asked for pictures imports this."""

from gymcraft.world.render.appearance import Looks
from gymcraft.world.render.buffers import VIEW_DISTANCE, Picture
from gymcraft.world.render.canvas import Canvas
from gymcraft.world.render.frame import draw_first_person
from gymcraft.world.render.textures import vanilla_looks

__all__ = ["VIEW_DISTANCE", "Canvas", "Looks", "Picture", "draw_first_person", "vanilla_looks"]
