"""Draws a world by casting a ray for each pixel. Only code that was asked for pictures imports this."""

from gymcraft.world.render.art import vanilla_looks
from gymcraft.world.render.canvas import Canvas
from gymcraft.world.render.drawing import draw_first_person
from gymcraft.world.render.looks import Looks
from gymcraft.world.render.picture import VIEW_DISTANCE, Picture

__all__ = ["VIEW_DISTANCE", "Canvas", "Looks", "Picture", "draw_first_person", "vanilla_looks"]
