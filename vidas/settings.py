"""The ``VIDAS_*`` settings, read and checked. Environment variables are their defaults."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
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
        """Return the location that the settings give, or else the default one."""
        read = partial(read_setting, settings)
        folder = read("VIDAS_DIR", _path, None, "a folder's path") or _default_folder()
        models = read("VIDAS_MODELS_DIR", _path, folder / "models", "a folder's path")
        return cls(folder, models, read("VIDAS_STORE", str, None, "a database URL"))

    def database(self) -> Database:
        """Return the store, which may not exist yet."""
        return Database(self.store or self.folder / "vidas.sqlite3")


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """How a crawl is checked and repaired."""

    mode: Mode
    check_counts: bool
    max_sites: int
    hold_seconds: float
    method: str
    sensitivity: float
    ignored: tuple[str, ...]
    quarantine: bool
    ignored_arguments: tuple[str, ...]
    requires_baseline: bool

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Options:
        """Return the options that the settings give. A wrong value is an error."""
        read = partial(read_setting, settings)
        fields = "a list of fields, or their names with commas"
        arguments = "a list of spider arguments, or their names with commas"
        return cls(
            mode=read("VIDAS_REPAIR", _mode, Mode.APPLY, "apply, suggest or off"),
            check_counts=read("VIDAS_CHECK_COUNTS", boolean, True, "True or False"),
            max_sites=read("VIDAS_MAX_SITES", _count, 50, "a whole number above 0"),
            hold_seconds=read("VIDAS_HOLD_TIMEOUT", seconds, 60.0, "seconds above 0"),
            method=read("VIDAS_METHOD", check_method, DEFAULT, f"one of {', '.join(METHODS)}"),
            sensitivity=read("VIDAS_SENSITIVITY", _sensitivity, 1.0, "a number from 0.25 to 4"),
            ignored=read("VIDAS_IGNORE_FIELDS", _names, (), fields),
            quarantine=read("VIDAS_QUARANTINE", boolean, False, "True or False"),
            ignored_arguments=read("VIDAS_IGNORE_ARGUMENTS", _names, (), arguments),
            requires_baseline=read("VIDAS_REQUIRE_BASELINE", boolean, False, "True or False"),
        )


def read_setting(
    settings: BaseSettings, name: str, parse: Callable[[Any], T], default: T, wanted: str
) -> T:
    """Return a setting, parsed. `wanted` ends the message about a wrong value."""
    value = raw_setting(settings, name)
    if value is None or value == "":
        return default
    try:
        return parse(value)
    except (ValueError, TypeError, AttributeError, OverflowError, VidasError):
        raise VidasError(f"{name} is {value!r}; use {wanted}") from None


def raw_setting(settings: BaseSettings, name: str) -> Any:
    """Return a setting as it was given, or else the environment variable of its name."""
    value = settings.get(name)
    return os.environ.get(name) if value is None else value


def boolean(value: object) -> bool:
    """Return the truth value of True, False, 1 or 0, which may be text."""
    word = str(value).strip().lower()
    if word not in ("true", "1", "false", "0"):
        raise ValueError(value)
    return word in ("true", "1")


def seconds(value: str | float, most: float = sys.float_info.max) -> float:
    """Return a number of seconds that is above 0, and at most `most`."""
    if not 0 < float(value) <= most:
        raise ValueError(value)
    return float(value)


def _count(value: str | int) -> int:
    if int(value) <= 0:
        raise ValueError(value)
    return int(value)


def _mode(value: str) -> Mode:
    return Mode(value.strip().lower())


def _sensitivity(value: Any) -> float:
    if not 0.25 <= float(value) <= 4:
        raise ValueError(value)
    return float(value)


def _names(value: Any) -> tuple[str, ...]:
    parts = value.split(",") if isinstance(value, str) else value
    return tuple(filter(None, map(str.strip, parts)))


def _path(value: str | os.PathLike[str]) -> Path:
    # A relative path starts at the project, so that it means the same from any of its folders.
    return project_root() / Path(value).expanduser()


def _default_folder() -> Path:
    if closest_scrapy_cfg():
        return Path(project_data_dir(), "vidas").absolute()
    return user_data_path("vidas", appauthor=False)


def project_root() -> Path:
    """Return the folder of ``scrapy.cfg`` or, with none, the current one."""
    return Path(closest_scrapy_cfg()).parent.absolute()
