"""The software renderer, which casts one ray per pixel. It is imported only when images are requested."""

from gymcraft.world.render.appearance import Assets
from gymcraft.world.render.buffers import VIEW_DISTANCE, Picture
from gymcraft.world.render.canvas import Canvas
from gymcraft.world.render.frame import draw_first_person
from gymcraft.world.render.textures import vanilla_assets

__all__ = ["VIEW_DISTANCE", "Assets", "Canvas", "Picture", "draw_first_person", "vanilla_assets"]
