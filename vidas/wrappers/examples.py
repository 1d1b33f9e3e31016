"""The examples file: a schema, and the values that some records have on some pages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from vidas.words import quoted
from vidas.wrappers.addresses import address_in
from vidas.wrappers.document import Node
from vidas.wrappers.extraction import squeeze

MAX_EXAMPLES = 20


@dataclass(frozen=True, slots=True)
class Part:
    """A field of the schema or, if it has `parts`, a nested record."""

    name: str
    node: Node
    optional: bool = False
    many: bool = False
    is_link: bool = False
    parts: tuple[Part, ...] = ()

    def given(self, record: Node) -> list[Node] | None:
        """Its values in an example: none if the example says that there are none, and None if it does not say."""
        node = record.entries().get(self.name)
        return node.items() if node else None


@dataclass(frozen=True, slots=True)
class Example:
    #: An address, or the path of a saved page.
    page: Node
    values: Node
    #: Where a saved page came from.
    url: str = ""


@dataclass(frozen=True, slots=True)
class Examples:
    schema: tuple[Part, ...]
    records: tuple[Example, ...]
    start: Node | None = None


def read_examples(document: Node) -> Examples:
    entries = document.entries(("start", "schema", "examples"), required=("schema", "examples"))
    schema = _parts(entries["schema"])
    if not 1 <= len(nodes := entries["examples"].items()) <= MAX_EXAMPLES:
        raise entries["examples"].error(f"Give from 1 to {MAX_EXAMPLES} examples.")
    records = tuple(map(_example, nodes))
    _check(schema, [record.values for record in records])
    if start := entries.get("start"):
        address_in(start)
    return Examples(schema, records, start)


def leaves(parts: tuple[Part, ...], record: Node) -> Iterator[tuple[Part, Node]]:
    """Every text in an example, however deep."""
    for part in parts:
        for node in part.given(record) or ():
            yield from leaves(part.parts, node) if part.parts else [(part, node)]


def typed(node: Node) -> str:
    return squeeze(node.text())


def _parts(node: Node) -> tuple[Part, ...]:
    parts: dict[str, Part] = {}
    for key, child in node.entries().items():
        name = key.removesuffix("?").strip()
        if not name or name in parts:
            raise child.error(f"{quoted(key)} needs a name of its own.")
        if len(child.items()) != 1:
            raise child.error(
                f"{quoted(key)} takes text, link or nested fields, or one of those in [] for a list."
            )
        (kind,) = child.items()
        nested = _parts(kind) if isinstance(kind.value, dict) else ()
        is_link = not nested and kind.choice("text", "link") == "link"
        parts[name] = Part(
            name, child, key.endswith("?"), isinstance(child.value, list), is_link, nested
        )
    return tuple(parts.values())


def _example(node: Node) -> Example:
    entries = node.entries(("page", "url", "values"), required=("page", "values"))
    entries["page"].text()
    return Example(
        entries["page"], entries["values"], address_in(entries["url"]) if "url" in entries else ""
    )


def _check(parts: tuple[Part, ...], records: list[Node]) -> None:
    for record in records:
        record.entries([part.name for part in parts])
    for part in parts:
        name, values = quoted(part.name), []
        for node in (
            record.entries()[part.name] for record in records if part.name in record.entries()
        ):
            if isinstance(node.value, list) and not part.many:
                raise node.error(
                    f"{name} is not a list in the schema. If the brackets are text, put it in quotes."
                )
            if not node.items() and not part.optional:
                raise node.error(
                    f"{name} is empty. If it may be, call it {quoted(part.name + '?')} in the schema."
                )
            values += node.items()
        if not values:
            raise part.node.error(f"No example has a value for {name}.")
        if part.parts:
            _check(part.parts, values)
        else:
            for value in values:
                value.text()
