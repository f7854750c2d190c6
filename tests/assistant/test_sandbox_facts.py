"""What the assistant takes for granted about the sandbox."""

from support.packs import write_pack

from gymcraft.commands.blocks.structures import DESIGNS
from gymcraft.remote.sandbox_facts import STRUCTURES


def test_the_structures_that_are_listed_are_those_with_a_design():
    assert sorted(DESIGNS) == STRUCTURES


def test_a_disabled_pack_has_no_recipes(desk):
    recipe = {
        "type": "crafting_shapeless",
        "ingredients": [{"item": "minecraft:dirt"}],
        "result": {"id": "minecraft:elytra"},
    }
    write_pack(desk.box.folder / "world", {"recipe/wings": recipe})
    desk.box.run("reload")
    desk.game.saver.save()
    assert "1 recipe" in desk.ok("get_recipe", item="elytra")
    desk.box.run('datapack disable "file/test"')
    desk.game.saver.save()
    assert "0 recipes" in desk.ok("get_recipe", item="elytra")
