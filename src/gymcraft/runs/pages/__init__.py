"""Self-contained HTML pages. They have no scripts and load nothing, and all text in them is escaped."""

from typing import Any

MARK = '<meta name="generator" content="GymCraft">'


def render(template: str, **values: Any) -> bytes:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("gymcraft.runs", "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template(template).render(values).encode("utf-8", "replace")
