"""Repairs as a patch to the spider's source."""

from __future__ import annotations

import ast
import difflib
import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import yaml

from vidas.crawl.source import literals_of
from vidas.documents.arguments import has_placeholder
from vidas.documents.query import Expression
from vidas.errors import VidasError
from vidas.monitor.repairs import Repair, RepairKind
from vidas.settings import project_root

#: What each name that takes CSS is called when it takes XPath.
_FOR_XPATH = {
    "css": "xpath",
    "restrict_css": "restrict_xpaths",
    **{f"{verb}_css": f"{verb}_xpath" for verb in ("add", "replace", "get", "nested")},
}


class _Edit(NamedTuple):
    """New text for a part of a line. As in `ast`, lines count from 1 and columns in bytes."""

    line: int
    start: int
    end: int
    text: str


def unified_diff(repairs: Iterable[Repair]) -> Iterator[str]:
    """Yield the lines of a patch, for ``patch -p0`` in the project's folder."""
    by_file: dict[str, list[Repair]] = {}
    for repair in repairs:
        by_file.setdefault(repair.source.rpartition(":")[0], []).append(repair)
    for file, its_repairs in by_file.items():
        text = _read(file)
        old = list(io.StringIO(text, newline=""))
        new = old.copy()
        edits_for = _python_edits if file.endswith(".py") else _wrapper_edits
        edits = {edit for repair in its_repairs for edit in edits_for(repair, text)}
        # From the end, so that an edit does not move the columns of those that are still to come.
        for number, start, end, written in sorted(edits, reverse=True):
            content = new[number - 1].encode()
            new[number - 1] = content[:start].decode() + written + content[end:].decode()
        for line in difflib.unified_diff(old, new, file, file):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _read(file: str) -> str:
    try:
        return Path(project_root(), file).read_bytes().decode()
    except FileNotFoundError:
        raise VidasError(
            f"There is no {file} here. Run vidas in the spider's project, or paste by hand."
        ) from None
    except (OSError, ValueError) as error:
        raise VidasError(
            f"Cannot read {file} as UTF-8: {error}. Paste the repair in by hand."
        ) from None


def _parts(repair: Repair) -> tuple[Expression, Expression, int]:
    """Return the query, its replacement and its line's number."""
    if repair.replacement is None:
        raise VidasError(
            f"The repair of {repair.query.expression} leaves it empty, "
            "so there is nothing to paste."
        )
    if repair.replacement.order:
        raise VidasError(
            f"The spider takes the hits of {repair.query.expression} by position, and they have "
            f"moved. Change the positions by hand, at {repair.source}."
        )
    if has_placeholder(repair.replacement.text):
        raise VidasError(
            f"{repair.replacement} holds a spider argument, which vidas does not keep. "
            "Paste it in by hand, with a variable in that place."
        )
    return repair.query.expression, repair.replacement, int(repair.source.rpartition(":")[2])


def _wrapper_edits(repair: Repair, text: str) -> Iterator[_Edit]:
    old, new, number = _parts(repair)
    lines = dict(enumerate(io.StringIO(text, newline=""), 1))
    line = lines.get(number, "").rstrip()
    with suppress(yaml.YAMLError):
        if yaml.safe_load(line) == {old.language: old.text}:
            indent, selector = len(line) - len(line.lstrip()), json.dumps(new.text)
            yield _Edit(number, indent, len(line.encode()), f"{new.language}: {selector}")
            return
    raise VidasError(
        f"{old} is not on a line of its own at {repair.source}. Put {new} in its place by hand."
    )


def _python_edits(repair: Repair, text: str) -> Iterator[_Edit]:
    old, new, line = _parts(repair)
    try:
        tree = ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError) as error:
        raise VidasError(f"The file of {repair.source} is not valid Python: {error}.") from None
    found = [node for node in literals_of(old.text, tree) if node.lineno == node.end_lineno]
    if repair.kind is RepairKind.FORM_FIELD:  # Elsewhere the same word may be an item's key.
        found = [node for node in found if node.lineno == line and node.value == old.text]
    if not found:
        raise VidasError(
            f"{old} is not written out in {repair.source}. Put {new} in its place by hand."
        )
    literal = min(found, key=lambda node: abs(node.lineno - line))
    # A link extractor's CSS is recorded as XPath, so only the literal shows what this place takes.
    takes_css = old.language == "css" or literal.value != old.text
    if takes_css and new.language == "xpath":
        yield _rename_for_xpath(literal, tree, new)
    selector = new.text if takes_css else new.xpath
    quoted = repr(selector) if '"' in selector or "\\" in repr(selector) else f'"{selector}"'
    yield _Edit(literal.lineno, literal.col_offset, literal.end_col_offset or 0, quoted)


def _rename_for_xpath(literal: ast.Constant, tree: ast.Module, new: Expression) -> _Edit:
    """Return the edit that makes the method or keyword that takes `literal` take XPath."""
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.value is literal and node.arg in _FOR_XPATH:
            start = node.col_offset
            return _Edit(node.lineno, start, start + len(node.arg), _FOR_XPATH[node.arg])
        method = node.func if isinstance(node, ast.Call) and literal in node.args else None
        if isinstance(method, ast.Attribute) and method.attr in _FOR_XPATH:
            line, end = method.end_lineno or 0, method.end_col_offset or 0
            return _Edit(line, end - len(method.attr), end, _FOR_XPATH[method.attr])
    raise VidasError(
        f"Line {literal.lineno} holds CSS, and the repair is XPath. Put {new} in its place by hand."
    )
