"""The height map and the picture."""

import dataclasses
import io

import numpy as np
import pytest
from PIL import Image

from gymcraft.assistant.job import Asker
from gymcraft.assistant.pictures import draw, read_picture
from gymcraft.formats.block_volume import BlockState, BlockVolume
from gymcraft.providers.vision import takes_images
from gymcraft.world.render.volumes import render_volume


def stage(desk):
    for command in (
        "fill -8 40 -8 8 87 8 air",
        "fill -8 40 -8 8 60 8 stone",
        "fill 5 61 -8 8 66 8 dirt",
        "fill -6 58 -6 -6 60 -6 water",
        "fill 1 61 1 1 70 1 oak_log",
        "setblock 0 61 0 short_grass",
        "tp Steve 0.5 61 0.5",
    ):
        desk.box.run(command)


def test_the_height_map_has_the_ground_without_trees_in_a_few_hundred_characters(any_desk):
    stage(any_desk)
    text = any_desk.ok("get_height_map", radius=6)
    assert "y 57 to 66, median 60 (85% stone, 15% dirt)" in text and "end at y 70" in text
    assert "z=-6: 57w 60 60 60 60 60 66\n" in text and len(text) < 600 and "built" not in text
    any_desk.box.run("setblock 2 61 2 chest")
    assert "1 built blocks (chest) lie between 2 61 2 and" in any_desk.ok("get_height_map", radius=6)


def test_without_a_folder_a_large_height_map_has_only_its_points(rented_desk):
    stage(rented_desk)
    text = rented_desk.ok("get_height_map", radius=30, position=[0, 0, 0])
    assert "no others were read" in text and text.splitlines()[5].split()[4] == "60"


def test_the_height_map_names_what_is_not_loaded_and_keeps_a_guest_near(desk):
    assert "not loaded" in desk.fails("get_height_map", position=[900, 64, 0])
    assert "is not loaded or has no ground" in desk.ok("get_height_map", radius=64)
    desk.asker = Asker("game", "Steve", is_guest=True)
    assert "only operators" in desk.fails("get_height_map", radius=64)


def test_the_picture_shows_each_side_of_the_servers_blocks(desk):
    desk.box.run("fill 0 75 0 9 84 9 red_wool")
    desk.box.run("fill 0 75 0 9 84 0 lime_wool")
    job = dataclasses.replace(desk.job(), render=render_volume)
    result = desk.call("get_picture", job, position=[0, 75, 0], to=[9, 84, 9])
    pixels = np.array(Image.open(io.BytesIO(read_picture(desk.folder, result.picture)))).astype(int)
    is_green = pixels[..., 1] > pixels[..., [0, 2]].max(axis=2) + 40
    from_south, from_north = (each.mean() for each in np.hsplit(is_green, 2))
    assert from_north > 0.08 and from_south < from_north / 3
    assert not desk.call("get_height_map", job).picture
    assert "at most 96" in desk.call("get_picture", job, to=[200, 0, 0]).text


def test_a_mods_doors_and_trapdoors_are_drawn_as_such(desk):
    def name_blocks(volume):
        return " ".join(state.name for state in volume.palette).encode()

    palette = [BlockState("mod:fir_door"), BlockState("mod:fir_trapdoor")]
    job = dataclasses.replace(desk.job(), render=name_blocks)
    path = draw(job, BlockVolume(palette, np.arange(2).reshape(2, 1, 1)))
    assert path.read_bytes() == b"minecraft:oak_door minecraft:oak_trapdoor"


@pytest.mark.parametrize(
    ("model", "expected"),
    [("gpt-5.6", True), ("qwen3-vl:8b", True), ("qwen2.5vl", True), ("qwen3:8b", False), ("o3-mini", False)],
)
def test_a_models_name_tells_whether_it_takes_images(model, expected):
    assert takes_images(model) == expected
