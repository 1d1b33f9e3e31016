"""Reading a file that the user has named."""

from __future__ import annotations

from pathlib import Path

from vidas.errors import VidasError
from vidas.safety import printable
from vidas.words import nearest


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        others = (other.name for other in path.parent.glob("*"))
        raise VidasError(
            printable(f"There is no file {path}.{nearest(path.name, others)}")
        ) from None
    except (OSError, ValueError) as error:
        raise VidasError(
            printable(f"Cannot read {path}: {getattr(error, 'strerror', error)}.")
        ) from None
    if len(data) > limit:
        raise VidasError(printable(f"{path} is larger than the limit of {limit:,} bytes."))
    return data
