import pytest
from support.chat_server import forget_settings

from gymcraft.cli import main

NOTICE = "Compiling the engine"


@pytest.fixture
def gymcraft(capsys, monkeypatch, tmp_path):
    """Runs a command line in this process. Gives its exit code, its output and its lines of errors."""
    forget_settings(monkeypatch, tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *more])
        out, err = capsys.readouterr()
        return stop.value.code, out, [each for each in err.splitlines() if not each.startswith(NOTICE)]

    return run
