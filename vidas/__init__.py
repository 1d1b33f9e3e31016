"""A Scrapy add-on that notices when a site changes, says why, and mends the selector."""

from __future__ import annotations

import gc
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vidas.crawl.addon import Addon
    from vidas.errors import VidasError
    from vidas.repair.api import repair_selector
    from vidas.signals import verdict_reached
    from vidas.verify.api import Verifier
    from vidas.verify.estimator import ValueClassifier

__all__ = [
    "Addon",
    "ValueClassifier",
    "Verifier",
    "VidasError",
    "repair_selector",
    "verdict_reached",
]

# Loaded on first use, so that a command pays only for the libraries that it needs.
_MODULES = {
    "Addon": "vidas.crawl.addon",
    "ValueClassifier": "vidas.verify.estimator",
    "Verifier": "vidas.verify.api",
    "VidasError": "vidas.errors",
    "repair_selector": "vidas.repair.api",
    "verdict_reached": "vidas.signals",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'vidas' has no attribute {name!r}")
    # Importing makes many objects and no garbage, so collecting meanwhile only costs time.
    is_collecting = gc.isenabled()
    gc.disable()
    try:
        return getattr(import_module(_MODULES[name]), name)
    finally:
        if is_collecting:
            gc.enable()
