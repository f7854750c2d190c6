"""Every setting, with its default and the comment that it has in the file."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from gymcraft.providers.speech_presets import SPEECH_PRESETS, WORKSPACE_ID
from gymcraft.util.errors import unknown

FORMAT = 1


class SettingsSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class ModelSettingsSection(SettingsSection):
    name: str = ""
    """NAME or PRESET:NAME, such as deepseek:deepseek-flash. The variable LLM_MODEL wins over it."""
    base_url: str = ""
    """The service's address, unless a preset gives it."""
    params: dict[str, Any] = {}
    """Further fields of each request, such as { temperature = 0.3, thinking = false }."""
    context_tokens: Annotated[int, Field(ge=500)] = 64_000
    """How long a request may grow. Past it, the older half of a conversation is left out."""
    images: Literal["auto", "yes", "no"] = "auto"
    """Whether the model takes images, and so gets the tool get_picture. With auto, its name decides."""
    timeout_seconds: Annotated[float, Field(gt=0, le=3600)] = 300
    """For one reply, with its retries."""
    retries: Annotated[int, Field(ge=0, le=100)] = 4
    """Of a request that fails for a reason that may pass."""


class Example(SettingsSection):
    user: str
    tool: str = ""
    arguments: dict[str, Any] = {}
    result: str = ""
    reply: str


class ChatSettings(SettingsSection):
    prompt: str = ""
    """In place of the built-in system prompt. {server} stands for the server's version and syntax."""
    extra_prompt: str = ""
    """Added to the system prompt: your server's rules, or a tone of voice."""
    examples: list[Example] = []
    """Turns that the model sees first. Each has user and reply, and may have tool, arguments and result."""
    tools: list[str] = ["*"]
    """The tools that are on, for every way in; * is all of them."""
    max_rounds: Annotated[int, Field(ge=1, le=200)] = 20
    """How often the model may call tools for one request."""
    max_result_characters: Annotated[int, Field(ge=300, le=100_000)] = 1500
    """A tool's result is cut to this."""


class GameSettings(SettingsSection):
    prefix: Annotated[str, Field(pattern=r"^[^\s/]\S{0,19}$")] = "@ai"
    """Chat that starts with this is for the assistant."""
    chat_pattern: str = ""
    """For a chat plugin's format: a regular expression with the groups (?P<name>...) and (?P<text>...)."""
    toast: bool = True
    """Show a toast when a job is done, or until its pack is loaded, a line above the hotbar."""
    sound: bool = True
    """Play a sound when a job is done."""
    version: str = ""
    """Such as 1.21.1, for a server whose version cannot be found out."""

    @field_validator("chat_pattern")
    @classmethod
    def _has_both_groups(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groupindex
        except re.error as error:
            raise ValueError(f"it is no regular expression: {error}") from None
        if pattern and not {"name", "text"} <= groups.keys():
            raise ValueError("it needs the groups (?P<name>...) and (?P<text>...)")
        return pattern


class SafetySettings(SettingsSection):
    operator_level: Annotated[int, Field(ge=1, le=4)] = 4
    """The level in ops.json from which a player may use every tool, and approve."""
    guests: list[str] = []
    """Other players who may ask; * is everybody. They get the tools that read, and guest_commands."""
    guest_commands: list[str] = []
    """What a guest may have run, by its first words: "time query", "give @s bread"."""
    guest_requests_per_minute: Annotated[int, Field(ge=1, le=600)] = 3
    """For each guest."""
    allowed_commands: list[str] = []
    """Mods' and plugins' commands that need no approval. Answering "always" adds one."""
    approval_seconds: Annotated[float, Field(gt=0, le=3600)] = 120
    """How long a question waits in the game or on the page. No answer is a no."""
    confirm_every_request: bool = False
    """Ask players for a code at each request that changes something, and not only once a visit."""
    behind_proxy: bool = False
    """A proxy checks players' accounts, so the game's chat is served with online-mode=false."""


class UndoSettings(SettingsSection):
    structure_radius: Annotated[int, Field(ge=0, le=160)] = 0
    """Blocks are saved at least this far around what `place` builds. Raise it for a mod's huge structures."""
    keep_requests: Annotated[int, Field(ge=1, le=10_000)] = 200
    """How many requests can be undone. Older ones are forgotten."""


class RecipeSettings(SettingsSection):
    assets: str = ""
    """A client's assets folder, for vanilla's Chinese names. By default the usual places are tried."""


class WebSettings(SettingsSection):
    allowed_domains: list[str] = ["minecraft.wiki", "mcmod.cn"]
    """Where pages may be fetched from, with their subdomains."""


class PageSettings(SettingsSection):
    toast: bool = True
    """Show a toast on the page when a job is done."""
    sound: bool = True
    """Play a sound on the page when a job is done."""


class VoiceSettings(SettingsSection):
    provider: str = ""
    """siliconflow, ark, doubao, bailian, openai, custom or whisper (local). Empty turns voice input off."""
    base_url: str = ""
    """In place of the provider's own address. custom needs one."""
    model: str = ""
    """In place of the provider's usual model. For whisper, a name on Hugging Face or a folder."""
    workspace_id: Annotated[str, Field(pattern=WORKSPACE_ID)] = ""
    """For bailian. It stands for {workspaceId} in the address."""
    language: Annotated[str, Field(pattern="^([a-z]{2,3})?$")] = ""
    """What you speak, such as zh or en, for openai, custom and whisper. Empty lets the model tell."""
    key: str = "L"
    """Hold it on the page to speak: a letter, F1 to F12, RightCtrl, RightAlt or RightShift."""
    system_key: str = "F8"
    """The same, heard in every program, so best no letter. It needs the extra voice. Empty turns it off."""
    send_at_once: bool = True
    """Else what you said is put in the input box."""
    microphone: str = ""
    """Its name, or a part of it. Empty is the system's default."""
    sounds: bool = True
    """Play a sound when a recording starts and ends."""

    @field_validator("provider")
    @classmethod
    def _is_a_preset(cls, name: str) -> str:
        if name and name.lower() not in SPEECH_PRESETS:
            raise unknown("speech provider", name, SPEECH_PRESETS)
        return name.lower()

    @field_validator("key", "system_key")
    @classmethod
    def _can_be_held(cls, name: str) -> str:
        if not re.fullmatch("|[A-Z]|F[1-9]|F1[0-2]|RIGHT(CTRL|ALT|SHIFT)", name.upper()):
            raise ValueError("use a letter, F1 to F12, RightCtrl, RightAlt or RightShift")
        if name.upper() in set("WASDQERFGH"):
            raise ValueError("W, A, S, D, Q, E, R, F and G play and H opens the chat; choose another key")
        return "Right" + name[5:].capitalize() if len(name) > 5 else name.upper()


class Settings(SettingsSection):
    format: Literal[1] = 1
    """The version of this file's layout."""
    language: Literal["auto", "en", "zh"] = "auto"
    """Of the assistant's own messages: en, zh, or auto to follow the player."""
    model: ModelSettingsSection = ModelSettingsSection()
    chat: ChatSettings = ChatSettings()
    game: GameSettings = GameSettings()
    safety: SafetySettings = SafetySettings()
    undo: UndoSettings = UndoSettings()
    recipes: RecipeSettings = RecipeSettings()
    web: WebSettings = WebSettings()
    page: PageSettings = PageSettings()
    voice: VoiceSettings = VoiceSettings()
