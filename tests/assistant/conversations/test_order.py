"""Which conversation goes on after a restart."""

import os
import shutil
from pathlib import Path

import pytest

from gymcraft.assistant.conversations.store import ConversationStore
from gymcraft.util.errors import BadInputError

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture
def folder(tmp_path):
    """Three conversations, as 2.0.0 left them."""
    for number in (1, 2, 3):
        shutil.copy(SAMPLES / "conversation-v1.jsonl", tmp_path / f"{number}.jsonl")
    return tmp_path


def restarted(folder, newest_file):
    for path in folder.iterdir():
        seconds = 2_000_000_000 if path.stem == newest_file else 1_000_000_000
        os.utime(path, (seconds, seconds))
    return ConversationStore(folder)


def test_without_an_order_the_highest_number_goes_on(folder):
    shutil.copy(folder / "1.jsonl", folder / "10.jsonl")
    store = restarted(folder, "1")
    assert store.current.id == "10" and store.current.entries
    assert list(store.summaries()) == ["10", "3", "2", "1"]


def test_a_reopened_or_new_conversation_goes_on_whatever_the_file_times(folder):
    ConversationStore(folder).reopen("1")
    store = restarted(folder, "2")
    assert store.current.id == "1" and list(store.summaries()) == ["1", "3", "2"]
    store.begin()
    store = restarted(folder, "2")
    assert store.current.id == "4" == store.begin().id


def test_of_two_programs_the_one_that_was_used_last_counts(folder):
    one, other = ConversationStore(folder), ConversationStore(folder)
    one.reopen("1")
    other.reopen("2")
    assert one.current.id == "1"
    assert restarted(folder, "2").current.id == "1"


def test_the_sample_order_opens_and_a_file_that_it_lacks_is_newer(folder):
    shutil.copy(SAMPLES / "conversation-order-v1.json", folder / "order.json")
    assert list(restarted(folder, "2").summaries()) == ["1", "3", "2"]
    shutil.copy(folder / "1.jsonl", folder / "4.jsonl")
    (folder / "3.jsonl").unlink()
    assert list(restarted(folder, "2").summaries()) == ["4", "1", "2"]


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1, "order": 5}', '{"format": 1, "order": [[1]]}'])
def test_a_damaged_order_falls_back_on_the_numbers(folder, text):
    (folder / "order.json").write_text(text, "utf-8")
    assert restarted(folder, "1").current.id == "3"


def test_an_order_from_a_later_release_is_refused(folder):
    (folder / "order.json").write_text('{"format": 2}', "utf-8")
    with pytest.raises(BadInputError, match="newer GymCraft"):
        ConversationStore(folder).begin()
