"""A task as an environment of TRL's `GRPOTrainer`. It needs the extra `trl`.

TRL runs an environment through tool calls, but GymCraft evaluates models on plain replies. So the tokenizer
is told to read each whole reply as a call of `step`, and to write the result as a user's message. The model
then trains on the same conversation as it is evaluated on.
"""

import copy
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import gymcraft
from gymcraft.arrays._seed_cycle import read_seeds
from gymcraft.tasks import TRAIN_SEEDS, Task
from gymcraft.util.errors import BadInputError, missing_extra

__all__ = ["GymCraftEnvironment", "grpo_arguments"]

_OVER = "[episode-over]"

# It runs before the model's own chat template. TRL first tries a template on calls of other tools.
_CALLS_AS_CHAT = """\
{%- set gymcraft_chat = namespace(messages=[]) -%}
{%- for message in messages -%}
  {%- if message.role == "tool" -%}
    {%- set message = {"role": "user", "content": message.content} -%}
  {%- elif message.tool_calls -%}
    {%- set call = message.tool_calls[0].function -%}
    {%- set message = {"role": "assistant", "content": call.arguments.reply or call | tojson} -%}
  {%- endif -%}
  {%- set gymcraft_chat.messages = gymcraft_chat.messages + [message] -%}
{%- endfor -%}
{%- set messages, tools = gymcraft_chat.messages, none -%}
"""


class GymCraftEnvironment:
    """The episodes of one rollout. TRL offers every public method but `reset` and `get_reward` as a tool."""

    def __init__(self, task: str | Path | Task = "survival", **settings: Any) -> None:
        if settings.get("images"):
            raise BadInputError("the TRL adapter takes no images")
        self.env = gymcraft.make_text(task, **settings)
        self.info: dict[str, Any] = {}  # of the latest step, for your own reward functions
        self._error: Exception | None = None

    def reset(self, seed: int, **_: Any) -> str:
        """TRL passes the columns of a row, and gives the same row to all rollouts of a group."""
        context, self.info = self.env.reset(seed=seed)
        self._error = None
        return str(context["messages"][-1]["content"])

    def step(self, reply: str) -> str:
        """Plays one reply.

        Args:
            reply: The model's reply, which ends with its action block.
        """
        if not self.env.result:
            try:
                context, *_, self.info = self.env.step(reply)
            except Exception as error:
                self._error = error
                return _OVER
        return _OVER if self.env.result else str(context["messages"][-1]["content"])

    def get_reward(self) -> float:
        if self._error:  # raised here, because TRL would show a tool's exception to the model and train on
            raise self._error
        return float(self.info["total_reward"])


def grpo_arguments(
    tokenizer: Any,
    task: str | Path | Task = "survival",
    *,
    seeds: Sequence[int] = TRAIN_SEEDS,
    **settings: Any,
) -> dict[str, Any]:
    """The `environment_factory`, `train_dataset` and `processing_class` of a `GRPOTrainer`.

    The dataset has a row for each seed. `settings` are those of `gymcraft.make_text`.
    """
    try:
        from datasets import Dataset
        from trl.chat_template_utils import get_training_chat_template
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(str(missing_extra(__name__, "trl")), name=error.name) from error

    factory, seeds = partial(GymCraftEnvironment, task, **settings), read_seeds(seeds) or TRAIN_SEEDS
    with factory().env as env:
        system = env.reset(seed=seeds[0])[0]["messages"][0]
    prompt = [system, {"role": "user", "content": ""}]  # TRL appends what `reset` returns
    dataset = Dataset.from_list([{"prompt": prompt, "seed": seed} for seed in seeds])

    if not getattr(tokenizer, "chat_template", None):
        raise BadInputError("the tokenizer has no chat template; use that of an instruction-tuned model")
    template = tokenizer.get_chat_template()
    with suppress(ValueError):  # TRL mends the templates that it knows, which may rewrite earlier turns
        template = get_training_chat_template(tokenizer) or template
    processor = copy.deepcopy(tokenizer)
    processor.chat_template = _CALLS_AS_CHAT + template
    processor.response_template = _response_template(tokenizer.all_special_tokens)
    return {"environment_factory": factory, "train_dataset": dataset, "processing_class": processor}


def _response_template(special_tokens: list[str]) -> dict[str, Any]:
    """Reads a reply as a call of `step`. After the episode it is plain text, which ends the rollout."""
    end = rf"(?:{'|'.join(map(re.escape, special_tokens))})\Z"
    call = {"type": "function", "function": {"name": "step", "arguments": {"reply": "{content}"}}}
    return {
        "defaults": {"role": "assistant"},
        "start_anchor_pattern": rf"\A.*?(?={re.escape(_OVER)}|\Z)",
        "fields": {
            "tool_calls": {
                "close_pattern": end,
                "repeats": True,
                "content_args": {"strip": False},
                "transform": call,
            },
            "content": {"open": _OVER, "close_pattern": end},
        },
    }
