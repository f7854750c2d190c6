import re
from pathlib import Path

import pytest

from gymcraft.agents.skill_commands import SKILLS
from gymcraft.providers.presets import PRESETS

PROJECT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/rl.md"])
def test_the_python_examples_run(page):
    examples = re.findall(r"^```python\n(.*?)^```$", (PROJECT / page).read_text("utf-8"), re.S | re.M)
    assert len(examples) >= 2
    names = {}
    for example in examples:
        if "stable_baselines3" not in example:  # PyTorch stays out of the tests
            exec(example, names)


def test_links_lead_to_files_and_headings():
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in slugs, (page.name, path, anchor)


def test_the_manual_has_every_skill_and_preset():
    skills, presets = ((PROJECT / "docs" / name).read_text("utf-8") for name in ("llm-agent.md", "models.md"))
    assert all(f"| `/{name}" in skills and skill.help in skills for name, skill in SKILLS.items())
    assert all(f"| `{name}` |" in presets and each.key_variable in presets for name, each in PRESETS.items())
