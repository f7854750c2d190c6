"""The colour palette of blocks and materials. The colours are our own choice."""

from gymcraft.world.render.textures.paint import parse_pairs

GRASS, DIRT, SNOW = "6fb043", "86603f", "f3f7fc"

DYES = parse_pairs("""
    white ecefef  orange ee7d1e  magenta bf4cb5  light_blue 48b0dc  yellow f5c932  lime 76bd24  pink ee92b0
    gray 464c50  light_gray 94948e  cyan 1c8d94  purple 7e30ae  blue 3a42a4  brown 77502e  green 587224
    red a82c26  black 1e1e24
""")

# Planks, bark and leaves.
WOODS = {
    "oak": ("b58f58", "80623c", "4f9a34"),
    "spruce": ("7c5b36", "5c4228", "3c7450"),
    "birch": ("d3c288", "e2e0d6", "78a84c"),
    "jungle": ("ad7c57", "5c4a20", "3fa029"),
    "acacia": ("b4623a", "6b655c", "7f9c2e"),
    "cherry": ("e5b8b0", "3f2631", "f0b2d0"),
    "dark_oak": ("4d331a", "3b2c19", "377a26"),
    "mangrove": ("7d3a34", "57432b", "5a9430"),
    "bamboo": ("c9b556", "82953a", "5f9a2a"),
    "crimson": ("70384f", "62202a", "8c1418"),
    "warped": ("2f706c", "3c3d54", "18807e"),
}

# Of ores, blocks, tools and armour.
MINERALS = parse_pairs("""
    coal 26262a  iron dcdcde  copper c8744f  gold f7d23e  golden f7d23e  redstone dc1f14  lapis 2650c4
    diamond 58e6dc  emerald 2cd062  quartz eee8e0  netherite 4a4044  amethyst 9468cc  wooden a8814a
    stone 8d8d90  leather 9c5c34  chainmail a4a8ae  turtle 48a040
""")
COPPER_AGES = parse_pairs("exposed a58268  weathered 6c9e76  oxidized 52a88c")
CORALS = parse_pairs("dead 878079  tube 3558d0  brain d05ca0  bubble a420a4  fire b02a34  horn dac944")

