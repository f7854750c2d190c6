"""Has a real llama.cpp server, with a real model, drive `run`, `replay`, `eval` and `ask`.

uv run python checks/real_model.py MODEL.gguf [--server LLAMA_SERVER] [--only tasks|survival|assistant]

In the small tasks the score may be zero. What must hold is that every episode ends in order, and that the
server's own errors are told apart. `survival` is played with and without --grammar. With it, the model must
make a valid move in every episode, and reach an achievement in one. The assistant must hand over 64 diamonds;
a model whose chat template knows no tools needs --template with one that does.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from gymcraft.providers import ChatModel, ProviderError, find_settings
from gymcraft.providers.errors import CancelledError
from gymcraft.runs import read_trace
from gymcraft.sandbox import Sandbox

SMALL_MODEL_SETTINGS = Path(__file__).parents[1] / "examples" / "small-model.toml"
KEY = "only-for-this-check"
LIMITS = "--max-steps 4 --param max_tokens=100 --param temperature=0 --timeout 1200"


@contextmanager
def llama_server(program, model, context, template=("--chat-template", "chatml")):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = [*f"--host 127.0.0.1 --port {port} -c {context} -np 1 --api-key {KEY}".split(), *template]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen([program, "-m", model, *flags], stderr=subprocess.DEVNULL) as server:
        try:
            while True:
                assert server.poll() is None, "the server did not start"
                with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def gymcraft(line, folder, *words):
    command = [sys.executable, "-m", "gymcraft", *line.split(), *words, "--json"]
    return json.loads(subprocess.check_output(command, cwd=folder))


def check_requests(url):
    settings, story = (
        {"model": "llama.cpp:small", "base_url": url},
        [{"role": "user", "content": "Tell a long story."}],
    )
    with ChatModel(find_settings(**settings, api_key="wrong")) as model:
        try:
            sys.exit(f"a wrong key got {model.reply(story)}")
        except ProviderError as error:
            assert error.kind == "key", error
    cancel, asked = threading.Event(), []

    def stop():
        asked.append(time.monotonic())
        cancel.set()

    with ChatModel(find_settings(**settings, api_key=KEY, params={"ignore_eos": True})) as model:
        threading.Timer(2, stop).start()
        with suppress(CancelledError):
            sys.exit(f"a cancelled request got {model.reply(story, cancel=cancel)}")
        delay = time.monotonic() - asked[0]
    print(f"cancelled in {delay:.3f} s", flush=True)
    assert delay < 0.5


def check_tasks(arguments, folder):
    llm = f"--agent llm --model llama.cpp:small --api-key {KEY} {LIMITS} --base-url"
    with llama_server(arguments.server, arguments.model, 8192) as url:
        check_requests(url)
        result = gymcraft(f"run iron_mining {llm} {url} --trace run.jsonl", folder)
        print("run:", result, flush=True)
        assert result["tokens"]["cached"] > 0 and read_trace(folder / "run.jsonl").steps[0].text
        assert gymcraft("replay run.jsonl --html run.html", folder).items() >= result.items()
        sweep = gymcraft(
            f"eval iron_mining chop_tree --seeds 0-1 --skills --workers 1 --out sweep {llm} {url}", folder
        )
        print("eval:", *sweep["scores"], sep="\n", flush=True)
        assert sweep["episodes"] == 4 and not any("error" in each["reasons"] for each in sweep["scores"])
    with llama_server(arguments.server, arguments.model, 512) as url:
        assert gymcraft(f"run iron_mining {llm} {url}", folder)["reason"] == "context_overflow"


def check_survival(arguments, folder):
    limits = f"--seeds {arguments.seeds} --max-tokens {arguments.max_tokens} --workers 1 --timeout 1200"
    sampling = f"--param max_tokens=200 --param temperature={arguments.temperature} --param seed=1"
    prompt = ["--task", arguments.task] if arguments.task else []
    with llama_server(arguments.server, arguments.model, 8192, template=()) as url:
        llm = f"--model llama.cpp:small --api-key {KEY} --base-url {url} {sampling}"
        for out, flag in (("free", ""), ("grammar", "--grammar")):
            sweep = gymcraft(
                f"eval survival --tier {arguments.tier} {limits} {llm} {flag} --out {out}", folder, *prompt
            )
            [score] = sweep["scores"]
            lines = (folder / out / "results.jsonl").read_text("utf-8").splitlines()
            rows = list(map(json.loads, lines))
            replies, invalid = (sum(row[name] for row in rows) for name in ("replies", "invalid_replies"))
            print(f"{out}: {replies - invalid} of {replies} replies valid, score {score['score']:.2f}")
            print(f"  achievements {score['milestones']}, endings {score['reasons']}", flush=True)
            assert not sweep["unfinished"] and "error" not in score["reasons"]
    assert all(row["replies"] > row["invalid_replies"] for row in rows), "an episode had no valid move"
    assert score["score"] > 0, "the model reached no achievement"


def check_assistant(arguments, folder):
    os.environ["GYMCRAFT_HOME"] = str(folder)
    shutil.copy(SMALL_MODEL_SETTINGS, folder / "settings.toml")
    template = ("--chat-template-file", arguments.template) if arguments.template else ()
    with (
        llama_server(arguments.server, arguments.model, 8192, template) as url,
        Sandbox(folder / "server", port=0, size=64) as box,
    ):
        answer = gymcraft(f"ask give me 64 diamonds --server server --base-url {url} --api-key {KEY}", folder)
        diamonds = box.run("clear Steve diamond 0").result
    print("ask:", answer, f"Steve has {diamonds} diamonds", flush=True)
    assert diamonds == 64


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--server", default="llama-server")
    parser.add_argument("--template", help="a Jinja chat template with tools, for the assistant")
    parser.add_argument("--only", choices=["tasks", "survival", "assistant"])
    parser.add_argument("--tier", default="assisted", help="for survival, as are the next four")
    parser.add_argument("--task", help="a prompt in place of the task's own")
    parser.add_argument("--seeds", default="0-3")
    parser.add_argument("--max-tokens", type=int, default=3000, help="for an episode")
    parser.add_argument("--temperature", type=float, default=0.8)
    parser.add_argument("--out", help="a folder to keep the traces and the report in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(arguments.out or scratch).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        checks = {"assistant": check_assistant, "tasks": check_tasks, "survival": check_survival}
        for name, check in checks.items():
            if arguments.only in (None, name):
                check(arguments, folder)
    print("ok")


if __name__ == "__main__":
    main()
