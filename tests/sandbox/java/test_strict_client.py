"""Each check of the strict checker can fail: faults are put into a session that it finds clean."""

import copy
import math

import pytest
from support.game_client import GameClient
from support.sandbox_queries import run
from support.strict_client import StrictClient
from support.strict_client.facts import by_name

from gymcraft.formats.java import server_packets
from gymcraft.formats.java.packets import encode_varint
from gymcraft.formats.java.stream import PacketStream

EMPTY, STONE = {"itemCount": 0}, {"itemCount": 1, "itemId": 1, "components": [], "removeComponents": []}
UNKNOWN_UUID, NEW_ID, OTHER_ID = "00000000-0000-0000-0000-000000000001", 9001, 9002


@pytest.fixture(scope="module")
def recording(box):
    """The packets of a join, with the player's own chunk as the only one."""
    run(box, "kill @e[type=!player]", "setblock 1 80 1 chest", "setworldspawn 0 80 0")
    with GameClient(box.java_port) as client:
        own = [math.floor(client.position[axis]) >> 4 for axis in (0, 2)]
        assert own == [0, 0]
        packets = [("configuration", *packet) for packet in client.setup_packets]
        for name, fields in client.packets:
            if name == "chunk_batch_finished":
                fields = {"batchSize": 1}
            if name != "map_chunk" or [fields["x"], fields["z"]] == own:
                packets.append(("play", name, fields))
        return packets


def findings_in(packets, **options):
    strict = StrictClient(**options)
    for packet in packets:
        strict.receive(*packet)
    strict.check_settled()
    return "\n".join(strict.findings)


def without(name, **where):
    return lambda packets: [each for each in packets if not _matches(each, name, where)]


def changed(name, change, **where):
    """`change` alters a copy of the fields of each such packet."""

    def alter(state, name, fields):
        change(fields := copy.deepcopy(fields))
        return state, name, fields

    return lambda packets: [alter(*each) if _matches(each, name, where) else each for each in packets]


def then(name, /, **fields):
    return lambda packets: [*packets, ("play", name, fields)]


def both(first, second):
    return lambda packets: second(first(packets))


def _matches(packet, name, where):
    return packet[1] == name and where.items() <= packet[2].items()


def registry(name, change):
    return changed("registry_data", lambda fields: change(fields["entries"]), id=f"minecraft:{name}")


def entry(name, **values):
    return registry(name, lambda entries: [each["value"].update(values) for each in entries])


def renamed(name, key):
    def rename(entries):
        next(each for each in entries if each["key"] == f"minecraft:{key}")["key"] = "other"

    return registry(name, rename)


def tag(registry, name, members):
    group = {"tagType": registry, "tags": [{"tagName": name, "entries": members}]}
    return changed("tags", lambda fields: fields["tags"].append(group))


def chunk(**fields):
    return changed("map_chunk", lambda old: old.update(fields))


