import pytest
from support.chat_server import KEY, chat_server, forget_settings

from gymcraft.providers import ChatModel, ProviderError, find_settings
from gymcraft.providers.settings import ModelSettings
from gymcraft.util.errors import BadInputError

DOTENV = "# 模型\nLLM_MODEL=tiny\nLLM_BASE_URL=http://models.invalid/v1\nLLM_API_KEY=secret-key\n"


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", " \r\n"])
def test_dotenv_reads_however_it_was_saved(tmp_path, encoding, newline):
    lines = DOTENV.splitlines()
    for order in (lines, lines[::-1]):
        (tmp_path / ".env").write_bytes(newline.join(order).encode(encoding))
        assert find_settings() == ModelSettings("tiny", "http://models.invalid/v1", "secret-key")


def test_flags_beat_llm_variables_which_beat_dotenv_and_openai_ones(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://models.invalid/v1")
    monkeypatch.setenv("OPENAI_MODEL", "openai")
    assert find_settings().model == "openai"
    (tmp_path / ".env").write_text("llm_model=saved", encoding="utf-8")
    assert find_settings().model == "saved"
    monkeypatch.setenv("LLM_MODEL", "variable")
    assert find_settings().model == "variable"
    assert find_settings(model="flag").model == "flag"


def test_a_folder_named_dotenv_is_passed_over(tmp_path):
    (tmp_path / ".env").mkdir()
    assert find_settings(model="m", base_url="http://models.invalid").model == "m"


def test_a_whole_endpoint_url_is_cut_to_its_base():
    settings = find_settings(model="m", base_url="http://models.invalid/v1/chat/completions/")
    assert settings.base_url == "http://models.invalid/v1"


def test_secrets_are_not_shown():
    settings = find_settings(
        model="m", base_url="http://me:secret@models.invalid/v1?k=secret", api_key="secret"
    )
    assert settings.address == "http://models.invalid/v1"
    assert "secret" not in repr(settings)


@pytest.mark.parametrize(
    ("given", "cure"),
    [
        ({}, "LLM_MODEL"),
        ({"model": "m"}, "LLM_BASE_URL"),
        ({"model": "m", "base_url": "secret"}, "not a web address"),
        ({"model": "m", "base_url": "http://models.invalid:secret"}, "not a web address"),
        ({"model": "m", "api_key": "secret密钥"}, "copy it again"),
    ],
)
def test_mistakes_name_their_cure(given, cure):
    with pytest.raises(BadInputError, match=cure) as caught:
        find_settings(**given)
    assert "secret" not in str(caught.value)


def test_a_preset_brings_its_address_and_its_own_key(monkeypatch):
    variables = {"LLM_BASE_URL": "http://lab:1/v1", "LLM_API_KEY": "lab's", "OPENAI_API_KEY": "openai's"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(BadInputError, match="DEEPSEEK_API_KEY"):
        find_settings(model="deepseek:deepseek-flash")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "its own")
    assert find_settings(model="DeepSeek:flash") == ModelSettings(
        "flash", "https://api.deepseek.com", "its own", "deepseek"
    )
    assert find_settings(model="ollama:qwen3:8b") == ModelSettings(
        "qwen3:8b", "http://localhost:11434/v1", "", "ollama"
    )
    assert find_settings(model="qwen3:8b") == ModelSettings("qwen3:8b", "http://lab:1/v1", "lab's")
    monkeypatch.setenv("LLM_MODEL", "vllm:qwen")
    assert find_settings() == ModelSettings("qwen", "http://lab:1/v1", "lab's", "vllm")


LAB, OTHER, OPENAI = "https://lab.invalid/v1", "https://other.invalid/v1", "https://api.openai.com/v1"


@pytest.mark.parametrize(
    ("variables", "model", "url", "key"),
    [
        ({"OPENAI_API_KEY": "k"}, "m", None, "k"),
        ({"OPENAI_API_KEY": "k"}, "m", LAB, "stored"),
        ({"OPENAI_API_KEY": "k"}, "m", "https://api.deepseek.com", "stored"),
        ({"OPENAI_API_KEY": "k"}, "m", "http://api.openai.com/v1", "stored"),
        ({"OPENAI_API_KEY": "k", "LLM_BASE_URL": LAB}, "m", None, "stored"),
        ({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": LAB}, "m", None, "k"),
        ({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": LAB}, "openai:m", LAB, "k"),
        ({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": LAB}, "m", OTHER, "stored"),
        ({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": LAB}, "openai:m", None, "stored"),
        ({"DEEPSEEK_API_KEY": "k"}, "m", "https://api.deepseek.com/beta", "k"),
        ({"DEEPSEEK_API_KEY": "k"}, "deepseek:m", LAB, "stored"),
        ({"DEEPSEEK_API_KEY": "k", "LLM_MODEL": "deepseek:m", "LLM_BASE_URL": LAB}, None, None, "stored"),
        ({"DEEPSEEK_API_KEY": "k", "LLM_API_KEY": "lab's"}, "deepseek:m", LAB, "lab's"),
        ({"LLM_API_KEY": "k"}, "m", LAB, "k"),
        ({"LLM_API_KEY": "k"}, "deepseek:m", None, "k"),
        ({"LLM_API_KEY": "k", "LLM_BASE_URL": LAB}, "m", None, "k"),
        ({"LLM_API_KEY": "k", "LLM_BASE_URL": LAB}, "m", "https://LAB.invalid:443/v2", "k"),
        ({"LLM_API_KEY": "k", "LLM_BASE_URL": LAB}, "m", "https://lab.invalid:8443/v1", "stored"),
        ({"LLM_API_KEY": "k", "LLM_BASE_URL": LAB}, "m", OTHER, "stored"),
        ({"LLM_API_KEY": "k", "LLM_BASE_URL": LAB, "OPENAI_API_KEY": "openai's"}, "m", OPENAI, "openai's"),
    ],
)
def test_a_key_goes_only_to_the_address_that_it_is_for(monkeypatch, variables, model, url, key):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert find_settings(model=model, base_url=url, stored_key=lambda _: "stored").api_key == key
    assert find_settings(model=model, base_url=url, api_key="flag").api_key == "flag"


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"OPENAI_API_KEY": KEY}, f"OPENAI_API_KEY is sent only to {OPENAI}, so set LLM_API_KEY"),
        ({"LLM_API_KEY": KEY, "LLM_BASE_URL": LAB}, "the address in LLM_BASE_URL, so set LLM_BASE_URL"),
    ],
)
def test_a_service_that_misses_a_withheld_key_says_what_to_set(monkeypatch, variables, advice):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with (
        chat_server(lambda _: "hi") as server,
        ChatModel(find_settings(model="m", base_url=server.url)) as model,
        pytest.raises(ProviderError, match=advice) as caught,
    ):
        model.reply([{"role": "user", "content": "hi"}])
    assert caught.value.kind == "key" and KEY not in str(caught.value)


def test_openai_is_not_sent_the_key_of_a_compatible_service(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", LAB)
    with pytest.raises(BadInputError, match="the address in OPENAI_BASE_URL, so set LLM_API_KEY"):
        find_settings(model="openai:m")


@pytest.mark.parametrize("is_its_host", [False, True])
def test_headers_from_openai_variables_go_only_to_their_host(monkeypatch, is_its_host):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    with chat_server(lambda _: "hi") as server:
        if is_its_host:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        else:
            monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer private\nX-Key: private")
        with ChatModel(find_settings(model="m", base_url=server.url, api_key=KEY)) as model:
            assert model.reply([{"role": "user", "content": "hi"}]).text == "hi"
    assert ("private" in str(server.headers[0])) == is_its_host


def test_a_known_address_brings_its_preset():
    assert (
        find_settings(model="m", base_url="https://API.deepseek.com/v1", api_key="k").provider == "deepseek"
    )


@pytest.mark.parametrize(
    ("params", "cure"), [({"thinking": False}, "vllm:m"), ({"model": "other"}, "--help")]
)
def test_params_that_cannot_work_are_refused(params, cure):
    with pytest.raises(BadInputError, match=cure):
        find_settings(model="m", base_url="http://lab:1/v1", params=params)
