"""Reading and writing the wrapper file."""

from __future__ import annotations

import re
import sys
from dataclasses import asdict

import yaml
from cssselect import SelectorError
from parsel import Selector

from vidas.documents.query import Expression
from vidas.words import nearest, quoted
from vidas.wrappers.addresses import address_in
from vidas.wrappers.document import Node
from vidas.wrappers.extraction import takes_elements
from vidas.wrappers.wrapper import Cut, Field, Rule, Wrapper

VERSION = 1
_LANGUAGES = ("css", "xpath")
_CUTS = ("after", "before", "split")
_HEADING = (
    "# A vidas wrapper. Edit it freely, and run it with: scrapy crawl wrapper -a wrapper=FILE\n"
)


def read_wrapper(document: Node) -> Wrapper:
    # The version comes first, as a later format may have other keys.
    if "examples" in document.entries():
        raise document.error("This is an examples file. `vidas wrap` makes a wrapper from it.")
    version = document.entries(required=["version"])["version"]
    if version.text() != str(VERSION):
        raise version.error(
            f"This vidas reads wrappers of version {VERSION}, not {quoted(version.text())}."
        )
    entries = document.entries(
        ("version", "start", "pager", "links", "rows", "fields"), required=["fields"]
    )
    rules = {
        key: _rule(node, node.entries(_LANGUAGES), of_elements=key == "rows")
        for key in ("pager", "links", "rows")
        if (node := entries.get(key))
    }
    start = tuple(map(address_in, entries["start"].items())) if "start" in entries else ()
    return Wrapper(_fields(entries["fields"]), start, **rules)


def _fields(node: Node) -> tuple[Field, ...]:
    return tuple(_field(name, child) for name, child in node.entries().items())


def _field(name: str, node: Node) -> Field:
    entries = node.entries((*_LANGUAGES, "many", "link", *_CUTS, "fields"))
    many, is_link = (
        key in entries and entries[key].choice("true", "false") == "true"
        for key in ("many", "link")
    )
    if "fields" in entries:
        node.entries((*_LANGUAGES, "many", "fields"))
        is_group = not many and entries.keys().isdisjoint(_LANGUAGES)
        rule = None if is_group else _rule(node, entries, of_elements=True)
        return Field(name, rule, many, fields=_fields(entries["fields"]))
    if "split" in entries and not many:
        raise entries["split"].error("'split' makes a list, so it needs 'many: true'.")
    cut = Cut(**{key: entries[key].text() for key in _CUTS if key in entries})
    return Field(name, _rule(node, entries), many, is_link, cut)


def _rule(node: Node, entries: dict[str, Node], *, of_elements: bool = False) -> Rule:
    if ("css" in entries) == ("xpath" in entries):
        raise node.error(f"{quoted(node.key)} needs either 'css' or 'xpath'.")
    written = entries.get("css") or entries["xpath"]
    expression = Expression("css" if "css" in entries else "xpath", written.text())
    try:
        Selector("<p/>", type="html").xpath(expression.xpath)
    except (SelectorError, ValueError, RecursionError) as error:
        ending = re.search(r"::[\w-]+", str(error))
        hint = (
            nearest(ending[0], ("::text", "::attr"))
            if ending and expression.language == "css"
            else ""
        )
        raise written.error(
            f"{quoted(expression.text)} is not a valid selector: {str(error)[:200]}.{hint}"
        ) from None
    if of_elements and not takes_elements(expression):
        raise written.error(
            f"{quoted(node.key)} must select elements, not their text or attributes."
        )
    return Rule(expression, written.place)


def write_wrapper(wrapper: Wrapper) -> str:
    data: dict[str, object] = {"version": VERSION}
    if wrapper.start:
        data["start"] = wrapper.start[0] if len(wrapper.start) == 1 else list(wrapper.start)
    rules = {"pager": wrapper.pager, "links": wrapper.links, "rows": wrapper.rows}
    data |= {key: _plain_rule(rule) for key, rule in rules.items() if rule}
    data["fields"] = _plain_fields(wrapper.fields)
    return _HEADING + yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize
    )


def _plain_rule(rule: Rule | None) -> dict[str, object]:
    return {rule.expression.language: rule.expression.text} if rule else {}


def _plain_fields(fields: tuple[Field, ...]) -> dict[str, object]:
    plain: dict[str, object] = {}
    for field in fields:
        options = {
            "many": field.many,
            "link": field.is_link,
            **asdict(field.cut),
            "fields": _plain_fields(field.fields),
        }
        plain[field.name] = _plain_rule(field.rule) | {
            key: value for key, value in options.items() if value
        }
    return plain


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Only double quotes keep every unprintable character as it is."""
        return self.represent_scalar(
            "tag:yaml.org,2002:str", data, style=None if data.isprintable() else '"'
        )


_Dumper.add_representer(str, _Dumper.represent_str)
