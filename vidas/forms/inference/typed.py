"""The forms that users have typed."""

from __future__ import annotations

from dataclasses import dataclass

from vidas.forms.form import Form


@dataclass(frozen=True, slots=True)
class Typed:
    form: Form
    form_type: str | None
    #: By index into `parts(form)`.
    part_types: dict[int, str]
