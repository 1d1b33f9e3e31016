"""The cache of trained verifiers. The store holds what they are trained on, so any file can be rebuilt."""

from __future__ import annotations

import hashlib
import io
import logging
import os
import re
from functools import cache
from importlib import metadata, resources
from pathlib import Path

import joblib
import sqlalchemy as sa

from vidas.store.database import Database, dump, insert, load
from vidas.store.schema.watching import models
from vidas.verify.model import Model, train
from vidas.verify.profile import Profile

logger = logging.getLogger(__name__)


class ModelCache:
    def __init__(self, database: Database, folder: Path, method: str) -> None:
        self._method = method
        self._database = database
        self._folder = folder

    def get(self, *key: str, profile: Profile) -> Model:
        """The verifier for `profile`: from the file that `key` names if that is up to date, or else newly trained."""
        readable = re.sub(r"[^A-Za-z0-9.]+", "-", " ".join(key)).strip("-.")[:80]
        path = self._folder / f"{readable}-{_digest(repr(key).encode())[:8]}.joblib"
        stored = dump(profile)  # The file is to hold no more than the store does, which has no credentials.
        inputs = _digest((stored + self._method + _software()).encode())
        return self._load(path, inputs) or self._save(path, inputs, train(load(stored, Profile), self._method))

    def _load(self, path: Path, inputs: str) -> Model | None:
        with self._database.reading() as connection:
            checksum = connection.scalar(sa.select(models.c.checksum).filter_by(name=path.name, inputs=inputs))
        try:
            content = path.read_bytes()
        except OSError:
            return None
        # Loading a pickle runs code, so it has to be byte for byte what vidas wrote.
        return joblib.load(io.BytesIO(content)) if _digest(content) == checksum else None

    def _save(self, path: Path, inputs: str, model: Model) -> Model:
        content = io.BytesIO()
        joblib.dump(model, content)
        draft = path.with_suffix(f".{os.getpid()}.tmp")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content.getvalue())
            draft.replace(path)
        except OSError as error:
            logger.warning("Cannot keep the verifier in %s: %s. Set VIDAS_MODELS_DIR.", path.parent, error.strerror)
            return model
        with self._database.writing() as connection:
            connection.execute(models.delete().filter_by(name=path.name))
            insert(connection, models, name=path.name, inputs=inputs, checksum=_digest(content.getvalue()))
        return model


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def _software() -> str:
    """Changes whenever a model written earlier might mean something else now."""
    files = sorted(resources.files("vidas.verify").iterdir(), key=lambda file: file.name)
    code = _digest(b"".join(file.read_bytes() for file in files if file.name.endswith(".py")))
    return " ".join([code, *map(metadata.version, ("scikit-learn", "numpy", "joblib"))])
