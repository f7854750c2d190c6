"""Tools for the configs of mods and plugins."""

from typing import Annotated

from pydantic import Field

from gymcraft.assistant.configs.backups import is_backup
from gymcraft.assistant.configs.config import Config, all_configs, find_config
from gymcraft.assistant.configs.paper_worlds import defaults_for, override_notes
from gymcraft.assistant.configs.writing import replace_text, set_key
from gymcraft.assistant.job import Job, RefusedError
from gymcraft.assistant.tools.tool import OptionalText, PageArgument, paginate, tool
from gymcraft.util.errors import BadInputError

_Path = Annotated[str, Field(description="As in list_configs.")]


@tool(reads=True, for_guests=False)
def list_configs(
    job: Job,
    query: Annotated[str, Field(description="Such as a mod's name.")] = "",
    page: PageArgument = 1,
) -> str:
    """List the config files of the server, its mods and its plugins."""
    names = [place.name for place in all_configs(job.game.require_folder("list_configs"))]
    words = query.lower().replace("\\", "/").split()
    if fits := [name for name in names if all(word in name.lower() for word in words)]:
        return paginate(job, fits, page, f"{len(fits)} config(s):")
    if not names:
        return "There are no configs."
    return f"None of the {len(names)} configs has {query!r:.60} in its path."


@tool(reads=True, for_guests=False)
def read_mod_config(
    job: Job,
    path: _Path,
    key: Annotated[str, Field(description="Only this value or table, such as a.b.")] = "",
    search: Annotated[str, Field(description="Only the lines with this text.")] = "",
    page: PageArgument = 1,
) -> str:
    """Read a config file. Secrets are shown as <hidden-N>."""
    folder = job.game.require_folder("read_mod_config")
    config = Config(find_config(folder, path))
    head = config.problem or config.name + (f" ({config.warning})" if config.warning else "")
    if key:
        if defaults := defaults_for(folder, config, key):
            head += f" leaves it to {defaults.name}"
        lines = [line for line in (defaults or config).lines_of(key) if search.lower() in line.lower()]
        lines = override_notes(folder, config, key) + lines
    elif search:
        lines = config.lines_with(search)
    else:
        lines = config.secrets.shown().removesuffix("\n").split("\n")
    return paginate(job, lines or [f"No line has {search!r:.60}."], page, f"{head}:")


@tool(reads=False)
def write_mod_config(
    job: Job,
    path: _Path,
    content: Annotated[
        OptionalText, Field(description="The whole file. Keep each <hidden-N> as it is.")
    ] = None,
    key: Annotated[str, Field(description="Such as a.b or a.list[0]; a.list[+] adds an item.")] = "",
    value: Annotated[OptionalText, Field(description="The key's new value; a list as JSON.")] = None,
    remove: Annotated[bool, Field(description="Content drops parts on purpose.")] = False,
) -> str:
    """Change a config file, once the owner approves. Prefer key and value, which keep all else."""
    if (content is None) != bool(key) or (key and value is None):
        raise BadInputError("write_mod_config takes either key and value, or content")
    folder = job.game.require_folder("write_mod_config")
    place = find_config(folder, path, may_be_new=not key)
    if is_backup(place.name):
        raise RefusedError("a .bak is only for reading; write the config itself, or use undo")
    if content is not None:
        return replace_text(job, Config(place), content, may_remove=remove)
    config = Config(place)
    return " ".join([set_key(job, config, key, value or ""), *override_notes(folder, config, key)])
