"""64 clients at once on one `gymcraft serve`: some are killed in mid-step, and some send nonsense.

    python checks/many_clients.py [--clients 8]

Each is a process. The steady ones play the same episodes over and over until the others are done, and
every observation, reward and info must be that of a quiet run on another server. So must be those of whoever
takes over a killed client's environment. Each piece of nonsense must get the answer that is due,
and in the end the server must hold no connection.
"""

import argparse
import contextlib
import hashlib
import math
import multiprocessing
import queue
import random
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import grpc
import psutil
from _measuring import MIB, conclude, print_table, serving, within

import gymcraft
from gymcraft.agents import Game, Planner, RandomAgent
from gymcraft.agents.body import action
from gymcraft.gym.action.action_pb2 import ProtoMcAction
from gymcraft.gym.rpc import env_service_pb2 as rpc
from gymcraft.type_info import ACTION_MOVE_TO, ACTION_NOOP, ACTION_SEND_CHAT, OBS_CHAT

TASKS = ("iron_mining", "chop_tree", "fight", "simple_mob")
VICTIMS_TASK = "simple_mob"
MOST_STEPS = 40  # of an episode
STALLED_CALLS, STALLED_SECONDS = 200, 2.0
PATIENCE = 120  # seconds
SERVICE = "/gymcraft.gym.rpc.GymEnvService/"


def played(env: gymcraft.GymCraftEnv) -> tuple[str, int]:
    """A digest of all that two episodes show, and their steps. The UUID chooses the seed."""
    digest, steps, seed = hashlib.sha256(), 0, int(env.entity_uuid[:6], 16)
    for agent in (Planner(), RandomAgent(seed)):
        game = Game(env, *env.reset(seed=seed))
        for _ in islice(agent(game), MOST_STEPS):
            for _, message in sorted(game.observation.items()):
                digest.update(message.SerializeToString(deterministic=True))
            digest.update(repr((game.reward, game.terminated, game.truncated, str(game.info))).encode())
            if game.is_over:
                break
        steps += game.steps
    return digest.hexdigest(), steps


def steady(env: gymcraft.GymCraftEnv, is_over: Callable[[], bool]) -> list[tuple[str, int]]:
    rounds = [played(env)]
    while not is_over():
        time.sleep(1)  # idle at times, when only its connection shows that the session is in use
        rounds.append(played(env))
    return rounds


def victim(env: gymcraft.GymCraftEnv, _: object) -> None:
    """Long steps, whose chat shows afterwards whether the last was cut short."""
    walks = [action(ACTION_MOVE_TO, x=0.5, y=64, z=z, stop_distance=1) for z in (-8, 2)] * 500
    first, last = (action(ACTION_SEND_CHAT, message=word) for word in ("begun", "ended"))
    while True:
        env.step({"actions": [first, *walks, last]})


def nonsense(session: str, held: str, dice: random.Random) -> Iterator[tuple[str, bytes, str]]:
    """A method, a request, and the status that is due; for a step that is answered, that of its batch."""

    def step(*actions: Any, session: str = session, timeout: float = 0) -> bytes:
        packed = [gymcraft.make_action(each) if isinstance(each, dict) else each for each in actions]
        return rpc.StepRequest(
            session_id=session, actions=packed, timeout_seconds=timeout
        ).SerializeToString()

    def connect(uuid: str) -> bytes:
        return rpc.ConnectRequest(entity_uuid=uuid).SerializeToString()

    def reset(options: str) -> bytes:
        return rpc.ResetRequest(session_id=session, options=options).SerializeToString()

    noop, junk = action(ACTION_NOOP), b"\xff" * 11 + dice.randbytes(dice.randrange(5000))
    yield from ((method, junk, "INTERNAL") for method in ("Connect", "Reset", "Step", "CloseSession"))
    yield "Explode", junk, "UNIMPLEMENTED"
    yield "Connect", connect(held), "ALREADY_EXISTS"
    yield "Connect", connect("你" * 1_000_000), "INVALID_ARGUMENT"
    yield "Connect", connect(f"{dice.getrandbits(128):032x}"), "NOT_FOUND"
    yield from (("Step", step(noop, session=wrong), "NOT_FOUND") for wrong in ("", held, "x" * 1_000_000))
    yield "Step", bytes(4 * MIB + 1), "RESOURCE_EXHAUSTED"
    yield "Reset", reset("[" * 1_000_000), "UNKNOWN"
    yield "Reset", reset('{"max_steps": ' + "9" * 100_000 + "}"), "UNKNOWN"
    for options in (
        '{"entity_type": "' + "你" * 1_000_000 + '"}',
        '{"entity_type": "\\ud800"}',
        '{"allow_multiple_actions": NaN}',
        '{"commands": ["' + "{" * 1_000_000 + '"]}',
        '{"commands": ["say \\ud800"]}',
        '{"commands": ["give @s \\ud800"]}',
        '{"commands": ["fill -30000000 0 0 30000000 64 0 lava"]}',
    ):
        yield "Reset", reset(options), "INVALID_ARGUMENT"
    yield "Reset", reset("{}"), "OK"
    yield "Step", step(*[ProtoMcAction()] * 20_000), "FAILED"
    yield "Step", step(ProtoMcAction(component_id="x" * 1_000_000, payload={"value": junk})), "FAILED"
    yield "Step", step(action(ACTION_MOVE_TO, x=math.nan, y=math.inf, z=-1e300)), "FAILED"
    yield "Step", step(noop, noop, timeout=1e-30), "FAILED"
    yield from (("Step", step(noop, timeout=seconds), "COMPLETED") for seconds in (math.nan, math.inf, -1))


