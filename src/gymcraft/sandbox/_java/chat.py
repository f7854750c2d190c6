"""Chat and commands."""

from gymcraft.sandbox._java.handler import Handler


class Chat(Handler):
    def show(self, kind: str, text: str) -> None:
        pass
