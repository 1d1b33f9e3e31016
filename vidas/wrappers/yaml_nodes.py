"""Reading YAML as a tree of text that keeps its line numbers, so that errors can name a line."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

import yaml

from vidas.errors import VidasError
from vidas.files import UNICODE, encoding_of
from vidas.safety import printable
from vidas.urls import site_of
from vidas.words import nearest, quoted, squeeze

MAX_FILE_BYTES = 256_000
_MAX_DEPTH = 24
_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "keys with values"}
_QUOTE = "Put quotes around a value that holds ': ' or ' #', or starts with punctuation."


@dataclass(frozen=True, slots=True)
class Node:
    """A value in a YAML file. Each method that reads it raises `VidasError` for the wrong kind.

    Every scalar is the text that was typed: ``1.50`` is not a number, nor ``no`` a truth value.
    """

    value: str | list[Node] | dict[str, Node] | None
    #: ``file:line``
    location: str
    #: The key that it is under.
    key: str = ""

    def error(self, message: str) -> VidasError:
        """Return an error that starts with this node's file and line."""
        return VidasError(printable(f"{self.location}: {message}"))

    def text(self) -> str:
        """Return the value, which must be text that is not blank."""
        if self.value == "":
            raise self.error(f"{quoted(self.key)} is empty.")
        if not isinstance(self.value, str) or not self.value.strip():
            raise self._wrong_kind("text", f" {_QUOTE}")
        return self.value

    def squeezed(self) -> str:
        """Return the text with single spaces, as it is compared with a page's."""
        return squeeze(self.text())

    def with_texts(self, change: Callable[[str], str]) -> Node:
        """Return a copy in which each text, however deeply nested, has been through `change`."""
        match self.value:
            case str(text):
                return replace(self, value=change(text))
            case list(nodes):
                return replace(self, value=[node.with_texts(change) for node in nodes])
            case dict(nodes):
                return replace(
                    self, value={k: node.with_texts(change) for k, node in nodes.items()}
                )
        return self

    def url(self) -> str:
        """Return the text, which must be an HTTP or HTTPS URL."""
        if not site_of(url := self.text()) or not url.isprintable():
            raise self.error(f"{quoted(url)} is not a URL that starts with http:// or https://.")
        return url

    def choice(self, *choices: str) -> str:
        """Return the text, which must be one of `choices`."""
        if (text := self.text()) not in choices:
            advice = f"use {' or '.join(choices)}.{nearest(text, choices)}"
            raise self.error(f"{quoted(self.key)} is {quoted(text)}; {advice}")
        return text

    def items(self) -> list[Node]:
        """Return the value as a list. A single value is a list of one."""
        if isinstance(self.value, list):
            return self.value
        return [] if self.value is None else [self]

    def mapping(
        self, known: Collection[str] | None = None, *, required: Iterable[str] = ()
    ) -> dict[str, Node]:
        """Return the keys with their values. Keys must be `known`, if that is given."""
        if self.value == {}:
            raise self.error("There are no keys here.")
        if not isinstance(self.value, dict):
            raise self._wrong_kind("keys with values")
        for key, node in self.value.items():
            if known is not None and key not in known:
                raise node.error(
                    f"Unknown key {quoted(key)}.{nearest(key, known)} Use {', '.join(known)}."
                )
        for key in required:
            if key not in self.value:
                raise self.error(f"The key {quoted(key)} is missing.")
        return self.value

    def _wrong_kind(self, wanted: str, advice: str = "") -> VidasError:
        subject = quoted(self.key) if self.key else "The file"
        found = _KINDS.get(type(self.value), "nothing")
        return self.error(f"{subject} should hold {wanted}, but holds {found}.{advice}")


def parse(data: bytes, name: str) -> Node:
    """Return the root of a YAML file. `name` is what messages call the file."""
    # YAML allows only Unicode, and a wrong guess at a code page would silently change a selector.
    encoding = encoding_of(data, UNICODE)
    try:
        text = data.decode(encoding)
        root = yaml.compose(text, yaml.SafeLoader)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n")
        message = "This line is not valid Unicode. Save the file as UTF-8."
    except yaml.reader.ReaderError as error:
        line = text[: error.position].count("\n")
        message = "Remove the control character on this line."
    except yaml.MarkedYAMLError as error:
        line, message = _explain(error, text)
    except (RecursionError, ValueError, OverflowError):
        line, message = 0, "The file is nested too deeply, or has an escape for no character."
    else:
        return Node(None, f"{name}:1") if root is None else _convert(root, root, name, set(), 0)
    raise _error(name, line, message)


def _explain(error: yaml.MarkedYAMLError, text: str) -> tuple[int, str]:
    """Return the line of a syntax error, counted from 0, and a message."""
    assert error.problem_mark
    line = error.problem_mark.line
    if text.startswith("\t", error.problem_mark.index):
        return line, "YAML takes no tab here. Use spaces."
    # A quote or a bracket that was left open is noticed only further down.
    if error.context_mark and "block" not in (error.context or ""):
        line = error.context_mark.line
    return line, f"This is not YAML: {error.problem}. Check the indentation. {_QUOTE}"


def _convert(
    node: yaml.Node, head: yaml.Node, name: str, seen: set[int], depth: int, key: str = ""
) -> Node:
    """Return PyYAML's `node` as a `Node` on the line of `head`, which is its key if it has one."""
    line = head.start_mark.line
    if id(node) in seen:
        raise _error(name, line, "Aliases are not supported. Write the value out.")
    if depth > _MAX_DEPTH:
        raise _error(name, line, f"The file is nested more than {_MAX_DEPTH} levels deep.")
    seen.add(id(node))
    location = f"{name}:{line + 1}"
    if isinstance(node, yaml.ScalarNode):
        return Node(None if node.tag.endswith(":null") else node.value, location, key)
    if isinstance(node, yaml.SequenceNode):
        items = [_convert(item, item, name, seen, depth + 1, key) for item in node.value]
        return Node(items, location, key)
    children: dict[str, Node] = {}
    for key_node, value_node in node.value:
        text, line = key_node.value, key_node.start_mark.line
        if not (isinstance(text, str) and text.strip() and text.isprintable()):
            raise _error(name, line, "A key must be printable text.")
        if text in children:
            raise _error(name, line, f"{quoted(text)} is already at {children[text].location}.")
        children[text] = _convert(value_node, key_node, name, seen, depth + 1, text)
    return Node(children, location, key)


def _error(name: str, line_index: int, message: str) -> VidasError:
    return Node(None, f"{name}:{line_index + 1}").error(message)
