import itertools
import math
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.playground import ELEVEN, level_of, playground, void
from support.terrain import empty_level, generated

from gymcraft import BadInputError
from gymcraft.jit.decorators import entry_on_demand
from gymcraft.jit.structs import as_array
from gymcraft.tasks.scene import Fill, Give, Spawn
from gymcraft.world.render import VIEW_DISTANCE, Assets, Canvas, Picture, draw_first_person, vanilla_assets
from gymcraft.world.render.appearance import EMPTY, SOLIDITY
from gymcraft.world.render.buffers import Camera
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import DIGGING, World

WALL = Fill("red_wool", (-9, 0, 6), (9, 9, 6))  # 5.5 blocks ahead
MIDDLE = 16, 16


@entry_on_demand
def draw_kept(w: World, looks: Assets, picture: Picture) -> None:
    """As a vector env does, which keeps the picture's cache."""
    draw_first_person(w, looks, picture)


def seen(player, size=33, **how):
    canvas = Canvas(level_of(player), size, size)
    return canvas.first_person(**how).astype(int), canvas.depth


def is_red(pixels):
    return pixels[..., 0] > 2 * pixels[..., 1:].max(axis=-1)


def test_depth_is_the_distance_along_the_view_axis():
    pixels, depth = seen(playground(WALL))
    assert depth[:20] == pytest.approx(5.5, abs=1e-3)
    assert is_red(pixels[:20]).all()
    assert seen(playground(), gaze=(0, 90))[1] == pytest.approx(1.62, abs=1e-3)
    assert (seen(playground(), gaze=(0, -90))[1] == VIEW_DISTANCE).all()
    assert (seen(void())[1] == VIEW_DISTANCE).all()  # the border is not drawn


def test_west_is_to_the_right_of_one_who_faces_south():
    _, columns = np.nonzero(is_red(seen(playground(Fill("red_wool", (-2, 1, 5))))[0]))
    assert columns.min() > 16


@pytest.mark.parametrize("seed", range(4))
def test_skipping_air_misses_no_block(seed):
    """Against a plain test of every ray with every cube, also from outside the world."""
    chance, level = random.Random(seed), generated(seed, 80, animals=False)
    level.header.entity_count, level.blocks[:] = 1, 0
    cells = np.array(
        [[chance.randrange(80), chance.randrange(55, 85), chance.randrange(80)] for _ in range(1500)]
    )
    level.blocks[tuple(cells.T)] = level.rules.state_of("stone")
    canvas, agent = Canvas(level, 20, 12), level.body()
    for _ in range(12):
        agent.x, agent.y, agent.z = chance.uniform(-45, 45), chance.uniform(40, 95), chance.uniform(-45, 45)
        yaw, pitch = chance.uniform(-math.pi, math.pi), chance.uniform(-1.5, 1.5)
        canvas.first_person(gaze=(math.degrees(yaw), math.degrees(pitch)))
        ahead = np.array(
            [-math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch)]
        )
        right = np.array([-math.cos(yaw), 0, -math.sin(yaw)])
        down, across = (np.mgrid[:12, :20] - [[[5.5]], [[9.5]]])[..., None, None] * 1.4 / 12
        ways = ahead + across * right + down * np.cross(ahead, right)
        low = cells + level.corner - [agent.x, agent.y + agent.eye_height, agent.z]
        ends = low / ways, (low + 1) / ways
        enters, leaves = np.minimum(*ends).max(axis=-1), np.maximum(*ends).min(axis=-1)
        expected = np.where((enters > 0) & (enters < leaves), enters, VIEW_DISTANCE).min(axis=-1)
        assert (abs(canvas.depth - np.minimum(expected, VIEW_DISTANCE)) > 0.02).sum() <= 1  # a grazed edge


@pytest.mark.parametrize(("size", "corner"), [((2000, 12, 12), (1988, 0, 0)), ((12, 1100, 12), (0, 1018, 0))])
def test_a_room_looks_the_same_in_a_long_or_tall_world(size, corner):
    """Rays have only 32 bits. The eye is just off the plane of a pillar's side, which it sees edge on."""

    def drawn(size, corner):
        level = Level((0, 0, 0), size)
        room = level.blocks[corner[0] :, corner[1] : corner[1] + 12]
        room[:], room[1:-1, 1:-1, 1:-1] = level.rules.state_of("white_concrete"), 0
        room[6, :, 3:6] = level.rules.state_of("white_concrete")
        canvas = Canvas(level, 201, 150)
        pixels = canvas.view(Camera(*np.add(corner, (6 - 2**-8, 7.25, 2.25)), 3, 10, 0.7, VIEW_DISTANCE, 1))
        return pixels.astype(int), canvas.depth

    (pixels, depth), (expected, expected_depth) = drawn(size, corner), drawn((12, 12, 12), (0, 0, 0))
    assert (abs(depth / expected_depth - 1) > 0.01).sum() <= 2  # a grazed edge
    assert (abs(pixels - expected).max(axis=-1) > 24).sum() <= 2


