"""How the speech services differ, as data."""

from typing import Literal, NamedTuple

Shape = Literal["form", "chat", "doubao", "bailian", "local"]

WORKSPACE_ID = r"^([A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?)?$"  # one label of a host name, or nothing


class SpeechPreset(NamedTuple):
    titles: tuple[str, str]  # in English and Chinese
    shape: Shape
    base_url: str = ""
    model: str = ""
    key_variable: str = ""  # empty where no key is needed
    takes_language: bool = False
    without_workspace: str = ""  # the address while {workspaceId} is not known


SPEECH_PRESETS = {
    "siliconflow": SpeechPreset(
        ("SiliconFlow", "硅基流动"),
        "form",
        "https://api.siliconflow.cn/v1",
        "FunAudioLLM/SenseVoiceSmall",
        "SILICONFLOW_API_KEY",
    ),
    "ark": SpeechPreset(
        ("Volcengine Ark", "火山方舟"),
        "chat",
        "https://ark.cn-beijing.volces.com/api/v3",
        "doubao-seed-2-0-lite-260428",
        "ARK_API_KEY",
    ),
    "doubao": SpeechPreset(
        ("Doubao Speech", "豆包语音"),
        "doubao",
        "https://openspeech.bytedance.com/api/v3",
        "bigmodel",
        "DOUBAO_SPEECH_API_KEY",
    ),
    "bailian": SpeechPreset(
        ("Alibaba Bailian Fun-ASR", "阿里云百炼 Fun-ASR"),
        "bailian",
        "https://{workspaceId}.cn-beijing.maas.aliyuncs.com/api/v1",
        "fun-asr-flash-2026-06-15",
        "DASHSCOPE_API_KEY",
        without_workspace="https://dashscope.aliyuncs.com/api/v1",
    ),
    "openai": SpeechPreset(
        ("OpenAI", "OpenAI"),
        "form",
        "https://api.openai.com/v1",
        "gpt-transcribe",
        "OPENAI_API_KEY",
        takes_language=True,
    ),
    "custom": SpeechPreset(("Custom endpoint", "自定义接口"), "form", model="whisper-1", takes_language=True),
    "whisper": SpeechPreset(("Local Whisper", "本地 Whisper"), "local", model="small", takes_language=True),
}
