"""The commands of a real server that the embedded world does not have."""

from gymcraft.commands.parser.tree import unsupported

unsupported(
    "attribute|ban|ban-ip|banlist|bossbar|debug|defaultgamemode|deop|enchant|experience|fillbiome|jfr|kick|me|op",
    "pardon|pardon-ip|perf|publish|random|recipe|ride|setidletimeout|setworldspawn|spawnpoint",
    "spectate|spreadplayers|stopsound|team|teammsg|tick|tm|transfer|trigger|whitelist|worldborder|xp",
)
