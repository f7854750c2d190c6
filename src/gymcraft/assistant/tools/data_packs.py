"""Tools that write data packs."""

from typing import Annotated

from pydantic import Field

from gymcraft.assistant.job import Job
from gymcraft.assistant.packs.changes import plan_changes, resolve_pack_file
from gymcraft.assistant.packs.layout import OWN_PACK, example_for
from gymcraft.assistant.packs.pack import all_packs, find_pack
from gymcraft.assistant.packs.writing import change_pack
from gymcraft.assistant.safety.secrets import Secrets
from gymcraft.assistant.tools.tool import AnyText, OptionalText, PageArgument, paginate, tool
from gymcraft.util.errors import BadInputError
from gymcraft.util.text import decode_text


@tool(reads=False)
def write_datapack_file(
    job: Job,
    path: Annotated[
        str, Field(description="In the pack: data/NAMESPACE/KIND/NAME.json or .mcfunction.")
    ] = "",
    content: Annotated[OptionalText, Field(description="The whole file.")] = None,
    files: Annotated[dict[str, AnyText], Field(description="Several files at once: content by path.")] = {},  # noqa: B006
    delete: Annotated[bool, Field(description="Delete the file at path.")] = False,
    pack: Annotated[str, Field(description="Another pack than the assistant's own.")] = "",
    remove: Annotated[bool, Field(description="Drop the entries that a function tag leaves out.")] = False,
) -> str:
    """Write data pack files and reload. A load error takes the call back. Function tags are merged.

    pack.mcmeta is written for you.
    """
    folder = job.game.require_folder("write_datapack_file")
    is_writing = bool(path) and not delete
    if not (path or files) or (delete and not path) or (content is None if is_writing else content):
        raise BadInputError("write_datapack_file takes path and content, or files, or path and delete")
    if is_writing and content is not None:
        files = {**files, path: content}
    target = find_pack(folder, pack or OWN_PACK, may_be_new=bool(files))
    return change_pack(job, plan_changes(job, target, files, [path] if delete else [], may_remove=remove))


@tool(reads=True, for_guests=False)
def list_datapack(
    job: Job,
    pack: Annotated[str, Field(description="List this pack's files.")] = "",
    path: Annotated[str, Field(description="Read this file of the pack.")] = "",
    example: Annotated[bool, Field(description="Show a working pack for this version.")] = False,
    page: PageArgument = 1,
) -> str:
    """List the world's data packs and the files of the assistant's own, or read one file."""
    if example:
        return paginate(job, _example(job), page)
    folder = job.game.require_folder("list_datapack")
    if not pack and not path:
        lines = [each.summary() for each in all_packs(folder)] or ["The world has no data packs."]
        own = find_pack(folder, OWN_PACK, may_be_new=True).files()
        return paginate(job, [*lines, *([f"Files of {OWN_PACK}:", *own] if own else _example(job))], page)
    found = find_pack(folder, pack or OWN_PACK)
    if not path:
        return paginate(job, found.files(), page, found.summary())
    name = resolve_pack_file(job, found, path)
    if not name.endswith((".json", ".mcfunction", ".mcmeta", ".txt", ".md", ".snbt")):
        raise BadInputError(f"{name} is not a pack's text")
    text = decode_text(found.read(name) or b"", name).text
    return paginate(job, Secrets(text, []).shown().removesuffix("\n").split("\n"), page, f"{name}:")


def _example(job: Job) -> list[str]:
    dialect = job.game.dialect
    head = f"An example for {dialect.version}: lightning when a player hits a zombie with a stick."
    files = (f"{path}:\n{text.rstrip()}" for path, text in example_for(dialect).items())
    return [
        head,
        *files,
        "The function runs as the player, and revokes the advancement so that it fires again.",
    ]
