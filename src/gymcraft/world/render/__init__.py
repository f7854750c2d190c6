"""The software renderer, which casts one ray per pixel, several at once. It is imported only when needed."""

from gymcraft.world.render.appearance import Assets
from gymcraft.world.render.buffers import VIEW_DISTANCE, Frame, Picture
from gymcraft.world.render.canvas import Canvas
from gymcraft.world.render.frame import draw_first_person
from gymcraft.world.render.textures import vanilla_assets

__all__ = ["VIEW_DISTANCE", "Assets", "Canvas", "Frame", "Picture", "draw_first_person", "vanilla_assets"]
