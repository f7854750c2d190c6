"""The file of settings, and where keys are kept."""

import os
import shutil
import tomllib
from pathlib import Path

import keyring
import keyring.backend
import pytest
from support.chat_server import forget_settings

from gymcraft.assistant.credentials import store_key, stored_key
from gymcraft.assistant.models import ModelFlags
from gymcraft.assistant.settings import ModelSettingsSection, Settings
from gymcraft.assistant.settings_file import SettingsFile
from gymcraft.util.errors import BadInputError

SAMPLES = Path(__file__).parents[1] / "samples"
MINE = '# 我的设置\n[Chat]\nExtra_Prompt = "说中文"\n\n[game]\nprefix = " !ai "  # 前缀\n'


@pytest.fixture
def file(home):
    home.mkdir()
    return SettingsFile()


def test_the_first_start_writes_every_setting_under_a_comment(file):
    assert file.read() == Settings()
    text = file.path.read_text("utf-8")
    assert tomllib.loads(text) == Settings().model_dump(exclude={"chat": {"examples"}})
    lines = text.splitlines()
    assert all(lines[at - 1].startswith("# ") for at, line in enumerate(lines) if line[:1].isalpha())
    file.path.write_text(text + '[[chat.examples]]\nuser = "a"\nreply = "b"\n', "utf-8")
    assert file.read().chat.examples[0].reply == "b"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_it_reads_and_changes_as_it_was_saved(file, encoding):
    file.path.write_text(MINE, encoding, newline="\r\n")
    assert (file.read().chat.extra_prompt, file.read().game.prefix) == ("说中文", "!ai")
    file.change({"game.prefix": "?", "chat.extra_prompt": "简短", "model.params": {"a": {"b": [1]}}})
    text = file.path.read_bytes().decode(encoding)
    assert "# 我的设置\r\n" in text and '"?"  # 前缀\r\n' in text
    assert (file.read().chat.extra_prompt, file.read().model.params) == ("简短", {"a": {"b": [1]}})


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("[chat]\nmax_round = 3", "did you mean 'chat.max_rounds'"),
        ("[chat]\nmax_rounds = 0", "chat.max_rounds: .* greater than or equal to 1"),
        ('[chat]\ntools = ["get_recipes"]', "did you mean 'get_recipe'"),
        ('[game]\nchat_pattern = "(.*)"', "needs the groups"),
        ('[model]\napi_key = "sk-secret"', "gymcraft key"),
        ('[recipes]\nassets = "C:\\Users\\me"', "single quotes"),
        ("[game]\nprefix = “@ai”", "straight quotes"),
        ("format = 2", "newer GymCraft"),
    ],
)
def test_a_mistake_is_named(file, text, told):
    file.path.write_text(text, "utf-8")
    with pytest.raises(BadInputError, match=rf"settings\.toml: .*{told}") as error:
        file.read()
    assert "sk-secret" not in str(error.value)


def test_a_wrong_change_changes_nothing(file):
    with pytest.raises(BadInputError, match="max_rounds"):
        file.change({"game.prefix": "!", "chat.max_rounds": -1})
    assert file.read() == Settings()


def test_the_samples_open(file, home):
    shutil.copy(SAMPLES / "settings-v1.toml", file.path)
    assert file.read().chat.examples[1].arguments == {"commands": ["give @s minecraft:arrow 10"]}
    shutil.copy(SAMPLES / "settings-v1-all.toml", file.path)
    stored, opened = tomllib.loads(file.path.read_text("utf-8")), file.read().model_dump()
    for name, value in stored.items():
        assert opened[name].items() >= value.items() if isinstance(value, dict) else opened[name] == value
    Path(shutil.copy(SAMPLES / "keys-v1.json", home / "keys.json")).chmod(0o600)
    assert stored_key("api.example.com") == "not-a-real-key"


def test_with_no_keyring_a_key_is_in_a_file_that_only_its_owner_reads(home):
    assert store_key("a.example", "secret") == str(home / "keys.json")
    assert (stored_key("a.example"), stored_key("b.example")) == ("secret", "")
    if os.name == "posix":
        assert (home / "keys.json").stat().st_mode & 0o777 == 0o600
        (home / "keys.json").chmod(0o644)
        with pytest.raises(BadInputError, match="chmod 600"):
            stored_key("a.example")


def test_a_keyring_takes_the_key_out_of_the_file(home):
    class Ring(keyring.backend.KeyringBackend):
        priority, keys = -1, {}

        def get_password(self, service, name):
            return self.keys.get(name)

        def set_password(self, service, name, key):
            self.keys[name] = key

        def delete_password(self, service, name):
            del self.keys[name]

    store_key("a.example", "old")
    before = keyring.get_keyring()
    keyring.set_keyring(Ring())
    try:
        assert "keyring" in store_key("a.example", "new")
        assert stored_key("a.example") == "new" and "a.example" not in (home / "keys.json").read_text("utf-8")
        store_key("a.example", "")
        assert stored_key("a.example") == ""
    finally:
        keyring.set_keyring(before)


def test_a_key_from_a_flag_does_not_follow_the_settings_to_another_host(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)
    flags, first = ModelFlags(api_key="flag"), ModelSettingsSection(name="deepseek:deepseek-flash")
    assert flags.find(first).api_key == "flag"
    assert (
        flags.find(ModelSettingsSection(name=first.name, base_url="https://proxy.example/v1")).api_key == ""
    )
    assert flags.find(ModelSettingsSection(name="deepseek:another")).api_key == "flag"


def test_the_environment_wins_and_a_stored_key_goes_to_its_own_host_only(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)
    store_key("api.deepseek.com", "stored")
    saved = ModelSettingsSection(name="deepseek:deepseek-flash")
    assert ModelFlags().find(saved).api_key == "stored"
    assert (
        ModelFlags().find(ModelSettingsSection(name=saved.name, base_url="https://proxy.example/v1")).api_key
        == ""
    )
    monkeypatch.setenv("DEEPSEEK_API_KEY", "set")
    assert ModelFlags().find(saved).api_key == "set"
    monkeypatch.setenv("LLM_MODEL", "ollama:qwen3")
    found = ModelFlags().find(ModelSettingsSection(name="x", base_url="https://proxy.example/v1"))
    assert (found.model, found.address) == ("qwen3", "http://localhost:11434/v1")
