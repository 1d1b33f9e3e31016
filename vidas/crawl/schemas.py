"""``VIDAS_SCHEMA``: reading the user's JSON Schemas, and finding the rules that an item breaks.

This module loads `jsonschema`, so it is imported only when the setting is set.
"""

from __future__ import annotations

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from itemadapter import ItemAdapter, is_item
from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from jsonschema_specifications import REGISTRY as META_SCHEMAS
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with
from scrapy.utils.misc import load_object

from vidas.errors import VidasError
from vidas.files import encoding_of, read_bytes
from vidas.monitor.violations import Violation
from vidas.safety import printable
from vidas.settings import project_root
from vidas.verify.items import flatten, text_of
from vidas.words import shorten, some_of

logger = logging.getLogger(__name__)

_MAX_BYTES = 10_000_000
#: As in Spidermon, the schemas of this class are for every item whose class has none of its own.
_ANY_ITEM = "Item"
_CLASS_NAME = re.compile(r"(\w+\.)*(_*[A-Z]\w*|dict)")
_IMPORT_PATH = re.compile(r"\w+(\.\w+)+(?<!\.json)", re.IGNORECASE)
_EMAIL = re.compile(r'("[^"]*"|[^\s@]+)@([^\s@.]+\.)+[^\s@.]{2,}\.?')
_FORMATS = FormatChecker()


@_FORMATS.checks("url", raises=ValueError)
def _is_url(value: object) -> bool:
    """Check Spidermon's format ``url``, which JSON Schema does not have."""
    if not isinstance(value, str):
        return True
    parts = urlsplit(value)
    has_host = parts.scheme in ("http", "https", "ftp", "ftps") and bool(parts.hostname)
    return has_host and not re.search(r"\s", value)


@_FORMATS.checks("email")
def _is_email(value: object) -> bool:
    """Check for a whole address, as Spidermon does. `jsonschema` only looks for an at sign."""
    return not isinstance(value, str) or bool(_EMAIL.fullmatch(value))


class Schemas:
    """The schemas of each class of item. Raises `VidasError` if the `setting` or one is wrong."""

    def __init__(self, setting: object) -> None:
        if isinstance(setting, str) and setting.lstrip().startswith(("{", "[")):
            setting = _parse(setting, "VIDAS_SCHEMA")
        by_class = setting if isinstance(setting, Mapping) and _maps_classes(setting) else None
        self._validators: dict[str, list[Validator]] = {}
        for key, sources in (by_class or {_ANY_ITEM: setting}).items():
            name = key.__name__ if isinstance(key, type) else key.rpartition(".")[2]
            label = f"VIDAS_SCHEMA for {name}" if by_class else "VIDAS_SCHEMA"
            listed = sources if isinstance(sources, list | tuple) else [sources]
            self._validators[name] = [_validator(*_load(source, label)) for source in listed]

    def violations(self, item: object, yielded_as: type) -> list[Violation]:
        """Return the rules that `item` breaks. A pipeline may have changed its class."""
        names = (type(item).__name__, yielded_as.__name__, _ANY_ITEM)
        validators = next((self._validators[n] for n in names if n in self._validators), [])
        data = _as_data(item) if validators else None
        errors = (error for validator in validators for error in validator.iter_errors(data))
        found = (violation for error in errors for violation in _violations(error))
        return list({violation.subject: violation for violation in found}.values())


def _maps_classes(setting: Mapping[Any, object]) -> bool:
    # No keyword of JSON Schema looks like the name of a class.
    is_class = (isinstance(key, type) or _CLASS_NAME.fullmatch(str(key)) for key in setting)
    return bool(setting) and all(is_class)


def _load(source: object, label: str) -> tuple[Any, str]:
    """Return a schema as plain data, and what to call it in a message."""
    if isinstance(source, str) and "://" in source:
        raise _error(f"{label} is a URL, which vidas does not fetch. Save the schema as a file.")
    if isinstance(source, str | os.PathLike):
        path = project_root() / Path(source).expanduser()
        label = f"{label} ({source})"
        if isinstance(source, str) and _IMPORT_PATH.fullmatch(source) and not os.path.exists(path):
            source = _import(source, label)
        else:
            source = _read(path, label)
        if isinstance(source, str):
            source = _parse(source, label)
    if not isinstance(source, Mapping):
        raise _error(
            f"{label} is {shorten(repr(source))}; use a JSON Schema, as a dict or a file's path, "
            "or a mapping from item classes to them."
        )
    return _as_data(source), label


def _import(path: str, label: str) -> object:
    try:
        return load_object(path)
    except (ImportError, NameError) as error:
        raise _error(f"{label} is neither a file nor an import path: {error}.") from None


