"""Which keys of a JSON document a spider's source code spells out, and where."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

_PARSERS = frozenset({"loads", "jmespath", "parse_js_object", "parse_js_objects", "raw_decode"})
#: Methods whose first argument is a key.
_GETTERS = frozenset({"get", "pop"})
#: A value is still being worked out in these.
_OPERATIONS = (ast.Subscript, ast.Attribute, ast.Call, ast.BinOp, ast.BoolOp, ast.IfExp)
_CHARACTER_CLASS = re.compile(r"\\[A-Za-z]")
_NAME = re.compile(r"[\w@$-]+")


class Mention(NamedTuple):
    """A place in the source that reads some keys, one under the other."""

    #: The module's position among those given, and the line.
    module: int
    line: int
    #: A hash of the expression around it, whatever its variables are called.
    reading: str = ""
    #: Whether they are plainly used as keys. Any other text may be one too.
    is_lookup: bool = False
    #: Whether the code asks there only if they lead to something.
    is_test: bool = False


class KeyUsage:
    """The chains of keys in some modules, such as the two in ``r["offer"]["price"]``."""

    def __init__(self, modules: Sequence[ast.Module]) -> None:
        self._chains: dict[tuple[str, ...], list[Mention]] = {}
        self._texts: set[str] = set()
        #: Where each function starts, by name.
        self.functions: dict[str, Mention] = {}
        for number, module in enumerate(modules):
            self._read(number, module)
        self._readings = {each.reading for its in self._chains.values() for each in its}

    def _read(self, number: int, module: ast.Module) -> None:
        parents = {child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)}
        inner: set[ast.AST] = set()
        hash_of = cache(_hash)
        for node in ast.walk(module):  # Outer nodes come first.
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                self.functions.setdefault(node.name, Mention(number, node.lineno))
            text = node.value if isinstance(node, ast.Constant) else None
            if isinstance(text, str) and not isinstance(parents[node], ast.Expr):
                self._texts.add(_CHARACTER_CLASS.sub(" ", text).replace("\\", ""))
            for chain, line in () if node in inner else _chains_at(node, parents.get(node), inner):
                reading = hash_of(_expression_around(node, parents))
                is_lookup = not isinstance(node, ast.Constant)
                mention = Mention(number, line, reading, is_lookup, _is_test(node, parents))
                self._chains.setdefault(chain, []).append(mention)

    def mentions(self, name: str) -> bool:
        """Return whether any text in the code has `name` in it, as a selector or a pattern may."""
        whole = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
        return any(whole.search(text) for text in self._texts if name in text)

    def looks_up(self, key: str) -> bool:
        """Return whether the code has `key` in brackets or in a ``get``."""
        chains = (its for chain, its in self._chains.items() if key in chain)
        return any(mention.is_lookup for its in chains for mention in its)

    def has_reading(self, reading: str) -> bool:
        """Return whether the code still has the expression with this hash."""
        return reading in self._readings

    def places_of(self, keys: tuple[str, ...], *, is_whole: bool = True) -> list[Mention]:
        """Return where the last of the keys is read, if the code's chains add up to all of them.

        Unless the path `is_whole`, the last chain may go on.
        """
        reached, found = {0}, []
        for start in range(len(keys)):
            if start in reached:
                rest = keys[start:]
                longer = (c for c in self._chains if c[: len(rest)] == rest)
                found += [
                    m for c in ([rest] if is_whole else longer) for m in self._chains.get(c, ())
                ]
                reached |= {n for n in range(start, len(keys)) if keys[start:n] in self._chains}
        return found


@lru_cache(maxsize=8)
def key_usage(modules: tuple[ast.Module, ...]) -> KeyUsage:
    """Return the usage in these modules, which is worked out once for a spider."""
    return KeyUsage(modules)


@lru_cache(maxsize=8)
def parses_json(modules: tuple[ast.Module, ...]) -> bool:
    """Return whether the code parses JSON from a text, as it has to for that in a script."""
    nodes = (node for module in modules for node in ast.walk(module))
    return any(getattr(node, "attr", getattr(node, "id", "")) in _PARSERS for node in nodes)


def _chains_at(
    node: ast.AST, parent: ast.AST | None, inner: set[ast.AST]
) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield the chains that end at `node`, each with its line. Their parts are added to `inner`."""
    literals: list[ast.Constant] = []
    step: ast.AST | None = node
    while isinstance(step, ast.Subscript | ast.Call):
        inner.add(step)
        key, step = _key_and_holder(step)
        if isinstance(key, ast.Constant) and isinstance(key.value, str):
            inner.add(key)
            literals.insert(0, key)
    if literals and not isinstance(getattr(node, "ctx", None), ast.Store):
        yield tuple(str(key.value) for key in literals), literals[-1].lineno
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        # It may be a key in a list of keys, or a JMESPath expression.
        is_label = isinstance(parent, ast.Dict) and node in parent.keys
        if not is_label and not isinstance(parent, ast.Expr | ast.JoinedStr):
            for chain in dict.fromkeys([(node.value,), tuple(_NAME.findall(node.value))]):
                if "/" not in node.value and ":" not in node.value[1:]:
                    yield chain, node.lineno


def _key_and_holder(node: ast.Subscript | ast.Call) -> tuple[ast.AST | None, ast.AST | None]:
    if isinstance(node, ast.Subscript):
        return node.slice, node.value
    if isinstance(node.func, ast.Attribute) and node.func.attr in _GETTERS and node.args:
        return node.args[0], node.func.value
    return None, None


def _is_test(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    match parent := parents.get(node):
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return node is parent.left and isinstance(node, ast.Constant)
        case ast.Compare(ops=[ast.Is() | ast.IsNot()]) | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.If() | ast.IfExp() | ast.While():
            return node is parent.test
        case ast.BoolOp():
            return _is_test(parent, parents)
        case ast.Call(func=ast.Name(id="bool")):
            return True
    return False


def _expression_around(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> ast.AST:
    while isinstance(parent := parents.get(node), _OPERATIONS):
        # The other arguments of a call, such as an item's other fields, are no part of it.
        if isinstance(parent, ast.Call) and node in parent.args and len(parent.args) > 2:
            break
        node = parent
    return node


def _hash(expression: ast.AST) -> str:
    parts = (
        node.value if isinstance(node, ast.Constant) else getattr(node, "attr", type(node).__name__)
        for node in ast.walk(expression)
    )
    return f"{crc32(ascii(list(parts)).encode()):08x}"
