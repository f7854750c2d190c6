"""Installs the project as a user would, in several ways, and runs an agent, the vector env and the page.

uv run python checks/installs.py [CASE ...] [--oldest PYTHON] [--newest PYTHON] [--tests [PATH ...]]

  contents  The sdist, and the wheel that is built from it, hold the tracked files and no others.
  wheel     The wheel, on the oldest Python. Extras are missing, and must say how to get them.
  git       The last commit by its git URL, on the newest Python.
  lowest    The wheel with the lowest declared version of each dependency. `--tests` runs pytest there too.

Each install is read-only and starts with an empty cache. It, the working folder, the home and the cache have
spaces and Chinese in their paths. Its first command is started three times at once.
"""

import argparse
import io
import json
import os
import re
import stat
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from PIL import Image
from websockets.sync.client import connect

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT / "tests"))
from support.assisting import obliging  # noqa: E402
from support.chat_server import KEY, SETTINGS, chat_server, dead_address  # noqa: E402

CASES = ("contents", "wheel", "git", "lowest")
PATIENCE = 1200  # seconds, for a first compile on a busy machine
# Root may write anywhere, unless it gives that up.
AS_A_USER = (
    ["setpriv", "--bounding-set=-dac_override"] if sys.platform == "linux" and os.geteuid() == 0 else []
)
VECTOR_ENV = """
import gymnasium, gymcraft
envs = gymnasium.make_vec("gymcraft/IronMining-v0", num_envs=8)
first = envs.reset(seed=0)[0]["self"].copy()
envs.action_space.seed(0)
for _ in range(100):
    observations = envs.step(envs.action_space.sample())[0]
assert observations in envs.observation_space and (observations["self"] != first).any()
envs.close()
"""


def uv(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], cwd=PROJECT, check=True)


def tracked(*paths: str) -> set[str]:
    listing = subprocess.check_output(["git", "ls-files", "-z", *paths], cwd=PROJECT, encoding="utf-8")
    return set(filter(None, listing.split("\0")))


def same_files(what: str, found: set[str], wanted: set[str]) -> None:
    assert found == wanted, f"{what} lacks {sorted(wanted - found)} and has {sorted(found - wanted)} besides"


def check_contents(sdist: Path, wheel: Path) -> None:
    with tarfile.open(sdist) as archive:
        found = {name.partition("/")[2] for name in archive.getnames()}
    wanted = {name for name in tracked() if not name.startswith(".")}
    same_files("the sdist", found, {*wanted, ".gitignore", "PKG-INFO"})
    with zipfile.ZipFile(wheel) as archive:
        found = {re.sub(r"^[^/]+\.dist-info/", "", name) for name in archive.namelist()}
    wanted = {name.removeprefix("src/") for name in tracked("src")}
    notes = {"METADATA", "RECORD", "WHEEL", "entry_points.txt", "licenses/LICENSE", "licenses/NOTICE"}
    same_files("the wheel", found, wanted | notes)
    print(f"contents: sdist {sdist.stat().st_size / 1e6:.1f} MB, wheel {wheel.stat().st_size / 1e6:.1f} MB")


def files_of(folder: Path) -> dict[Path, os.stat_result]:
    return {path: path.lstat() for path in [folder, *folder.rglob("*")] if not path.is_symlink()}


def megabytes(folder: Path) -> str:
    return f"{sum(each.st_size for each in files_of(folder).values()) / 1e6:.0f} MB"


class Install:
    """An environment, and a user who has nothing else: no settings, no cache and no way into the checkout."""

    def __init__(self, folder: Path, python: str, *wanted: str | Path) -> None:
        self.venv, self.work, self.cache = folder / "安装 位置", folder / "工作 目录", folder / "缓 存"
        self.programs = self.venv / ("Scripts" if sys.platform == "win32" else "bin")
        uv("venv", "--no-project", "--python", python, self.venv)
        self.add(*wanted)
        self.work.mkdir()
        foreign = (*SETTINGS, "RCON_PASSWORD", "PYTHONPATH", "VIRTUAL_ENV")
        self.variables = {name: value for name, value in os.environ.items() if name not in foreign} | {
            "GYMCRAFT_HOME": str(folder / "我的 家"),
            "GYMCRAFT_CACHE": str(self.cache),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "NO_PROXY": "127.0.0.1",
        }

    def add(self, *wanted: str | Path) -> None:
        # Copied, or making a file read-only would do the same to uv's cache.
        uv("pip", "install", "--python", self.venv, "--link-mode=copy", "--compile-bytecode", *wanted)

    def start(self, program: str, *arguments: str) -> subprocess.Popen[bytes]:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*AS_A_USER, self.programs / program, *arguments]
        return subprocess.Popen(command, cwd=self.work, env=self.variables, **pipes)

    def output(self, program: str, *arguments: str) -> str:
        return output_of(self.start(program, *arguments))

    def refusal(self, program: str, *arguments: str) -> str:
        process = self.start(program, *arguments)
        errors = process.communicate(timeout=PATIENCE)[1].decode(errors="replace")
        assert process.returncode, f"{arguments} did not fail"
        return errors

    @contextmanager
    def read_only(self) -> Iterator[None]:
        before = files_of(self.venv)
        for path, status in before.items():
            path.chmod(status.st_mode & ~0o222)
        try:
            if sys.platform != "win32":  # which lets anyone add to a read-only folder
                probe = "import sys; open(sys.prefix + '/probe', 'w')"
                assert "PermissionError" in self.refusal("python", "-c", probe)
            yield
            assert files_of(self.venv).keys() == before.keys(), "files were added to the install"
        finally:
            for path, status in before.items():
                path.chmod(stat.S_IMODE(status.st_mode))


