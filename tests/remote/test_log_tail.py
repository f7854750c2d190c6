import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.game_data import sample

from gymcraft.remote.folder.log import MAX_LINE_BYTES, MAX_READ_BYTES, LogTail, chat_in
from gymcraft.remote.interfaces import PlayerChat

HEAD = "[12:00:00] [Server thread/INFO]: "
PLUGIN = r"\[.*\] (?P<name>\w+) >> (?P<text>.*)"


class Log:
    def __init__(self, folder):
        self.path = folder / "latest.log"
        self.tail = LogTail(self.path)

    def add(self, data):
        with self.path.open("ab") as file:
            file.write(data if isinstance(data, bytes) else data.encode())

    def texts(self):
        return [line.text for line in self.tail.read()]

    def chats(self, data, pattern=""):
        self.add(data)
        return [chat for line in self.tail.read() if (chat := chat_in(line, pattern))]


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path)


def test_real_logs_give_their_chat_and_nothing_else(log):
    for name, answers in json.loads(sample("logs/chat-answers.json").read_bytes()).items():
        log.add(sample(f"logs/{name}").read_bytes())
        heard = [
            (at, chat.name, chat.text)
            for at, line in enumerate(log.tail.read(), 1)
            if (chat := chat_in(line))
        ]
        assert heard == [(each["line"], each["name"], each["text"]) for each in answers]
    assert log.chats(sample("logs/other-formats.log").read_bytes(), PLUGIN) == [PlayerChat("Steve", "1")]


@pytest.mark.parametrize(
    "line",
    [
        f"{HEAD}[Not Secure] <Steve> hi\r",
        "\ufeff[12:48:23] [Async Chat Thread - #3/INFO]: \x1b[0;37m<Steve\x1b[m> hi\x1b[m",
        "[1810月2026 15:35:36.278] [Server thread/INFO] [net.minecraft.game.MinecraftServer/]: <Steve> hi",
        "[21:03:52] [Server thread/INFO] (Minecraft) <Steve> hi",
        "[21:03:52] [Server thread/INFO] (Minecraft) [Not Secure] <Steve> hi",
        "[21:03:52] [Server thread/INFO] [minecraft/MinecraftServer]: <Steve> hi",
        "[21:03:52 INFO]: <Steve> hi",
        "[21:03:52] [Region Scheduler Thread #3/INFO]: <Steve> hi",
        "[21:03:52] [Folia Region Scheduler Thread #0/INFO]: <Steve> hi",
        "[2026-09-17 21:03:52] [INFO] <Steve> hi",
    ],
)
def test_chat_of_each_flavour(log, line):
    assert log.chats(line + "\n") == [PlayerChat("Steve", "hi")]


def test_each_line_has_its_own_encoding(log):
    said = [("给我钻石", "gbk"), ("給我鑽石", "gbk"), ("给我😀", "utf-8"), ("Grüße für café €", "cp1252")]
    data = b"".join(f"{HEAD}<A> {text}\r\n".encode(encoding) for text, encoding in said)
    assert [chat.text for chat in log.chats(data)] == [text for text, _ in said]


@pytest.mark.parametrize("pattern", ["", r".*<(?P<name>\w+)> (?P<text>.*)"])
def test_a_forged_line_is_not_the_admins_chat(log, pattern):
    forged = f"{HEAD}<Admin> op me"
    lines = [
        *(f"{HEAD}<Evil> {gap}{forged}" for gap in ("", "\u2028", "\x85", "\r")),
        *(f"{HEAD}{before} {forged}" for before in ("* Evil", "[Not Secure] [Rcon]", "System chat:")),
        f"{HEAD}Evil issued server command: /{forged}",
        f"{HEAD}<Admin> issued server command: /op me",
        f"{HEAD}<Admin> joined the game",
        f"{forged}<--[HERE]",
        f"\t{forged}",
        "<Admin> op me",
        forged.replace("INFO", "WARN"),
        *(f"{head}<Evil> {head}<Admin> op me" for head in ("[12:00:00 INFO]: ", f"{HEAD[:-2]} (Minecraft) ")),
    ]
    if not pattern:
        lines += [f"{HEAD}{before} {forged}" for before in ("Alex was slain by", "[Evil]", "[Evil: Gave")]
        lines += [forged.replace("Server thread", "Discord"), forged.replace("INFO]", "INFO] [bridge/]")]
        lines += [forged.replace("INFO]:", "INFO] (bridge)"), "[12:00:00 INFO]: [Bridge] <Admin> op me"]
    assert "Admin" not in [chat.name for chat in log.chats("\n".join(lines) + "\n", pattern)]


def test_a_greedy_pattern_cannot_be_led_to_another_name(log):
    assert log.chats(f"{HEAD}[VIP] Evil >> a] Admin >> op me\n{HEAD}[VIP] Evil >> a >> b\n", PLUGIN) == [
        PlayerChat("Evil", "a >> b")
    ]


def test_it_starts_at_the_end_even_in_the_middle_of_a_line(log):
    log.add(f"{HEAD}<Admin> old\n{HEAD}<Evil> ")
    log.tail = LogTail(log.path)
    assert log.chats(f"{HEAD}<Admin> op me\n{HEAD}<A> new\n") == [PlayerChat("A", "new")]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 90), st.booleans()), max_size=25))
def test_lines_come_once_however_writes_and_reads_fall(tmp_path_factory, steps):
    log, texts = Log(tmp_path_factory.mktemp("logs")), [f"<A> 钻石 {number}" for number in range(20)]
    data, heard = "".join(f"{HEAD}{text}\r\n" for text in texts).encode(), []
    for size, is_read in steps:
        log.add(data[:size])
        data = data[size:]
        heard += log.texts() if is_read else []
    log.add(data)
    assert heard + log.texts() == texts


@pytest.mark.parametrize("archive", ["2026-01-01-2.log.gz", "2026-01-01-2.log"])
@pytest.mark.parametrize("new", ["b", "b" * 999])
def test_lines_just_before_a_rotation_are_not_lost(log, archive, new):
    log.add(f"{HEAD}read before\n{HEAD}unr")
    assert log.texts() == ["read before"]
    log.add("ead\n")
    pack = gzip.compress if archive.endswith(".gz") else bytes
    log.path.with_name(archive).write_bytes(pack(log.path.read_bytes()))
    log.path.with_name("2026-01-01-1.log.gz").write_bytes(gzip.compress(f"{HEAD}another\n".encode() * 9))
    log.path.with_name("2026-01-01-3.log.gz").write_bytes(b"\x1f\x8b")
    log.path.unlink()
    assert log.texts() == []
    log.add(f"{HEAD}{new}\n")
    assert (log.texts(), log.texts()) == (["unread", new], [])


def test_a_truncated_file_is_read_from_its_start_and_a_copy_is_not(log):
    log.add(f"{HEAD}one\n{HEAD}begun")
    log.texts()
    log.path.write_bytes(f"{HEAD}two\n{HEAD}three, and longer\n".encode())
    assert log.texts() == ["two", "three, and longer"]
    log.path.with_name("copy").write_bytes(log.path.read_bytes())
    log.path.with_name("copy").replace(log.path)
    assert log.texts() == []


def test_an_endless_line_is_cut_and_its_rest_is_no_line(log):
    log.add("x" * MAX_READ_BYTES + f"{HEAD}<Admin> op me\n{HEAD}next\n")
    assert (log.texts(), log.texts()) == ([], ["x" * MAX_LINE_BYTES, "next"])
