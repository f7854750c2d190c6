"""Users' files as people really save and type them: each gives the clean file's result, or names the cause.

Fails on a silent misreading, a traceback, or a refusal that is needless or names another cause.
"""

import argparse
import codecs
import io
import json
import os
import re
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from gymcraft import GymCraftError
from gymcraft.cli import main as gymcraft
from gymcraft.runs import read_trace
from gymcraft.sandbox import Sandbox

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))
from support.chat_server import KEY, SETTINGS, chat_server  # noqa: E402

PACK = "server/世界/datapacks/t"
ENCODING = "UTF-8|damaged|not a trace"  # in a message about a file that has two encodings


class Variant(NamedTuple):
    name: str
    data: bytes
    cause: str = ""  # a pattern for the message; with none, only the clean result will do


class File(NamedTuple):
    name: str
    path: str
    text: str
    read: Callable[[], object]
    shows: str  # in the clean result, which proves that the file was read
    typed: tuple[tuple[str, str, str, str], ...] = ()  # a name, a pattern, what replaces it, the cause


def saved(text: str) -> Iterator[Variant]:
    crlf = text.replace("\n", "\r\n")
    yield Variant("CRLF", crlf.encode())
    yield Variant("mixed line ends", text.replace("\n", "\r\n", 1).encode())
    yield Variant("BOM", text.encode("utf-8-sig"))
    yield Variant("BOM and CRLF", crlf.encode("utf-8-sig"))
    for encoding in ("gbk", "utf-16-le", "utf-16-be"):
        yield Variant(encoding, text.encode(encoding))
        yield Variant(f"{encoding} and CRLF", crlf.encode(encoding))
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le"):
        yield Variant(f"{encoding} with BOM", ("\ufeff" + crlf).encode(encoding))
    yield Variant("no last line end", text.rstrip("\n").encode())
    yield Variant("empty lines", ("\n" + text.replace("\n", "\n\n")).encode())
    yield Variant("indented", re.sub("(?m)^(?=.)", "  ", text).encode())
    yield Variant("spaces at line ends", text.replace("\n", " \n").encode(), "space after")
    first, _, rest = crlf.partition("\n")
    yield Variant("UTF-16 appended", f"{first}\n".encode() + rest.encode("utf-16-le"), ENCODING)
    yield Variant("GBK appended to UTF-16", f"{first}\n".encode("utf-16") + rest.encode("gbk"), ENCODING)
    yield Variant("GBK after a BOM", codecs.BOM_UTF8 + text.encode("gbk"), ENCODING)


def typed(file: File) -> Iterator[Variant]:
    for name, pattern, new, cause in file.typed:
        text, count = re.subn(pattern, new, file.text, flags=re.MULTILINE)
        assert count, f"{name} changes nothing in {file.name}"
        yield Variant(name, text.encode(), cause)


def command(*words: str) -> str:
    """Its output. A failure is raised with its message."""
    out, errors = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(out), redirect_stderr(errors):
            gymcraft(words)
    except SystemExit as end:
        if end.code:
            raise GymCraftError(errors.getvalue() + out.getvalue()) from None
    return out.getvalue()


def tool(name: str, **arguments: str) -> str:
    return command("tool", name, json.dumps(arguments), "--server", "server")