def test_a_paletted_world_looks_like_any_other():
    paletted = generated(3, level=empty_level(palette_ids=np.zeros(64 * 96 * 64, np.uint8)))
    whole = generated(3)
    assert paletted.world.is_paletted and not whole.world.is_paletted
    for yaw in range(0, 360, 90):
        camera = Camera(0.5, 80, 0.5, yaw, 40, 0.7, VIEW_DISTANCE)
        assert np.array_equal(Canvas(paletted, 64, 64).view(camera), Canvas(whole, 64, 64).view(camera))


def test_what_is_in_front_hides_what_is_behind():
    before, behind = (seen(playground(WALL, Spawn("zombie", (0, 0, z)))) for z in (3, 8))
    assert 2.5 < before[1][MIDDLE] < 3 and not is_red(before[0][MIDDLE])
    assert (behind[0] == seen(playground(WALL))[0]).all()


@pytest.mark.parametrize("block", ["glass", "water", "blue_stained_glass"])
def test_some_blocks_are_seen_through(block):
    pixels, depth = seen(playground(WALL, Fill(block, (0, 1, 2))))
    assert depth[MIDDLE] == pytest.approx(5.5, abs=1e-3)
    assert is_red(pixels[MIDDLE]) == (block == "glass")


def test_a_slab_is_half_as_high():
    assert seen(playground(Fill("stone_slab", (0, -1, 0))), gaze=(0, 90))[1][MIDDLE] == pytest.approx(
        2.12, abs=1e-3
    )


def test_a_kept_picture_follows_the_world():
    player = playground(Fill("dirt", (0, 1, 2)), WALL)
    kept = Canvas(level_of(player), 33, 33)
    for line in ("/noop", "/break_block 0 1 2", "/move_to 3.5 0 1.5", "/set_block 3 2 3 stone"):
        before = kept.rgb.copy()
        level_of(player).containers[0].slots[0].item = level_of(player).rules.items["stone"].id
        level_of(player).containers[0].slots[0].count = 1
        player.do(line)
        draw_kept(kept.level.world, vanilla_assets(), kept.picture)
        pixels, depth = seen(player)
        assert (kept.rgb == pixels).all() and (kept.depth == depth).all()
        assert (kept.rgb != before).any()


def test_a_kept_picture_follows_a_new_terrain_and_a_stale_mark():
    level = generated(1)
    level.body().eye_height, kept = 1.62, Canvas(level, 40, 24)
    for change in range(3):
        if change == 1:
            generated(2, level=level).body().eye_height = 1.62
        if change == 2:
            level.blocks[30:35, 75:78, 38], kept.picture.stale = 1, True
        draw_kept(level.world, vanilla_assets(), kept.picture)
        assert (kept.rgb == Canvas(level, 40, 24).first_person()).all()


def test_a_picture_does_not_depend_on_where_the_agent_looked_before():
    level, chance = generated(1, 160), random.Random(0)
    agent, kept = level.body(), Canvas(level, 30, 21)
    for _ in range(25):
        agent.x, agent.y, agent.z = chance.uniform(-90, 90), chance.uniform(55, 90), chance.uniform(-90, 90)
        agent.yaw, agent.pitch = chance.uniform(-180, 180), chance.uniform(-90, 90)
        draw_kept(level.world, vanilla_assets(), kept.picture)
        assert np.array_equal(kept.rgb, Canvas(level, 30, 21).first_person())


def test_worlds_draw_alike_on_many_threads():
    canvases = [Canvas(generated(seed), 64, 64) for seed in range(3)]
    for canvas in canvases:
        canvas.level.body().eye_height = 1.62
    expected, looks = [canvas.first_person() for canvas in canvases], vanilla_assets()

    def keeps_alike(canvas, pixels):
        return all(
            draw_kept(canvas.level.world, looks, canvas.picture) or (canvas.rgb == pixels).all()
            for _ in range(50)
        )

    assert keeps_alike(canvases[0], expected[0])
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(keeps_alike, canvases, expected))


