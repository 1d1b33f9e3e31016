"""Folds by site, and running the repair engine with a model that was fitted without a site."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from zlib import crc32

from vidas.repair import weights
from vidas.repair.probability import Model

FOLDS = 5


def fold_of(site: str) -> int:
    """Return the fold that a site belongs to. `shops` shows the same site as `large-shop`."""
    return crc32(("large-shop" if site.startswith("shop-") else site).encode()) % FOLDS


def model_file(folder: Path, fold: int) -> Path:
    """Return where `fit_scorer.py` leaves the model that it fitted without a fold."""
    return folder / f"without-fold-{fold}.toml"


def use(model: Model) -> None:
    """Make the engine of this process score with a model."""
    weights.FEATURES.update(dict.fromkeys(weights.SIGNS, 0.0) | model.weights)
    vars(weights.MODEL).update(vars(model), weights=weights.FEATURES)
    weights.SCORES["enough"] = model.none


def leave_out(site: str, folder: Path) -> None:
    """Make the engine of this process score with the model that never saw a site."""
    use(_read(model_file(folder, fold_of(site))))


@cache
def _read(file: Path) -> Model:
    return Model.from_toml(file.read_text(encoding="utf-8"))
