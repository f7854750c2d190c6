"""The manual's links lead somewhere, and its examples and commands run, page by page and in order."""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack, contextmanager
from pathlib import Path

import gymnasium
import pytest
from support.chat_server import KEY, chat_server, forget_settings
from support.lan_world import single_player_sandbox
from support.terminal import PROGRAM
from support.world_files import structure_file

import gymcraft
from gymcraft import cli
from gymcraft.cli import demos
from gymcraft.env_server.server import EnvServer
from gymcraft.sandbox import Sandbox

PROJECT = Path(__file__).parents[1]
PAGES = {page.name: page for page in (*PROJECT.glob("README*.md"), *sorted(PROJECT.glob("docs/*.md")))}
EXTRAS = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]

# These need PyTorch, Ray or downloaded models, so long checks run them.
NEEDS_MORE = re.compile("stable_baselines3|--ray|piper-tts|from trl |trl_grpo|inspect eval|llama-server")
UNTIL_CTRL_C = re.compile(r"gymcraft (serve|sandbox|assist)|--watch|--agent remote")


def blocks_of(page):
    pattern = r"^(?:<!-- file: (\S+) -->\n)?(`{3,})(\w+)\n(.*?)^\2$"
    return [
        (file, kind, text)
        for file, _, kind, text in re.findall(pattern, page.read_text("utf-8"), re.M | re.S)
    ]


def test_links_lead_to_files_and_headings_and_the_index_to_every_page():
    for page in PAGES.values():
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in slugs, (page.name, path, anchor)
        parent = "index.md" if page.parent.name == "docs" and page.name != "index.md" else "README.md"
        assert page.name == "README.md" or f"{page.name})" in PAGES[parent].read_text("utf-8")
        for path in re.findall(
            r"\b(?:checks|benchmarks|scripts|examples|tests)/[\w/-]+\.\w+", page.read_text("utf-8")
        ):
            assert (PROJECT / path).exists(), (page.name, path)


def run(words):
    with pytest.raises(SystemExit) as stop:
        (demos.main if words[0] == "gymcraft-demo" else cli.main)(words[1:])
    assert stop.value.code == 0, words


def start_and_stop(words):
    """It is ready once it has named its address."""
    port = "--java-port" if "remote" in words else "--port"
    with subprocess.Popen(
        [*PROGRAM, *words[1:], port, "0"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        is_ready = any(re.search(rb"127\.0\.0\.1:\d+", line) for line in process.stdout)
        process.kill()
    assert is_ready, words


@contextmanager
def things_named_in(text, model):
    """What a page takes the reader to have. Gives the words to put in place of the page's."""
    swaps = {}
    shutil.copytree(PROJECT / "examples", "examples")
    structure_file(Path("hut.nbt"), (1, 1, 1), {(0, 0, 0): "oak_planks"})
    with ExitStack() as stack:
        if "--server" in text:
            folder = stack.enter_context(Sandbox("server", port=0, seed=1, size=64)).folder
            swaps |= {"--server my-server": "--server server", "path/to/server": folder.name}
        if "--game" in text:  # no test may find a real game
            stack.enter_context(single_player_sandbox(Path("game")))
            swaps |= {"--game": "--server game"}
        if "My World" in text:
            with Sandbox("saves", port=0, seed=1, size=128, realtime=False):
                pass
            Path("saves/world").rename("saves/My World")
        if "UUID" in text:
            server = stack.enter_context(
                EnvServer(["parkour_mob" if "ENTITY_UUID" in text else "iron_mining"], port=0)
            )
            swaps |= {"(ENTITY_)?UUID": server.envs[0].uuid, "localhost:50051": server.address}
        if "run.jsonl" in text:
            run(["gymcraft", "run", "obtain", "--max-steps", "41", "--trace", "run.jsonl", "--json"])
        # No service but the scripted one is ever called.
        yield swaps | {
            r"--(seeds|split) \S+": "--seeds 0-0 --workers 1",
            r"--base-url \S+": "",
            r"--java-port \d+": "--java-port 0",
            "--model ": f"--base-url {model.url} --model ",
        }


def obey(line, swaps):
    for extra in re.findall(r"\.\[(\w+)\]|--extra (\w+)", line):
        assert "".join(extra) in EXTRAS, line
    for old, new in swaps.items():
        line = re.sub(old, new, line)
    words = shlex.split(line.removeprefix("uv run "), comments=True)
    if not words or not words[0].startswith("gymcraft"):
        assert not words or re.match(r"pip install|uv run .*(python|pytest)", line), line
    elif UNTIL_CTRL_C.search(shlex.join(words)):
        start_and_stop(words)
    else:
        run(words + ["--episodes", "3"] * (words[1] == "parkour"))


@pytest.mark.parametrize(
    "name", [name for name, page in PAGES.items() if re.search("```(sh|python)", page.read_text("utf-8"))]
)
def test_the_examples_and_commands_run(name, tmp_path, monkeypatch):
    forget_settings(monkeypatch, tmp_path)
    blocks = [
        block
        for block in blocks_of(PAGES[name])
        if block[1] in ("sh", "python") and not NEEDS_MORE.search(block[2])
    ]
    names = {}
    with (
        chat_server(lambda _: "```gymcraft-action\n/done\n```") as model,
        things_named_in("".join(text for *_, text in blocks), model) as swaps,
    ):
        for variable, value in {"BASE_URL": model.url, "API_KEY": KEY, "MODEL": "scripted"}.items():
            monkeypatch.setenv(f"LLM_{variable}", value)
        for file, kind, text in blocks:
            if file:
                Path(file).write_text(text, "utf-8")
            elif kind == "python":
                exec(text, names)
            else:
                for line in text.replace("\\\n", " ").splitlines():
                    monkeypatch.setattr(sys, "stdin", io.StringIO())
                    obey(line, swaps)
    for thing in names.values():
        if isinstance(thing, gymnasium.Env | gymnasium.vector.VectorEnv):
            thing.close()


REGISTRATIONS = {
    "tasks/registry.py": ("_OURS = (", '_OURS = ("mine_gold",'),
    "commands/vanilla/__init__.py": ("    loot,", "    loot, random,"),
    "assistant/tools/__init__.py": ("recipes,", "recipes, seeds,"),
}
TRY_THEM = """
from gymcraft.assistant.tools import TOOLS
from gymcraft.sandbox import Sandbox
from gymcraft.tasks import check_task

assert check_task("mine_gold") == [] and "get_seed" in TOOLS
with Sandbox("server", port=0, seed=77, size=64, realtime=False) as box:
    assert box.run("random value 5..6").reply in ("Randomized value: 5", "Randomized value: 6")
    from gymcraft.cli import main

    main(["tool", "get_seed", "--server", "server"])
"""


def test_a_task_a_command_and_a_tool_each_take_one_file_and_one_registration(tmp_path):
    package = tmp_path / "gymcraft"
    shutil.copytree(Path(gymcraft.__file__).parent, package)
    for file, _, text in blocks_of(PAGES["contributing.md"]):
        if file:
            (package / file).write_text(text, "utf-8")
    for file, (old, new) in REGISTRATIONS.items():
        (package / file).write_text((package / file).read_text("utf-8").replace(old, new), "utf-8")
    settings = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", TRY_THEM], cwd=tmp_path, env=settings, capture_output=True)
    assert b"Seed: [77]" in done.stdout, done.stderr.decode(errors="replace")
