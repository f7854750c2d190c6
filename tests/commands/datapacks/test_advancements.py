import pytest
from support.packs import faults, score, table_with

from gymcraft.world.blocks import placing
from gymcraft.world.entities.combat import start_fight
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import CONSUMED, DONE

NEVER = {"trigger": "minecraft:impossible"}
DISPLAY = {"icon": {"id": "minecraft:stick"}, "title": {"text": "Hello"}, "description": ""}


def counting(tmp_path, trigger, conditions, reward="scoreboard players add x n 1"):
    """The reward runs each time."""
    criterion = {"trigger": f"minecraft:{trigger}", "conditions": conditions}
    files = {"advancement/a": {"criteria": {"c": criterion}, "rewards": {"function": "t:reward"}}}
    table = table_with(tmp_path, files | {"function/reward": f"advancement revoke @s only t:a\n{reward}"})
    assert not faults(table)
    return table


def hit(table, mob):
    """Has the player attack until the mob is hurt."""
    victim = next(e for e in table.console.entities() if e.type == table.level.rules.entities[mob].id)
    health = victim.health
    start_fight(table.level.body(), victim)
    for _ in range(30):
        table.wait(1)
        if victim.health < health:
            return
    raise AssertionError("no blow landed")


@pytest.mark.parametrize(
    ("item", "mob", "strikes"),
    [("stick", "zombie", True), ("iron_sword", "zombie", False), ("stick", "cow", False)],
)
def test_a_stick_calls_lightning_on_a_zombie(tmp_path, item, mob, strikes):
    holding = {"equipment": {"mainhand": {"items": "minecraft:stick"}}}
    conditions = {
        "player": [{"condition": "minecraft:entity_properties", "entity": "this", "predicate": holding}],
        "entity": {"type": "minecraft:zombie"},
    }
    reward = "execute at @e[type=zombie,sort=nearest,limit=1] run summon minecraft:lightning_bolt"
    table = counting(tmp_path, "player_hurt_entity", conditions, reward)
    table.must("time set midnight", f"give Steve {item}", f"summon {mob} 0 64 1 {{NoAI:1b}}")
    hit(table, mob)
    assert (
        table.console.run("execute positioned 0 64 1 if entity @e[type=lightning_bolt,distance=..1]").ok
        == strikes
    )


def test_a_kill_is_judged_by_the_mob_as_it_was(tmp_path):
    table = counting(tmp_path, "player_killed_entity", {"entity": {"type": "pig", "nbt": '{Tags:["boss"]}'}})
    for tags, kills in (("[]", 0), ("[boss]", 1)):
        table.must(f"summon pig 0 64 1 {{NoAI:1b,Health:0.5f,Tags:{tags}}}")
        table.wait(1)
        hit(table, "pig")
        assert score(table) == kills


def test_an_event_counts_once_and_its_twin_counts_too(tmp_path):
    table = counting(tmp_path, "consume_item", {"item": {"items": ["apple"]}})
    level = table.level
    for item, count in (("bread", 0), ("apple", 1), ("apple", 2)):
        log_event(level.world, CONSUMED, level.rules.items[item].id, level.body().id, 0)
        table.console.fire_triggers()
        table.console.tick()
        assert (score(table), level.header.event_count) == (count, 1)
        level.header.event_count = 0


def test_placed_block_knows_the_block_the_place_and_the_item(tmp_path):
    location = [
        {"condition": "block_state_property", "block": "stone"},
        {"condition": "match_tool", "predicate": {"items": "stone"}},
        {"condition": "location_check", "offsetY": -1, "predicate": {"block": {"blocks": "gold_block"}}},
    ]
    table = counting(tmp_path, "placed_block", {"location": location})
    table.must("give Steve stone 2", "give Steve dirt", "fill 2 63 -1 2 63 0 gold_block")
    for block, cell, count in (("stone", (-1, 64, 2), 0), ("dirt", (2, 64, 0), 0), ("stone", (2, 64, -1), 1)):
        assert (
            placing.place_block(
                table.level.world, table.level.body(), table.level.rules.state_of(block), *cell
            )
            == DONE
        )
        table.wait(1)
        assert score(table) == count