def sections(blocks, count=0, biomes=b"\0\0\0", tail=b""):
    """Every section of the chunk is this one."""

    def change(packets):
        dimension = next(each for each in packets if each[2].get("id") == "minecraft:dimension_type")
        height = dimension[2]["entries"][0]["value"]["height"]
        data = (count.to_bytes(2) + blocks + biomes) * (height // 16) + tail
        return chunk(chunkData=data, heightmaps={}, blockEntities=[])(packets)

    return change


def container(bits, palette, longs, byte=0):
    numbers = [] if palette is None else [len(palette), *palette]
    return bytes([bits]) + b"".join(map(encode_varint, [*numbers, longs])) + bytes([byte]) * 8 * longs


def text(component):
    return then("system_chat", content=component, isActionBar=False)


def hover(action, **fields):
    return text({"text": "", "hoverEvent": {"action": action, **fields}})


def trade(cost, result):
    return menu(
        MERCHANT, "trade_list", trades=[{"inputItem1": cost, "inputItem2": None, "outputItem": result}]
    )


def item(stack):
    return then("set_slot", windowId=0, slot=9, item=stack)


def component(kind, data):
    return item(STONE | {"components": [{"type": kind, "data": data}]})


def spawn(kind, **fields):
    usual = {"entityId": NEW_ID, "objectUUID": UNKNOWN_UUID, "objectData": 0, "x": 0, "y": 0, "z": 0}
    return then("spawn_entity", **usual | {"type": by_name("entities")[kind]["id"]} | fields)


def about(kind, name, **fields):
    return both(spawn(kind), then(name, entityId=NEW_ID, **fields))


def metadata(kind, key, value_type, value):
    return about(kind, "entity_metadata", metadata=[{"key": key, "type": value_type, "value": value}])


def attribute(key, *modifiers, of="zombie"):
    properties = [{"key": key, "modifiers": [{"uuid": name} for name in modifiers]}]
    return about(of, "entity_update_attributes", properties=properties)


def listed(change):
    return changed("player_info", lambda fields: [change(row) for row in fields["data"]])


def chat(sender=None, message="hi", chat_type=0):
    def change(packets):
        uuid = sender or next(fields["uuid"] for _, name, fields in packets if name == "success")
        return then("player_chat", senderUuid=uuid, plainMessage=message, type={"chatType": chat_type})(
            packets
        )

    return change


def menu(kind, name, **fields):
    return both(then("open_window", windowId=1, inventoryType=kind), then(name, windowId=1, **fields))


def node(kind, children=(), redirect=None, **data):
    flags = {"command_node_type": kind, "has_redirect_node": redirect is not None}
    return {"flags": flags, "children": children, "redirectNode": redirect, "extraNodeData": data}


def tree(*nodes, root=0):
    return then("declare_commands", nodes=[node(0, [1]), *nodes], rootIndex=root)


def team(mode, **fields):
    return then("teams", **{"team": "red", "mode": mode, "formatting": 12, "players": []} | fields)


def objective(kind=0):
    return then("scoreboard_objective", name="kills", action=0, type=kind)


def respawn(packets):
    return then("respawn", **next(fields for _, name, fields in packets if name == "login"))(packets)


def own_id(change):
    return lambda packets: change(next(each[2]["entityId"] for each in packets if each[1] == "login"))(
        packets
    )


AIR, FURNACE, MERCHANT = b"\0\0\0", 14, 19
BUNDLE = then("bundle_delimiter")
FAULTS = [
    # Joining
    ("before login", lambda packets: [("play", "update_time", {}), *packets]),
    ("waits for ['level_chunks_load_start']", without("game_state_change", reason="level_chunks_load_start")),
    ("waits for ['position']", without("position")),
    ("waits for ['update_health']", without("update_health")),
    ("waits for ['declare_commands']", without("declare_commands")),
    ("waits for ['level_chunks_load_start', 'position', 'update_health']", respawn),
    ("waits for its own chunk", then("unload_chunk", chunkX=0, chunkZ=0)),
    ("missing from its own player_info", without("player_info")),
    ("dimension_type 9 does not", changed("login", lambda fields: fields["worldState"].update(dimension=9))),
    ("'The End' is no identifier", changed("login", lambda fields: fields["worldNames"].append("The End"))),
    ("not finite", changed("position", lambda fields: fields.update(yaw=math.nan))),
    # Registries and tags
    ("wolf_variant is empty", without("registry_data", id="minecraft:wolf_variant")),
    ("painting_variant is empty", without("registry_data", id="minecraft:painting_variant")),
    ("plains is missing", renamed("worldgen/biome", "plains")),
    ("campfire is missing", renamed("damage_type", "campfire")),
    ("takes no registry", then("registry_data", id="minecraft:dialog", entries=[])),
    ("twice", registry("chat_type", lambda entries: entries.append(entries[0]))),
    ("confirmed no pack", registry("damage_type", lambda entries: entries[0].update(value=None))),
    ("lacks ['scaling']", registry("damage_type", lambda entries: entries[0]["value"].pop("scaling"))),
    ("lacks ['fog_color'", entry("worldgen/biome", effects={})),
    ("refers to nowhere", entry("wolf_variant", biomes="nowhere")),
    ("refers to nothing", entry("enchantment", exclusive_set=["nothing"])),
    ("multiples of 16", entry("dimension_type", min_y=-8)),
    ("height is out of range", entry("dimension_type", min_y=-2048)),
    ("logical_height is over", entry("dimension_type", logical_height=400)),
    ("fluid tag water", without("tags")),
    ("climbable lacks ladder", tag("block", "climbable", [])),
    ("item 5000 does not", tag("item", "planks", [5000])),
    ("no registry things", tag("things", "any", [])),
    # Chunks
    ("block count is 0", sections(b"\0\1\0")),
    ("further bytes", sections(AIR, tail=b"\0")),
    ("end too early", chunk(chunkData=b"\0\0\0")),
    ("has 128 longs, not 256", sections(container(2, [0], 128))),
    ("has 960 longs, not 1024", sections(container(15, None, 960))),
    ("too long for 4 bits", sections(container(4, range(17), 256))),
    ("palette entry 1 does not", sections(container(4, [0], 256, 0x11))),
    ("palette's id 30000 does not", sections(container(4, [0, 30000], 256))),
    ("the id 32767 does not", sections(container(15, None, 1024, 0xFF))),
    ("palette's id 127 does not", sections(AIR, biomes=b"\0\x7f\0")),
    ("MOTION_BLOCKING has a wrong size", chunk(heightmaps={"MOTION_BLOCKING": [0]})),
    ("does not fit", changed("map_chunk", lambda fields: fields["heightmaps"]["WORLD_SURFACE"].reverse())),
    ("lacks its block entity", chunk(blockEntities=[])),
    ("has no block", chunk(blockEntities=[{"x": 0, "y": 999, "z": 0, "type": 1}])),
    ("no sky light", chunk(skyLight=[], skyLightMask=[])),
    ("too many sections", chunk(emptyBlockLightMask=[1 << 40])),
    ("both sent and empty", chunk(skyLightMask=[1], emptySkyLightMask=[1])),
    ("other arrays than its mask", chunk(blockLightMask=[], blockLight=[bytes(2048)])),
    ("skyLight has a wrong size", chunk(skyLight=[b"1"], skyLightMask=[1], emptySkyLightMask=[])),
    ("out of range", changed("update_view_position", lambda fields: fields.update(chunkX=50))),
    ("had 1 chunks, not 2", changed("chunk_batch_finished", lambda fields: fields.update(batchSize=2))),
    ("block_change: the block state 26684", then("block_change", type=26684)),
    ("multi_block_change: the block state 26684", then("multi_block_change", records=[26684 << 12])),
    ("the block 2000 does not", then("block_action", blockId=2000)),
    # Players and entities
    ("spawns before its player_info", spawn("player")),
    ("sender is not in player_info", chat(UNKNOWN_UUID)),
    ("message is too long", chat(message="a" * 257)),
    ("chat_type 7 does not", chat(chat_type=7)),
    ("name is too long", listed(lambda row: row["player"] and row["player"].update(name="a" * 17))),
    ("game mode 4 does not", listed(lambda row: row.update(gamemode=4))),
    ("before it is added", changed("player_info", lambda fields: fields["action"].update(add_player=False))),
    ("entity type 130 does not", spawn("pig", type=130)),
    ("player's own id", own_id(lambda number: spawn("pig", entityId=number))),
    ("own entity is removed", own_id(lambda number: then("entity_destroy", entityIds=[number]))),
    ("two entities have the UUID", both(spawn("pig"), spawn("pig", entityId=OTHER_ID))),
    ("coordinate is not finite", spawn("pig", x=math.inf)),
    ("spawn_entity: the block state -1", spawn("falling_block", objectData=-1)),
    ("have no stack", spawn("item")),
    ("[9001] have no stack", metadata("item", 8, "item_stack", EMPTY)),
    ("has not been spawned", then("rel_entity_move", entityId=NEW_ID)),
    ("of cow, the metadata index 17", metadata("cow", 17, "byte", 0)),
    ("must be int, not boolean", metadata("creeper", 16, "boolean", True)),
    ("must be float, not int", metadata("zombie", 9, "int", 20)),
    ("must be cat_variant, not int", metadata("cat", 19, "int", 0)),
    ("pose 18 does not", metadata("pig", 6, "pose", 18)),
    ("entity_metadata: the block state", metadata("tnt", 9, "block_state", 30000)),
    ("entity_metadata: the text", metadata("pig", 2, "optional_component", {})),
    ("wolf_variant 99 does not", metadata("wolf", 22, "wolf_variant", {"variantId": 99})),
    ("villager type 7", metadata("villager", 18, "villager_data", {"villagerType": 7})),
    (
        "profession 15",
        metadata("villager", 18, "villager_data", {"villagerType": 0, "villagerProfession": 15}),
    ),
    ("equipment slot 7", about("zombie", "entity_equipment", equipments=[{"slot": 7, "item": EMPTY}])),
    ("attributes: arrow is no living", attribute("generic.armor", of="arrow")),
    ("attribute 31 does not", attribute(31)),
    ("applied twice", attribute("generic.armor", "a", "a")),
    ("'Speed' is no identifier", attribute("generic.armor", "Speed")),
    ("animation: arrow is no living", about("arrow", "animation", animation=0)),
    ("collect: arrow is no living", about("arrow", "collect", collectorEntityId=NEW_ID)),
    ("only a player can wake up", about("villager", "animation", animation=2)),
    ("entity_effect: the effect 39", about("pig", "entity_effect", effectId=39)),
    ("damage_type 99 does not", about("pig", "damage_event", sourceTypeId=99)),
    ("death screen is for another", then("death_combat_event", playerId=NEW_ID)),
    # Text
    ("is no text component", text(5)),
    ("empty list", text({"text": "", "extra": []})),
    ("`extra` is no list", text({"text": "", "extra": "a"})),
    ("has no contents", text({"color": "red"})),
    ("is no string", text({"text": 5})),
    ("`with` is no list", text({"translate": "chat.type.text", "with": "a"})),
    ("needs 2 arguments", text({"translate": "chat.type.text", "with": [{"": 5}]})),
    ("no words for", text({"translate": "commands.fly.success"})),
    ("orange is no color", text({"text": "", "color": "orange"})),
    ("is no boolean", text({"text": "", "bold": "true"})),
    ("is no click event", text({"text": "", "clickEvent": {"action": "open_file", "value": "a"}})),
    ("is no hover event", text({"text": "", "hoverEvent": {"action": "show_text"}})),
    ("item ruby does not", text({"text": "", "hoverEvent": {"action": "show_item", "contents": "ruby"}})),
    (
        "type dodo does not",
        text({"text": "", "hoverEvent": {"action": "show_entity", "contents": {"type": "dodo", "id": ""}}}),
    ),
    ("disconnect: the text", lambda packets: [("login", "disconnect", {"reason": "{}"})]),
    # Items and menus
    ("count is negative", item(STONE | {"itemCount": -1})),
    ("air has a count", item(STONE | {"itemId": 0})),
    ("item 1333 does not", item(STONE | {"itemId": 1333})),
    ("component 57 does not", component(57, None)),
    ("set_slot: the text", component("custom_name", {})),
    ("too many lines", component("lore", [""] * 257)),
    ("enchantment 42 does not", component("enchantments", {"enchantments": [{"id": 42, "level": 1}]})),
    ("level 256 does not", component("enchantments", {"enchantments": [{"id": 0, "level": 256}]})),
    ("potion 46 does not", component("potion_contents", {"potionId": 46})),
    ("set_slot: the effect", component("potion_contents", {"potionId": 0, "customEffects": [{"id": 39}]})),
    ("trim_material 10 does not", component("trim", {"material": {"materialId": 10}})),
    ("is no compound", component("custom_data", "a")),
    ("holds an empty stack", component("bundle_contents", {"contents": [EMPTY]})),
    ("has 46 slots, not 45", changed("window_items", lambda fields: fields["items"].pop())),
    ("has 39 slots, not 40", menu(FURNACE, "window_items", items=[EMPTY] * 40)),
    ("the slot 39 does not", menu(FURNACE, "set_slot", slot=39, item=EMPTY)),
    ("the property 4 does not", menu(FURNACE, "craft_progress_bar", property=4)),
    ("no merchant's", menu(FURNACE, "trade_list", trades=[])),
    ("trade's result is empty", menu(MERCHANT, "trade_list", trades=[{"outputItem": EMPTY}])),
    ("menu type 25 does not", menu(25, "close_window")),
    ("cannot name the window 128", then("open_window", windowId=128)),
    ("never opened", then("set_slot", windowId=3, slot=0, item=EMPTY)),
    ("hotbar slot 9 does not", then("held_item_slot", slot=9)),
    ("recipe type 23 does not", then("declare_recipes", recipes=[{"type": 23}])),
    (
        "of a is empty",
        then("declare_recipes", recipes=[{"name": "a", "type": "", "data": {"result": EMPTY}}]),
    ),
    # The command tree
    ("root node 5 does not", tree(root=5)),
    ("root is no root node", tree(node(1, name="a"), root=1)),
    ("the node 2 does not", tree(node(1, [2], name="a"))),
    ("[1, 1] form a cycle", tree(node(1, [1], name="a"))),
    ("form a cycle", tree(node(1, redirect=2, name="a"), node(1, redirect=1, name="b"))),
    ("node type 3 does not", tree(node(3))),
    ("nobody can type", tree(node(1, name="a b"))),
    ("parser 54 does not", tree(node(2, parser=54))),
    ("kind of string", tree(node(2, parser="brigadier:string", properties=3))),
    ("no loot_table", tree(node(2, parser="minecraft:resource", properties={"registry": "loot_table"}))),
    # The scoreboard
    ("team red is unknown", team(3)),
    ("color 22 does not", team(0, formatting=22)),
    ("Alex is not in the team", both(team(0), team(4, players=["Alex"]))),
    ("exists already", both(objective(), objective())),
    ("render type 2 does not", objective(2)),
    ("objective kills is unknown", then("scoreboard_score", scoreName="kills")),
    ("display slot 19 does not", then("scoreboard_display_objective", position=19)),
    ("boss bar is unknown", then("boss_bar", action=2, entityUUID=UNKNOWN_UUID)),
    ("scoreboard_objective: the objective", then("scoreboard_objective", name="kills", action=1)),
    ("display_objective: the objective", then("scoreboard_display_objective", position=1, name="kills")),
    # The rest
    ("equipment: arrow is no living", about("arrow", "entity_equipment")),
    ("trim_pattern 18 does not", component("trim", {"material": {}, "pattern": {"patternId": 18}})),
    ("no packet has this id", then(200)),
    ("left open", BUNDLE),
    ("too many packets", both(both(BUNDLE, lambda old: old + [("play", "ping", {})] * 4097), BUNDLE)),
    ("game event 14 does not", then("game_state_change", reason=14)),
    ("has not sent this sequence", then("acknowledge_player_digging", sequenceId=1)),
    ("sound 1611 does not", then("sound_effect", sound={"soundId": 1611})),
    ("category does not", then("sound_effect", sound={"soundId": 0}, soundCategory=10)),
    ("particle 109 does not", then("world_particles", particle={"type": 109, "data": None})),
    ("world_particles: the block state", then("world_particles", particle={"type": "block", "data": -1})),
    ("particle's item is empty", then("world_particles", particle={"type": "item", "data": EMPTY})),
]
BAD_STACK, BAD_TEXT = STONE | {"itemId": 2000}, {"text": "", "color": "pink"}
_FAULTS_BY_FINDING = {
    "the item 2000 does not": [
        changed("window_items", lambda fields: fields.update(carriedItem=BAD_STACK)),
        trade(BAD_STACK, STONE),
        trade(STONE, BAD_STACK),
        then("declare_recipes", recipes=[{"name": "a", "type": "", "data": {"result": BAD_STACK}}]),
        then("world_particles", particle={"type": "item", "data": BAD_STACK}),
        metadata("item", 8, "item_stack", BAD_STACK),
        about("zombie", "entity_equipment", equipments=[{"slot": 0, "item": BAD_STACK}]),
        component("container", {"contents": [EMPTY, BAD_STACK]}),
    ],
    "pink is no color": [
        text([{"": "a"}, BAD_TEXT]),
        text({"translate": "a", "with": [BAD_TEXT]}),
        hover("show_text", contents=BAD_TEXT),
        hover("show_text", value=BAD_TEXT),
        hover("show_entity", contents={"type": "pig", "id": "", "name": BAD_TEXT}),
        then("tab_complete", matches=[{"tooltip": BAD_TEXT}]),
        listed(lambda row: row.update(displayName=BAD_TEXT)),
        entry("enchantment", description=BAD_TEXT),
        component("lore", [BAD_TEXT]),
    ],
    "'A' is no identifier": [
        changed("login", lambda fields: fields["worldState"].update(name="A")),
        then("sound_effect", sound={"data": {"soundName": "A"}}),
        tree(node(2, parser="brigadier:bool", suggestionType="A")),
        registry("chat_type", lambda entries: entries[0].update(key="A")),
        tag("block", "A", []),
    ],
}
NESTED_FAULTS = [(finding, fault) for finding, faults in _FAULTS_BY_FINDING.items() for fault in faults]


@pytest.mark.parametrize(
    "change",
    [
        list,
        sections(AIR),
        chat(),
        metadata("item", 8, "item_stack", STONE),
        tree(node(1, redirect=0, name="a")),
    ],
)
def test_right_packets_give_no_finding(recording, change):
    assert findings_in(change(recording)) == ""


@pytest.mark.parametrize(
    ("finding", "fault"), FAULTS + NESTED_FAULTS, ids=[finding for finding, _ in FAULTS + NESTED_FAULTS]
)
def test_a_fault_is_found(recording, finding, fault):
    assert finding in findings_in(fault(recording))


def test_a_bare_name_must_be_in_the_confirmed_pack(recording):
    bare = registry("damage_type", lambda entries: entries[0].update(value=None))
    assert findings_in(bare(recording), knows_core_pack=True) == ""
    unknown = registry("damage_type", lambda entries: entries.append({"key": "boredom", "value": None}))
    assert "the core pack has no boredom" in findings_in(unknown(recording), knows_core_pack=True)


def test_a_sequence_is_held_until_it_is_acknowledged(recording):
    strict = StrictClient()
    for packet in recording:
        strict.receive(*packet)
    strict.send("block_place", {"sequence": 2})
    for acknowledged in (1, 2):
        strict.receive("play", "acknowledge_player_digging", {"sequenceId": acknowledged})
        strict.check_acknowledged()
    assert strict.findings == ["after a tick: the sequence 2 is not acknowledged"]


@pytest.mark.parametrize(
    ("finding", "spoil"),
    [
        ("1 bytes too many", lambda data: data + b"\0"),
        ("cannot decode", lambda data: data[:-1]),
        ("hotbar slot 9 does not exist", lambda data: data[:-1] + b"\x09"),
    ],
)
def test_a_finding_on_the_wire_fails_the_test(box, join, finding, spoil):
    client, stream = join(), PacketStream()
    stream.compression_threshold = server_packets.COMPRESSION_THRESHOLD
    data = spoil(server_packets.encode("play", "held_item_slot", {"slot": 0}))
    box._server.java.players[client.name].send(stream.pack(data))
    with pytest.raises(pytest.fail.Exception, match=finding):
        client.sync()
