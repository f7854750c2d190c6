"""Writes the manual's reference tables from the code. With --check, fails if one is stale.

A table stands between `<!-- table: NAME -->` and `<!-- end -->` in a page.
"""

import re
import sys
from pathlib import Path

from gymcraft._files import write_atomically
from gymcraft.assistant.settings_file import template
from gymcraft.assistant.tools import TOOLS

PAGES = Path(__file__).parents[1] / "docs"


def table(heads, rows):
    cells = [[str(cell).replace("|", "\\|") for cell in row] for row in rows]
    return "\n".join(
        ["| " + " | ".join(heads) + " |", "|---" * len(heads) + "|"]
        + [f"| {' | '.join(row)} |" for row in cells]
    )


def tools():
    rows = [(f"`{t.name}`", f"`{t.signature}`", t.help, "yes" * t.for_guests) for t in TOOLS.values()]
    return table(("Tool", "Arguments", "What the model is told", "Guests"), rows)


def settings():
    return f"```toml\n{template()}```"


TABLES = {each.__name__: each for each in (tools, settings)}


def main():
    stale = []
    for page in sorted(PAGES.glob("*.md")):
        old = page.read_text("utf-8")
        new = re.sub(
            r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)",
            lambda found: f"{found[1]}{TABLES[found[2]]()}\n{found[3]}",
            old,
            flags=re.DOTALL,
        )
        if new != old and "--check" in sys.argv:
            stale.append(page.name)
        elif new != old:
            write_atomically(page, new.encode())
    if stale:
        sys.exit(f"stale tables in {', '.join(stale)}; run: python scripts/make_tables.py")


if __name__ == "__main__":
    main()
