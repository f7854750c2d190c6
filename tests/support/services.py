"""What each service refuses, and how it spells its replies, by its documents and its clients' code."""

import json
import re
from itertools import pairwise
from typing import NamedTuple

SIGNATURE = "c2lnbmVk"
OVERFLOWS = {
    "dashscope": {
        "error": {"code": "invalid_parameter_error", "message": "Range of input length should be [1, 30720]"}
    },
    "deepseek": {"error": {"message": "This model's maximum context length is 1048576 tokens."}},
    "gemini": [{"error": {"code": 400, "message": "The input token count (9) exceeds the maximum (8)."}}],
    "llama.cpp": {
        "error": {"code": 400, "message": "request exceeds the size", "type": "exceed_context_size_error"}
    },
    "openai": {"error": {"code": "context_length_exceeded", "message": "Your input is too long."}},
    "anthropic": {"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}},
    "ark": {"error": {"message": "Total tokens of image and text exceed max message tokens."}},
    "siliconflow": {
        "code": 20015,
        "message": "length of prompt_tokens (9) must be less than max_seq_len (8).",
    },
}
_SWITCHES = {
    "openai": "reasoning_effort", "deepseek": "thinking", "dashscope": "enable_thinking", "ark": "thinking",
    "siliconflow": "enable_thinking", "openrouter": "reasoning", "gemini": "reasoning_effort",
    "ollama": "reasoning_effort", "vllm": "chat_template_kwargs", "llama.cpp": "chat_template_kwargs",
    "anthropic": "thinking",
}  # fmt: skip
SERVICES = list(_SWITCHES)
_REASONING = {
    "openai": None,
    "gemini": None,
    "anthropic": None,
    "openrouter": "reasoning",
    "ollama": "reasoning",
    "vllm": "reasoning",
}


class Answer(NamedTuple):
    text: str = ""
    reasoning: str = ""
    calls: tuple = ()  # of (name, arguments as text)
    finish: str = ""
    counts: bool = True
    ending: str = "whole"  # or "cut" (the socket closes), "early" (the stream does), "stall" or "queue"


def broken_rule(service, request):
    """Why the service would answer 400, if it would."""
    messages, has_tools = request["messages"], bool(request.get("tools"))
    replies = [each for each in messages if each["role"] == "assistant"]
    calls = [call for each in replies for call in each.get("tool_calls", ())]
    rules = {
        "a message has neither text nor calls": any(
            not (m.get("content") or m.get("tool_calls")) for m in messages
        ),
        "each call needs its one result, directly after it": not _results_follow(messages),
        "arguments must be JSON": not all(_is_json(call["function"]["arguments"]) for call in calls),
        "roles must alternate": any(a["role"] == b["role"] == "user" for a, b in pairwise(messages)),
        "ids must be unique": len({call["id"] for call in calls}) < len(calls),
        "malformed id": not all(re.fullmatch(r"[\w-]{1,40}", call["id"]) for call in calls),
        "malformed name": not all(re.fullmatch(r"[\w-]{1,64}", call["function"]["name"]) for call in calls),
        "unknown keyword in a schema": "exclusiveMinimum" in str(request.get("tools")),
        "stream_options needs stream": "stream_options" in request and not request.get("stream"),
        "unknown thinking switch": service and request.keys() & {*_SWITCHES.values()} - {_SWITCHES[service]},
    }
    if service == "openai":
        rules["use max_completion_tokens"] = "max_tokens" in request
        rules["unknown field"] = any(m.keys() - {"role", "content", "tool_calls"} for m in replies)
        rules["unknown call field"] = any("extra_content" in call for call in calls)
        is_strict = has_tools and request["model"].startswith("gpt-5.6")
        rules["tools need reasoning_effort none"] = is_strict and request.get("reasoning_effort") != "none"
    if service in ("deepseek", "siliconflow", "ollama"):
        rules["use max_tokens"] = "max_completion_tokens" in request
    if service == "deepseek" and request.get("thinking", {"type": "enabled"})["type"] == "enabled":
        rules["reasoning_content must be passed back"] = has_tools and any(
            "reasoning_content" not in m for m in replies
        )
    if service == "dashscope":
        rules["thinking needs a stream"] = request.get("enable_thinking") and not request.get("stream")
    if service == "gemini":
        firsts = [
            m["tool_calls"][0].get("extra_content", {}).get("google", {})
            for m in replies
            if m.get("tool_calls")
        ]
        good = (SIGNATURE, "skip_thought_signature_validator")
        rules["missing thought_signature"] = any(each.get("thought_signature") not in good for each in firsts)
    if service == "ollama":
        rules["no tool_choice"] = "tool_choice" in request
    return next((rule for rule, is_broken in rules.items() if is_broken), None)


def _results_follow(messages):
    waiting = set()
    for message in messages:
        if message["role"] == "tool" and message["tool_call_id"] in waiting:
            waiting.remove(message["tool_call_id"])
        elif message["role"] == "tool" or waiting:
            return False
        else:
            waiting = {call["id"] for call in message.get("tool_calls", ())}
    return not waiting


def _is_json(text):
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def usage(service):
    hits = {"prompt_cache_hit_tokens": 64, "prompt_cache_miss_tokens": 36}
    hits = hits if service == "deepseek" else {"prompt_tokens_details": {"cached_tokens": 64}}
    hits = {"prompt_tokens_details": None} if service in (None, "ollama", "vllm") else hits
    return {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107, **hits}


def chunks(service, request, answer):
    finish = answer.finish or ("tool_calls" if answer.calls and service != "gemini" else "stop")
    deltas = [{"role": "assistant", "content": ""}, *_deltas(service, answer), {}]
    for at, delta in enumerate(deltas, 1):
        chunk = {
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish if at == len(deltas) else None}]
        }
        yield chunk | {"usage": usage(service) if service == "gemini" else None}
    if answer.counts and (request.get("stream_options", {}).get("include_usage") or service == "openrouter"):
        yield {"choices": [], "usage": usage(service)}


def _deltas(service, answer):
    if field := _REASONING.get(service, "reasoning_content"):
        for part in _parts(answer.reasoning):
            details = [{"type": "reasoning.text", "index": 0, "text": part}] * (service == "openrouter")
            yield {field: part, "content": None} | ({"reasoning_details": details} if details else {})
    if answer.reasoning and service == "ark":
        yield {"encrypted_content": "sealed"}
    yield from ({"content": part} for part in _parts(answer.text))
    for index, (name, arguments) in enumerate(answer.calls):
        place = {} if service == "gemini" else {"index": index}
        yield {
            "tool_calls": [{**place, "id": f"call_{index}", "type": "function", "function": {"name": name}}]
        }
        for part in _parts(arguments):
            yield {"tool_calls": [{**place, "id": "", "function": {"name": "", "arguments": part}}]}
        if service == "gemini" and index == 0:
            yield {"tool_calls": [{"extra_content": {"google": {"thought_signature": SIGNATURE}}}]}


def _parts(text):
    size = max(3, len(text) // 8)
    return [text[at : at + size] for at in range(0, len(text), size)]
