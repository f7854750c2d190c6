"""How the services differ, as data."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from gymcraft.providers.addresses import host_of

Fields = Mapping[str, Any]

_NONE: Fields = MappingProxyType({})
_NO_MODEL = "(?!)"


class Preset(NamedTuple):
    base_url: str = ""
    key_variable: str = ""  # local servers have none
    thinking: tuple[Fields, Fields] | None = None  # the request's fields that turn it off, and on
    limit_field: str = "max_tokens"
    echoed_fields: tuple[str, ...] = ()  # sent back in assistant messages, when there are tools
    echo_defaults: Fields = _NONE  # their defaults, for a message that another model wrote
    default_signature: str = ""  # the same, for the first of its tool calls
    # The next four are patterns for the start of a model's name.
    always_thinks: str = _NO_MODEL  # gets the lowest effort in place of none
    tools_without_thinking: str = _NO_MODEL  # takes tools in Chat Completions only with the effort none
    tools_need_responses: str = _NO_MODEL  # otherwise takes tools only in the Responses API
    needs_responses: str = _NO_MODEL  # has no Chat Completions at all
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
        always_thinks=r"o\d|gpt-5(-|$)|gpt-[\d.]+-(pro|astra)|gpt-5\.1-codex|gpt-6\.[12]-sol",
        tools_without_thinking=r"gpt-5\.6|gpt-6-(sol|luna)|gpt-6\.1-terra",
        tools_need_responses=r"gpt-(5\.[6-9]|[6-9])",
        needs_responses=r"(gpt-[5-9]|o\d).*-(pro|codex)|codex-",
    ),
    "anthropic": Preset(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        (_TYPE[0], {"thinking": {"type": "enabled", "budget_tokens": 2000}}),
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
        always_thinks=r"(models/)?gemini-(2\.5-pro|[3-9]|.*latest)",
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
