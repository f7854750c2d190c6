"""The table of players: joining, leaving, dying, whose turn it is, and who is nearest."""

import math

from gymcraft.jit.decorators import entry, entry_on_demand, kernel
from gymcraft.jit.structs import clear
from gymcraft.world.entities.item_entities import scatter_inventory
from gymcraft.world.entities.lifecycle import is_full, remove_entity, spawn
from gymcraft.world.inventory.stacks import new_container
from gymcraft.world.state.records import MAX_PLAYERS, NONE, SPECTATOR, Entity, World


@entry_on_demand
def add_player(w: World, entity_type: int, slots: int, x: float, y: float, z: float) -> int:
    """Returns its row in the table, or NONE if the world has no room for it."""
    number = 0
    while number < MAX_PLAYERS and w.header.players[number].used:
        number += 1
    inventory = NONE if number == MAX_PLAYERS or is_full(w) else new_container(w, slots)
    if inventory == NONE:
        return NONE
    player = w.header.players[number]
    player.used, player.entity = True, spawn(w, entity_type, x, y, z)
    w.entities[player.entity].player, w.entities[player.entity].inventory = number + 1, inventory
    w.header.player_count = max(w.header.player_count, number + 1)
    return number


@entry_on_demand
def remove_player(w: World, body: Entity) -> None:
    clear(w.header.players[body.player - 1])
    remove_entity(w, body)
    while w.header.player_count > 0 and not w.header.players[w.header.player_count - 1].used:
        w.header.player_count -= 1


@entry_on_demand
def player_in_turn(w: World, turn: int) -> int:
    """The row of the player who acts at this place in a tick. Who goes first changes with every tick."""
    count = w.header.player_count
    return (turn + w.header.tick + w.header.turn_offset) % count if count > 1 else turn


@kernel
def row_of(w: World, body: Entity) -> int:
    """The index of a player's body in `w.entities`."""
    return w.header.players[body.player - 1].entity


@kernel
def is_in_play(w: World, number: int) -> bool:
    """Whether this row has a player who is alive and no spectator."""
    player = w.header.players[number]
    return player.used and player.mode != SPECTATOR and w.entities[player.entity].health > 0


@kernel
def distance_to_players(w: World, x: float, y: float, z: float) -> float:
    """To the nearest who is in play. It is infinite without one."""
    least = math.inf
    for number in range(w.header.player_count):
        if is_in_play(w, number):
            body = w.entities[w.header.players[number].entity]
            dx, dy, dz = x - body.x, y - body.y, z - body.z
            least = min(least, dx * dx + dy * dy + dz * dz)
    return math.sqrt(least)


@entry
def handle_death(w: World, body: Entity) -> None:
    """Drops a dead player's items, once. In a full world the player keeps them."""
    player = w.header.players[body.player - 1]
    if not (player.dead or w.header.settings.keep_inventory or player.mode == SPECTATOR or is_full(w)):
        scatter_inventory(w, body)
    player.dead = True
