"""A sweep's results must not depend on what happens to it. Also times two workers against one.

uv run python checks/sweeps.py local
uv run --extra ray python checks/sweeps.py ray     # starts a cluster of its own on loopback; not for Windows

Ray looks for the machine's outside address even so. A network namespace keeps it off the network.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

SWEEP = "eval obtain fight --seeds 0-59 --json"
EPISODES, LEAST_GAIN = 120, 1.7


def start(out, flags):
    command = [sys.executable, "-m", "gymcraft", *SWEEP.split(), *flags.split(), "--out", out]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def finish(process):
    out, errors = process.communicate()
    assert process.returncode == 0, (out, errors)
    assert json.loads(out.splitlines()[-1])["episodes"] == EPISODES  # Ray tells of a lost node before it


def seconds(out, flags):
    started = time.perf_counter()
    finish(start(out, flags))
    return time.perf_counter() - started


def wait_for(process, out, count):
    results = out / "results.jsonl"
    while not results.exists() or results.read_bytes().count(b"\n") < count:
        assert process.poll() is None, "the sweep ended too soon"
        time.sleep(0.02)


def assert_same(out, calm):
    files = [{p.relative_to(f): p.read_bytes() for p in f.rglob("[!.]*.jsonl")} for f in (out, calm)]
    assert files[0] == files[1] and len(files[0]) == EPISODES + 1
    print(f"{out.name}: results and traces equal the undisturbed sweep's, byte for byte", flush=True)


def kill_and_resume(out, flags):
    for count in (10, 45, 80):
        wait_for(process := start(out, flags), out, count)
        workers = process.children()
        process.kill()
        process.communicate(timeout=30)
        alive = psutil.wait_procs(workers, timeout=3)[1]
        assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive), "a worker outlived its sweep"
    finish(start(out, flags))


def local(folder):
    """One, two, two, one, so that a drift in the machine's speed hits both alike."""
    times = [seconds(folder / f"timed-{at}", f"--workers {count}") for at, count in enumerate((1, 2, 2, 1))]
    one, two = (times[0] + times[3]) / 2, (times[1] + times[2]) / 2
    print(f"one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f} times as fast", flush=True)
    kill_and_resume(folder / "killed", "--workers 2")
    assert_same(folder / "killed", folder / "timed-0")
    return int(one / two < LEAST_GAIN)


@contextmanager
def ray_node(flags):
    quiet = "--block --node-ip-address 127.0.0.1 --num-gpus 0 --disable-usage-stats"
    quiet += " --object-store-memory 200000000"
    command = [Path(sys.executable).with_name("ray"), "start", *quiet.split(), *flags.split()]
    node = psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=os.environ | {"PYTHONUNBUFFERED": "1"}
    )
    try:
        said = b""
        while b"runtime started" not in said:
            said += (line := node.stdout.readline())
            assert line, f"a node of Ray did not start:\n{said.decode(errors='replace')}"
        yield node
    finally:
        kill_all(node)


def kill_all(node):
    with suppress(psutil.NoSuchProcess):
        for each in [node, *node.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


def ray(folder):
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex()  # for this cluster and its sweeps alone
    finish(start(folder / "calm", "--workers 2"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    worker, flags = f"--address 127.0.0.1:{port} --num-cpus 1", f"--ray 127.0.0.1:{port}"
    with ray_node(f"--head --port {port} --num-cpus 0 --include-dashboard false"), ray_node(worker) as first:
        one = seconds(folder / "one-node", flags)
        with ray_node(worker) as second:
            two = seconds(folder / "two-nodes", flags)
            print(f"one node {one:.1f} s, two {two:.1f} s: {one / two:.2f} times as fast", flush=True)
            wait_for(process := start(out := folder / "lost-workers", flags), out, 20)
            while not (
                busy := [each for each in first.children(recursive=True) if "play_job" in each.name()]
            ):
                assert process.poll() is None, "no worker was found at work"
            busy[0].kill()
            wait_for(process, out, 60)
            kill_all(second)
            finish(process)
            assert_same(out, folder / "calm")
        with ray_node(worker):
            kill_and_resume(folder / "killed", flags)
            assert_same(folder / "killed", folder / "calm")


if __name__ == "__main__":
    if sys.argv[1:] not in (["local"], ["ray"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit({"local": local, "ray": ray}[sys.argv[1]](Path(scratch)))