def test_inventory_changed_is_about_the_slot_that_changed(tmp_path):
    table = counting(tmp_path, "inventory_changed", {"items": [{"items": "#logs", "count": {"min": 2}}]})
    for item, count in (("oak_log", 0), ("oak_log", 1), ("dirt", 1)):
        table.must(f"give Steve {item}")
        table.wait(2)
        assert score(table) == count


def test_tick_and_being_hurt(tmp_path):
    table = counting(tmp_path, "tick", {})
    table.wait(3)
    assert score(table) == 3
    table = counting(tmp_path, "entity_hurt_player", {"damage": {"source_entity": {"type": "cow"}}})
    for blow, count in (("1", 0), ("3 mob_attack by @n[type=cow]", 1)):
        table.must("summon cow 4 64 4", f"damage Steve {blow}")
        table.wait(1)
        assert score(table) == count


def test_a_toast(tmp_path):
    child = {"parent": "t:root", "criteria": {"c": NEVER}, "display": DISPLAY | {"announce_to_chat": False}}
    table = table_with(tmp_path, {"advancement/root": {"criteria": {"c": NEVER}}, "advancement/b": child})
    assert table("advancement grant Steve only t:b") == "Granted the advancement [Hello] to Steve"
    assert table("advancement grant Steve only t:b").startswith("Couldn't grant advancement [Hello] to Steve")
    assert table("advancement revoke Steve only t:b") == "Revoked the advancement [Hello] from Steve"
    table.must("advancement grant Steve only t:b")
    assert table.host.shown == [("Steve", "toast", "Hello")] * 2
    assert table("advancement grant Steve only t:none") == "Unknown advancement: t:none"
    assert "does not support" in table("advancement grant Steve only story/root")


def test_requirements_and_the_announcement(tmp_path):
    advancement = {"criteria": dict.fromkeys("abc", NEVER), "requirements": [["a", "b"], ["c"]]}
    advancement["display"] = DISPLAY | {"frame": "goal", "show_toast": False}
    table = table_with(tmp_path, {"advancement/a": advancement})
    assert (
        table("advancement grant Steve only t:a b") == "Granted criterion 'b' of advancement [Hello] to Steve"
    )
    table.must(
        "execute if entity @a[advancements={t:a={a=false,b=true}}] if entity @e[advancements={t:a=false}]"
    )
    table.must("advancement grant Steve only t:a c", "execute if entity @a[advancements={t:a=true}]")
    assert table.host.shown == [("Steve", "chat", "Steve has reached the goal [Hello]")]
    assert "does not contain the criterion 'd'" in table("advancement grant Steve only t:a d")


@pytest.mark.parametrize(
    ("which", "earned"),
    [
        ("only t:b", "b"),
        ("from t:b", "bc"),
        ("until t:b", "ab"),
        ("through t:b", "abc"),
        ("everything", "abcd"),
    ],
)
def test_families(tmp_path, which, earned):
    parents = {"a": {}, "b": {"parent": "t:a"}, "c": {"parent": "t:b"}, "d": {"parent": "t:a"}}
    parents["orphan"] = {"parent": "t:orphan"}
    table = table_with(
        tmp_path, {f"advancement/{k}": {"criteria": {"c": NEVER}, **v} for k, v in parents.items()}
    )
    assert faults(table) == ["ERROR Couldn't load advancements: [t:orphan]"]
    assert table.must(f"advancement grant Steve {which}") == len(earned)
    has = [k for k in "abcd" if table.console.run(f"execute if entity @a[advancements={{t:{k}=true}}]").ok]
    assert has == list(earned)
    assert table.must("advancement revoke Steve everything") == len(earned)


def test_a_reward_that_earns_itself_stops_at_the_limit(tmp_path):
    table = counting(tmp_path, "tick", {}, "advancement grant @s only t:a")
    table.must("gamerule maxCommandChainLength 3000")
    table.wait(1)
    assert "Command execution stopped due to limit (executed 3000 commands)" in table.host.logged


def test_a_trigger_that_we_lack_is_logged(tmp_path):
    table = table_with(tmp_path, {"advancement/a": {"criteria": {"c": {"trigger": "tame_animal"}}}})
    assert faults(table) == [
        "WARN In advancement t:a: The embedded world does not support the trigger tame_animal"
    ]
    table.must("advancement grant Steve only t:a")