def answer(channel: grpc.Channel, method: str, request: bytes) -> str:
    try:
        response = channel.unary_unary(SERVICE + method)(request, timeout=PATIENCE)
    except grpc.RpcError as error:
        return "a crash" if "Exception calling application" in error.details() else error.code().name
    return (
        rpc.StepResponse.FromString(response).observation.header.last_action_status
        if method == "Step"
        else "OK"
    )


def vandal(env: gymcraft.GymCraftEnv, held: list[str]) -> list[str]:
    """For each piece of nonsense, what was wrong with the answer."""
    dice, wrong = random.Random(env.entity_uuid), []
    for method, request, due in [
        each for _ in range(3) for each in nonsense(env.session_id, dice.choice(held), dice)
    ]:
        got = answer(env.channel, method, request)
        wrong.append(f"{method} {request[38:80]!r} got {got}, not {due}" * (got != due))
    host, _, port = env.address.rpartition(":")
    for opening in (b"", b"GET / HTTP/1.1\r\n\r\n", b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"):
        with socket.create_connection((host, int(port))) as raw, contextlib.suppress(ConnectionError):
            raw.sendall(opening + dice.randbytes(100_000))
    return wrong


def staller(env: gymcraft.GymCraftEnv, _: object) -> list[str]:
    """Begins calls and never sends their requests. Another connection must be answered meanwhile."""
    never = threading.Event()
    begin = env.channel.stream_unary(SERVICE + "Step")
    calls = [begin.future(iter(never.wait, True)) for _ in range(STALLED_CALLS)]
    time.sleep(STALLED_SECONDS)
    with grpc.insecure_channel(env.address, [("grpc.enable_http_proxy", 0)]) as other:
        got = answer(other, "Step", b"")
    for call in calls:
        call.cancel()
    never.set()
    return [f"beside stalled calls, a step got {got}" * (got != "NOT_FOUND")]


def client(role: Callable[..., Any], uuid: str, address: str, held: list[str], signals: Any) -> None:
    everyone, over, reports = signals
    try:
        deadlines = gymcraft.Deadlines(connect=PATIENCE, step=PATIENCE, reset=PATIENCE)
        with gymcraft.GymCraftEnv(uuid, address, deadlines=deadlines) as env:
            everyone.wait(3 * PATIENCE)
            reports.put((uuid, role(env, over.is_set if role is steady else held)))
    except Exception as error:
        reports.put((uuid, f"{role.__name__}: {error!r}"))


def take_over(uuid: str, address: str) -> gymcraft.GymCraftEnv:
    for _ in range(100):  # the system may take a moment to close a dead client's connection
        with contextlib.suppress(gymcraft.ServerError):
            return gymcraft.GymCraftEnv(uuid, address)
        time.sleep(0.05)
    return gymcraft.GymCraftEnv(uuid, address)


def cast(envs: list[dict]) -> dict[str, Callable[..., Any]]:
    """An eighth are killed, and an eighth misbehave."""
    eighth = len(envs) // 8
    roles = dict.fromkeys([each["uuid"] for each in envs if each["task"] == VICTIMS_TASK][:eighth], victim)
    others = [each["uuid"] for each in envs if each["uuid"] not in roles]
    random.Random(0).shuffle(others)
    rough = [staller, *[vandal] * max(1, eighth - 1)]
    return roles | dict(zip(others, rough + [steady] * len(others), strict=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clients", type=int, default=64, choices=range(8, 65, 8))
    arguments = (*TASKS, "--copies", str(parser.parse_args().clients // len(TASKS)))
    with serving(*arguments) as (_, address, envs):
        roles, quiet = cast(envs), {}
        for uuid in (uuid for uuid, role in roles.items() if role in (steady, victim)):
            with gymcraft.GymCraftEnv(uuid, address) as env:
                quiet[uuid] = played(env)
    assert len(set(quiet.values())) == len(quiet), "the digests do not tell episodes apart"

    held, spawn = (
        [uuid for uuid, role in roles.items() if role is steady],
        multiprocessing.get_context("spawn"),
    )
    everyone, over, reports = signals = spawn.Barrier(len(roles) + 1), spawn.Event(), spawn.Queue()
    counts, problems, dice = Counter[str](), [], random.Random(0)

    def compare(uuid: str, rounds: list[tuple[str, int]], who: str) -> None:
        for each in rounds:
            counts.update({who: 1, f"{who} equal": each == quiet[uuid], f"{who} steps": each[1]})
            problems.extend([f"{uuid} differs from the quiet run"] * (each != quiet[uuid]))

    def hear(count: int) -> None:
        for _ in range(count):
            try:
                uuid, report = reports.get(timeout=2 * PATIENCE)
            except queue.Empty:
                conclude([*problems, "a client hangs"])
            if isinstance(report, str):
                problems.append(report)
            elif roles[uuid] is steady:
                compare(uuid, report, "steady")
            else:
                counts.update(nonsense=len(report), answered=report.count(""))
                problems.extend(filter(None, report))

    with serving(*arguments) as (server, address, _), contextlib.ExitStack() as running:
        processes = {
            uuid: spawn.Process(target=client, args=(role, uuid, address, held, signals))
            for uuid, role in roles.items()
        }
        for process in processes.values():
            process.start()
            running.callback(process.join)
            running.callback(process.kill)
        everyone.wait(3 * PATIENCE)
        began, victims = time.monotonic(), [uuid for uuid, role in roles.items() if role is victim]
        for uuid in victims:
            time.sleep(dice.uniform(0.5, 1.5))
            processes[uuid].kill()
            processes[uuid].join()
            with take_over(uuid, address) as env:
                chat = env.step({"actions": []})[0][OBS_CHAT].messages
                counts["cut short"] += bool(chat) and chat[-1].content == "begun"
                compare(uuid, [played(env)], "heir")
        hear(len(roles) - len(held) - len(victims))
        over.set()
        hear(len(held))
        sockets = psutil.Process(server.pid).net_connections
        if not within(30, lambda: all(each.status == psutil.CONN_LISTEN for each in sockets())):
            problems.append(f"the server still has {len(sockets())} sockets")
        seconds, memory = time.monotonic() - began, psutil.Process(server.pid).memory_info().rss / MIB
    problems += ["no client was killed in mid-step"] * (not counts["cut short"])
    print_table(
        ("Clients", "Did", "As it should be"),
        [
            (
                f"{len(held)} steady",
                f"{2 * counts['steady']:,} episodes, {counts['steady steps']:,} steps",
                f"{2 * counts['steady equal']:,} equal the quiet run",
            ),
            (
                f"{len(victims)} killed",
                f"{counts['cut short']} steps cut short",
                f"{counts['heir equal']} taken over, and equal to the quiet run",
            ),
            (
                f"{len(roles) - len(held) - len(victims)} rough",
                f"{counts['nonsense']} bad requests, raw bytes, {STALLED_CALLS} stalled calls",
                f"{counts['answered']} got the answer that is due",
            ),
        ],
    )
    print(f"All {len(roles)} ran together for {seconds:.0f} s. The server then held {memory:.0f} MiB.")
    conclude(list(dict.fromkeys(problems)))


if __name__ == "__main__":
    main()
