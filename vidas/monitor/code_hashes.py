"""Hashing only the code that a class can reach, and each field's code apart from the rest.

Code is followed by name, across modules. What is reached in a way that no name shows is left out,
so an edit to it excuses nothing, and at worst raises an alarm that the user has to accept.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from vidas.monitor.edits import CodeHashes, short_hash

#: With more keys than this, they are a table of data and are hashed with the rest.
_MAX_KEYS = 1000
#: An item loader's methods, whose first argument names a field.
_LOADER_METHOD = re.compile(r"(add|replace)_(css|xpath|jmes|value)")
_LOGGER = re.compile(r"_*(log|logger|logging|print|stats|sleep|warnings)", re.IGNORECASE)
#: Settings that change neither the pages crawled nor the items that the spider yields.
_HARMLESS_SETTING = re.compile(
    r"(LOG|FEED|VIDAS|CONCURRENT|AUTOTHROTTLE|RETRY|STATS|TELNETCONSOLE|MEMUSAGE)_[A-Z_]+"
    r"|FEEDS|ITEM_PIPELINES|(RANDOMIZE_)?DOWNLOAD_(DELAY|TIMEOUT)"
)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_UNHASHED = frozenset({"annotation", "returns", "type_comment", "ctx", "kind"})

#: What each name is defined by.
_Definitions = defaultdict[str, list[ast.AST]]
#: A node, with the variables of the function that it is in.
_Scoped = tuple[ast.AST, _Definitions]


def hash_reachable(
    modules: Iterable[ast.Module], classes: Collection[str], hooks: Collection[str]
) -> CodeHashes:
    """Return the hashes of all that `classes` lead to, when a framework uses their `hooks`.

    Docstrings, annotations, log messages, variables' names and unused definitions do not count.
    """
    program = _Program(modules, classes)
    shared = _Reader(program, splits_keys=True)
    shared.names.update(classes, hooks)
    text = shared.read_all([])
    # The shared code is the salt, as a key's value alone may be a password that can be guessed.
    salt = short_hash(f"salt {text}")
    if len(shared.keys) > _MAX_KEYS:
        whole = _Reader(program, splits_keys=False)
        whole.names.update(classes, hooks)
        return CodeHashes(shared=short_hash(whole.read_all([])))
    keys = {}
    for key, values in shared.keys.items():
        own = _Reader(program, splits_keys=False, classes=set(shared.classes)).read_all(values)
        keys[short_hash(key)] = short_hash(salt + own)
    return CodeHashes(keys=keys, shared=short_hash(text))


class _Program:
    """The definitions in a project's modules."""

    def __init__(self, modules: Iterable[ast.Module], entry_classes: Collection[str]) -> None:
        self.globals: _Definitions = defaultdict(list)
        for statement in (statement for module in modules for statement in module.body):
            _define(statement, self.globals)
        nodes = [node for its in self.globals.values() for node in its]
        classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
        self.class_names = {node.name for node in classes}
        #: For the classes whose members are used by name. A library may use any of the others'.
        self.members: dict[ast.ClassDef, _Definitions] = {}
        for node in classes:
            if node.name in entry_classes or not (node.bases or node.decorator_list):
                self.members[node] = defaultdict(list)
                for statement in node.body:
                    _define(statement, self.members[node])
        self._variables: dict[ast.AST, _Definitions] = {}

    def variables_of(self, function: ast.AST) -> _Definitions:
        """Return the assignments to each variable of a function, and to the keys in it."""
        if function not in self._variables:
            found = self._variables[function] = defaultdict(list)
            for node in ast.walk(function):
                target = _target_of(node)
                if isinstance(target, ast.Subscript | ast.Attribute) and _key_set_by(node):
                    target = target.value
                if isinstance(target, ast.Name):
                    found[target.id].append(node)
                elif isinstance(node, ast.arg):
                    found.setdefault(node.arg, [])
                elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    found.setdefault(node.id, [])
        return self._variables[function]