# Each entry is a pattern, its colours and its blocks. Slabs, bricks and the like are derived from these.
_TABLE = """
rock 848486: stone; rock 5a5a63: deepslate reinforced_deepslate; rock 6c6e66: tuff; rock e0e1dc: calcite
speckled 9c6c5a b58a78: granite; speckled c9c9c8 929294: diorite; speckled 88898a 9fa09e: andesite
speckled 86807e a39b96: gravel; speckled 86603f 6a4a30: dirt; speckled 7a583c 57493e: coarse_dirt rooted_dirt
rough 55555a: bedrock; cobbles 808082: cobblestone; cobbles 505058: cobbled_deepslate; fine dfd3a0: sand
fine c06c2a: red_sand; rock d9cb96: sandstone; rock b86526: red_sandstone; fine f3f7fc: snow powder_snow
fine 9dbff5: ice frosted_ice packed_ice; fine 78a8f5: blue_ice; fine a0a7b4: clay
fine 985f45: terracotta decorated_pot flower_pot; soil 403c40: mud muddy_mangrove_roots
soil 90704f: packed_mud; bricks 90704f: mud_bricks; bricks 9c5440 b0a498: bricks; rock 886c5c: dripstone
speckled 171024 33224e: obsidian dragon_egg ender_chest
speckled 1c1030 7428d0: crying_obsidian respawn_anchor; soil 70302f: netherrack; bricks 381b20: nether_bricks
bricks 500e10: red_nether_bricks; soil 534033: soul_sand soul_soil; ribbed 505056: basalt
rock 2f2930: blackstone; speckled 2f2930 e0a830: gilded_blackstone; cobbles f2c56c: glowstone shroomlight
speckled 6a2a18 f07820: magma; speckled e85c10 ffb030: lava; rock dcdfa2: end_stone; bricks a87ca8: purpur
soil 62a094: prismarine; bricks 355e4e: dark_prismarine; metal c4e0d8: sea_lantern beacon conduit
soil 5c7c30: moss; speckled c8c24c a09a34: sponge wet_sponge; fine ece6de: quartz
ribbed e2ddc4: bone mushroom_stem; soil 987252: brown_mushroom_block
speckled c82e2c f0e8e0: red_mushroom_block; ribbed d88020: pumpkin; ribbed 72a028: melon; ribbed c4a42c: hay
ribbed 4c8a30: cactus; ribbed 364228: dried_kelp; soil 7c0e10: nether_wart_block; soil 18807e: warped_wart
speckled 0e2028 0c6470: sculk sculk_catalyst
speckled 0e3a48 c8d4b0: sculk_sensor calibrated_sculk_sensor sculk_shrieker; rock 61443c: ancient_debris
cobbles 9468cc: amethyst budding_amethyst; cobbles b08e70: raw_iron; cobbles a86c50: raw_copper
cobbles e0ae34: raw_gold; stained 74c45c: slime; stained f4b030: honey; cobbles e49a24: honeycomb
stained 302838: tinted_glass; stained 7828d8: nether_portal; speckled 0a0c18 28485c: end_portal end_gateway
glass d4ecf4: glass; bars 9a9ca0: iron_bars; metal 484c58: chain heavy_core; metal c8744f: lightning_rod
grate 2c3c4c: spawner trial_spawner vault; grate c4a860: scaffolding; grate 4e3e26: mangrove_roots
metal 46464a: anvil chipped_anvil damaged_anvil
metal 46464a: cauldron water_cauldron lava_cauldron powder_snow_cauldron hopper
machine 7a7a7c: dispenser dropper observer crafter lodestone stonecutter grindstone brewing_stand
machine 7a7a7c b58f58: piston sticky_piston piston_head; machine a0a0a2 b02018: repeater comparator
machine b8866a c8c8c0: command repeating_command chain_command; machine 5c4c60 c8b8cc: structure jigsaw
machine e4d8c4 d03830: target; machine 34243c b02c34: enchanting_table
machine 5c7c68 182c28: end_portal_frame; machine 8c5c34 e8b060: redstone_lamp; metal f4c848: bell
machine 4c505c ffd070: lantern; machine 4c505c 70e0e8: soul_lantern; metal f4ecc8: ochre_froglight end_rod
metal dcf0d4: verdant_froglight; metal f0e0ec: pearlescent_froglight
crate 664430: note jukebox smithing_table; crate 8c683c: barrel composter
crate b8985c: loom cartography_table fletching_table lectern beehive bee_nest daylight_detector
speckled 6e5433 f09028: campfire; speckled 6e5433 50d8e0: soul_campfire; speckled f4ece0 d03830: cake
fine e8d8ac: candle; metal 946894: shulker_box; soil 7c5c80: chorus_plant chorus_flower; soil a8642c: cocoa
speckled e4e0c4 6cb890: turtle_egg; speckled a03c2c 40906c: sniffer_egg; soil 687430: sea_pickle
fine c8c8c0: skeleton_skull; fine 343434: wither_skeleton_skull dragon_head
soil 58904a: zombie_head creeper_head; fine d0a078: player_head piglin_head
leaves 62902c: azalea azalea_leaves big_dripleaf lily_pad
speckled 62902c d078d8: flowering_azalea flowering_azalea_leaves; soil 5c9424: bamboo
soil 886c5c: pointed_dripstone; blades 68ac40: short_grass tall_grass bamboo_sapling
blades 4c9040: fern large_fern small_dripleaf; blades 94682c: dead_bush hanging_roots
blades 348c30: seagrass tall_seagrass
blades 48a030: torchflower_crop pitcher_crop pumpkin_stem melon_stem
blades 901820: nether_wart crimson_roots; blades 18947c: warped_roots nether_sprouts
blades b088e8: amethyst_cluster large_amethyst_bud medium_amethyst_bud small_amethyst_bud
stalks 94c864: sugar_cane; stalks 548430: kelp kelp_plant big_dripleaf_stem cave_vines cave_vines_plant
stalks 8c1814: weeping_vines weeping_vines_plant; stalks 18947c: twisting_vines twisting_vines_plant
flower f8dc30 f0a820: dandelion sunflower; flower dc2820 401810: poppy red_tulip; flower 30b0f0: blue_orchid
flower b868e8 d8a0f8: allium; flower f0f2f4: azure_bluet white_tulip oxeye_daisy lily_of_the_valley
flower f08428: orange_tulip torchflower; flower f0b0d8: pink_tulip spore_blossom
flower 4c6ce8 283c98: cornflower; flower 282420 484038: wither_rose
bush 3c8030 c890d0: lilac peony pitcher_plant; bush 34703c c82428: rose_bush sweet_berry_bush
bush 5a9430: mangrove_propagule; cap a07858: brown_mushroom; cap d83028: red_mushroom crimson_fungus
cap 18947c: warped_fungus; flames f06c14 ffd848: fire; flames 28b4c4 b0f8f8: soul_fire
web e8ecf0: cobweb tripwire; creeping 3c7c24: vine; creeping 78a090: glow_lichen; creeping 0c4450: sculk_vein
creeping f0b0d8: pink_petals; creeping 6c6058: frogspawn; creeping b81810: redstone_wire
rock 84745c: lever tripwire_hook; metal f7d23e: light_weighted; metal dcdcde: heavy_weighted
"""

MATERIALS = {
    name: tuple(recipe.split())
    for entry in _TABLE.strip().replace("\n", ";").split(";")
    for recipe, names in [entry.split(":")]
    for name in names.split()
}
