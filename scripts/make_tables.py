"""Writes the manual's reference tables from the code. With --check, fails if one is stale.

A table stands between `<!-- table: NAME -->` and `<!-- end -->` in a page.
"""

import ast
import inspect
import json
import re
import sys
from pathlib import Path

import typer

from gymcraft import cli
from gymcraft.agents.text.skill_commands import commands_of
from gymcraft.assistant.settings_file import template
from gymcraft.assistant.tools import TOOLS
from gymcraft.cli import demos
from gymcraft.commands.parser.tree import DISPATCHER
from gymcraft.llm import ActionDslParser
from gymcraft.llm._commands import usage
from gymcraft.providers.presets import PRESETS
from gymcraft.providers.speech_presets import SPEECH_PRESETS
from gymcraft.tasks.options import COMMON_OPTIONS
from gymcraft.tasks.registry import TASKS
from gymcraft.util.files import write_atomically

PROJECT = Path(__file__).parents[1]


def table(heads, rows):
    lines = [heads, *([str(cell).replace("|", "\\|") for cell in row] for row in rows)]
    head, *body = (f"| {' | '.join(line)} |" for line in lines)
    return "\n".join([head, "|---" * len(heads) + "|", *body])


def code(text):
    return f"`{text}`" if text else ""


def tools():
    rows = [(code(t.name), code(t.signature), t.help, "yes" if t.for_guests else "") for t in TOOLS.values()]
    return table(("Tool", "Arguments", "What the model is told", "Guests"), rows)


def settings():
    return f"```toml\n{template()}```"


def flags():
    sections = []
    for program, app in ("gymcraft", cli._app), ("gymcraft-demo", demos._app):
        for name, command in typer.main.get_command(app).commands.items():
            rows = [(code(_spelt(each)), _meaning(each)) for each in command.params]
            about = " ".join(command.help.split())
            sections.append(f"### {program} {name}\n\n{about}\n\n{table(('Argument', 'Meaning'), rows)}")
    return "\n\n".join(sections)


def _spelt(flag):
    names = [name for name in (*flag.opts, *flag.secondary_opts) if name.startswith("-")]
    return f"{', '.join(names)} {flag.metavar or ''}".strip() or flag.name.upper()


def _meaning(flag):
    text = re.sub(r" *\[default: (.*)\]", r" Default: \1.", flag.help or "")
    is_plain = flag.default is None or flag.default == "" or isinstance(flag.default, bool)
    return text if is_plain else f"{text} Default: {flag.default}."


def tasks():
    rows = [
        (
            f"[`{name}`](#{name})",
            task.version,
            task.summary,
            ", ".join(code(f"{each.name}={each.default}".lower()) for each in task.own_options),
            f"{task.max_ticks:,}",
        )
        for name, task in TASKS.items()
    ]
    return table(("Task", "Version", "Goal", "Options and defaults", "Ticks in [RL](rl.md)"), rows)


def common_options():
    rows = [(code(each.name), code(json.dumps(each.default)), each.help) for each in COMMON_OPTIONS]
    return table(("Option of every task", "Default", "Meaning"), rows)


def actions():
    lines = (line.split(" - ", 1) for line in ActionDslParser().command_reference().splitlines())
    return table(("Command", "Does"), [(code(form), about) for form, about in lines])


def assisted():
    return _commands(commands_of("assisted").values())


def skills():
    shared = commands_of("assisted")
    return _commands(each for name, each in commands_of("skills").items() if each is not shared.get(name))


def _commands(commands):
    rows = [(code(usage(each)), each.help, f"{each.ticks:,}") for each in commands]
    return table(("Command", "Does", "Ticks"), rows)


def presets():
    rows = [
        (code(name), code(each.base_url), code(each.key_variable), code(json.dumps(each.thinking[1])[1:-1]))
        for name, each in PRESETS.items()
    ]
    return table(("Preset", "Address", "Key", "`thinking=true` sends"), rows)


def speech_presets():
    rows = [
        (code(name), each.titles[0], code(each.model), code(each.key_variable))
        for name, each in SPEECH_PRESETS.items()
    ]
    return table(("`provider`", "Service", "Usual model", "Key"), rows)


def commands(lacking=False):
    names = sorted(
        name for name, node in DISPATCHER.root.children.items() if bool(node.unsupported) == lacking
    )
    return code(" ".join(names))


def lacking_commands():
    return commands(lacking=True)


def lacking_forms():
    def forms(node):
        for child in node.children.values():
            yield from [child.unsupported] if child.unsupported else forms(child)

    ends = {
        name: {form.split()[-1] for form in forms(node)}
        for name, node in sorted(DISPATCHER.root.children.items())
    }
    return table(
        ("Command", "At"),
        [(code(name), code(" ".join(sorted(words)))) for name, words in ends.items() if words],
    )


def argument_types():
    settings = {name: list(inspect.signature(read).parameters)[1:] for name, read in DISPATCHER.types.items()}
    return ", ".join(
        code(":".join([name, *map(str.upper, settings[name])])) for name in sorted(DISPATCHER.types)
    )


def checks():
    files = sorted((PROJECT / "checks").glob("[!_]*.py"))
    about = {file.name: ast.get_docstring(ast.parse(file.read_text("utf-8"))) for file in files}
    return table(("Check", "Does"), [(code(name), text.splitlines()[0]) for name, text in about.items()])


TABLES = {
    each.__name__: each
    for each in (
        *(tools, settings, flags, tasks, common_options, actions, assisted, skills),
        *(presets, speech_presets, commands, lacking_commands, lacking_forms, argument_types, checks),
    )
}


def main():
    stale = []
    for page in sorted(PROJECT.glob("docs/*.md")):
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
