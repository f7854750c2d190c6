"""Reads a pack's files within the embedded world's limits."""

from contextlib import closing
from pathlib import Path

from gymcraft.formats.packs import READ_ERRORS, PackReader
from gymcraft.util.errors import BadInputError

META = "pack.mcmeta"
MAX_FILES, MAX_DEPTH = 20_000, 32
MAX_FILE_BYTES, MAX_PACK_BYTES = 8 << 20, 64 << 20


def read_files(pack: Path, only_meta: bool = False) -> dict[str, bytes]:
    """By their paths in the pack. Raises ValueError with the reason for a refusal."""
    try:
        if pack.is_file() and pack.stat().st_size > MAX_PACK_BYTES:
            raise BadInputError(f"it is larger than {MAX_PACK_BYTES >> 20} MB")
        with closing(PackReader(pack)) as reader:
            names = [name for name in reader.names if name == META or not only_meta]
            if pack.is_dir():
                names = [name for name in names if not name.startswith(".")]  # such as .git
            _check_limits({name: reader.size(name) for name in names})
            return {name: reader.read(name, MAX_FILE_BYTES) for name in names}
    except BadInputError:
        raise
    except OSError as error:
        raise BadInputError(error.strerror or "it cannot be read") from None
    except READ_ERRORS as error:
        raise BadInputError(f"it is damaged or encrypted ({error})") from None


def _check_limits(sizes: dict[str, int]) -> None:
    if len(sizes) > MAX_FILES:
        raise BadInputError(f"it has more than {MAX_FILES} files")
    if any(name.count("/") >= MAX_DEPTH for name in sizes):
        raise BadInputError(f"its folders are nested more than {MAX_DEPTH} deep")
    if large := next((name for name, size in sizes.items() if size > MAX_FILE_BYTES), None):
        raise BadInputError(f"{large} is larger than {MAX_FILE_BYTES >> 20} MB")
    if sum(sizes.values()) > MAX_PACK_BYTES:
        raise BadInputError(f"its files are larger than {MAX_PACK_BYTES >> 20} MB in all")
