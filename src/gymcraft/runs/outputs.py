"""An output file of a command. It overwrites an existing file only if that is of the same kind."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.files import write_atomically

_HEAD_BYTES = 600


class OutputFile:
    """`mark` is a string that appears near the start of every file of this `kind`."""

    def __init__(self, path: str | PathLike[str], kind: str, mark: str, example: str) -> None:
        self.path, self._kind = Path(path), kind
        with self.writing():
            if self.path.is_dir():
                advice = f"name a file for the {kind}, such as {self.path / example}"
                raise BadInputError(f"{path} is a folder; {advice}")
            if not self.path.parent.is_dir():
                raise BadInputError(f"there is no folder {self.path.parent} for the {kind}; create it first")
            if self.path.exists() and not self.path.is_file():
                raise BadInputError(f"{path} is not a file; name one for the {kind}")
            if self.path.exists():
                with self.path.open("rb") as file:
                    head = file.read(_HEAD_BYTES).replace(b"\0", b"")  # so that UTF-16 passes too
                if head and mark.encode() not in head:
                    raise BadInputError(
                        f"{path} exists and is not a {kind}; choose another name, or delete it"
                    )

    def save(self, data: bytes | Iterable[bytes]) -> None:
        with self.writing():
            write_atomically(self.path, data)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            raise GymCraftError(
                f"cannot write the {self._kind} {self.path}: {cause}; choose another path"
            ) from None
