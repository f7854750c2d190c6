"""Which entities a player would miss."""

import dataclasses

import pytest

from gymcraft.assistant.safety.belongings import find_belongings

AROUND = "at Steve as @e[distance=..20]"
OWNER = "Owner:[I;1,2,3,4]"


def summon(desk, *entities):
    desk.game.commands.change("kill @e[type=!player]")
    for each in entities:
        kind, _, data = each.partition(" ")
        reply = desk.game.commands.change(
            f"execute at Steve run summon {kind} ~3 ~ ~ {data}".strip(), "Summoned"
        )
        assert "Summoned" in reply, reply


def test_belongings_are_counted_by_kind(any_desk):
    summon(any_desk, "villager", "villager", f"wolf {{{OWNER}}}", "wolf", "item_frame", "cow", "zombie")
    assert find_belongings(any_desk.job(), AROUND) == ["2 villagers", "a tamed wolf", "an item frame"]
    chinese = dataclasses.replace(any_desk.job(), language="zh")
    assert find_belongings(chinese, AROUND) == ["2 名村民", "1 只驯服的狼", "1 个物品展示框"]


@pytest.mark.parametrize(
    ("entity", "description"),
    [
        ("horse {Tame:1b}", "a pet"),
        ("axolotl {FromBucket:1b}", "a pet"),
        ("zombie_villager {Offers:{Recipes:[]}}", "a villager"),
        ("iron_golem {PlayerCreated:1b}", "a golem"),
        ("armor_stand", "an armor stand"),
        ("painting", "a painting"),
        ("trident", "a thrown trident"),
        ("""zombie {CustomName:'"Bob"'}""", "a named mob"),
        ("cow {leash:[I;1,2,3]}", "a mob on a lead"),
        ("pig {Saddle:1b}", "a saddled mob"),
        ("zombie {HandDropChances:[2f,0.085f]}", "a mob that carries items"),
        ("chest_boat", "a boat"),
        ("hopper_minecart", "a minecart"),
        ("text_display", "a placed entity"),
    ],
)
def test_each_kind_is_found(desk, entity, description):
    summon(desk, entity, "sheep")
    assert find_belongings(desk.job(), AROUND) == [description]


def test_wild_mobs_cost_two_commands_and_items_count_only_if_wanted(any_desk, monkeypatch):
    summon(any_desk, "cow", "wolf", "zombie", "iron_golem", "arrow", 'item {Item:{id:"stone",count:1}}')
    assert find_belongings(any_desk.job(), AROUND, items=True) == ["a dropped item"]
    sent, query = [], any_desk.game.commands.query
    monkeypatch.setattr(any_desk.game.commands, "query", lambda text: sent.append(text) or query(text))
    assert find_belongings(any_desk.job(), AROUND) == []
    if any_desk.game.commands.max_length > 1000:  # the test of wild mobs is long
        assert len(sent) == 2
