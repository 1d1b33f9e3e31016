"""What a spider's source code does with each of its queries.

A crawl shows only the branches that ran. The source also shows the fallback that no page has
needed yet, and that a result is only tested or dropped.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from vidas.documents.query import Expression

#: The methods that run a query: its language, and its position among their arguments.
_QUERY_METHODS: dict[str, tuple[Literal["css", "xpath"], int]] = {
    "css": ("css", 0),
    "xpath": ("xpath", 0),
    "get_css": ("css", 0),
    "get_xpath": ("xpath", 0),
    "add_css": ("css", 1),
    "add_xpath": ("xpath", 1),
}
_GETTERS = frozenset({"get", "getall", "extract", "extract_first"})
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True, slots=True)
class Usage:
    """How the source uses one query."""

    #: Whether it only asks if the query finds something.
    is_only_tested: bool = False
    #: Whether it removes the query's hits from the page.
    is_dropped: bool = False
    #: The queries written after it in the same function or list, nearest first.
    followers: tuple[Expression, ...] = ()


def find_usage(modules: Iterable[ast.Module]) -> dict[str, Usage]:
    """Return the usage of each query that is written out in `modules`, by the query's text.

    >>> code = "def parse(r): yield {'in_stock': bool(r.css('.buy').get())}"
    >>> find_usage([ast.parse(code)])[".buy"].is_only_tested
    True
    """
    found: dict[str, list[Usage]] = defaultdict(list)
    for module in modules:
        for node in ast.walk(module):
            if isinstance(node, _FUNCTIONS):
                for text, usage in _Function(node).usages():
                    found[text].append(usage)
            elif isinstance(node, ast.Tuple | ast.List):
                for text, usage in _alternatives(node):
                    found[text].append(usage)
    return {
        text: Usage(
            is_only_tested=all(usage.is_only_tested for usage in usages),
            is_dropped=any(usage.is_dropped for usage in usages),
            followers=max((usage.followers for usage in usages), key=len),
        )
        for text, usages in found.items()
    }


def _alternatives(node: ast.Tuple | ast.List) -> Iterator[tuple[str, Usage]]:
    """Take a list of strings for queries that are tried in turn."""
    texts = [text for element in node.elts if (text := _string(element))]
    if len(texts) == len(node.elts) <= 10:
        listed = [Expression("xpath" if "/" in text[:2] else "css", text) for text in texts]
        for index, text in enumerate(texts):
            yield text, Usage(followers=tuple(listed[index + 1 :]))


def _string(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


class _Function:
    """Follows the results of queries through one function."""

    def __init__(self, node: ast.AST) -> None:
        self._parents = {
            child: parent for parent in ast.walk(node) for child in ast.iter_child_nodes(parent)
        }

    def usages(self) -> Iterator[tuple[str, Usage]]:
        calls = sorted(self._query_calls(), key=lambda pair: _end_of(pair[0]))
        for index, (call, expression) in enumerate(calls):
            yield (
                expression.text,
                Usage(
                    is_only_tested=self._is_only_tested(call),
                    is_dropped=self._is_dropped(call),
                    followers=tuple(later for _, later in calls[index + 1 :]),
                ),
            )

    def _query_calls(self) -> Iterator[tuple[ast.Call, Expression]]:
        for node in self._parents:
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                if node.func.attr not in _QUERY_METHODS:
                    continue
                language, position = _QUERY_METHODS[node.func.attr]
                if len(node.args) > position and (text := _string(node.args[position])):
                    yield node, Expression(language, text)

    def _is_only_tested(self, node: ast.AST, *, may_be_assigned: bool = True) -> bool:
        match self._parents[node]:
            case ast.Attribute(attr=name) as method if name in _GETTERS:
                return self._is_only_tested(self._parents[method], may_be_assigned=may_be_assigned)
            case ast.BoolOp() as combined:
                return self._is_only_tested(combined, may_be_assigned=may_be_assigned)
            case ast.Call(func=ast.Name(id="bool" | "len" | "any")) | ast.UnaryOp(op=ast.Not()):
                return True
            case ast.Compare(comparators=[ast.Constant(value=None) | ast.List(elts=[])]):
                return True
            case ast.If(test=test) | ast.IfExp(test=test) | ast.Assert(test=test):
                return test is node
            case ast.comprehension(ifs=conditions):
                return node in conditions
            case ast.Assign(targets=[ast.Name(id=name)]) if may_be_assigned:
                reads = self._reads_of(name)
                return bool(reads) and all(
                    self._is_only_tested(read, may_be_assigned=False) for read in reads
                )
        return False

    def _is_dropped(self, node: ast.AST) -> bool:
        holders = [node]
        match self._parents[node]:
            case ast.For(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
                holders = self._reads_of(name)
        uses = (self._parents[holder] for holder in holders)
        return any(isinstance(use, ast.Attribute) and use.attr == "drop" for use in uses)

    def _reads_of(self, name: str) -> list[ast.AST]:
        return [
            node
            for node in self._parents
            if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load)
        ]


def _end_of(node: ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0
