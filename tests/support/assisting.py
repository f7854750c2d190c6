"""An assistant with a scripted model, and players who talk to it."""

import json
import re
import time
from contextlib import contextmanager
from functools import partial

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.job import Asker
from gymcraft.assistant.models import ModelFlags
from gymcraft.assistant.server_data import data_folder, world_data_folder
from gymcraft.assistant.settings_file import SettingsFile
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.world.render.volumes import render_volume
from support.chat_server import KEY
from support.services import Answer


def calling(tool, **arguments):
    return Answer(calls=((tool, json.dumps(arguments)),), reasoning=f"I need {tool}.")


def running(*commands):
    return calling("execute_commands", commands=list(commands))


def obliging(messages):
    """A script that runs what follows `run ` as commands, repeats a tool's result, and else echoes."""
    last = messages[-1]
    if last["role"] == "tool":
        return f"Result: {last['content']}"
    if last["content"].startswith("run "):
        return running(*last["content"].removeprefix("run ").split("; "))
    return f"Echo: {last['content']}"


def by_request(answers):
    """A script that gives each request's answers in turn, and then repeats the last tool's result."""

    def script(messages):
        start = max(at for at, message in enumerate(messages) if message["role"] == "user")
        planned = answers[messages[start]["content"]]
        done = sum(message["role"] == "assistant" for message in messages[start:])
        return planned[done] if done < len(planned) else f"Result: {messages[-1]['content']}"

    return script


@contextmanager
def assistant_on(box, model, address="", lan="", **settings):
    """`model` is a `chat_server`, `address` another for RCON, and a setting like `chat__max_rounds`."""
    file = SettingsFile()
    file.change({name.replace("__", "."): value for name, value in settings.items()})
    flags = ModelFlags(f"{model.service or 'vllm'}:small", model.url, KEY)
    kept = data_folder(box.folder, "")
    world_data = partial(world_data_folder, kept)
    game = connect(GameFolder(box.folder), address, data_folder=kept, lan=lan, world_data=world_data)
    with Assistant(game, kept, file, flags, render_volume) as assistant:
        yield assistant


def ask(assistant, text, watch=lambda _: None, verdict="nobody", stop=None):
    job = assistant.job(Asker("terminal", "Steve"), text, lambda *_: verdict, stop)
    return assistant.ask(job, assistant.conversation_store("terminal").current, watch)


def audit_of(assistant):
    files = sorted(assistant.folder.glob("audit-*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


def count(box, player, item):
    return box.run(f"clear {player} {item} 0").result


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def make_operators(box, *names, level=4):
    server = connect(GameFolder(box.folder))
    online = server.world.players()
    server.close()
    entries = [{"name": name, "uuid": online[name], "level": level} for name in names]
    (box.folder / "ops.json").write_text(json.dumps(entries), "utf-8")


def confirmation_in(message):
    """What a player says to confirm their requests, if the message asks for that."""
    found = re.match(r"\[AI\] (?:If so, say|如果是，请输入) (\S+ \S+ \d{6})", message)
    return found and found[1]


class Chatter:
    """A player of the sandbox, with all that their screen has shown.

    With `confirms`, they confirm that requests are theirs as soon as they see the question.
    """

    def __init__(self, box, name, confirms=True, keeps_screen=False):
        self.player, self.seen, self._read, self.confirms = box.join(name), [], 0, confirms
        if not keeps_screen:
            self.player.screen()

    def shown(self, kind="chat"):
        for each, text in self.player.screen():
            self.seen.append((each, text))
            if self.confirms and (answer := confirmation_in(text)):
                self.player.chat(answer)
        return [text for each, text in self.seen if each == kind]

    def sees(self, words):
        """Waits for the next message that has them."""

        def find():
            messages = self.shown()
            for at in range(self._read, len(messages)):
                if messages[at].startswith("[AI]") and words in messages[at]:
                    self._read = at + 1
                    return messages[at]
            return None

        try:
            return until(find)
        except AssertionError:
            raise AssertionError(f"{words!r} is not in {self.shown()}") from None

    def says(self, text, then=None):
        self.player.chat(text)
        return then and self.sees(then)
