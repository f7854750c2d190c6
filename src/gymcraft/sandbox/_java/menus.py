"""A client's inventory and open menu."""

from gymcraft.sandbox._java.handler import Handler


class Menus(Handler):
    def close(self) -> None:
        pass
