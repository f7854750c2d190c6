"""How the services differ, as data."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from gymcraft.providers.addresses import host_of

Fields = Mapping[str, Any]

_NONE: Fields = MappingProxyType({})


class Preset(NamedTuple):
    base_url: str = ""
    key_variable: str = ""  # local servers have none
    thinking: tuple[Fields, Fields] | None = None  # the request's fields that turn it off, and on
    limit_field: str = "max_tokens"
    echoed_fields: tuple[str, ...] = ()  # sent back in assistant messages, when there are tools
    echo_defaults: Fields = _NONE  # their defaults, for a message that another model wrote
    default_signature: str = ""  # the same, for the first of its tool calls
    with_tools: Mapping[str, Fields] = _NONE  # extra request fields, by model name prefix
    unsupported_fields: tuple[str, ...] = ()


_TYPE = ({"thinking": {"type": "disabled"}}, {"thinking": {"type": "enabled"}})
_ENABLE = ({"enable_thinking": False}, {"enable_thinking": True})
_TEMPLATE = ({"chat_template_kwargs": _ENABLE[0]}, {"chat_template_kwargs": _ENABLE[1]})
_EFFORT = ({"reasoning_effort": "none"}, {"reasoning_effort": "medium"})
_CONTENT = ("reasoning_content",)

REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "encrypted_content")
UNKNOWN = Preset(echoed_fields=REASONING_FIELDS)  # may be a proxy for any of the others

PRESETS = {
    "deepseek": Preset(
        "https://api.deepseek.com",
        "DEEPSEEK_API_KEY",
        _TYPE,
        echoed_fields=_CONTENT,
        echo_defaults={"reasoning_content": ""},
    ),
    "openai": Preset(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        _EFFORT,
        limit_field="max_completion_tokens",
        with_tools={"gpt-5.6": _EFFORT[0]},
    ),
    "dashscope": Preset(
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "DASHSCOPE_API_KEY",
        _ENABLE,
        echoed_fields=_CONTENT,
    ),
    "siliconflow": Preset(
        "https://api.siliconflow.cn/v1", "SILICONFLOW_API_KEY", _ENABLE, echoed_fields=_CONTENT
    ),
    "ark": Preset(
        "https://ark.cn-beijing.volces.com/api/v3",
        "ARK_API_KEY",
        _TYPE,
        echoed_fields=("reasoning_content", "encrypted_content"),
    ),
    "openrouter": Preset(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        ({"reasoning": {"effort": "none"}}, {"reasoning": {"effort": "medium"}}),
        echoed_fields=("reasoning", "reasoning_details"),
    ),
    "gemini": Preset(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        _EFFORT,
        default_signature="skip_thought_signature_validator",
    ),
    "ollama": Preset(
        "http://localhost:11434/v1",
        "",
        _EFFORT,
        echoed_fields=("reasoning",),
        unsupported_fields=("tool_choice",),
    ),
    "vllm": Preset("http://localhost:8000/v1", "", _TEMPLATE, echoed_fields=("reasoning", *_CONTENT)),
    "llama.cpp": Preset("http://localhost:8080/v1", "", _TEMPLATE, echoed_fields=_CONTENT),
}


def provider_at(url: str) -> str:
    """The preset with that host and port, or nothing."""
    return next((name for name, preset in PRESETS.items() if host_of(preset.base_url) == host_of(url)), "")