@dataclass(slots=True)
class _Reader:
    """Writes out some code and all that it leads to."""

    program: _Program
    #: Whether the values of keys are set aside in `keys`, and left out of the text.
    splits_keys: bool
    #: The classes reached so far, whose members can be reached too.
    classes: set[ast.ClassDef] = field(default_factory=set)
    #: The global names and attributes used so far, and the starts of computed ones.
    names: set[str] = field(default_factory=set)
    prefixes: set[str] = field(default_factory=set)
    keys: dict[str, list[_Scoped]] = field(default_factory=lambda: defaultdict(list))
    _waiting: list[_Scoped] = field(default_factory=list)
    _read: set[ast.AST] = field(default_factory=set)

    def read_all(self, start: Iterable[_Scoped]) -> str:
        """Return one text for `start`, the `names`, and all the code that these use."""
        self._waiting += start
        texts = []
        while self._waiting or self._look_up_names():
            node, variables = self._waiting.pop()
            if node not in self._read:
                self._read.add(node)
                texts.append(self._text(node, variables))
        # The order in which things are defined, or in which they were reached, does not count.
        return "\n".join(sorted(filter(None, texts)))

    def _look_up_names(self) -> bool:
        """Queue the unread definitions of the names in use, and return whether there are any."""
        members = (its for node, its in self.program.members.items() if node in self.classes)
        prefixes = ("__", *self.prefixes)
        for definitions in (self.program.globals, *members):
            # Python itself calls a class's special methods.
            starts = tuple(self.prefixes) if definitions is self.program.globals else prefixes
            for name, nodes in definitions.items():
                if name in self.names or name.startswith(starts):
                    unread = (node for node in nodes if node not in self._read)
                    self._waiting += ((node, defaultdict(list)) for node in unread)
        return bool(self._waiting)

    def _text(self, node: Any, variables: _Definitions) -> str:
        if isinstance(node, list):
            parts = (
                self._text(part, variables) for part in node if not _is_skipped(part, variables)
            )
            return f"[{','.join(filter(None, parts))}]"
        if not isinstance(node, ast.AST):
            return repr(node)
        if self.splits_keys and (key := _key_set_by(node)):
            self.keys[key].append((node, variables))
            return ""
        if _sets_only_harmless_settings(node):
            return ""
        if isinstance(node, _FUNCTIONS):
            variables = defaultdict(list, variables | self.program.variables_of(node))
        self._note_names(node, variables)
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and node.id in variables):
            return "variable"  # Renaming one changes nothing.
        texts = (self._text(part, variables) for part in self._parts(node, variables))
        return f"{type(node).__name__}({','.join(texts)})"

    def _parts(self, node: ast.AST, variables: _Definitions) -> list[object]:
        """Return what counts of a node, after setting aside the values of its keys."""
        if isinstance(node, ast.ClassDef):
            self.classes.add(node)
            body = [] if node in self.program.members else node.body
            declared = [(_field_declared_by(part), part) for part in body]
            return [node.name, node.bases, node.decorator_list, self._unkeyed(declared, variables)]
        if isinstance(node, ast.Dict):
            entries = (
                (_string(key), ast.Tuple([key, value] if key else [value]))
                for key, value in zip(node.keys, node.values, strict=True)
            )
            return [self._unkeyed(entries, variables)]
        if isinstance(node, ast.Call) and self._builds_item(node):
            keywords = ((keyword.arg, keyword) for keyword in node.keywords)
            return [node.func, node.args, self._unkeyed(keywords, variables)]
        return [value for name, value in ast.iter_fields(node) if name not in _UNHASHED]

    def _builds_item(self, call: ast.Call) -> bool:
        name = _last_name(call.func)
        return name == "dict" or name in self.program.class_names

    def _unkeyed(
        self, entries: Iterable[tuple[str | None, ast.AST]], variables: _Definitions
    ) -> list[ast.AST]:
        rest = []
        for key, node in entries:
            if key and _HARMLESS_SETTING.fullmatch(key):
                continue
            if key and self.splits_keys:
                self.keys[key].append((node, variables))
            else:
                rest.append(node)
        return rest

    def _note_names(self, node: ast.AST, variables: _Definitions) -> None:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            if node.id in variables:
                self._waiting += ((one, variables) for one in variables[node.id])
            else:
                self.names.add(node.id)
        elif isinstance(node, ast.Attribute):
            self.names.add(node.attr)
        elif isinstance(node, ast.alias):
            self.names.add(node.name)
        elif isinstance(node, ast.Call) and _last_name(node.func) == "getattr":
            self.prefixes.update(start for name in node.args[1:2] for start in _prefix_of(name))
        elif text := _string(node):
            # A rule names its callback in a string, and a setting a component's import path.
            self.names.add(text.rpartition(".")[2])


