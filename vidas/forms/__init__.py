"""Finding the forms on a page, and telling what they and their fields are for."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vidas.forms.detection import detect_forms
    from vidas.forms.form import Control, Field, Form
    from vidas.forms.index import FormIndex

__all__ = ["Control", "Field", "Form", "FormIndex", "detect_forms"]

# Loaded on first use, so that detecting forms does not pay for the libraries that comparing them needs.
_HOMES = {
    "Control": "vidas.forms.form",
    "Field": "vidas.forms.form",
    "Form": "vidas.forms.form",
    "FormIndex": "vidas.forms.index",
    "detect_forms": "vidas.forms.detection",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vidas.forms' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
