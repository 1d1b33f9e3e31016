"""Finds the forms on a page, and tells what they and their fields are for."""

from vidas.forms.classification import FormIndex
from vidas.forms.detection import detect_forms
from vidas.forms.form import Control, Field, Form

__all__ = ["Control", "Field", "Form", "FormIndex", "detect_forms"]
