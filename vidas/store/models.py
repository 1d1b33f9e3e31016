"""The cache of trained verifiers. The store holds what they are trained on, so any file can be rebuilt."""

from __future__ import annotations

import hashlib
import io
import logging
import re
from contextlib import suppress
from functools import cache
from importlib import metadata, resources
from pathlib import Path
from time import time
from uuid import uuid4

import joblib
import sqlalchemy as sa

from vidas.store.database import Database, StoreError, dump, insert, load
from vidas.store.schema.watching import models
from vidas.verify.model import Model, train
from vidas.verify.profile import Profile

logger = logging.getLogger(__name__)

_DRAFT_SECONDS = 3600


class ModelCache:
    def __init__(self, database: Database, folder: Path, method: str) -> None:
        self._method = method
        self._database = database
        self._folder = folder

    def get(self, *key: str, profile: Profile) -> Model:
        """The verifier for `profile`: from the file that `key` names if that is up to date, or else newly trained."""
        path = self._path(key)
        stored = dump(profile)
        maker = _digest((self._method + _software()).encode())[:32]
        inputs = maker + _digest(stored.encode())[:32]
        saved_inputs, saved = self._load(path, maker)
        if saved and saved_inputs == inputs:
            return saved
        return self._save(path, inputs, train(load(stored, Profile), self._method, saved))

    def discard(self, *key: str) -> None:
        path = self._path(key)
        with suppress(OSError):
            path.unlink()
        with self._database.writing() as connection:
            connection.execute(models.delete().filter_by(name=path.name))

    def _path(self, key: tuple[str, ...]) -> Path:
        readable = re.sub(r"[^A-Za-z0-9.]+", "-", " ".join(key)).strip("-.")[:80]
        return self._folder / f"{readable}-{_digest(repr(key).encode())[:8]}.joblib"

    def _load(self, path: Path, maker: str) -> tuple[str, Model | None]:
        """The model in the file and the digest of its inputs, if this very software and method made it."""
        with self._database.reading() as connection:
            row = connection.execute(
                sa.select(models.c.inputs, models.c.checksum).filter_by(name=path.name)
            ).first()
        try:
            content = path.read_bytes()
        except OSError:
            return "", None
        if not row or not row.inputs.startswith(maker):
            return "", None
        # Loading a pickle runs code, so it has to be byte for byte what vidas wrote.
        if _digest(content) != row.checksum:
            logger.warning(
                "%s is not the verifier that vidas wrote, so it is not loaded but trained anew.",
                path,
            )
            return "", None
        return row.inputs, joblib.load(io.BytesIO(content))

    def _save(self, path: Path, inputs: str, model: Model) -> Model:
        content = io.BytesIO()
        joblib.dump(model, content)
        try:
            _replace(path, content.getvalue())
            with self._database.writing() as connection:
                connection.execute(models.delete().filter_by(name=path.name))
                insert(
                    connection,
                    models,
                    name=path.name,
                    inputs=inputs,
                    checksum=_digest(content.getvalue()),
                )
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
    """Write the file whole or not at all, and clear away the drafts of processes that were killed."""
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
    """Changes whenever a model written earlier might mean something else now."""
    files = sorted(resources.files("vidas.verify").iterdir(), key=lambda file: file.name)
    code = _digest(b"".join(file.read_bytes() for file in files if file.name.endswith(".py")))
    return " ".join([code, *map(metadata.version, ("scikit-learn", "numpy", "joblib"))])
