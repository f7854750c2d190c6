"""An argument that is a text, though models also give it as the JSON that it stands for."""

import json
from typing import Annotated, Any

from pydantic import BeforeValidator
from pydantic.json_schema import SkipJsonSchema


def _as_text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    text.encode()  # half of a surrogate pair raises a ValueError
    return text


AnyText = Annotated[str, BeforeValidator(_as_text)]
OptionalText = Annotated[str | SkipJsonSchema[None], BeforeValidator(_as_text)]
