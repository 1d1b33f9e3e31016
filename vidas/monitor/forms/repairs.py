"""The repair for a renamed field, and whether it may change the spider's requests."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from vidas.documents.layout import Layout
from vidas.monitor.forms.changes import FormChange, Weight
from vidas.monitor.forms.known import field_query
from vidas.monitor.forms.page import Submission
from vidas.monitor.forms.successors import Successor
from vidas.monitor.repairs import Mode, Repair, RepairKind
from vidas.monitor.run import Run, SiteState
from vidas.verify.alarm import Example

#: No corpus calibrates these. They only tell a proven repair from a doubtful one.
_PROVEN, _DOUBTFUL = 0.95, 0.5


def with_repair(
    change: FormChange, new: Successor, submission: Submission, state: SiteState, run: Run
) -> FormChange:
    """Return the change with its repair, unless that was rejected.

    The repair is applied to a GET if it is proven, and to any request once it is accepted.
    """
    repair = Repair(
        kind=RepairKind.FORM_FIELD,
        callback=change.form,
        query=field_query(change.field),
        replacement=field_query(new.field.name).expression,
        misread=False,
        layout=Layout(),
        confidence=_DOUBTFUL if new.doubt else _PROVEN,
        evidence=(new.evidence,),
        source=change.source,
        fields=(),
        examples=(Example(new.field.label or new.field.name, change.url),),
        arguments=run.arguments,
        doubt=new.doubt,
    )
    if any(rejected.key == repair.key for rejected in state.rejected):
        return change
    if accepted := next((one for one in state.accepted if one.key == repair.key), None):
        is_allowed, repair = run.mode is not Mode.OFF, accepted
    else:
        is_allowed = run.mode is Mode.APPLY and submission.method == "GET" and not new.doubt
    return replace(
        change,
        repair=repair,
        repair_id=state.repairs[accepted] if accepted else None,
        is_applied=is_allowed and submission.can_rewrite,
    )


def accepted_change(form: str, name: str, state: SiteState, run: Run) -> FormChange | None:
    """Return the change that an accepted repair stands for, before any page has shown it."""
    for repair in state.accepted if run.mode is not Mode.OFF else ():
        if (repair.callback, repair.query) == (form, field_query(name)):
            return FormChange(
                form=form,
                field=name,
                weight=Weight.CERTAIN,
                reason=f"of {form} is now {repair.replacement}",
                url="",
                source=repair.source,
                repair=repair,
                repair_id=state.repairs[repair],
                is_applied=True,
            )
    return None


def source_of(name: str, callback: str, run: Run) -> str:
    """Return the ``file:line`` that spells a field's name, in the callback or else in its class."""
    for file, module in zip(run.files, run.modules, strict=True):
        for spider in (node for node in ast.walk(module) if isinstance(node, ast.ClassDef)):
            for method in (one for one in spider.body if getattr(one, "name", "") == callback):
                lines = [*_lines_with(name, method), *_lines_with(name, spider), method.lineno]
                return f"{file}:{lines[0]}"
    return ""


def _lines_with(text: str, code: ast.AST) -> Iterator[int]:
    """Yield the lines that have `text` as a string, other than in a dict that is yielded."""
    if isinstance(code, ast.Constant) and code.value == text:
        yield code.lineno
    elif not (isinstance(code, ast.Yield) and isinstance(code.value, ast.Dict)):
        for child in ast.iter_child_nodes(code):
            yield from _lines_with(text, child)
