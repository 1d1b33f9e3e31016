"""Reading JSON replies that are saved in files."""

from __future__ import annotations

import json
from pathlib import Path

from vidas.documents.json.scripts import Scripts
from vidas.documents.json.text import TOO_DEEP, TOO_LONG, Document, TooComplexError
from vidas.documents.page import MAX_PAGE_BYTES
from vidas.errors import VidasError
from vidas.files import read_bytes
from vidas.monitor.json.paths import shortened
from vidas.services.fetching import decode


def is_json(file: Path) -> bool:
    """Return whether a file starts as JSON does."""
    return decode(read_bytes(file, MAX_PAGE_BYTES)).lstrip()[:1] in ("{", "[")


def saved_reply(file: Path) -> Document:
    """Return a file's JSON, or that in the scripts of a page, shortened as a stored reply is."""
    text = decode(read_bytes(file, MAX_PAGE_BYTES))
    try:
        scripts = Scripts(text).value if text.lstrip().startswith("<") else None
        return shortened(Document("", scripts or json.loads(text, strict=False)))[0]
    except json.JSONDecodeError as error:
        raise VidasError(f"{file} is not valid JSON: {error}. Save the whole reply.") from None
    except TooComplexError as error:
        limit = str(error)
    except RecursionError:
        limit = TOO_DEEP
    except ValueError:
        limit = TOO_LONG
    raise VidasError(f"{file} has {limit}. Save a part of it.")
