"""Which models take images. Services have no common way to tell, so this goes by a model's name."""

import re

_WITH_VISION = re.compile(
    r"""claude|gemini|gemma-?[3-9]|gpt-4o|gpt-4\.1|gpt-[5-9]|\bo[34]\b|grok-[4-9]|llama-?4|llava|pixtral
    |qwen-?3\.[5-9]|kimi-k(2\.[5-9]|[3-9])|doubao-seed-(1[-.][68]|[2-9])|glm-[\d.]+v|minicpm-[vo]|internvl
    |vision|omni|\bvl\b|\dvl\b""",
    re.VERBOSE | re.IGNORECASE,
)
_TEXT_ONLY = re.compile(r"o3-mini|gemma-?3[:-](270m|1b)|audio|codex-spark", re.IGNORECASE)


def takes_images(model: str) -> bool:
    return bool(_WITH_VISION.search(model)) and not _TEXT_ONLY.search(model)
