"""What a client knows of its own player."""

from gymcraft.sandbox._java.handler import Handler


class Status(Handler):
    def start(self) -> None:
        self.send("update_health", health=self.body.health, food=20 - self.body.hunger, foodSaturation=0)
