"""What people read comes in their language."""

import re
import tomllib
from importlib import resources
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest
from support.assisting import Chatter, assistant_on, obliging
from support.chat_server import chat_server

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.in_game.listener import Listener
from gymcraft.assistant.job import Asker
from gymcraft.assistant.models import NoModelError
from gymcraft.assistant.safety.policy import POLICY
from gymcraft.assistant.server_data import data_folder
from gymcraft.assistant.settings_file import SettingsFile
from gymcraft.assistant.translations import LANGUAGES, describe_error, for_page
from gymcraft.providers.errors import Kind, ProviderError
from gymcraft.providers.settings import ModelSettingsError, Reason
from gymcraft.remote.errors import DisconnectedError, UnreachableError, WrongPasswordError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.util.errors import BadInputError

PACKAGE = Path(str(resources.files("gymcraft.assistant")))
PHRASES = tomllib.loads("".join(file.read_text("utf-8") for file in PACKAGE.glob("locale/*.toml")))
CHINESE = re.compile("[\u4e00-\u9fff]")


def test_no_phrase_lacks_a_language_or_a_placeholder():
    for name, texts in PHRASES.items():
        assert tuple(texts) == LANGUAGES, name
        english, chinese = (
            {each[1:] for each in Formatter().parse(text) if each[1]} for text in texts.values()
        )
        assert english == chinese and not CHINESE.search(texts["en"]), name
        assert texts["en"] != texts["zh"] or name == "page_bad_model", name


def test_every_phrase_that_the_code_names_is_there():
    call = r'(?:\bphrase|\bwords|_say|_find|UnreadableError)\(\s*"(\w+)"'
    named = {*POLICY.harmful, *POLICY.carried}
    on_page = set()
    for file in PACKAGE.parent.rglob("*.py"):
        if "assistant" in (text := file.read_text("utf-8")):
            named.update(re.findall(call, text))
            on_page.update(re.findall(r'page_phrase\(\s*"(\w+)"', text))
            named.update(re.findall(r'yield "(\w+)"', text) if file.parent.name == "safety" else ())
    assert len(named) > 80
    assert named - PHRASES.keys() == set()
    assert on_page and not [name for name in on_page if not {name, f"page_{name}"} & PHRASES.keys()]


def test_the_page_is_given_no_advice_for_the_terminal_or_the_model():
    advice = re.compile(r"LLM_|GYMCRAFT_| --[a-z]|action=")
    for name, texts in PHRASES.items():
        shown = PHRASES.get(f"page_{name}", texts)
        assert not advice.search(" ".join(shown.values())), name

    errors = [ProviderError("at host:1; check LLM_BASE_URL", kind) for kind in get_args(Kind)]
    errors += [ModelSettingsError("pass --api-key", reason) for reason in get_args(Reason)]
    errors += [UnreachableError("there is no server; start with --game"), BadInputError("no; set LLM_MODEL")]
    for error in errors:
        shown = for_page(error)
        assert CHINESE.search(shown["zh"]) and not advice.search(" ".join(shown.values())), shown


def test_each_common_failure_has_its_own_chinese_advice_and_keeps_its_facts():
    errors = [ProviderError("at host:1", kind) for kind in get_args(Kind)]
    errors += [kind("at host:1") for kind in (UnreachableError, WrongPasswordError, DisconnectedError)]
    told = {describe_error(error, "zh") for error in errors}
    assert len(told) == len(errors) and all(CHINESE.search(each) and "at host:1" in each for each in told)
    assert {describe_error(error, "en").partition(";")[0] for error in errors} == {"at host:1"}


def test_a_player_who_writes_chinese_is_asked_and_answered_in_it(box):
    with chat_server(obliging) as model, assistant_on(box, model) as assistant, Listener(assistant):
        steve = Chatter(box, "Steve")
        steve.says("@ai run fill 0 80 0 1 80 0 stone; give @s egg", then="Result")
        steve.says("@ai 撤销", then="已撤销")
        assert "恢复了 2 个方块" in "".join(steve.shown()) and "无法撤销：give @s egg" in "".join(
            steve.shown()
        )
        steve.says("@ai run op Alex; say 你好", then="`op Alex` 会改变谁能进入或管理服务器")
        steve.says("@ai 拒绝", then="Result")
        model.script = lambda _: ""
        steve.says("@ai 你好", then="模型的回复是空的")


def test_configs_packs_an_empty_server_and_a_missing_model_are_told_in_chinese(box):
    asked = []
    with Assistant(connect(GameFolder(box.folder)), data_folder(box.folder, ""), SettingsFile()) as assistant:
        job = assistant.job(Asker("page"), "你好", lambda each, _: asked.append(each) or "no", language="zh")
        assistant.call(job, "write_mod_config", {"path": "server.properties", "key": "motd", "value": "x"})
        pack_file = {"pack": "mine", "path": "data/a/function/b.mcfunction", "content": "stop"}
        assistant.call(job, "write_datapack_file", pack_file)
        assert [(each.language, each.reason) for each in asked] == [
            ("zh", "修改 server.properties 中的 motd"),
            ("zh", "函数 a:b 中的 `stop` 会关闭服务器，或暂停游戏刻、停止存档"),
        ]
        box.join("Steve").leave()
        result = assistant.call(job, "execute_commands", {"commands": ["give @s bread"]})
        assert result.text.endswith("需要一位玩家，但没有玩家在线")
        with pytest.raises(NoModelError, match="还没有设置模型"):
            assistant.ask(job, assistant.conversation_store("page").current)
