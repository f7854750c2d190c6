"""Reads the recipes, tags, structures, mod list and item names of one jar or data pack."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from gymcraft.formats.packs import LinkError
from gymcraft.rules.catalog.files import DATA_ERRORS, MAX_FILE_BYTES, MAX_JAR_BYTES, JarReader, parse_json
from gymcraft.rules.catalog.model import CatalogSource, SourceContents, TagFile
from gymcraft.rules.catalog.recipes import add_file
from gymcraft.rules.ids import full
from gymcraft.util.text import decode_text, read_text

MAX_NESTING = 3

_NESTED = re.compile(r"META-INF/(jars/[^/]+|jarjar/[^/]+|versions/[^/]+/server-[^/]+)\.jar")
_LANG = re.compile(r"assets/([^/]+)/lang/(en_us|zh_cn)\.json", re.IGNORECASE)
_NAME_KEY = re.compile(r"(item|block|fluid|fluid_type)\.([a-z0-9_-]+)\.([a-z0-9_./-]+)")
_TITLE_KEY = re.compile(
    r"item_?group|creative_?(mode_?)?tab|\.mod_name$|^modmenu\.nametranslation", re.IGNORECASE
)
_CHEMICAL_KEY = re.compile(r"(chemical|gas|slurry|pigment|infuse_type)\.([a-z0-9_-]+)\.([a-z0-9_./-]+)")
_MOD_KEY = re.compile(r"""\b(modId|displayName)"? *= *(["'])(.{1,100}?)\2""")
_DATA = (
    r"data/([a-z0-9_.-]+)/((?:recipe|tags/item|tags/fluid|structure){}|tags/mekanism/[a-z_]+|worldgen/structure)"
    r"/([a-z0-9_./-]+)\.(json|nbt)"
)
_DATA_BY_SPELLING = {
    singular: re.compile(_DATA.format(ending))
    for singular, ending in ((True, ""), (False, "s"), (None, "s?"))
}
_FIRST_WITH_OVERLAYS = (16, 0)
_ANY_MINOR = 1 << 31
_MAX_TITLES = 8  # of one mod in one language


def read_source(source: CatalogSource) -> SourceContents:
    contents = SourceContents(is_pack=source.kind == "pack")
    with _skipping(contents, source.path.name):
        if source.kind == "chinese":
            text = read_text(source.path, MAX_FILE_BYTES).text
            contents.chinese = _names(parse_json(text.encode()), {"minecraft"})
        else:
            with contextlib.closing(JarReader(source.path)) as files:
                _read(contents, source, files, source.path.name)
    return contents


@contextlib.contextmanager
def _skipping(contents: SourceContents, what: str) -> Iterator[None]:
    try:
        yield
    except DATA_ERRORS as error:
        if isinstance(error, LinkError):
            what = f"{error.link} (a link, so its whole pack is left out)"
        contents.skipped.append(what[:200].encode(errors="replace").decode())


def _read(
    contents: SourceContents, source: CatalogSource, files: JarReader, label: str, depth: int = 0
) -> None:
    """Nested jars come first, so that the jar around them wins."""
    names = [name for name in files.names if not name.endswith((".class", ".png"))]
    for name in filter(_NESTED.fullmatch, names if source.kind != "pack" else ()):
        with _skipping(contents, f"{label}/{name}"):
            if depth == MAX_NESTING:
                raise ValueError("nested too deeply")
            with contextlib.closing(JarReader(files.read(name, MAX_JAR_BYTES), files)) as inner:
                _read(contents, source, inner, f"{label}/{name}", depth + 1)
    if source.kind != "pack":
        _read_names(contents, files, names, label)
    layers = ["", *(f"data/minecraft/datapacks/{feature}/" for feature in source.features)]
    if "pack.mcmeta" in names:
        with _skipping(contents, f"{label}/pack.mcmeta"):
            meta = parse_json(files.read("pack.mcmeta"))
            layers += _overlays(meta, source.pack_format)
            for each in meta.get("filter", {}).get("block", []):
                contents.filters.append([str(each.get("namespace", "")), str(each.get("path", ""))])
    pattern = _DATA_BY_SPELLING[source.singular_folders]
    data = {
        found.groups(): name
        for layer in layers
        for name in names
        if name.startswith(layer) and (found := pattern.fullmatch(name, len(layer)))
    }
    for (namespace, folder, path, ending), name in data.items():
        with _skipping(contents, f"{label}/{name}"):
            _add(contents, f"{folder.removesuffix('s')}.{ending}", f"{namespace}:{path}", files, name)