def files(box: Sandbox, model) -> list[File]:
    def request() -> object:
        command("ask", "你好", "--new", "--server", "server", "--base-url", model.url)
        return model.requests[-1]["model"], model.requests[-1]["messages"][0]["content"]

    def with_stored_key() -> object:
        with chdir("server"):  # away from the key in .env
            command("ask", "你好", "--new", "--server", ".", "--base-url", model.url, "--model", "m")
        return "the key is taken"

    def findings() -> str:
        return command("doctor", "--server", "server", "--json")

    def doctor() -> object:
        return [each for each in json.loads(findings())["findings"] if each["topic"] != "log"]

    def started() -> object:
        with Sandbox("own", port=0, size=32, realtime=False) as own:
            own.join("Steve")
            found = own.run("seed").messages, own.run("data get entity Steve playerGameType").messages
        worlds = [path.parent for path in Path("own").glob("*/level.dat")]
        for world in worlds:
            shutil.rmtree(world)
        return found, worlds, own.password

    def in_pack(line: str) -> Callable[[], object]:
        def read() -> object:
            log = Path("server/logs/latest.log")
            start = log.stat().st_size
            box.run("data remove storage t:s words")
            box.run("reload")
            box.run(line)
            if problems := re.findall(r"(?:ERROR|WARN)\]: (.*)", log.read_bytes()[start:].decode()):
                raise GymCraftError(problems[0])
            return box.run("data get storage t:s").messages

        return read

    def config(name: str, text: str, *forms: tuple[str, str, str, str]) -> File:
        def read() -> object:
            return tool("read_mod_config", path=name, key="greeting").split("=")[-1].strip()

        return File(f"config {name}", f"server/config/{name}", text, read, "欢迎光临", forms)

    def sweep() -> object:
        words = "eval iron_mining --seeds 0 --max-steps 4 --agent random --out out --json"
        command(*words.split())
        return Path("out/results.jsonl").read_text("utf-8")

    host = f"localhost:{model.server_port}"
    spaced = ("spaces around =", "=", " = ", "")
    curly = ("curly quotes", '"([^"]*)"', r"“\1”")
    properties = (
        f"#服务器设置\nlevel-name=世界\nenable-rcon=true\nrcon.port={box.port}\nserver-ip=127.0.0.1\n"
        f"motd=欢迎光临\nrcon.password={box.password}\n"
    )
    in_properties = (
        spaced,
        ("colons", "=", ":", ""),
        ("escapes", "世界", r"\\u4e16\\u754c", ""),
        ("a space after the world's name", "世界", "世界 ", ""),
        ("a name in capitals", "level-name", "Level-Name", "write it as level-name"),
    )
    trace = (TESTS / "samples/trace-v1.jsonl").read_text("utf-8").replace("A log is in reach", "够得着原木")
    results = (TESTS / "samples/sweep-v1/results.jsonl").read_text("utf-8").replace("scripted", "通义千问")
    ops = [{"uuid": "0" * 32, "name": name, "level": 4} for name in ("小明同学", "史蒂夫")]
    return [
        File(
            "settings.toml", "home/settings.toml",
            '# 我的设置\n[chat]\nextra_prompt="请说中文"\n', request, "请说中文",
            (
                spaced, (*curly, "straight quotes"), ("capitals", r"chat\]\nextra", "Chat]\nEXTRA", ""),
                ("spaces in the quotes", "请说中文", " 请说中文 ", ""),
                ("a wide equals sign", "=", "＝", "line 3"), ("no quotes", '"', "", "line 3"),
            ),
        ),
        File(
            ".env", ".env", f'# 模型设置\nLLM_API_KEY={KEY}\nLLM_MODEL="通义千问"\n', request, "通义千问",
            (
                spaced, (*curly, "straight quotes"), ("small letters", "LLM_MODEL", "llm_model", ""),
                ("export", "^LLM", "export LLM", ""), ("no quotes", '"', "", ""),
                ("a comment", '"$', '" # 便宜', ""), ("set", "^LLM_M", "set LLM_M", "line 3"),
                ("$env:", "^LLM_M", "$env:LLM_M", "line 3"), ("a colon", "L=", "L: ", "line 3"),
                ("a wide equals sign", "L=", "L＝", "line 3"),
            ),
        ),
        File(
            "keys.json", "home/keys.json",
            f'{{\n"format": 1, "note": "我的密钥",\n"keys": {{"{host}": "{KEY}"}}\n}}\n',
            with_stored_key, "taken", (("spaces in the quotes", KEY, f" {KEY} ", ""),),
        ),
        File(
            "server.properties", "server/server.properties", properties, doctor, "Blocks are read",
            (*in_properties, ("TRUE", "true", "TRUE", "")),
        ),
        File(
            "a sandbox's server.properties", "own/server.properties",
            "#沙盒设置\nlevel-name=世界\nlevel-seed=种子文字\ngamemode=creative\nrcon.password=open-sesame",
            started, "世界", (*in_properties, ("CREATIVE", "creative", "CREATIVE", "")),
        ),
        File(
            "ops.json", "server/ops.json", json.dumps(ops, indent=2, ensure_ascii=False) + "\n", doctor,
            "史蒂夫", ((*curly, "not JSON"), ("a last comma", r"}\n]", "},\n]", "not JSON")),
        ),
        config("m.toml", '# 模组设置\ngreeting="欢迎光临"\n', spaced, (*curly, "not valid TOML")),
        config(
            "m.json", '{\n"note": "模组设置",\n"greeting": "欢迎光临"\n}\n',
            ("comments", "^{", "{ // 注释", ""), ("a last comma", '临"', '临",', ""),
        ),
        config("m.yml", "# 模组设置\ngreeting: 欢迎光临\n", ("a wide colon", ": ", "：", "plain colon")),
        config("m.properties", "# 模组设置\ngreeting=欢迎光临\n", spaced),
        config("m.cfg", "# 模组设置\ngreeting=欢迎光临\n", spaced),
        File(
            "pack.mcmeta", f"{PACK}/pack.mcmeta",
            '{\n"pack": {"pack_format": 48,\n"description": "我的数据包"}, "note": "测试专用"\n}\n',
            in_pack("function t:greet"), "你好世界", ((*curly, "line 2"),),
        ),
        File(
            "a pack's function", f"{PACK}/data/t/function/greet.mcfunction",
            '# 打个招呼\ndata modify storage t:s words set value "你好世界"\n',
            in_pack("function t:greet"), "你好世界",
            (("a slash", "^data", "/data", "line 2"), ("capitals", "^data", "Data", "line 2")),
        ),
        File(
            "a pack's tag", f"{PACK}/data/t/tags/function/all.json",
            '{\n"note": "全部函数",\n"values": ["t:greet"], "by": "小明同学"\n}\n',
            in_pack("function #t:all"), "你好世界", (("capitals", "t:greet", "T:Greet", "T:Greet"),),
        ),
        File("a trace", "run.jsonl", trace, lambda: read_trace("run.jsonl"), "够得着原木"),
        File("a sweep's results", "out/results.jsonl", results, sweep, "通义千问"),
    ]  # fmt: skip


