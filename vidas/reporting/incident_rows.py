"""Incidents as the rows of a spreadsheet: ``to_csv(map(row, incidents), COLUMNS)``."""

from __future__ import annotations

from dataclasses import fields

from vidas.reporting.text import headline
from vidas.store.records import IncidentRecord

_OWN = tuple(field.name for field in fields(IncidentRecord))
COLUMNS = (*_OWN, "before", "after", "urls")


def row(incident: IncidentRecord) -> dict[str, object]:
    examples = [example for alarm in incident.alarms for example in alarm.after]
    return {name: getattr(incident, name) for name in _OWN} | {
        "alarms": [headline(alarm) for alarm in incident.alarms],
        "repairs": [
            f"{r.query} -> {r.replacement or 'nothing'} ({r.state})" for r in incident.repairs
        ],
        "before": [value for alarm in incident.alarms for value in alarm.before],
        "after": [example.value for example in examples if example.value],
        "urls": list(dict.fromkeys(example.url for example in examples if example.url)),
    }
