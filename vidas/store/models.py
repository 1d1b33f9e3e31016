"""Trained verifiers, cached as files. Any of them can be rebuilt from the store."""

from __future__ import annotations

import hashlib
import logging
import pickle
import re
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from time import time
from uuid import uuid4

import sqlalchemy as sa

from vidas import verify
from vidas.store.database import Database, StoreError, dump, insert
from vidas.store.schema import models
from vidas.verify.model import Model, train
from vidas.verify.profile import Profile

logger = logging.getLogger(__name__)

#: A temporary file that is older than this was left by a process that was killed.
_DRAFT_SECONDS = 3600


class ModelCache:
    """Keeps the models of one method in `folder`, and their checksums in the store."""

    def __init__(self, database: Database, folder: Path, method: str) -> None:
        self._method = method
        self._database = database
        self._folder = folder

    def get(self, *key: str, profile: Profile) -> Model:
        """Return the model of `profile`: from `key`'s file if up to date, or else newly trained."""
        path = self._path(key)
        software = _digest((self._method + _software()).encode())[:32]
        inputs = software + _digest(dump(profile).encode())[:32]
        saved_inputs, saved = self._load(path, software)
        if saved and saved_inputs == inputs:
            return saved
        return self._save(path, inputs, train(profile, self._method, saved))

    def discard(self, *key: str) -> None:
        """Delete the model that `key` names."""
        path = self._path(key)
        with suppress(OSError):
            path.unlink()
        with self._database.writing() as connection:
            connection.execute(models.delete().filter_by(name=path.name))

    def _path(self, key: tuple[str, ...]) -> Path:
        readable = re.sub(r"[^A-Za-z0-9.]+", "-", " ".join(key)).strip("-.")[:80]
        return self._folder / f"{readable}-{_digest(repr(key).encode())[:8]}.joblib"

    def _load(self, path: Path, software: str) -> tuple[str, Model | None]:
        """Return the digest of the file's inputs and its model, if this `software` made it."""
        with self._database.reading() as connection:
            row = connection.execute(
                sa.select(models.c.inputs, models.c.checksum).filter_by(name=path.name)
            ).first()
        try:
            content = path.read_bytes()
        except OSError:
            return "", None
        if not row or not row.inputs.startswith(software):
            return "", None
        # Loading a pickle runs code, so it has to be byte for byte what vidas wrote.
        if _digest(content) != row.checksum:
            logger.warning(
                "%s is not the verifier that vidas wrote, so it is not loaded but trained anew.",
                path,
            )
            return "", None
        return row.inputs, pickle.loads(content)

    def _save(self, path: Path, inputs: str, model: Model) -> Model:
        content = pickle.dumps(model)  # joblib reads this too, and is slow to import.
        try:
            _replace(path, content)
            with self._database.writing() as connection:
                connection.execute(models.delete().filter_by(name=path.name))
                insert(connection, models, name=path.name, inputs=inputs, checksum=_digest(content))
        except OSError as error:
            logger.warning(
                "Cannot keep the verifier in %s: %s. Set VIDAS_MODELS_DIR.",
                path.parent,
                error.strerror,
            )
        except StoreError as error:
            logger.warning("Cannot keep the verifier, so the next run trains it again. %s", error)
        return model


def _replace(path: Path, content: bytes) -> None:
    """Write the file whole or not at all, and clear away the drafts of killed processes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for stale in path.parent.glob(f"{path.stem}.*.tmp"):
        with suppress(OSError):
            if time() - stale.stat().st_mtime > _DRAFT_SECONDS:
                stale.unlink()
    draft = path.with_suffix(f".{uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def _software() -> str:
    """Return a text that changes whenever a model written earlier might mean something else."""
    files = sorted(Path(verify.__file__).parent.rglob("*.py"))
    code = _digest(b"".join(file.read_bytes() for file in files))
    return " ".join([code, *map(metadata.version, ("scikit-learn", "numpy"))])