@pytest.mark.parametrize(
    "place", [(0.5, -300, 0.5), (0, 0, 0), (-9, -2, 10), (0.5, 500, 0.5), (900, 1, -900)]
)
def test_the_agent_may_be_anywhere(place):
    level = level_of(playground())
    level.body().x, level.body().y, level.body().z = place
    canvas = Canvas(level, 17, 17)
    for gaze in itertools.product((0, 45, 90, 180), (-90, 0, 45, 90)):
        for draw in (canvas.overview, lambda gaze: canvas.first_person(gaze=gaze)):
            draw(gaze)
            assert ((canvas.depth > 0) & (canvas.depth <= VIEW_DISTANCE)).all()


def test_drawing_changes_nothing():
    player = playground(Fill("stone", (-3, 3, -3), (3, 3, 3)), Spawn("cow", (0, 0, 3)))
    level = level_of(player)
    level.header.raining = True

    def state():
        return [
            bytes(part)
            for part in (level.world, level.entities, level.containers, level._scratch, level.blocks)
        ]

    before = state()
    assert player.env.render().shape == (270, 480, 3)
    assert player.env.render("overview", width=64, height=48).shape == (48, 64, 3)
    assert state() == before


def test_every_block_state_draws():
    level = level_of(void())
    canvas, looks, rules = Canvas(level, 48, 48), vanilla_assets(), level.rules
    room = level.blocks[:, :, 12]
    for first in range(0, rules.state_count, room.size):
        room[:] = np.arange(first, first + room.size).reshape(room.shape) % rules.state_count
        canvas.first_person()
        assert 0 < canvas.depth.min() < VIEW_DISTANCE
    unseen = {
        rules.block_of(int(s)).name[10:]
        for s in np.flatnonzero(as_array(looks.contents)[: rules.state_count] & SOLIDITY == EMPTY)
    }
    assert unseen == {
        "air", "cave_air", "void_air", "water", "bubble_column", "barrier", "light", "structure_void",
        "moving_piston",
    }  # fmt: skip


def test_every_block_and_item_shows():
    player = void(Spawn("cow", (0, 1, 1)))
    level, unseen = level_of(player), []
    canvas, drop = Canvas(level, 32, 32), level.entities[1]
    drop.type, drop.age = level.tables.item_type, 10
    for item in list(level.rules.items)[1:]:
        drop.stack.item = item.id
        canvas.first_person()
        assert canvas.depth.min() < 2, item.name
    drop.id = 0
    for block in level.rules.blocks:
        level.blocks[9, 4, 10] = block.default_state
        canvas.first_person(gaze=(0, 45))
        if canvas.depth.min() == VIEW_DISTANCE:
            unseen.append(block.name)
    assert len(unseen) == 9, unseen


def test_every_entity_type_draws_and_the_eleven_differ():
    level = level_of(void(Spawn("cow", (0, 1, 3))))
    canvas, e, pictures = Canvas(level, 64, 64), level.entities[1], {}
    for kind in level.rules.entities:
        e.type, e.living, e.width, e.height, e.yaw = kind.id, kind.living, kind.width, kind.height, 150
        pictures[kind.name[10:]] = canvas.first_person().tobytes()
        assert canvas.depth.min() < VIEW_DISTANCE or not kind.living, kind.name
    assert len({pictures[name] for name in [*ELEVEN, "player", "arrow", "marker"]}) == 14


def test_a_hurt_mob_is_red_and_a_dug_block_cracks():
    player = playground(Spawn("sheep", (0, 0, 2)), Fill("oak_planks", (-2, 1, 0)))
    calm, whole = seen(player)[0], seen(player, gaze=(90, 0))[0]
    player.do("/attack_once 2")
    assert is_red(seen(player)[0]).sum() > is_red(calm).sum() + 20
    player.attempt("/break_block -2 1 0", timeout=2)
    level_of(player).body().job.kind = DIGGING  # as in the middle of the action
    assert (seen(player, gaze=(90, 0))[0][10:22, 10:22] < whole[10:22, 10:22] * 0.6).any()


def test_night_and_caves_are_dim_but_not_black():
    day, night = playground(WALL), playground(WALL)
    level_of(night).header.day_time = 18000
    cave = playground(WALL, Fill("stone", (-9, 3, -9), (9, 14, 9)))
    bright, *dim = (seen(player)[0][MIDDLE][0] for player in (day, night, cave))
    assert all(0.3 * bright < each < 0.8 * bright for each in dim)


