import subprocess
import sys

import pytest

from gymcraft.util.errors import BadInputError


@pytest.mark.parametrize("name", ["stone", "minecraft:stone", " Minecraft:STONE "])
def test_a_name_may_leave_out_its_namespace(rules, name):
    assert name in rules.blocks
    assert rules.blocks[name] is rules.blocks.get(name) is rules.blocks[1]
    assert rules.blocks[name].title == "Stone"


def test_records_come_in_the_order_of_their_ids(rules):
    for registry in (rules.blocks, rules.items, rules.entities):
        assert [record.id for record in registry] == list(range(len(registry)))
    assert rules.blocks[0].name == rules.items[0].name == "minecraft:air"


@pytest.mark.parametrize("name", ["stoen", "", "other:stone", "石头"])
def test_a_wrong_name_is_absent(rules, name):
    assert name not in rules.blocks
    assert rules.blocks.get(name) is None


@pytest.mark.parametrize("name", ["iron_pikaxe", "minecraft:iron_pikaxe"])
def test_a_wrong_name_gets_the_nearest(rules, name):
    with pytest.raises(BadInputError, match="unknown item 'iron_pikaxe'; did you mean 'iron_pickaxe'"):
        rules.items[name]


def test_a_name_far_from_all_gets_no_suggestion(rules):
    with pytest.raises(BadInputError, match=r"^unknown entity type 'qqq'$"):
        rules.entities["minecraft:qqq"]


@pytest.mark.parametrize("number", [-1, 1060])
def test_an_id_out_of_range_is_refused(rules, number):
    with pytest.raises(BadInputError, match="ids run from 0 to 1059"):
        rules.blocks[number]


@pytest.mark.parametrize("name", ["planks", "minecraft:planks", "#minecraft:planks", "#planks"])
def test_tags_hold_ids_of_their_own_registry(rules, name):
    assert rules.block_tag(name) == {block.id for block in rules.blocks if block.name.endswith("_planks")}
    assert rules.item_tag(name) == {item.id for item in rules.items if item.name.endswith("_planks")}


def test_tags_include_the_tags_within_them(rules):
    assert rules.entities["stray"].id in rules.entity_tag("skeletons") < rules.entity_tag("undead")


def test_a_wrong_tag_gets_the_nearest(rules):
    with pytest.raises(BadInputError, match="unknown block tag 'plank'; did you mean 'planks'"):
        rules.block_tag("#plank")


def test_rules_load_without_numba():
    code = "import sys, gymcraft.rules; gymcraft.rules.vanilla(); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