def _read(path: Path, label: str) -> str:
    try:
        data = read_bytes(path, _MAX_BYTES)
        return data.decode(encoding_of(data))
    except (VidasError, UnicodeError) as error:
        raise _error(f"{label}: {error}") from None


def _parse(text: str, label: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise _error(f"{label} is not valid JSON at {place}: {error.msg}.") from None


def _validator(schema: dict[str, Any], label: str) -> Validator:
    """Return the validator of the draft that `schema` names, or else of the latest."""
    names_draft = isinstance(schema.get("$schema"), str)
    draft = validator_for(schema if names_draft else {}, default=Draft202012Validator)
    try:
        draft.check_schema(schema)
    except SchemaError as error:
        cause = best_match(error.context) or error
        problem = shorten(cause.message, 200)
        raise _error(f"{label} is wrong at {_pointer(cause.absolute_path)}: {problem}.") from None
    formats = set()
    for subschema, resolver in _subschemas(schema, draft):
        formats.add(subschema.get("format"))
        try:
            resolver.lookup(subschema.get("$ref", "#"))
        except Unresolvable:
            place = _pointer((*next(_paths_to(subschema, schema)), "$ref"))
            raise _error(
                f"{label} is wrong at {place}: {subschema['$ref']!r} is not in this schema, "
                "and vidas fetches no other. Copy it into the schema."
            ) from None
    if unknown := formats - {None, *_FORMATS.checkers}:
        logger.warning(
            "%s has formats that go unchecked: %s. `pip install 'jsonschema[format-nongpl]'` "
            "adds all the standard ones.",
            printable(label),
            printable(some_of(map(str, unknown))),
        )
    # Without a registry of its own, the library would download references.
    return draft(schema, format_checker=_FORMATS, registry=META_SCHEMAS)


def _subschemas(schema: dict[str, Any], draft: Any) -> Iterator[tuple[dict[str, Any], Any]]:
    """Yield the schema and each one within it, with the resolver of its references."""
    root = specification_with(draft.ID_OF(draft.META_SCHEMA)).create_resource(schema)
    waiting = [(root, META_SCHEMAS.resolver_with_root(root))]
    while waiting:
        resource, resolver = waiting.pop()
        if isinstance(resource.contents, dict):
            yield resource.contents, resolver
            inner = (one for one in resource.subresources() if isinstance(one.contents, dict))
            waiting += ((one, resolver.in_subresource(one)) for one in inner)


def _paths_to(wanted: object, within: object) -> Iterator[tuple[object, ...]]:
    if within is wanted:
        yield ()
    elif isinstance(within, dict | list):
        for key, value in within.items() if isinstance(within, dict) else enumerate(within):
            yield from ((key, *path) for path in _paths_to(wanted, value))


def _pointer(path: Iterable[object]) -> str:
    return "/".join(["#", *map(str, path)])


def _error(message: str) -> VidasError:
    return VidasError(printable(message))


def _as_data(value: object) -> Any:
    """Return a copy in the types of JSON, where it has one for the value."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple | set | frozenset):
        return [_as_data(part) for part in value]
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping) or is_item(value):
        entries = value if isinstance(value, Mapping) else ItemAdapter(value)
        return {str(key): _as_data(part) for key, part in entries.items()}
    return value


def _violations(error: ValidationError) -> Iterator[Violation]:
    """Yield a violation for each field that an error is about."""
    # Of a choice between schemas, this takes the one that comes closest, if one does.
    error = best_match([error])
    # As in every other alarm, a field's path leaves out positions in lists.
    path = [step for step in error.absolute_path if isinstance(step, str)]
    value: Any = error.instance
    demand: Any = error.validator_value
    if error.validator == "required" and isinstance(demand, list):
        for name in demand:
            if name not in value:
                yield _violation([*path, name], "required", None)
    elif error.validator == "additionalProperties" and isinstance(error.schema, dict):
        patterns = error.schema.get("patternProperties", ())
        for name in value.keys() - error.schema.get("properties", {}).keys():
            if not any(re.search(pattern, name) for pattern in patterns):
                yield _violation([*path, name], "additionalProperties: false", value[name])
    else:
        rule = f"{error.validator}: {json.dumps(demand, ensure_ascii=False, default=str)}"
        yield _violation(path, rule if error.validator else "false", value)


def _violation(path: list[str], rule: str, value: object) -> Violation:
    # Flattening redacts and shortens text, and a key may be scraped text too.
    texts = flatten({"field": ".".join(path), "rule": rule, "value": value})
    field, rule, example = (text_of(texts.get(key, ())) for key in ("field", "rule", "value"))
    return Violation(field=field, rule=rule, value=example)