def output_of(process: subprocess.Popen[bytes]) -> str:
    try:
        out, errors = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    assert process.returncode == 0, f"{process.args} failed:\n{errors.decode(errors='replace')}"
    others = [line for line in errors.splitlines() if not line.startswith(b"Compiling the engine")]
    assert not others, f"{process.args} complained: {others}"
    return out.decode()


def mine_iron(install: Install) -> None:
    command = ("gymcraft", "run", "iron_mining", "--json")
    results = [output_of(each) for each in [install.start(*command) for _ in range(3)]]
    compiled = {path: path.stat().st_mtime_ns for path in install.cache.iterdir()}
    results.append(install.output(*command, "--trace", "记 录.jsonl"))
    assert compiled == {path: path.stat().st_mtime_ns for path in install.cache.iterdir()}, "compiled again"
    assert all(each["success"] and each["reward"] == 16 for each in map(json.loads, results)), results
    install.output("gymcraft", "replay", "记 录.jsonl", "--html", "回 放.html")


def step_vector_env(install: Install) -> None:
    install.output("python", "-c", VECTOR_ENV)


def use_page(install: Install) -> None:
    with chat_server(obliging, "vllm") as model:
        flags = f"--json --port 0 --model vllm:small --base-url {model.url} --api-key {KEY}"
        with install.start("gymcraft", "assist", *flags.split()) as process:
            try:
                line = process.stdout.readline()
                assert line, process.stderr.read().decode(errors="replace")
                visit(json.loads(line)["url"])
            finally:
                process.kill()


def visit(url: str) -> None:
    _, host, _, token, _ = urlsplit(url)
    with httpx.Client(base_url=f"http://{host}", params=token, trust_env=False, timeout=PATIENCE) as web:
        assert b"/static/main.js" in web.get("/").content
        for name in tracked("src/gymcraft/web/static"):
            assert web.get(f"/static/{Path(name).name}").raise_for_status().content, name
        with connect(f"ws://{host}/chat?{token}", proxy=None) as chat:
            web.post("/api/ask", json={"text": "run give @s diamond 3"}).raise_for_status()
            while "Result: " not in (news := chat.recv(PATIENCE)) or '"entries"' not in news:
                assert '"error"' not in news, news
            assert "Gave 3 [Diamond] to Steve" in news, news
        with connect(f"ws://{host}/view?{token}", proxy=None) as view:
            view.send(json.dumps({"want": [320, 180]}))
            while isinstance(frame := view.recv(PATIENCE), str):
                pass
            assert Image.open(io.BytesIO(frame)).entropy() > 3, "the view is blank"


def miss_extras(install: Install) -> None:
    with dead_address() as address:
        refusals = {
            "mcp": install.refusal("gymcraft", "mcp"),
            "ray": install.refusal(
                "gymcraft", *f"eval iron_mining --seeds 0 --out out --ray {address}".split()
            ),
            "sb3": install.refusal("python", "-c", "import gymcraft.arrays.sb3"),
        }
    for extra, refusal in refusals.items():
        assert f'pip install ".[{extra}]"' in refusal.splitlines()[-1], refusal


def check_install(case: str, install: Install) -> None:
    python = install.output("python", "-V").strip()
    print(f"{case}: {python}, {megabytes(install.venv)} installed", flush=True)
    with install.read_only():
        for job in (mine_iron, step_vector_env, use_page, *[miss_extras] * (case == "wheel")):
            began = time.monotonic()
            job(install)
            print(f"  {job.__name__}: {time.monotonic() - began:.0f} s", flush=True)
    print(f"  cache: {megabytes(install.cache)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="by default, all")
    parser.add_argument(
        "--oldest", default="3.11", metavar="PYTHON", help="a version for uv to find, or a path"
    )
    parser.add_argument("--newest", default="3.13", metavar="PYTHON")
    parser.add_argument("--tests", nargs="*", metavar="PATH", help="by default, the whole suite")
    flags = parser.parse_args()
    if unknown := set(flags.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        uv("build", "--out-dir", folder)  # the sdist, and from that the wheel
        (sdist,), (wheel,) = folder.glob("*.tar.gz"), folder.glob("*.whl")
        # Asked for by name, or uv would take the newest of the wheel's dependencies.
        lowest = ("--resolution=lowest-direct", "--requirements=pyproject.toml", wheel)
        ways = {
            "wheel": (flags.oldest, wheel),
            "git": (flags.newest, f"git+{PROJECT.as_uri()}"),
            "lowest": (flags.oldest, *lowest),
        }
        for case in flags.cases or CASES:
            if case == "contents":
                check_contents(sdist, wheel)
                continue
            check_install(case, install := Install(folder / case, *ways[case]))
            if case == "lowest" and flags.tests is not None:
                install.add(*lowest, "--group=test")
                pytest = [install.programs / "python", "-m", "pytest", "-q", *flags.tests]
                subprocess.run(pytest, cwd=PROJECT, env=install.variables, check=True)


if __name__ == "__main__":
    main()
