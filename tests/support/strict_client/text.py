"""Text components. The client cannot decode a packet with an invalid one."""

import re

from support.strict_client.facts import by_name, require, short, table

_COLOR = re.compile(
    r"#[0-9a-fA-F]{1,6}|black|gold|yellow|white|light_purple|dark_purple|(dark_)?(blue|green|aqua|red|gray)"
)
_CLICKS = ("open_url", "run_command", "suggest_command", "change_page", "copy_to_clipboard")
_STRINGS = ("text", "translate", "fallback", "keybind", "selector", "nbt", "color", "font", "insertion")
_FLAGS = ("bold", "italic", "underlined", "strikethrough", "obfuscated")
_GAME_KEY = re.compile(r"(argument|chat|commands?|container|death|disconnect|multiplayer)\.[\w.]+")
_TEXT_FIELDS = {
    "action_bar": ("text",),
    "boss_bar": ("title",),
    "death_combat_event": ("message",),
    "disconnect": ("reason",),
    "kick_disconnect": ("reason",),
    "open_window": ("windowTitle",),
    "player_chat": ("unsignedChatContent", "networkName", "networkTargetName"),
    "playerlist_header": ("header", "footer"),
    "profileless_chat": ("message", "name", "target"),
    "scoreboard_objective": ("displayText",),
    "scoreboard_score": ("display_name",),
    "server_data": ("motd",),
    "set_title_subtitle": ("text",),
    "set_title_text": ("text",),
    "system_chat": ("content",),
    "teams": ("name", "prefix", "suffix"),
}


def check_texts_of(name, fields):
    for key in _TEXT_FIELDS.get(name, ()):
        if fields.get(key) is not None:
            check_text(fields[key])


def check_text(text):
    if isinstance(text, list):
        require(text, "a text component is an empty list")
        for each in text:
            check_text(_unwrap(each))
    elif not isinstance(text, str):
        require(isinstance(text, dict), f"{text!r} is no text component")
        _check_contents(text)
        _check_style(text)


def _check_contents(text):
    kinds = {"text", "translate", "score", "selector", "keybind", "nbt"}
    require(kinds & text.keys(), f"the text component {text} has no contents")
    for key in _STRINGS:
        require(isinstance(text.get(key, ""), str), f"`{key}` of {text} is no string")
    if "extra" in text:
        require(isinstance(text["extra"], list), "`extra` is no list")
        check_text(text["extra"])
    if "translate" in text:
        _check_translation(text)


def _check_translation(text):
    key, arguments = text["translate"], text.get("with", [])
    require(isinstance(arguments, list), "`with` is no list")
    for each in map(_unwrap, arguments):
        if not isinstance(each, int | float):
            check_text(each)
    if (words := table("language").get(key)) is None:
        require("fallback" in text or not _GAME_KEY.fullmatch(key), f"the client has no words for {key}")
        return
    numbered = [int(number) for number in re.findall(r"%(\d+)\$s", words)]
    needed = max([words.count("%s"), *numbered])
    require(len(arguments) >= needed, f"{key} needs {needed} arguments, and has {len(arguments)}")


def _check_style(text):
    require(_COLOR.fullmatch(text.get("color", "red")), f"{text.get('color')} is no color")
    for key in _FLAGS:
        require(isinstance(text.get(key, 0), int), f"`{key}` is no boolean")
    if "clickEvent" in text:
        click = text["clickEvent"]
        is_valid = click.get("action") in _CLICKS and isinstance(click.get("value"), str)
        require(is_valid, f"{click} is no click event")
    if "hoverEvent" in text:
        _check_hover(text["hoverEvent"])


def _check_hover(hover):
    match hover:
        case {"action": "show_text", "contents": text}:
            check_text(text)
        case {"action": "show_item", "contents": str(item) | {"id": item}}:
            require(short(item) in by_name("items"), f"the item {item} does not exist")
        case {"action": "show_entity", "contents": {"type": kind, "id": _}}:
            require(short(kind) in by_name("entities"), f"the entity type {kind} does not exist")
            check_text(hover["contents"].get("name", ""))
        case {"action": "show_text" | "show_item" | "show_entity", "value": text}:
            check_text(text)
        case _:
            require(False, f"{hover} is no hover event")


def _unwrap(value):
    """An NBT list of mixed types holds each value in a compound, under the empty name."""
    return value[""] if isinstance(value, dict) and value.keys() == {""} else value
