"""Finds the forms on a page, and tells what they and their fields are for."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vidas.forms.form import Control, Field, Form

if TYPE_CHECKING:
    from vidas.forms.classification.index import FormIndex
    from vidas.forms.detection import detect_forms

__all__ = ["Control", "Field", "Form", "FormIndex", "detect_forms"]

# These are loaded on first use, so that a crawl which collects no forms does not pay for them.
_MODULES = {
    "FormIndex": "vidas.forms.classification.index",
    "detect_forms": "vidas.forms.detection",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'vidas.forms' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
