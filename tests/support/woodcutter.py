"""A scripted model for `survival` at the tier assisted. How far it gets depends on the seed."""

import re


def woodcutter(messages):
    """Cuts the nearest tree, hunts one animal, and crafts. It reads only the latest message."""
    seen = messages[-1]["content"]
    seen = seen if isinstance(seen, str) else seen[0]["text"]
    result, _, observation = seen.rpartition("[observation]")
    result = result.rpartition("result")[2]
    log = re.search(r"_log at (\S+ \S+ -?\d+)", observation)
    animal = re.search(r"(?:pig|cow) id (\d+)", observation)
    if "/fight" in result:
        lines = ["/done"]
    elif "/craft" in result:
        lines = [f"/fight {animal[1]} ticks=100" if animal else "/done"]
    elif "/dig" in result:
        lines = ["/craft #planks 12", "/craft crafting_table", "/craft stick", "/craft wooden_pickaxe"]
    elif "no action block" in seen:
        lines = [f"/dig {log[1]} 3" if log else "/done"]
    else:
        return "Let me think first."
    return "\n".join(["```gymcraft-action", *lines, "```"])
