import json

import numpy as np
import pytest
from PIL import Image, ImageSequence

import gymcraft
from gymcraft.agents import Planner
from gymcraft.cli import main
from gymcraft.runs import Setup, play
from gymcraft.runs.camera import TICKS_PER_FRAME, EpisodeCamera, Recording
from gymcraft.runs.gif import GifWriter
from gymcraft.tasks.registry import find_task


def frames_of(path):
    with Image.open(path) as gif:
        return [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["run", "iron_mining", "--json", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


@pytest.mark.parametrize("name", ["iron_mining", "obtain_diamond"])
def test_filming_changes_nothing(name, tmp_path):
    task, setup = find_task(name), Setup(name, seed=3, max_steps=30)
    camera, plain = EpisodeCamera(task), gymcraft.make(task)
    film = Recording(camera, GifWriter(tmp_path / "a.gif", 12))
    filmed_records, plain_records = [], []
    play(camera.env, Planner(), setup, camera, film, filmed_records.append)
    play(plain, Planner(), setup, plain_records.append)
    assert filmed_records == plain_records
    assert camera.env.snapshot() == plain.snapshot()
    assert 6 <= len(frames_of(tmp_path / "a.gif")) <= 12


def test_frames_are_taken_during_long_actions(capsys, tmp_path):
    code, out, _ = run(capsys, "--gif", tmp_path / "挖矿.GIF", "--gif-view", "Eyes", "--max-steps", 5)
    result, frames = json.loads(out), frames_of(tmp_path / "挖矿.GIF")
    assert code == 0 and frames[0].shape == (290, 480, 3)
    assert result["steps"] * 2 < len(frames) <= result["ticks"] // TICKS_PER_FRAME + 2
    assert [path.name for path in tmp_path.iterdir()] == ["挖矿.GIF"]


def test_a_long_film_is_thinned_evenly(tmp_path):
    gif, moment = GifWriter(tmp_path / "a.gif", 8), 0
    while moment < 250:
        pixels = np.zeros((8, 256, 3), np.uint8)
        pixels[:, moment] = 255
        gif.add(pixels)
        gif.caption("第一行\n" * 500)
        moment += gif.stride
    gif.write()
    assert [frame[0, :, 0].argmax() for frame in frames_of(tmp_path / "a.gif")] == list(range(0, 250, 32))


def test_ctrl_c_keeps_the_film(tmp_path):
    def impatient(game):
        raise KeyboardInterrupt
        yield

    film = Recording(camera := EpisodeCamera(find_task("iron_mining")), GifWriter(tmp_path / "a.gif"))
    with pytest.raises(KeyboardInterrupt):
        play(camera.env, impatient, Setup("iron_mining"), camera, film)
    assert frames_of(tmp_path / "a.gif")[0].shape == (220, 640, 3)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--gif nowhere/a.gif", "no folder nowhere"),
        ("--gif .", "is a folder"),
        ("--gif notes.txt", "is not a GIF"),
        ("--gif a.gif --connect 1234", "--connect"),
        ("--gif a.gif --trace ./a.gif", "same file"),
        ("--gif a.gif --gif-view eye", "did you mean 'eyes'"),
        ("--gif-view eyes", "needs --gif"),
    ],
)
def test_a_wrong_request_is_refused_and_nothing_is_lost(flags, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    code, out, error = run(capsys, *flags.split())
    assert (code, out) == (2, "") and cause in error
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]
