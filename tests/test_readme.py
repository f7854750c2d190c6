import re
from pathlib import Path

PROJECT = Path(__file__).parents[1]


def test_the_python_example_runs():
    [example] = re.findall(r"^```python\n(.*?)^```$", (PROJECT / "README.md").read_text("utf-8"), re.S | re.M)
    names = {}
    exec(example, names)
    assert names["reward"] == 0.5


def test_links_lead_to_files_and_headings():
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in slugs, (page.name, path, anchor)
