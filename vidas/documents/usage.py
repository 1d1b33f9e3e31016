"""What a spider's source code does with each of its queries.

A crawl shows only the branches that ran. The source also shows the fallback that no page has
needed yet, and that a result is only tested or dropped.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from vidas.documents.query import Expression, Query

#: The methods that run a query: its language, and its position among their arguments.
_QUERY_METHODS: dict[str, tuple[Literal["css", "xpath"], int]] = {
    "css": ("css", 0),
    "xpath": ("xpath", 0),
    "get_css": ("css", 0),
    "get_xpath": ("xpath", 0),
    "add_css": ("css", 1),
    "add_xpath": ("xpath", 1),
}
_GETTERS = frozenset({"get", "getall", "extract", "extract_first", "re", "re_first"})
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True, slots=True)
class Usage:
    """How the source uses one query."""

    #: Whether it asks if the query finds something, and whether that is all it does.
    is_tested: bool = False
    is_only_tested: bool = False
    #: Whether it goes on with ``or`` and a call that runs no query which is written out there.
    has_other_fallback: bool = False
    #: Whether it removes the query's hits from the page.
    is_dropped: bool = False
    #: The indexes by which it takes hits, if it takes them in no other way. With -1 among them,
    #: it also counts on their number.
    positions: frozenset[int] = frozenset()
    #: The queries written after it in the same function or list, nearest first.
    followers: tuple[Expression, ...] = ()


def find_usage(
    modules: Iterable[ast.Module], lines: Mapping[str, int] | None = None
) -> dict[str, Usage]:
    """Return the usage of each query that is written out in `modules`, by the query's text.

    `lines` says on which line a query was seen to run. Other functions, such as those of another
    spider in the same module, may have the same query, and are then left out.

    >>> code = "def parse(r): yield {'in_stock': bool(r.css('.buy').get())}"
    >>> find_usage([ast.parse(code)])[".buy"].is_only_tested
    True
    """
    anywhere: dict[str, list[Usage]] = defaultdict(list)
    where_run: dict[str, list[Usage]] = defaultdict(list)
    for module in modules:
        constants, functions = _constants(module), _functions(module)
        for node in ast.walk(module):
            if isinstance(node, _FUNCTIONS):
                for text, usage in _Function(node, constants, functions).usages():
                    anywhere[text].append(usage)
                    if lines and node.lineno <= lines.get(text, 0) <= _end_of(node)[0]:
                        where_run[text].append(usage)
            elif isinstance(node, ast.Tuple | ast.List):
                for text, usage in _alternatives(node):
                    anywhere[text].append(usage)
    return {text: _combined(usages) for text, usages in (anywhere | where_run).items()}


def lines_of(sources: Mapping[Query, str]) -> dict[str, int]:
    """Return the line on which each query ran, by its text, given each one's ``file:line``."""
    lines = {query.expression.text: place.rpartition(":")[2] for query, place in sources.items()}
    return {text: int(line) for text, line in lines.items() if line.isdecimal()}


def _combined(usages: list[Usage]) -> Usage:
    return Usage(
        is_tested=any(usage.is_tested for usage in usages),
        has_other_fallback=any(usage.has_other_fallback for usage in usages),
        is_only_tested=all(usage.is_only_tested for usage in usages),
        is_dropped=any(usage.is_dropped for usage in usages),
        positions=_all_of(usage.positions for usage in usages),
        followers=max((usage.followers for usage in usages), key=len),
    )


def _all_of(positions: Iterable[frozenset[int]]) -> frozenset[int]:
    """Return the positions that several uses take, or none if any of them takes none."""
    each = list(positions)
    return frozenset().union(*each) if all(each) else frozenset()


def _functions(module: ast.Module) -> dict[str, ast.FunctionDef | ast.AsyncFunctionDef]:
    return {node.name: node for node in ast.walk(module) if isinstance(node, _FUNCTIONS)}


