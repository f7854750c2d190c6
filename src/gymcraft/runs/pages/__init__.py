"""Self-contained HTML pages. They have no scripts and load nothing, and all text in them is escaped."""

from os import PathLike
from typing import Any

from gymcraft.runs.outputs import OutputFile
from gymcraft.util.text import count_and_percent, out_of_100, percent, pluralize

_MARK = '<meta name="generator" content="GymCraft">'


def output_file(path: str | PathLike[str]) -> OutputFile:
    return OutputFile(path, "page of GymCraft's", _MARK, "run.html")


def render(template: str, **values: Any) -> bytes:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("gymcraft.runs", "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(
        {each.__name__: each for each in (count_and_percent, out_of_100, percent, pluralize)}
    )
    return pages.get_template(template).render(values).encode("utf-8", "replace")
