"""The flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gymcraft.protocol.arguments import INT32_MAX

ADDRESS = "localhost:50051"
BOT_PORT = 25565
TASK_HELP = "A name from `gymcraft tasks`, FILE.py or MODULE:NAME."

SeedFlag = Annotated[
    int | None,
    Option(min=-INT32_MAX - 1, max=INT32_MAX, metavar="N", help="For task and agent.  [default: 0]"),
]
OptionsFlag = Annotated[
    list[str] | None, Option("--option", metavar="K=V", help="A task's option. May be repeated.")
]
AgentsFlag = Annotated[
    int | None,
    Option("--agents", metavar="N", help="How many agents share the world.  [default: the task's]"),
]
OtherAgent = Annotated[
    str | None, Option(metavar="NAME", help="Plays all agents but the first.  [default: as the first]")
]
OtherModel = Annotated[
    str | None, Option(metavar="NAME", help="A model that plays all agents but the first.")
]
GoalFlag = Annotated[str | None, Option(metavar="ITEM", help="An item to get, in place of the task's goal.")]
MaxStepsFlag = Annotated[
    int | None, Option(min=1, max=INT32_MAX, metavar="N", help="In place of the task's limit.")
]
MaxTokens = Annotated[int | None, Option(min=1, metavar="N", help="An episode's tokens, read and written.")]
MaxSeconds = Annotated[float | None, Option(metavar="S", help="An episode's real time.")]
TraceFile = Annotated[Path | None, Option("--trace", metavar="F", help="Record the episode as JSON lines.")]
Gif = Annotated[Path | None, Option(metavar="F", help="Film the episode as a GIF.")]
GifViewFlag = Annotated[
    str | None, Option("--gif-view", metavar="VIEW", help="eyes, overview or both.  [default: both]")
]
Connect = Annotated[str | None, Option(metavar="UUID", help="Play this environment of a server.")]
Address = Annotated[str | None, Option(metavar="A", help=f"That server.  [default: {ADDRESS}]")]
BotPort = Annotated[
    int | None,
    Option(min=0, max=65535, metavar="P", help=f"remote: where the bot joins.  [default: {BOT_PORT}]"),
]
OwnTask = Annotated[
    str | None, Option("--task", metavar="SOURCE", help="FILE.py or MODULE:NAME, for a task of your own.")
]

Prompt = Annotated[
    str | None, Option("--task", metavar="TEXT", help="llm, remote: the prompt, in place of the task's.")
]
ModelFlag = Annotated[str | None, Option(metavar="NAME", help="llm: NAME or PRESET:NAME, else $LLM_MODEL.")]
BaseUrlFlag = Annotated[str | None, Option(metavar="URL", help="llm: else $LLM_BASE_URL.")]
ApiKeyFlag = Annotated[str | None, Option(metavar="KEY", help="llm: else $LLM_API_KEY.")]
ParamsFlag = Annotated[
    list[str] | None,
    Option("--param", metavar="K=V", help="llm: a request's field, such as temperature=0. May be repeated."),
]
TIER_HELP = "llm, blind: raw, assisted or skills.  [default: the task's]"
TierFlag = Annotated[str | None, Option("--tier", metavar="TIER", help=TIER_HELP)]
Skills = Annotated[bool, Option("--skills", help="Short for --tier skills.")]
Images = Annotated[bool, Option("--images", help="llm: add the view to each observation.")]
Grammar = Annotated[bool, Option("--grammar", help="llm: have llama.cpp allow only well-formed replies.")]
AppendOnly = Annotated[bool, Option("--append-only", help="llm: keep every observation at the tier raw too.")]
Trials = Annotated[
    int | None, Option(min=1, max=1000, metavar="N", help="llm: try up to N times, reflecting in between.")
]
Timeout = Annotated[
    float | None, Option(metavar="S", help="llm: for one reply, with retries.  [default: 600]")
]
Retries = Annotated[int | None, Option(min=0, max=100, metavar="N", help="llm: of a request.  [default: 4]")]


@dataclass(frozen=True, kw_only=True)
class AgentModelFlags:
    """Each field has the name of its flag."""

    task: Prompt = None
    base_url: BaseUrlFlag = field(default=None, repr=False)
    api_key: ApiKeyFlag = field(default=None, repr=False)
    param: ParamsFlag = None
    tier: str | None = None  # each command has its own flag, since `eval` takes several
    skills: Skills = False
    images: Images = False
    grammar: Grammar = False
    append_only: AppendOnly = False
    trials: Trials = None
    timeout: Timeout = None
    retries: Retries = None


def with_model_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the flags of `AgentModelFlags`, which it receives together as `llm`."""
    shared = dict(inspect.signature(AgentModelFlags).parameters)
    del shared["tier"]

    @functools.wraps(command)
    def with_flags(**arguments: Any) -> None:
        llm = AgentModelFlags(**{name: arguments.pop(name) for name in shared})
        command(**arguments, llm=llm)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "llm"]
    parameters = [*own, *shared.values()]
    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_flags
