"""The game rules and their defaults."""

_ON = """
announceAdvancements blockExplosionDropDecay commandBlockOutput doDaylightCycle doEntityDrops doFireTick
doInsomnia doMobLoot doMobSpawning doPatrolSpawning doTileDrops doTraderSpawning doVinesSpread
doWardenSpawning doWeatherCycle drowningDamage enderPearlsVanishOnDeath fallDamage fireDamage
forgiveDeadPlayers freezeDamage globalSoundEvents logAdminCommands mobExplosionDropDecay mobGriefing
naturalRegeneration projectilesCanBreakBlocks sendCommandFeedback showDeathMessages spectatorsGenerateChunks
waterSourceConversion
"""
_OFF = """
disableElytraMovementCheck disableRaids doImmediateRespawn doLimitedCrafting keepInventory
lavaSourceConversion reducedDebugInfo tntExplosionDropDecay universalAnger
"""

DEFAULTS: dict[str, int] = {
    **dict.fromkeys(_ON.split(), True),
    **dict.fromkeys(_OFF.split(), False),
    "commandModificationBlockLimit": 32_768,
    "maxCommandChainLength": 65_536,
    "maxCommandForkCount": 65_536,
    "maxEntityCramming": 24,
    "playersNetherPortalCreativeDelay": 1,
    "playersNetherPortalDefaultDelay": 80,
    "playersSleepingPercentage": 100,
    "randomTickSpeed": 3,
    "snowAccumulationHeight": 1,
    "spawnChunkRadius": 2,
    "spawnRadius": 10,
}

# The rules that the simulation reads, each with its field in `WorldRules`.
SETTINGS = {
    "doDaylightCycle": "daylight_cycle",
    "doWeatherCycle": "weather_cycle",
    "doMobSpawning": "spawning",
    "keepInventory": "keep_inventory",
    "mobGriefing": "mob_griefing",
    "doTileDrops": "tile_drops",
    "doMobLoot": "mob_loot",
    "fallDamage": "fall_damage",
    "fireDamage": "fire_damage",
    "drowningDamage": "drowning_damage",
    "naturalRegeneration": "natural_regeneration",
    "doFireTick": "fire_tick",
    "waterSourceConversion": "water_source_conversion",
    "lavaSourceConversion": "lava_source_conversion",
    "randomTickSpeed": "random_tick_speed",
    "playersSleepingPercentage": "sleeping_percentage",
}
MODES = ("survival", "creative", "adventure", "spectator")