def _define(statement: ast.stmt, definitions: _Definitions) -> None:
    """Add a statement of a module or a class under each name that it sets or may change."""
    if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
        definitions[statement.name].append(statement)
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        origin = getattr(statement, "module", None)
        for alias in statement.names:
            name = alias.asname or alias.name.partition(".")[0]
            definitions[name].append(ast.ImportFrom(origin, [alias], 0))
    elif not (isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)):
        for name in set(_names_changed_by(statement)) - {""}:
            definitions[name].append(statement)


def _names_changed_by(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            yield _last_name(node.value if isinstance(node, ast.Subscript) else node)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            method = node.value.func
            yield _last_name(method.value) if isinstance(method, ast.Attribute) else ""


def _is_skipped(node: object, variables: _Definitions) -> bool:
    """Return whether a statement does nothing to items, or counts only where it is used."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        function = node.value.func
        owner = function.value if isinstance(function, ast.Attribute) else function
        return any(_LOGGER.fullmatch(_last_name(part)) for part in (function, owner))
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    target = _target_of(node)
    return isinstance(node, ast.Pass) or (isinstance(target, ast.Name) and target.id in variables)


def _sets_only_harmless_settings(node: ast.AST) -> bool:
    target, value = _target_of(node), getattr(node, "value", None)
    if not (target and _last_name(target) == "custom_settings" and isinstance(value, ast.Dict)):
        return False
    return all(_HARMLESS_SETTING.fullmatch(_string(key) or "") for key in value.keys)


def _target_of(node: object) -> ast.expr | None:
    """Return what a plain assignment assigns to."""
    if isinstance(node, ast.Assign) and len(node.targets) == 1:
        return node.targets[0]
    return node.target if isinstance(node, ast.AnnAssign) else None


def _key_set_by(node: ast.AST) -> str | None:
    """Return KEY for ``item["KEY"] = ...``, ``item.KEY = ...`` and ``add_css("KEY", ...)``."""
    target = _target_of(node)
    if isinstance(target, ast.Subscript):
        return _string(target.slice)
    if isinstance(target, ast.Attribute) and _last_name(target.value) not in ("self", "cls"):
        return target.attr
    if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call) and call.args:
        return _string(call.args[0]) if _LOADER_METHOD.fullmatch(_last_name(call.func)) else None
    return None


def _field_declared_by(statement: ast.stmt) -> str | None:
    """Return the field that a statement of an item class or of an item loader is about."""
    target = _target_of(statement)
    return re.sub("_(in|out)$", "", target.id) if isinstance(target, ast.Name) else None


def _prefix_of(name: ast.expr) -> list[str]:
    """Return how a computed name starts, as ``f"parse_{kind}"`` does, if that is written out."""
    if isinstance(name, ast.JoinedStr) and name.values:
        start = _string(name.values[0])
    else:
        start = _string(name.left) if isinstance(name, ast.BinOp) else None
    return [start.partition("%")[0]] if start else []


def _last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def _string(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None