def _constants(module: ast.Module) -> dict[str, str]:
    """Return the strings that the module assigns to names, at any level."""
    return {
        target.id: text
        for node in ast.walk(module)
        if isinstance(node, ast.Assign) and (text := _string(node.value))
        for target in node.targets
        if isinstance(target, ast.Name)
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

    def __init__(
        self,
        node: ast.AST,
        constants: dict[str, str],
        functions: Mapping[str, ast.FunctionDef | ast.AsyncFunctionDef],
    ) -> None:
        self._constants, self._functions = constants, functions
        self._parents = {
            child: parent for parent in ast.walk(node) for child in ast.iter_child_nodes(parent)
        }

    def usages(self) -> Iterator[tuple[str, Usage]]:
        calls = {node: queries for node in self._parents if (queries := self._queries_run_by(node))}
        in_order = sorted(calls, key=_end_of)
        for index, call in enumerate(in_order):
            tests = self._tests_of(call)
            usage = Usage(
                is_tested=any(tests),
                is_only_tested=bool(tests) and all(tests),
                has_other_fallback=self._has_other_fallback(call),
                is_dropped=self._is_dropped(call),
                positions=frozenset(self._positions_of(call) or ()),
                followers=tuple(q for later in in_order[index + 1 :] for q in calls[later]),
            )
            yield from ((query.text, usage) for query in calls[call])

    def _queries_run_by(self, node: ast.AST) -> list[Expression]:
        match node:
            case ast.Call(func=ast.Attribute(attr=method), args=args) if method in _QUERY_METHODS:
                language, position = _QUERY_METHODS[method]
                texts = self._texts_of(args[position]) if len(args) > position else []
                return [Expression(language, text) for text in texts]
            case ast.Call(func=ast.Attribute(attr="follow_all"), keywords=keywords):
                for keyword in keywords:
                    if keyword.arg in ("css", "xpath") and (texts := self._texts_of(keyword.value)):
                        return [Expression(_QUERY_METHODS[keyword.arg][0], text) for text in texts]
        return []

    def _texts_of(self, node: ast.AST) -> list[str]:
        """Return the strings that an argument may be."""
        match node:
            case ast.IfExp(body=one, orelse=other):
                return self._texts_of(one) + self._texts_of(other)
            case ast.Name(id=name) | ast.Attribute(attr=name):
                text = self._constants.get(name)
            case _:
                text = _string(node)
        return [text] if text else []

    def _result_of(self, node: ast.AST) -> ast.AST:
        """Return the expression that gives a query's hits or texts, as ``css(q).get()`` does."""
        match self._parents.get(node):
            case ast.Attribute(attr=name) as method if name in _GETTERS:
                return self._parents[method]
        return node

    def _tests_of(self, node: ast.AST, *, may_be_named: bool = True) -> list[bool]:
        """Return for each use of a query's result whether it only asks if there is one."""
        node = self._result_of(node)
        match parent := self._parents.get(node):
            case ast.BoolOp():
                return self._tests_of(parent, may_be_named=may_be_named)
            case ast.Call(func=ast.Name(id="bool" | "len" | "any")) | ast.UnaryOp(op=ast.Not()):
                return [True]
            case ast.Compare(comparators=[ast.Constant(value=None | "") | ast.List(elts=[])]):
                return [True]
            case ast.If(test=test) | ast.IfExp(test=test) | ast.Assert(test=test):
                return [test is node]
            case ast.comprehension(ifs=conditions):
                return [node in conditions]
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.NamedExpr(target=ast.Name(id=name)):
                if may_be_named:
                    uses = self._reads_of(name) + [parent] * isinstance(parent, ast.NamedExpr)
                    return [one for use in uses for one in self._tests_of(use, may_be_named=False)]
        return [False]

    def _positions_of(self, node: ast.AST, seen: frozenset[str] = frozenset()) -> set[int] | None:
        """Return the indexes that are taken from a list of hits, or None if it has other uses.

        `seen` are the names through which the list has been followed so far.
        """
        match parent := self._parents.get(node):
            case ast.Attribute(attr="getall" | "extract"):
                return self._positions_of(self._parents[parent], seen)
            case ast.Subscript(value=value, slice=index) if value is node:
                return self._positions_in(parent, index)
            case ast.comprehension(iter=source) if source is node:
                holder = self._parents[parent]
                is_list = isinstance(holder, ast.ListComp | ast.GeneratorExp)
                return self._positions_of(holder, seen) if is_list else None
            case ast.Call(func=ast.Name(id="list" | "tuple" | "map")):
                return self._positions_of(parent, seen)
            case ast.Call(func=ast.Name(id="len")):
                match self._parents.get(parent):
                    case ast.Compare(ops=[ast.Eq() | ast.NotEq()]):
                        return {-1}
                return set()
            case ast.Call(func=ast.Name(id="zip"), args=[ast.Tuple(elts=n) | ast.List(elts=n), _]):
                return set(range(len(n)))
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=arguments):
                return self._positions_in_call(name, arguments, node)
            case ast.Assign(targets=[ast.Tuple(elts=names) | ast.List(elts=names)]):
                return _unpacked(names)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.NamedExpr(target=ast.Name(id=name)):
                return set() if name in seen else self._positions_by_name(name, seen)
            case ast.UnaryOp(op=ast.Not()) | ast.If() | ast.Assert():
                return set()
            case ast.IfExp(test=test) if test is node:
                return set()
        return None

    def _positions_in(self, subscript: ast.AST, index: ast.AST) -> set[int] | None:
        match index:
            case ast.Constant(value=int(position)):
                return {position}
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(position))):
                return {-position}
            case ast.Slice(upper=ast.Constant(value=int(end)), step=None):
                return set(range(end)) if self._positions_of(subscript) else None
        return None

    def _positions_by_name(self, name: str, seen: frozenset[str]) -> set[int] | None:
        uses = [self._positions_of(read, seen | {name}) for read in self._reads_of(name)]
        return None if None in uses else set().union(*filter(None, uses))

    def _positions_in_call(
        self, name: str, arguments: list[ast.expr], node: ast.AST
    ) -> set[int] | None:
        """Follow the list into a function of the same module, but not into a further one."""
        if name not in self._functions or node not in arguments:
            return None
        function = self._functions[name]
        parameters = [each.arg for each in function.args.args if each.arg not in ("self", "cls")]
        for parameter, argument in zip(parameters, arguments, strict=False):
            if argument is node:
                return _Function(function, {}, {})._positions_by_name(parameter, frozenset())
        return None

    def _has_other_fallback(self, call: ast.AST) -> bool:
        result = self._result_of(call)
        match self._parents.get(result):
            case ast.BoolOp(op=ast.Or(), values=values) if result in values:
                later = values[values.index(result) + 1 :]
                parts = [part for value in later for part in ast.walk(value)]
                is_call = any(isinstance(part, ast.Call) and part.args for part in parts)
                return is_call and not any(map(self._queries_run_by, parts))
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


def _unpacked(names: list[ast.expr]) -> set[int]:
    """Return the positions that an assignment such as ``a, b, *rest = hits`` takes."""
    fixed = [not isinstance(name, ast.Starred) for name in names]
    taken = set(range([*fixed, False].index(False)))
    return taken | {-1} if fixed[-1:] == [True] else taken


def _end_of(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)