def _add(contents: SourceContents, kind: str, name: str, files: JarReader, file: str) -> None:
    if kind == "recipe.json" and not name.partition(":")[2].startswith("_"):  # Forge's _constants.json
        contents.recipe_files.append(name)
        add_file(contents, name, parse_json(files.read(file)))
    elif kind == "tags/item.json":
        contents.tags.append(_tag(name, parse_json(files.read(file))))
    elif kind.startswith("tags/") and kind.endswith(".json"):
        form = "fluid" if kind == "tags/fluid.json" else "chemical"
        tag = _tag(f"{form} {name}", parse_json(files.read(file)))
        contents.substance_tags.append(
            tag._replace(values=[each.replace("#", f"#{form} ") for each in tag.values])
        )
    elif kind == "worldgen/structure.json":
        contents.structures.append(name)
    elif kind == "structure.nbt":
        contents.templates.append(name)


def _tag(name: str, data: dict[str, Any]) -> TagFile:
    def ids(entries: list[Any]) -> list[str]:
        return [full((each if isinstance(each, str) else each["id"]).strip()) for each in entries]

    values = data.get("values", [])
    if not isinstance(values, list):
        raise ValueError("no list")
    optional = [each for each in values if isinstance(each, dict) and not each.get("required", True)]
    return TagFile(
        "#" + name, data.get("replace") is True, ids(values), ids(optional), ids(data.get("remove", []))
    )


def _overlays(meta: dict[str, Any], running: tuple[int, int] | None) -> Iterator[str]:
    def version(value: Any, minor: int) -> tuple[int, ...]:
        return (*(value if isinstance(value, list) else [value]), minor)[:2]

    for entry in meta.get("overlays", {}).get("entries", []):
        span = entry.get("formats")
        if "min_format" in entry:
            span = [entry["min_format"], entry["max_format"]]
        elif isinstance(span, dict):
            span = [span["min_inclusive"], span["max_inclusive"]]
        low, high = span if isinstance(span, list) else (span, span)
        if running and max(version(low, 0), _FIRST_WITH_OVERLAYS) <= running <= version(high, _ANY_MINOR):
            yield f"{entry['directory']}/"


def _read_names(contents: SourceContents, files: JarReader, names: list[str], label: str) -> None:
    mods: dict[str, str] = {}
    for name in ("META-INF/mods.toml", "META-INF/neoforge.mods.toml", "fabric.mod.json"):
        if name in names:
            with _skipping(contents, f"{label}/{name}"):
                mods |= _mods(name, files.read(name))
    langs = [found for name in names if (found := _LANG.fullmatch(name))]
    contents.mods |= mods or {found[1]: found[1] for found in langs}
    for found in langs:
        with _skipping(contents, f"{label}/{found[0]}"):
            lang, namespaces = parse_json(files.read(found[0])), {found[1], *mods}
            if found[2].lower() == "en_us":
                titles, chemicals = contents.english, contents.english_chemicals
            else:
                titles, chemicals = contents.chinese, contents.chinese_chemicals
            titles |= _names(lang, namespaces)
            chemicals |= _names(lang, namespaces, _CHEMICAL_KEY)
            if found[1] != "minecraft":
                contents.other_titles.setdefault(found[1], []).extend(_mod_titles(lang))


def _mod_titles(lang: dict[str, Any]) -> list[str]:
    """A mod's creative tabs are named after it, as "Create" and "Create | Palettes"."""
    texts = (text for key, text in lang.items() if isinstance(text, str) and _TITLE_KEY.search(key))
    titles = sorted(
        {_one_line(text) for text in texts if text and "%" not in text}, key=lambda each: (len(each), each)
    )
    return titles[:_MAX_TITLES]


def _one_line(text: str) -> str:
    return " ".join(re.sub("§.", "", text[:100]).split())


def _mods(name: str, data: bytes) -> dict[str, str]:
    if name.endswith(".toml"):
        # The loaders take files that are not quite TOML, so two keys are picked out of each [[mods]].
        text = re.sub(r"(?m)^[ \t]*+#.*", "", decode_text(data).text)
        tables = re.findall(r"(?ms)^[ \t]*+(?:\[\[mods\]\]|mods *+= *+\[)(.*?)(?=^[ \t]*+\[|\Z)", text)
        mods = [{key: value for key, _, value in _MOD_KEY.findall(table)} for table in tables]
        return {
            each["modId"]: each.get("displayName", "") for each in mods if each.get("modId", "$")[0] != "$"
        }
    mod = parse_json(data)
    return {str(each): str(mod.get("name", each)) for each in [mod["id"], *mod.get("provides", [])]}


def _names(lang: dict[str, Any], namespaces: set[str], keys: re.Pattern[str] = _NAME_KEY) -> dict[str, str]:
    """By id. A key has a dot where an id has a slash."""
    names: dict[str, str] = {}
    for key, text in lang.items():
        found = keys.fullmatch(key)
        if found and found[2] in namespaces and isinstance(text, str) and not re.search(r"%(\d\$)?s", text):
            name = f"{found[2]}:{found[3].replace('.', '/')}"
            if found[1] == "item" or name not in names:
                names[name] = _one_line(text)
    return names
