"""The edits with which a spider reads a renamed or more deeply nested JSON key itself."""

from __future__ import annotations

import ast
import json
from collections.abc import Iterator

from vidas.documents.json.paths import Path, is_under, keys_in, parent_of
from vidas.errors import VidasError
from vidas.monitor.json.paths import is_of_scripts, move_of
from vidas.monitor.repairs import Repair


def key_edits(repair: Repair, tree: ast.Module) -> list[tuple[ast.Constant, str]]:
    """Return the literal of the old key on the repair's line, with the code to put in its place.

    Any other change takes more than a new key, and is an error.
    """
    move, line = move_of(repair), int(repair.source.rpartition(":")[2] or 0)
    parent = parent_of(move.old)
    old, new = move.old[len(parent) :], move.new[len(parent) :]
    is_script = is_of_scripts(repair.callback) and not parent
    edits = []
    if is_under(move.new, parent) and _are_keys(old, new) and not (move.conversion or is_script):
        edits = list(_edits(_function_at(tree, line), keys_in(old)[0], keys_in(new)))
    # A second use of the key may be of this object's or of another's.
    if len(edits) != 1 or edits[0][0].lineno != line or not edits[0][1]:
        raise VidasError(
            f"{repair.query} is now {repair.replacement}, which takes more than a new key in "
            f"{repair.source}. Change that by hand, or name the other repairs by id."
        )
    return edits


def _are_keys(old: Path, new: Path) -> bool:
    """Return whether both are keys alone, or keys and the same step into a collection."""
    ends = [path[len(keys_in(path)) :] for path in (old, new)]
    is_plain = all(path[: len(keys_in(path))] == keys_in(path) for path in (old, new))
    return is_plain and bool(keys_in(old) and keys_in(new)) and ends[0] == ends[1]


def _function_at(tree: ast.Module, line: int) -> ast.AST:
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    return next((n for n in functions if n.lineno <= line <= (n.end_lineno or 0)), tree)


def _edits(tree: ast.AST, key: str, keys: tuple[str, ...]) -> Iterator[tuple[ast.Constant, str]]:
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(slice=ast.Constant() as literal, ctx=ast.Load()):
                between = "]["
            case ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant() as literal, *_]):
                between = ", {}).get("
            case ast.Compare(left=ast.Constant() as literal, ops=[ast.In() | ast.NotIn()]):
                between = ""
            case _:
                continue
        if literal.value == key:
            yield literal, between and between.join(json.dumps(each) for each in keys)
