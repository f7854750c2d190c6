"""Resource ids and #tags, with and without the `minecraft:` namespace."""

from gymcraft.formats.block_volume import read_id


def short(name: str) -> str:
    """An id or a #tag without `minecraft:`, which commands also accept."""
    return name.replace("minecraft:", "", 1) if name.startswith(("minecraft:", "#minecraft:")) else name


def full(name: str) -> str:
    if ":" in name:
        return name
    return f"#minecraft:{name[1:]}" if name.startswith("#") else f"minecraft:{name}"


def full_name(name: str) -> str:
    """As the registries spell it: in lower case, and with its namespace."""
    return full(name.strip().lower())


def read_id_or_tag(text: str) -> str:
    """As a player or a model writes it: "Oak Log" is minecraft:oak_log."""
    text = text.strip().lower().replace(" ", "_")
    return "#" + read_id(text[1:]) if text.startswith("#") else read_id(text)
