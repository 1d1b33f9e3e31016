"""Repairs as a patch to the spider's source."""

from __future__ import annotations

import ast
import difflib
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import yaml

from vidas.crawl.source import literals_of
from vidas.documents.arguments import has_placeholder
from vidas.documents.json.from_script import NAME
from vidas.documents.query import Expression
from vidas.errors import VidasError
from vidas.monitor.repairs import Repair, RepairKind
from vidas.services.key_edits import key_edits
from vidas.settings import project_root
from vidas.words import some_of

#: What each name that takes CSS is called when it takes XPath.
_FOR_XPATH = {
    "css": "xpath",
    "restrict_css": "restrict_xpaths",
    **{f"{verb}_css": f"{verb}_xpath" for verb in ("add", "replace", "get", "nested")},
}
#: What the names of a spider's class, or of one that is mixed into spiders, have among them.
_SPIDER = re.compile(r"Spider\b|\b(?:parse|start|start_requests)\b")


class _Edit(NamedTuple):
    """New text for a part of a line. As in `ast`, lines count from 1 and columns in bytes."""

    line: int
    start: int
    end: int
    text: str


class Paste(NamedTuple):
    """A repair to paste, with the spider that it is for."""

    repair: Repair
    spider: str = ""
    #: The spiders that run the same line and still need the query. If the spider itself is among
    #: them, that is for another of its sites.
    others: tuple[str, ...] = ()


def unified_diff(pastes: Iterable[Paste]) -> Iterator[str]:
    """Yield the lines of a patch, for ``patch -p0`` or ``git apply`` in the project's folder."""
    by_file: dict[str, dict[object, list[Paste]]] = {}
    for paste in pastes:
        source, query = paste.repair.source, paste.repair.query.expression
        places = by_file.setdefault(source.rpartition(":")[0], {})
        places.setdefault((place_of(source, query), query), []).append(paste)
    for file, places in by_file.items():
        text = _read(file)
        old = list(io.StringIO(text, newline=""))
        new = old.copy()
        edits_for = _python_edits if file.endswith(".py") else _wrapper_edits
        edits = {edit for pastes in places.values() for edit in edits_for(pastes, text)}
        # From the end, so that an edit does not move the columns of those that are still to come.
        for number, start, end, written in sorted(edits, reverse=True):
            content = new[number - 1].encode()
            new[number - 1] = content[:start].decode() + written + content[end:].decode()
        name = Path(file).as_posix()  # On Windows, 0.1.0 stored it with backslashes.
        # Git takes the first folder off a name, and ``patch -p0`` takes none.
        name = name if Path(file).is_absolute() else f"./{name}"
        for line in difflib.unified_diff(old, new, name, name):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def place_of(source: str, expression: Expression) -> str:
    """Return the ``file:line`` where an expression is written that last ran at `source`."""
    file, _, line = source.rpartition(":")
    with suppress(VidasError, SyntaxError, ValueError):
        found = literals_of(expression.text, ast.parse(_read(file).removeprefix("\ufeff")))
        return f"{file}:{min((node.lineno for node in found), key=lambda n: abs(n - int(line)))}"
    return source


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
    if f"{NAME}(" in repair.replacement.text:
        raise VidasError(
            f"{repair.query.expression} is answered from the page's scripts, by a function that "
            f"only vidas has: {repair.replacement}. Have the spider parse that JSON itself."
        )
    if has_placeholder(repair.replacement.text):
        raise VidasError(
            f"{repair.replacement} holds a spider argument, which vidas does not keep. "
            "Paste it in by hand, with a variable in that place."
        )
    return repair.query.expression, repair.replacement, int(repair.source.rpartition(":")[2])


def _replacements(pastes: Sequence[Paste]) -> dict[str, Expression]:
    """Return what each spider is to run in one place."""
    found: dict[str, Expression] = {}
    for paste in pastes:
        _, new, _ = _parts(paste.repair)
        if found.setdefault(paste.spider, new) != new:
            raise VidasError(
                "Two repairs replace one query, each on its own layout. "
                "Name the ones to paste by id."
            )
    return found


def _wrapper_edits(pastes: Sequence[Paste], text: str) -> Iterator[_Edit]:
    _replacements(pastes)
    repair = pastes[0].repair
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


def _python_edits(pastes: Sequence[Paste], text: str) -> Iterator[_Edit]:
    repair, replacements = pastes[0].repair, _replacements(pastes)
    old, new, line = _parts(repair)
    try:
        tree = ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError) as error:
        raise VidasError(f"The file of {repair.source} is not valid Python: {error}.") from None
    if repair.query.is_path:
        for key, code in key_edits(repair, tree):
            yield _Edit(key.lineno, key.col_offset, key.end_col_offset or 0, code)
        return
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
    if takes_css and any(each.language == "xpath" for each in replacements.values()):
        yield _rename_for_xpath(literal, tree, new)
        takes_css = False
    selectors = {name: e.text if takes_css else e.xpath for name, e in replacements.items()}
    kept = str(literal.value) if takes_css else old.xpath
    others = {name for paste in pastes for name in paste.others}
    if not others and len(set(selectors.values())) == 1:
        code = _quoted(selectors[pastes[0].spider])
    elif others.isdisjoint(selectors) and _is_in_method_of_spider(literal, tree):
        choices = (f"{_quoted(s)} if self.name == {_quoted(n)} else " for n, s in selectors.items())
        code = f"({''.join(choices)}{_quoted(kept)})"
    elif all(map(_can_stand_beside_query, (paste.repair for paste in pastes))):
        code = _quoted(
            (", " if takes_css else " | ").join([*dict.fromkeys(selectors.values()), kept])
        )
    else:
        raise VidasError(
            f"{repair.source} is also run by {some_of(others or selectors)}, for which {new} "
            "would be wrong. Put it in by hand, for the one site that needs it."
        )
    yield _Edit(literal.lineno, literal.col_offset, literal.end_col_offset or 0, code)


def _quoted(text: str) -> str:
    return repr(text) if '"' in text or "\\" in repr(text) else f'"{text}"'


def _is_in_method_of_spider(literal: ast.Constant, tree: ast.Module) -> bool:
    """Return whether ``self`` at this place is a spider, and not some helper's object."""
    return any(
        isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef)
        and [argument.arg for argument in method.args.args[:1]] == ["self"]
        and any(literal in ast.walk(statement) for statement in method.body)
        for kind in ast.walk(tree)
        if isinstance(kind, ast.ClassDef) and _SPIDER.search(_heading_of(kind))
        for method in kind.body
    )


def _heading_of(kind: ast.ClassDef) -> str:
    """Return the names of a class, of its bases and of its methods."""
    methods = (getattr(statement, "name", "") for statement in kind.body)
    return " ".join([kind.name, *map(ast.unparse, kind.bases), *methods])


def _can_stand_beside_query(repair: Repair) -> bool:
    """Return whether one selector may ask for both the query's hits and the replacement's."""
    old, new, _ = _parts(repair)
    is_selector = repair.kind is RepairKind.QUERY
    return is_selector and not (repair.misread or old.function or new.function)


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