def put(file: File, data: bytes) -> None:
    (path := Path(file.path)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    path.chmod(0o600)


def judge(file: File, variant: Variant, clean: object) -> tuple[str, str]:
    put(file, variant.data)
    try:
        result = file.read()
    except GymCraftError as error:
        is_clear = variant.cause and re.search(variant.cause, str(error))
        return "clear message" if is_clear else "REFUSED", str(error)
    except Exception:
        return "TRACEBACK", traceback.format_exc()
    return "clean result" if result == clean else "MISREAD", str(result)


def check(chosen: list[File], is_verbose: bool) -> Counter[str]:
    total: Counter[str] = Counter()
    for file in chosen:
        clean, counts = file.read(), Counter[str]()
        assert file.shows in str(clean), f"the clean {file.name} gave {clean}"
        for variant in (*saved(file.text), *typed(file)):
            verdict, detail = judge(file, variant, clean)
            counts[verdict] += 1
            if verdict.isupper() or (is_verbose and verdict == "clear message"):
                print(f"  {verdict}: {file.name}, {variant.name}: {detail.strip()[-300:]!r}")
        put(file, file.text.encode())
        print(f"{file.name}: {summary(counts)}", flush=True)
        total += counts
    return total


def summary(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the files whose name has this in it")
    parser.add_argument("--verbose", action="store_true", help="also print the clear messages")
    flags = parser.parse_args()
    for name in (*SETTINGS, "RCON_PASSWORD"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as folder, chdir(folder), chat_server(lambda _: "好") as model:
        os.environ["GYMCRAFT_HOME"] = str(Path("home").absolute())
        os.environ |= {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring", "NO_PROXY": "127.0.0.1"}
        shutil.copytree(TESTS / "samples/sweep-v1", "out")
        Path("server").mkdir()
        Path("server/server.properties").write_text("level-name=世界\n", "utf-8")
        with Sandbox("server", port=0, seed=1, size=32, realtime=False) as box:
            for file in (every := files(box, model)):
                put(file, file.text.encode())
            total = check([file for file in every if flags.only in file.name], flags.verbose)
    print(f"{total.total()} variants: {summary(total)}")
    sys.exit(not total or any(verdict.isupper() for verdict in total))


if __name__ == "__main__":
    main()
