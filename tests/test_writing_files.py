from contextlib import nullcontext
from pathlib import Path

import pytest

from gymcraft._files import write_atomically


@pytest.mark.parametrize(("refusals", "content"), [(2, b"new"), (99, b"old")])
def test_a_file_that_windows_holds_is_waited_for_but_not_for_ever(tmp_path, monkeypatch, refusals, content):
    (path := tmp_path / "file").write_bytes(b"old")
    in_use, replace, pauses = PermissionError(), Path.replace, []
    in_use.winerror = 32

    def replace_once_free(draft, target):
        if len(pauses) < refusals:
            raise in_use
        replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_once_free)
    monkeypatch.setattr("time.sleep", pauses.append)
    with pytest.raises(PermissionError) if content == b"old" else nullcontext():
        write_atomically(path, b"new")
    assert path.read_bytes() == content and list(tmp_path.iterdir()) == [path]
