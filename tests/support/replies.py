"""Seeded model replies: valid ones, ones with wrong arguments, and ones damaged letter by letter."""

import re

OPENING = "```gymcraft-action"

# Written apart from the table of actions, so that it can judge the table.
FORMS = """\
/noop
/jump
/step_move UNIT UNIT
/step_move UNIT UNIT ANGLE
/step_move UNIT UNIT ANGLE FLAG
/move_to REAL REAL REAL
/move_to REAL REAL REAL NEAR
/look_at entity ID
/look_at item ID
/look_at block CELL CELL CELL
/set_attack_target clear
/set_attack_target entity ID
/set_attack_target uuid UUID
/attack_once ID
/pick_up_item ID
/break_block CELL CELL CELL
/set_block CELL CELL CELL STATE
/send_chat TALK
/open_menu self
/open_menu entity ID
/open_menu block CELL CELL CELL
/close_menu ID
/click_menu_button ID SLOT
/move_menu_item SESSION SLOT SLOT ID
/move_menu_item SESSION SLOT SLOT ID
/move_menu_item SESSION SLOT SLOT ID ID
/drop_item SLOT
/drop_item SLOT ID
/use_item SLOT
/use_item SLOT self
/use_item SLOT block CELL CELL CELL
/use_item SLOT entity ID
/update_interesting_blocks add BLOCK BLOCK
/update_interesting_blocks remove BLOCK
/update_interesting_blocks add BLOCK remove BLOCK BLOCK
/update_interesting_blocks remove BLOCK add BLOCK
/timeout SECONDS""".splitlines()

VALUES = {
    "UNIT": ["0", "1", "-1", "0.25", "-.5", "1e-1"],
    "ANGLE": ["0", "90", "-180", "180", "12.75"],
    "FLAG": ["true", "false"],
    "REAL": ["0", "-3.5", "64", "1e3", "2048", "-2048", "'7.25'"],
    "NEAR": ["0", "0.5", "2", "128"],
    "CELL": ["0", "-1", "64", "+7", "2048", "-2048", "012"],
    "ID": ["1", "2", "64", "2147483647"],
    "SESSION": ["3"] * 9 + ["4"],
    "SLOT": ["0", "8", "35", "2147483647"],
    "UUID": ["7c9e6679-7425-40de-944b-e07fc1f90ae7", "7C9E6679742540DE944BE07FC1F90AE7"],
    "STATE": ["stone", "minecraft:oak_log[axis=x]", 'chest{Lock: "a  b"}', "sign{text:'你好'}"],
    "TALK": ["hello", "it's  me", '你好, "Steve"', "😀" * 128, "x" * 256, "a ``` b", "/noop # no"],
    "BLOCK": ["stone", "minecraft:stone", "iron_ore", "mod:ore", "oak_log", "dirt", "sand", '"coal_ore"'],
    "SECONDS": ["1", "0.05", "60"],
}
WRONG = [
    *("0", "-1", "1.5", "1.0", "1.0001", "61", "129", "181", "2049", "-2049", "30000000", "30000001"),
    *("-3e7", "nan", "inf", "-inf", "1e999", "0x10", "1_0", "２"),
    *map(str, (2**31, 2**63 - 1, 2**63, 2**64)),
    *("True", "all", "self", "block", "entity", "item", "add", "remove", "clear"),
    *("~", "§c", "#", "'", '"', "\\", "''", "一", "x" * 257, "😀" * 129, "\ud83d"),
]
LETTERS = [*" \t\n\r/`'\"\\#-.,019ex\x00\x7f\x85\u2028\u3000\ufeff中", "\r\n", "```", OPENING, "\n\n"]
NARRATIVES = ["", "I will dig.\n", "先挖木头。\n\n", "  Plan: ", "```python\nx = 1\n```\n", "/noop\n"]


def block(*lines):
    return "\n".join([OPENING, *lines, "```"])


def valid_reply(rng):
    """Well-formed line by line; now and then two lines contradict each other."""
    forms = rng.choices(FORMS, k=rng.randint(1, 5))
    lines = [re.sub("[A-Z]+", lambda kind: rng.choice(VALUES[kind[0]]), form) for form in forms]
    lines = [rng.choice(["", "", "", "  ", "\n"]) + line + rng.choice(["", "", " ", "\t"]) for line in lines]
    reply = rng.choice(NARRATIVES) + block(*lines) + rng.choice(["", "\n", "  \n\n"])
    return reply.replace("\n", "\r\n") if rng.random() < 0.2 else reply


def broken_reply(rng):
    """One word is wrong, missing or extra."""
    words = rng.choice(FORMS).split()
    words = [rng.choice(VALUES[word]) if word in VALUES else word for word in words]
    at = rng.randint(1, len(words))
    words[at : at + rng.choice([1, 1, 1, 0])] = rng.choices(WRONG, k=rng.choice([1, 1, 1, 1, 0]))
    return block(*["/noop"] * rng.randint(0, 2), " ".join(words))


def damaged_reply(rng):
    reply = valid_reply(rng)
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(reply) + 1)
        reply = reply[:at] + rng.choice(["", rng.choice(LETTERS)]) + reply[at + rng.randint(0, 1) :]
    return reply
