"""Reading the examples file: a schema, and the values that some records have on some pages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from vidas.words import quoted
from vidas.wrappers.yaml_nodes import Node

MAX_EXAMPLES = 20

Schema: TypeAlias = tuple["FieldSpec", ...]


@dataclass(frozen=True, slots=True)
class FieldSpec:
    """A field as the schema declares it. With `nested` fields, it is a nested record."""

    name: str
    node: Node
    optional: bool = False
    many: bool = False
    is_link: bool = False
    nested: Schema = ()

    def values_in(self, record: Node) -> list[Node] | None:
        """Return its values in an example: None if it is left out, and [] if it is left empty."""
        node = record.mapping().get(self.name)
        return node.items() if node else None


@dataclass(frozen=True, slots=True)
class Example:
    """One record's values, and the page that shows them."""

    #: A URL, or the path of a saved page.
    page: Node
    values: Node
    #: Where a saved page came from.
    url: str = ""


@dataclass(frozen=True, slots=True)
class ExamplesFile:
    """All that the user gives `vidas wrap`."""

    schema: Schema
    examples: tuple[Example, ...]
    start: Node | None = None


def read_examples(root: Node) -> ExamplesFile:
    """Return what a parsed examples file says. Raises `VidasError` with the line of any mistake."""
    keys = root.mapping(("start", "schema", "examples"), required=("schema", "examples"))
    schema = _read_schema(keys["schema"])
    if not 1 <= len(nodes := keys["examples"].items()) <= MAX_EXAMPLES:
        raise keys["examples"].error(f"Give from 1 to {MAX_EXAMPLES} examples.")
    examples = tuple(map(_read_example, nodes))
    _check(schema, [example.values for example in examples])
    if start := keys.get("start"):
        start.url()
    return ExamplesFile(schema, examples, start)


def all_values(schema: Schema, record: Node) -> Iterator[tuple[FieldSpec, Node]]:
    """Yield every text in an example, however deeply nested, with its field."""
    for spec in schema:
        for node in spec.values_in(record) or ():
            yield from all_values(spec.nested, node) if spec.nested else [(spec, node)]


def _read_schema(node: Node) -> Schema:
    specs: dict[str, FieldSpec] = {}
    for key, child in node.mapping().items():
        name = key.removesuffix("?").strip()
        if not name or name in specs:
            raise child.error(f"{quoted(key)} needs a name of its own.")
        if len(child.items()) != 1:
            raise child.error(
                f"{quoted(key)} takes text, link or nested fields, "
                "or one of those in [] for a list."
            )
        (kind,) = child.items()
        nested = _read_schema(kind) if isinstance(kind.value, dict) else ()
        specs[name] = FieldSpec(
            name,
            child,
            optional=key.endswith("?"),
            many=isinstance(child.value, list),
            is_link=not nested and kind.choice("text", "link") == "link",
            nested=nested,
        )
    return tuple(specs.values())


def _read_example(node: Node) -> Example:
    keys = node.mapping(("page", "url", "values"), required=("page", "values"))
    keys["page"].text()
    return Example(keys["page"], keys["values"], keys["url"].url() if "url" in keys else "")


def _check(schema: Schema, records: list[Node]) -> None:
    """Raise `VidasError` unless the records fit the schema, and between them fill every field."""
    mappings = [record.mapping([spec.name for spec in schema]) for record in records]
    for spec in schema:
        name, values = quoted(spec.name), []
        for node in (mapping[spec.name] for mapping in mappings if spec.name in mapping):
            if isinstance(node.value, list) and not spec.many:
                raise node.error(
                    f"{name} is not a list in the schema. "
                    "If the brackets are text, put it in quotes."
                )
            if not node.items() and not spec.optional:
                raise node.error(
                    f"{name} is empty. "
                    f"If it may be, call it {quoted(spec.name + '?')} in the schema."
                )
            values += node.items()
        if not values:
            raise spec.node.error(f"No example has a value for {name}.")
        if spec.nested:
            _check(spec.nested, values)
        else:
            for value in values:
                value.text()