@pytest.mark.parametrize(
    "cover",
    [
        [],
        [Fill("bedrock", (-9, 3, -9), (9, 3, 9))],
        [Fill("oak_leaves", (-9, 2, -9), (9, 6, 9))],
        [Fill("stone", (-9, 0, -9), (9, 14, 9)), Fill("air", (0, 0, 0), (0, 1, 0))],
    ],
)
def test_the_overview_shows_the_agent(cover):
    canvas = Canvas(level_of(playground(*cover)), 96, 96)
    red, green, blue = canvas.overview().astype(int)[40:56, 40:56].transpose(2, 0, 1)
    assert ((red > 1.7 * green) & (green > 1.7 * blue)).sum() > 5  # its orange shirt


@pytest.mark.parametrize("size", [(9, 11), (65, 35), (66, 35), (131, 67)])
def test_a_picture_that_tiles_do_not_fill_is_part_of_a_wider_one(size):
    """The height sets the scale, so more columns only widen the view."""
    (width, height), level = size, level_of(playground(WALL, Spawn("cow", (1, 0, 2))))
    narrow, wide = Canvas(level, width, height), Canvas(level, width + 2, height)
    assert np.array_equal(narrow.first_person(), wide.first_person()[:, 1:-1])
    assert np.array_equal(narrow.depth, wide.depth[:, 1:-1])


@pytest.mark.parametrize("size", [(8, 8), (2048, 8), (8, 2048), (65, 33)])
def test_any_size_takes_a_hud(size):
    canvas = Canvas(level_of(playground()), *size)
    plain, with_hud = canvas.first_person(), canvas.first_person(hud=True)
    assert with_hud.shape == (size[1], size[0], 3) and with_hud.dtype == np.uint8
    assert (plain != with_hud).any() and (plain == canvas.rgb).all()


def test_bad_sizes_and_buffers_are_refused():
    player = playground()
    for size in (7, 2049, 64.0, "64", None):
        with pytest.raises(BadInputError, match="8 to 2048"):
            player.env.render(width=size)
    with pytest.raises(BadInputError, match="did you mean 'overview'"):
        player.env.render("overveiw")
    with pytest.raises(BadInputError, match="C-contiguous"):
        Canvas(level_of(player), 8, 8, np.zeros((8, 16, 3), np.uint8)[:, ::2])


def test_the_renderer_is_not_loaded_unasked():
    program = "import sys, gymcraft.cli.commands.run_episode, gymcraft.env_server.local; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "gymcraft.env_server.local" in loaded and "world.render" not in loaded and "PIL" not in loaded


def test_a_torch_lights_its_own_cave_but_not_the_next_and_a_kept_picture_follows():
    caves = Fill("stone", (-9, -1, -9), (9, 13, 9)), Fill("air", (-2, 0, -2), (2, 2, 8))
    player = playground(*caves, Fill("air", (4, 0, -2), (4, 2, 8)), Give("torch", 2, 0))
    canvas = Canvas(level_of(player), 33, 33)

    def kept():
        draw_kept(level_of(player).world, vanilla_assets(), canvas.picture)
        assert np.array_equal(canvas.rgb, seen(player)[0])
        return canvas.rgb.mean()

    dark = kept()
    player.do("/set_block 4 0 0 torch")
    assert kept() == dark
    player.do("/break_block 3 1 0", "/look_at block 0 1 8")
    through_a_hole = kept()
    player.do("/set_block 0 0 3 torch")
    assert kept() > through_a_hole > 1.02 * dark
    player.do("/break_block 0 0 3", "/break_block 4 0 0", "/look_at block 0 1 8")
    assert kept() == pytest.approx(dark, rel=0.02)


@pytest.mark.parametrize("crop", ["wheat", "carrots", "potatoes", "beetroots"])
def test_a_crop_looks_different_at_each_age(crop):
    ages = range(4 if crop == "beetroots" else 8)
    fields = [playground(), *(playground(Fill(f"{crop}[age={age}]", (0, 1, 1))) for age in ages)]
    assert len({seen(each, 65)[0].tobytes() for each in fields}) == len(fields)


def test_a_baby_is_drawn_smaller():
    empty = seen(playground(), 65)[1]
    cows = (playground(commands=[f"summon cow 0 0 4 {{Age:{age}}}"]) for age in (-100, 0))
    baby, adult = (np.count_nonzero(seen(each, 65)[1] != empty) for each in cows)
    assert adult / 6 < baby < adult / 2
