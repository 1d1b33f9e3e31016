"""The ``VIDAS_*`` settings, read and checked once. Environment variables of the same names are their defaults."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_data_path
from scrapy.settings import BaseSettings
from scrapy.utils.conf import closest_scrapy_cfg
from scrapy.utils.project import project_data_dir

from vidas.errors import VidasError
from vidas.monitor.repairs import Mode
from vidas.store.database import Database
from vidas.verify.methods import DEFAULT, METHODS, check_method

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Location:
    """Where vidas keeps things. Crawls and commands both find it this way."""

    folder: Path
    models: Path
    store: str | None

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Location:
        folder = (
            read_setting(settings, "VIDAS_DIR", _path, None, "a folder's path") or _default_folder()
        )
        models = read_setting(
            settings, "VIDAS_MODELS_DIR", _path, folder / "models", "a folder's path"
        )
        return cls(
            folder, models, read_setting(settings, "VIDAS_STORE", str, None, "a database URL")
        )

    def database(self) -> Database:
        return Database(self.store or self.folder / "vidas.sqlite3")


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    mode: Mode
    check_counts: bool
    max_sites: int
    hold_seconds: float
    method: str
    sensitivity: float
    ignored: tuple[str, ...]
    quarantine: bool

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Options:
        return cls(
            mode=read_setting(
                settings,
                "VIDAS_REPAIR",
                lambda v: Mode(v.strip().lower()),
                Mode.APPLY,
                "apply, suggest or off",
            ),
            check_counts=read_setting(
                settings, "VIDAS_CHECK_COUNTS", boolean, True, "True or False"
            ),
            max_sites=read_setting(
                settings,
                "VIDAS_MAX_SITES",
                lambda v: positive(int(v)),
                50,
                "a whole number above 0",
            ),
            hold_seconds=read_setting(
                settings, "VIDAS_HOLD_TIMEOUT", lambda v: positive(float(v)), 60, "seconds above 0"
            ),
            method=read_setting(
                settings, "VIDAS_METHOD", check_method, DEFAULT, f"one of {', '.join(METHODS)}"
            ),
            sensitivity=read_setting(
                settings, "VIDAS_SENSITIVITY", _sensitivity, 1.0, "a number from 0.25 to 4"
            ),
            ignored=read_setting(
                settings,
                "VIDAS_IGNORE_FIELDS",
                names,
                (),
                "a list of fields, or their names with commas",
            ),
            quarantine=read_setting(settings, "VIDAS_QUARANTINE", boolean, False, "True or False"),
        )


def read_setting(
    settings: BaseSettings, name: str, parse: Callable[[Any], T], default: T, wanted: str
) -> T:
    """A setting, or else the environment variable of its name. `wanted` ends the message about a wrong value."""
    value = settings.get(name)
    value = os.environ.get(name) if value is None else value
    if value is None or value == "":
        return default
    try:
        return parse(value)
    except (ValueError, TypeError, AttributeError, OverflowError, VidasError):
        raise VidasError(f"{name} is {value!r}; use {wanted}") from None


def boolean(value: object) -> bool:
    return ["false", "0", "true", "1"].index(str(value).strip().lower()) > 1


def positive(number: Any) -> Any:
    if not 0 < number < float("inf"):
        raise ValueError(number)
    return number


def _sensitivity(value: Any) -> float:
    if not 0.25 <= float(value) <= 4:
        raise ValueError(value)
    return float(value)


def names(value: Any) -> tuple[str, ...]:
    return tuple(
        filter(None, map(str.strip, value.split(",") if isinstance(value, str) else value))
    )


def _path(value: str | os.PathLike[str]) -> Path:
    """A relative path starts at the project, so that it means the same from any of its folders."""
    return project_root() / Path(value).expanduser()


def _default_folder() -> Path:
    if closest_scrapy_cfg():
        return Path(project_data_dir(), "vidas").absolute()
    return user_data_path("vidas", appauthor=False)


def project_root() -> Path:
    """The folder of ``scrapy.cfg`` or, with none, the current one."""
    return Path(closest_scrapy_cfg()).parent.absolute()
