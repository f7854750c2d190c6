import base64
import json
import string
import sys
import tomllib
import uuid
from importlib import resources

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from support.internet import keep_to_loopback
from support.speech import SpeechServer, hum, pitch_of, wav_of

from gymcraft.assistant.credentials import store_key
from gymcraft.assistant.settings import VoiceSettings
from gymcraft.assistant.voice import clips
from gymcraft.assistant.voice.transcribing import advice_on, find_service, transcribe
from gymcraft.providers import speech
from gymcraft.providers.speech import SpeechError
from gymcraft.providers.speech_presets import SPEECH_PRESETS

KEY = "sk-only-for-the-mock"
SAID = "给我 64 个钻石"
REPLIES = {
    "siliconflow": lambda text: {"text": text},
    "openai": lambda text: {"text": text},
    "custom": lambda text: {"text": text},
    "ark": lambda text: {"choices": [{"message": {"role": "assistant", "content": text}}]},
    "doubao": lambda text: {"result": {"text": text}},
    "bailian": lambda text: {"output": {"sentence": {"text": text}}},
}


@pytest.fixture(autouse=True)
def no_keys(monkeypatch, tmp_path):
    keep_to_loopback(monkeypatch)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    for preset in SPEECH_PRESETS.values():
        monkeypatch.delenv(preset.key_variable, raising=False)


@pytest.fixture
def server():
    with SpeechServer() as server:
        store_key(server.host, KEY)
        yield server


def sent_by(provider, server):
    server.answer(REPLIES[provider](SAID))
    assert transcribe(VoiceSettings(provider=provider, base_url=server.url, language="zh"), hum()) == SAID
    return server.requests.pop()


def failure(clip=None, **settings):
    with pytest.raises(SpeechError) as caught:
        transcribe(VoiceSettings(**settings), hum() if clip is None else clip)
    return caught.value.reason, " ".join(advice_on(caught.value).values())


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        ("siliconflow", {"model": b"FunAudioLLM/SenseVoiceSmall"}),
        ("openai", {"model": b"gpt-transcribe", "languages[]": b"zh"}),
        ("custom", {"model": b"whisper-1", "language": b"zh"}),
    ],
)
def test_a_form_has_the_file_and_only_the_fields_that_the_service_knows(server, provider, fields):
    request = sent_by(provider, server)
    name, wav = (form := request.form).pop("file")
    assert (request.path, request.headers["Authorization"]) == ("/v1/audio/transcriptions", f"Bearer {KEY}")
    assert name.endswith(".wav") and pitch_of(wav) == 500
    assert {name: value for name, (_, value) in form.items()} == fields


def test_ark_gets_the_sound_in_a_chat_message(server):
    request = sent_by("ark", server)
    (message,) = (body := json.loads(request.body))["messages"]
    sound, instruction = message["content"]
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert pitch_of(base64.b64decode(sound["input_audio"].pop("data"))) == 500
    assert sound == {"type": "input_audio", "input_audio": {"format": "wav"}}
    assert (body["model"], instruction["type"]) == ("doubao-seed-2-0-lite-260428", "text")


def test_doubao_gets_its_headers_for_either_kind_of_key(server):
    request = sent_by("doubao", server)
    body, headers = json.loads(request.body), request.headers
    assert request.path == "/v1/auc/bigmodel/recognize/flash"
    assert pitch_of(base64.b64decode(body["audio"].pop("data"))) == 500
    assert body == {"user": {"uid": "gymcraft"}, "audio": {}, "request": {"model_name": "bigmodel"}}
    assert (headers["X-Api-Key"], headers["Authorization"], headers["X-Api-Sequence"]) == (KEY, None, "-1")
    assert headers["X-Api-Resource-Id"] == "volc.bigasr.auc_turbo" and uuid.UUID(headers["X-Api-Request-Id"])
    store_key(server.host, f"1234:{KEY}")
    headers = sent_by("doubao", server).headers
    assert (headers["X-Api-App-Key"], headers["X-Api-Access-Key"]) == ("1234", KEY)


def test_doubao_reports_in_a_header(server):
    server.answer({}, X_Api_Status_Code="20000003")
    assert failure(provider="doubao", base_url=server.url)[0] == "no_words"
    server.answer({}, X_Api_Status_Code="45000151", X_Api_Message="invalid audio format")
    assert "45000151 invalid audio format" in failure(provider="doubao", base_url=server.url)[1]


def test_bailian_gets_a_data_address(server):
    request = sent_by("bailian", server)
    body = json.loads(request.body)
    kind, data = body["input"]["messages"][0]["content"][0]["input_audio"].pop("data").split(",")
    assert request.path == "/v1/services/aigc/multimodal-generation/generation"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert (kind, pitch_of(base64.b64decode(data))) == ("data:audio/wav;base64", 500)
    assert body == {
        "model": "fun-asr-flash-2026-06-15",
        "input": {"messages": [{"role": "user", "content": [{"type": "input_audio", "input_audio": {}}]}]},
        "parameters": {"format": "wav", "sample_rate": "16000"},
    }
    server.answer({"output": {"text": "all of it", "sentence": {"text": "of it"}}})
    assert transcribe(VoiceSettings(provider="bailian", base_url=server.url), hum()) == "all of it"


