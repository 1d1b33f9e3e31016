"""What a wrapper is, and how its file is read and written."""

from __future__ import annotations

import dataclasses
import re
import sys
from dataclasses import asdict, dataclass

import yaml
from cssselect import SelectorError
from parsel import Selector

from vidas.documents.query import Expression
from vidas.words import nearest, quoted
from vidas.wrappers.yaml_nodes import Node

VERSION = 1
_LANGUAGES = ("css", "xpath")
_CUTS = ("after", "before", "split")
_HEADING = (
    "# A vidas wrapper. Edit it freely, and run it with: scrapy crawl wrapper -a wrapper=FILE\n"
)
_ENDS_IN_TEXT = re.compile(r"text\(\)(?:\[[^\]]*\])*\s*$")
_ENDS_IN_ATTRIBUTE = re.compile(r"@[\w:*-]+\s*$")


@dataclass(frozen=True, slots=True)
class Rule:
    """A selector in a wrapper."""

    expression: Expression
    #: ``file:line``, if it was read from a file.
    location: str = dataclasses.field(default="", compare=False)

    @property
    def selects_text(self) -> bool:
        """Whether it selects text nodes, rather than elements or attributes."""
        return bool(_ENDS_IN_TEXT.search(self.expression.xpath))


@dataclass(frozen=True, slots=True)
class Cut:
    """Which part of a text is the value, or the values."""

    after: str = ""
    before: str = ""
    split: str = ""

    def apply(self, text: str) -> list[str]:
        """Return the values in `text`, without blank ones."""
        text = text.partition(self.after)[2] if self.after else text
        text = text.partition(self.before)[0] if self.before else text
        parts = text.split(self.split) if self.split else [text]
        return [part.strip() for part in parts if part.strip()]


@dataclass(frozen=True, slots=True)
class Field:
    """How to read a value or, if it has `fields`, a nested record."""

    name: str
    #: A nested record with no rule only groups its fields.
    rule: Rule | None = None
    many: bool = False
    is_link: bool = False
    cut: Cut = dataclasses.field(default_factory=Cut)
    fields: tuple[Field, ...] = ()


@dataclass(frozen=True, slots=True)
class Wrapper:
    """Where a crawl starts, which links it follows and what it takes from the pages."""

    fields: tuple[Field, ...]
    start: tuple[str, ...] = ()
    #: From one list page to others.
    pager: Rule | None = None
    #: From the list pages to those with the items. Without it, the items are on the list pages.
    links: Rule | None = None
    #: One item for each match, instead of one for the page.
    rows: Rule | None = None


def read_wrapper(root: Node) -> Wrapper:
    """Return the wrapper in a parsed file. Raises `VidasError` with the line of any mistake."""
    if "examples" in root.mapping():
        raise root.error("This is an examples file. `vidas wrap` makes a wrapper from it.")
    # The version is checked first, as a later format may have other keys.
    version = root.mapping(required=["version"])["version"]
    if version.text() != str(VERSION):
        raise version.error(
            f"This vidas reads wrappers of version {VERSION}, not {quoted(version.text())}."
        )
    keys = root.mapping(
        ("version", "start", "pager", "links", "rows", "fields"), required=["fields"]
    )
    rules = {
        key: _read_rule(node, node.mapping(_LANGUAGES), needs_elements=key == "rows")
        for key in ("pager", "links", "rows")
        if (node := keys.get(key))
    }
    start = tuple(url.url() for url in keys["start"].items()) if "start" in keys else ()
    return Wrapper(_read_fields(keys["fields"]), start, **rules)


def _read_fields(node: Node) -> tuple[Field, ...]:
    return tuple(_read_field(name, child) for name, child in node.mapping().items())


def _read_field(name: str, node: Node) -> Field:
    keys = node.mapping((*_LANGUAGES, "many", "link", *_CUTS, "fields"))
    many, is_link = _is_true(keys.get("many")), _is_true(keys.get("link"))
    if "fields" in keys:
        node.mapping((*_LANGUAGES, "many", "fields"))  # Refuses the keys that only a value takes.
        is_group = not many and keys.keys().isdisjoint(_LANGUAGES)
        rule = None if is_group else _read_rule(node, keys, needs_elements=True)
        return Field(name, rule, many, fields=_read_fields(keys["fields"]))
    if "split" in keys and not many:
        raise keys["split"].error("'split' makes a list, so it needs 'many: true'.")
    cut = Cut(**{key: keys[key].text() for key in _CUTS if key in keys})
    return Field(name, _read_rule(node, keys), many, is_link, cut)


def _is_true(flag: Node | None) -> bool:
    return flag is not None and flag.choice("true", "false") == "true"


def _read_rule(node: Node, keys: dict[str, Node], *, needs_elements: bool = False) -> Rule:
    if ("css" in keys) == ("xpath" in keys):
        raise node.error(f"{quoted(node.key)} needs either 'css' or 'xpath'.")
    written = keys.get("css") or keys["xpath"]
    expression = Expression("css" if "css" in keys else "xpath", written.text())
    try:
        Selector("<p/>", type="html").xpath(expression.xpath)
    except (SelectorError, ValueError, RecursionError) as error:
        message = f"{quoted(expression.text)} is not a valid selector: {str(error)[:200]}."
        if "css" in keys and (pseudo_element := re.search(r"::[\w-]+", str(error))):
            message += nearest(pseudo_element[0], ("::text", "::attr"))
        raise written.error(message) from None
    rule = Rule(expression, written.location)
    if needs_elements and (
        rule.selects_text or _ENDS_IN_ATTRIBUTE.search(expression.xpath) or expression.function
    ):
        raise written.error(
            f"{quoted(node.key)} must select elements, not their text or attributes."
        )
    return rule


def write_wrapper(wrapper: Wrapper) -> str:
    """Return the text of the wrapper's file."""
    data: dict[str, object] = {"version": VERSION}
    if wrapper.start:
        data["start"] = wrapper.start[0] if len(wrapper.start) == 1 else list(wrapper.start)
    rules = {"pager": wrapper.pager, "links": wrapper.links, "rows": wrapper.rows}
    data |= {key: _rule_data(rule) for key, rule in rules.items() if rule}
    data["fields"] = {field.name: _field_data(field) for field in wrapper.fields}
    return _HEADING + yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize
    )


def _rule_data(rule: Rule | None) -> dict[str, object]:
    return {rule.expression.language: rule.expression.text} if rule else {}


def _field_data(field: Field) -> dict[str, object]:
    options = {
        "many": field.many,
        "link": field.is_link,
        **asdict(field.cut),
        "fields": {nested.name: _field_data(nested) for nested in field.fields},
    }
    return _rule_data(field.rule) | {key: value for key, value in options.items() if value}


class _Dumper(yaml.SafeDumper):
    """Writes unprintable text in double quotes, the only style that keeps it as it is."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Return the YAML node for a text."""
        style = None if data.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)


_Dumper.add_representer(str, _Dumper.represent_str)
