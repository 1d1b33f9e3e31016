"""Feeds as Scrapy's own exporters write them, and a short way to read them back."""

import io
from typing import NamedTuple

from scrapy import exporters

from vidas.feeds.reading import FeedReader

EXPORTERS = {
    "jsonl": exporters.JsonLinesItemExporter,
    "json": exporters.JsonItemExporter,
    "csv": exporters.CsvItemExporter,
    "xml": exporters.XmlItemExporter,
}


def export(items, format, **options):
    """The options default as they do in a new Scrapy project."""
    file = io.BytesIO()
    exporter = EXPORTERS[format](file, **{"encoding": "utf-8", "indent": 0} | options)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue()


class Reading(NamedTuple):
    records: list
    lines: list
    bad: list
    notes: list

    def column(self, field):
        return [" | ".join(record[field]) for record in self.records]

    @property
    def bad_lines(self):
        return [bad.line for bad in self.bad]


def read(folder, content, name="feed", **options):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    feeds = FeedReader([path], **options)
    found = list(feeds)
    lines = [int(location.rpartition(":")[2]) for _, location in found]
    return Reading([record for record, _ in found], lines, feeds.bad_lines, feeds.notes)