@pytest.mark.parametrize(
    ("provider", "workspace", "address"),
    [
        ("siliconflow", "", "https://api.siliconflow.cn/v1"),
        ("openai", "", "https://api.openai.com/v1"),
        ("ark", "", "https://ark.cn-beijing.volces.com/api/v3"),
        ("doubao", "", "https://openspeech.bytedance.com/api/v3"),
        ("bailian", "llm-7x", "https://llm-7x.cn-beijing.maas.aliyuncs.com/api/v1"),
        ("bailian", "", "https://dashscope.aliyuncs.com/api/v1"),
    ],
)
def test_a_key_of_the_environment_is_for_the_presets_own_host(monkeypatch, provider, workspace, address):
    monkeypatch.setenv(SPEECH_PRESETS[provider].key_variable, KEY)
    service = find_service(VoiceSettings(provider=provider, workspace_id=workspace))
    assert (service.base_url, service.api_key) == (address, KEY) and KEY not in repr(service)
    with SpeechServer() as other:
        assert failure(provider=provider, base_url=other.url)[0] == "no_key"
        transcribe(VoiceSettings(provider="custom", base_url=other.url + "/audio/transcriptions/"), hum())
    assert [(r.path, r.headers["Authorization"]) for r in other.requests] == [
        ("/v1/audio/transcriptions", None)
    ]


@pytest.mark.parametrize("workspace", ["a.b", "a/", "a#", "a@b", "-a", "a\n", "空间", "a" * 64])
def test_a_workspace_id_is_one_label_of_a_host_name(workspace):
    with pytest.raises(ValidationError, match="workspace_id"):
        VoiceSettings(workspace_id=workspace)


@pytest.mark.parametrize("provider", REPLIES)
def test_every_services_errors_give_advice_without_the_key(server, provider):
    for reason, status, reply in [
        ("key", 401, {"error": {"message": f"Incorrect API key: {KEY[:9]}***"}}),
        ("balance", 403, {"code": 30001, "message": "Sorry, your account balance is insufficient"}),
        ("model", 400, {"code": "InvalidParameter", "message": "Model does not exist."}),
        ("request", 400, f"{KEY} may not send {{that}}"),
        ("request", 200, {"error": "bad audio"}),
        ("busy", 429, b"slow down"),
        ("address", 404, b""),
        ("address", 200, b"<html>Welcome</html>"),
        ("address", 200, [1]),
        ("address", 200, b"[" * 2_000_000),
        ("no_words", 200, REPLIES[provider]("")),
        ("no_words", 200, REPLIES[provider]("<|nospeech|>🎼。")),
    ]:
        server.answer(reply, status)
        found, advice = failure(provider=provider, base_url=server.url)
        assert found == reason and KEY[:9] not in advice


def test_the_openai_variable_is_for_the_host_in_openai_base_url(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", url := "https://lab.invalid/v1")
    with pytest.raises(SpeechError, match="no_key"):
        find_service(VoiceSettings(provider="openai"))
    assert find_service(VoiceSettings(provider="openai", base_url=url)).api_key == KEY


def test_a_redirect_a_stall_and_a_closed_port_give_advice(server, monkeypatch):
    with SpeechServer() as other:
        server.answer({"text": "moved"}, 307, Location=other.url)
        assert failure(provider="doubao", base_url=server.url)[0] == "address"
    assert not other.requests
    assert failure(provider="custom", base_url=other.url)[0] == "network"
    monkeypatch.setattr(speech, "TIMEOUT_SECONDS", 0.05)
    server.may_answer.clear()
    assert failure(provider="custom", base_url=server.url)[0] == "timeout"


def test_silence_a_click_and_a_tap_are_sent_nowhere(server):
    hiss = np.random.default_rng(0).normal(0.05, 0.001, 32_000).astype(np.float32)
    click = np.concatenate([hiss, hum(0.25)[1900:2100], hiss])
    for reason, clip in [("silence", hiss), ("silence", click), ("short", hum(0.2)), ("short", hum(0))]:
        assert failure(clip, provider="custom", base_url=server.url)[0] == reason
    assert not server.requests
    assert transcribe(VoiceSettings(provider="custom", base_url=server.url), hum(loudness=0.02))


def test_what_is_missing_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    assert "SiliconFlow" in failure()[1]
    assert 'pip install ".[voice]"' in failure(provider="whisper")[1]
    assert failure(provider="custom")[0] == failure(provider="custom", base_url=KEY)[0] == "no_address"
    assert failure(provider="custom", base_url="http://127.0.0.1:1/{workspaceId}")[0] == "no_workspace"


def test_resampling_keeps_speech_and_drops_what_would_fold_into_it():
    whistle = 0.6 * np.sin(2 * np.pi * 15_000 * np.arange(44_100) / 44_100)
    assert np.abs(clips.resampled(hum(rate=44_100) + whistle, 44_100) - hum()).max() < 0.001


@pytest.mark.parametrize(
    "data", [b"", wav_of(hum(), 8000), wav_of(hum(), channels=2), wav_of(hum(61))], ids=range(4)
)
def test_other_sound_files_are_refused(data):
    with pytest.raises(SpeechError, match="not_a_clip"):
        clips.from_wav(data)


@given(st.integers(0, 50), st.binary(max_size=4), st.integers(0, 200))
def test_a_damaged_wav_is_read_or_refused(at, junk, length):
    data = wav_of(hum(0.01))
    try:
        assert len(clips.from_wav((data[:at] + junk + data[at + len(junk) :])[:length])) <= 100
    except SpeechError as error:
        assert error.reason == "not_a_clip"


def test_all_advice_is_in_both_languages_with_the_same_gaps():
    text = resources.files("gymcraft.assistant.voice").joinpath("advice.toml").read_text(encoding="utf-8")
    for texts in tomllib.loads(text).values():
        english, chinese = ({gap[1] for gap in string.Formatter().parse(texts[at])} for at in ("en", "zh"))
        assert english - {None} == chinese - {None}
