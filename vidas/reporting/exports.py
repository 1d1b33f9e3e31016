"""Records as JSON, and as CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import fields

import msgspec

from vidas.reporting.text import describe_doubt, headline
from vidas.store.records import IncidentRecord, RepairRecord
from vidas.words import shorten

#: Where a formula could start. A spreadsheet that expects another separator starts a cell after it.
_FORMULA = re.compile(
    r"(?:^|(?<=[;\t\n]))(?=[ \"\u00a0\u3000\ufeff]{0,100}[=+\-@＝＋－＠])|^(?=\s)"
)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
#: Excel spills what is past 32,767 UTF-16 units into the next row.
_MAX_CELL = 16_000
_NESTED = (dict, list, tuple)


def to_json(value: object) -> str:
    """Return dataclasses, mappings and lists of them as indented JSON in ASCII."""
    return json.dumps(msgspec.to_builtins(value), indent=2)


def to_csv(records: Iterable[object], columns: Sequence[str]) -> bytes:
    """Return a row for each dataclass or mapping, in UTF-8 with the mark that Excel needs.

    A list of plain values goes in one cell, a line each; anything deeper goes in as JSON. Text
    that a spreadsheet would take for a formula gets an apostrophe in front.

    >>> to_csv([{"name": "=1+1", "change": -2}], ["name", "change"]).decode("utf-8-sig").split()
    ['"name","change"', '"\\'=1+1",-2']
    """
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, columns))
    for record in map(msgspec.to_builtins, records):
        writer.writerow(_cell(record.get(column)) for column in columns)
    return output.getvalue().encode("utf-8-sig", errors="backslashreplace")


def incidents_to_csv(incidents: Iterable[IncidentRecord]) -> bytes:
    """Return a row for each incident, with its alarms, repairs and example values in words."""
    columns = [field.name for field in fields(IncidentRecord)] + ["before", "after", "urls"]
    return to_csv(map(_incident_row, incidents), columns)


def _incident_row(incident: IncidentRecord) -> dict[str, object]:
    examples = [example for alarm in incident.alarms for example in alarm.after]
    return {
        **msgspec.to_builtins(incident),
        "alarms": [headline(alarm) for alarm in incident.alarms],
        "repairs": [_repair_line(repair) for repair in incident.repairs],
        "before": [value for alarm in incident.alarms for value in alarm.before],
        "after": [example.value for example in examples if example.value],
        "urls": list(dict.fromkeys(example.url for example in examples if example.url)),
    }


def _repair_line(repair: RepairRecord) -> str:
    line = f"{repair.query} -> {repair.replacement or 'nothing'} ({repair.state})"
    return f"{line} {describe_doubt(repair)}" if repair.doubt else line


def _cell(value: object) -> str | float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    text = _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", _text(value).replace("\r\n", "\n"))
    return shorten(_FORMULA.sub("'", text), _MAX_CELL)


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list | tuple) and not any(isinstance(part, _NESTED) for part in value):
        return "\n".join(map(_text, value))
    return json.dumps(value, ensure_ascii=False)
