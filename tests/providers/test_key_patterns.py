import pytest

from gymcraft.providers.key_patterns import hide_keys, looks_like_key

UUID = "123e4567-e89b-12d3-a456-426614174000"


@pytest.mark.parametrize(
    "text", ["sk-" + "a1" * 16, "AIza" + "Sy" * 17, UUID, f"ark:{UUID}", "0f" * 16 + ".Ab"]
)
def test_a_key_is_recognized(text):
    assert looks_like_key(text)


@pytest.mark.parametrize(
    "text",
    [
        "doubao-seed-2-0-lite-260428",
        "xai-grok-2-vision-20241212",
        "siliconflow:FunAudioLLM/SenseVoiceSmall",
        "models/snapshots/" + "0f" * 20,
        "https://task-0123456789abcdefgh.example/v1",
    ],
)
def test_a_name_or_an_address_is_no_key(text):
    assert not looks_like_key(text)


def test_a_players_id_in_a_text_is_not_hidden():
    assert hide_keys(f"密钥sk-{'a1' * 16}, kick {UUID}") == f"密钥[key], kick {UUID}"
