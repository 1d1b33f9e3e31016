"""YAML files as trees of text that remember their lines, so that a mistake can be pointed at."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import yaml

from vidas.errors import VidasError
from vidas.safety import printable
from vidas.words import nearest, quoted

MAX_FILE_BYTES = 256_000
_MAX_DEPTH = 24
_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "keys with values"}
_QUOTE = "Put quotes around a value that holds ': ' or ' #', or starts with punctuation."


@dataclass(frozen=True, slots=True)
class Node:
    """Every scalar is text as it was typed: ``1.50`` and ``no`` are not a number and a truth value."""

    value: str | list[Node] | dict[str, Node] | None
    #: ``file:line``
    place: str
    #: The key that it is under.
    key: str = ""

    def error(self, message: str) -> VidasError:
        return VidasError(printable(f"{self.place}: {message}"))

    def _expected(self, what: str) -> VidasError:
        subject = quoted(self.key) if self.key else "The file"
        found = _KINDS.get(type(self.value), "nothing")
        return self.error(
            f"{subject} should hold {what}, but holds {found}.{f' {_QUOTE}' * (what == 'text')}"
        )

    def text(self) -> str:
        if not isinstance(self.value, str) or not self.value.strip():
            raise (
                self._expected("text")
                if self.value != ""
                else self.error(f"{quoted(self.key)} is empty.")
            )
        return self.value

    def choice(self, *choices: str) -> str:
        if (text := self.text()) not in choices:
            raise self.error(
                f"{quoted(self.key)} is {quoted(text)}; use {' or '.join(choices)}.{nearest(text, choices)}"
            )
        return text

    def items(self) -> list[Node]:
        """One value does for a list of one."""
        return self.value if isinstance(self.value, list) else [] if self.value is None else [self]

    def entries(
        self, known: Collection[str] | None = None, *, required: Iterable[str] = ()
    ) -> dict[str, Node]:
        if not isinstance(self.value, dict) or not self.value:
            raise (
                self._expected("keys with values")
                if self.value != {}
                else self.error("There are no keys here.")
            )
        for key, node in self.value.items():
            if known is not None and key not in known:
                raise node.error(
                    f"Unknown key {quoted(key)}.{nearest(key, known)} Use {', '.join(known)}."
                )
        for key in required:
            if key not in self.value:
                raise self.error(f"The key {quoted(key)} is missing.")
        return self.value


def parse(data: bytes, name: str) -> Node:
    """Read YAML in UTF-8, UTF-16 or UTF-32. `name` is what messages call the file."""
    text = _decode(data, name)
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.reader.ReaderError as error:
        raise _error(
            name, text[: error.position].count("\n"), "Remove the control character on this line."
        ) from None
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from None
    except (RecursionError, ValueError, OverflowError):
        raise _error(
            name, 0, "The file is nested too deeply, or has an escape for no character."
        ) from None
    return Node(None, f"{name}:1") if root is None else _convert(root, root, name, set(), 0)


def _syntax_error(error: yaml.MarkedYAMLError, text: str, name: str) -> VidasError:
    assert error.problem_mark
    if text[error.problem_mark.index :].startswith("\t"):
        return _error(name, error.problem_mark.line, "YAML takes no tab here. Use spaces.")
    # A quote or a bracket that was left open is noticed only further down.
    mark = (
        error.context_mark
        if error.context_mark and "block" not in (error.context or "")
        else error.problem_mark
    )
    return _error(
        name, mark.line, f"This is not YAML: {error.problem}. Check the indentation. {_QUOTE}"
    )


def _decode(data: bytes, name: str) -> str:
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n")
        raise _error(
            name, line, "This line is not valid Unicode. Save the file as UTF-8."
        ) from None


def _convert(
    node: yaml.Node, head: yaml.Node, name: str, seen: set[int], depth: int, key: str = ""
) -> Node:
    """`head` is the node whose line stands for this one: its key, if it has one."""
    line = head.start_mark.line
    if id(node) in seen:
        raise _error(name, line, "Aliases are not supported. Write the value out.")
    if depth > _MAX_DEPTH:
        raise _error(name, line, f"The file is nested more than {_MAX_DEPTH} levels deep.")
    seen.add(id(node))
    place = f"{name}:{line + 1}"
    if isinstance(node, yaml.ScalarNode):
        return Node(None if node.tag.endswith(":null") else node.value, place, key)
    if isinstance(node, yaml.SequenceNode):
        return Node(
            [_convert(item, item, name, seen, depth + 1, key) for item in node.value], place, key
        )
    entries: dict[str, Node] = {}
    for left, right in node.value:
        if not (isinstance(left.value, str) and left.value.strip() and left.value.isprintable()):
            raise _error(name, left.start_mark.line, "A key must be printable text.")
        if left.value in entries:
            raise _error(
                name,
                left.start_mark.line,
                f"{quoted(left.value)} is already at {entries[left.value].place}.",
            )
        entries[left.value] = _convert(right, left, name, seen, depth + 1, left.value)
    return Node(entries, place, key)


def _error(name: str, index: int, message: str) -> VidasError:
    return Node(None, f"{name}:{index + 1}").error(message)
