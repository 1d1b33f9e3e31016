"""How the spiders stand, for Prometheus. The store is read at each scrape, so all are gauges."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime

from flask import Blueprint, Response, request
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import choose_encoder

from vidas.console.services import services
from vidas.monitor.run import Verdict
from vidas.store.records import StatusRecord

blueprint = Blueprint("metrics", __name__)

_LABELS = ("project", "spider")
_GAUGES: dict[str, tuple[str, Callable[[StatusRecord], float | datetime | None]]] = {
    "needs_attention": (
        "Whether it is unchecked, broken, unfinished or overdue.",
        lambda s: s.needs_attention,
    ),
    "overdue": ("Whether a run is overdue.", lambda s: s.overdue),
    "running": ("Whether it is running.", lambda s: s.running),
    "open_incidents": ("Its open incidents.", lambda s: s.open_incidents),
    "last_run_items": ("The items of its last run.", lambda s: s.items),
    "last_run_alarms": ("The alarms of its last run.", lambda s: s.alarms),
    "last_run_start_timestamp_seconds": ("When its last run started.", lambda s: s.started_at),
    "last_run_end_timestamp_seconds": ("When its last run ended.", lambda s: s.ended_at),
}


class _Collector:
    """Reads the metrics from the store."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """Yield each metric, with a sample for each spider."""
        statuses = {
            (status.project, status.spider): status for status in services().spiders.status()
        }
        for name, (meaning, read) in _GAUGES.items():
            gauge = GaugeMetricFamily(f"vidas_spider_{name}", meaning, labels=_LABELS)
            for labels, status in statuses.items():
                if (value := read(status)) is not None:
                    gauge.add_metric(
                        labels, value.timestamp() if isinstance(value, datetime) else float(value)
                    )
            yield gauge
        verdicts = GaugeMetricFamily(
            "vidas_spider_verdict", "1 for its last verdict.", labels=(*_LABELS, "verdict")
        )
        kept = GaugeMetricFamily(
            "vidas_spider_quarantined_items", "Its items in quarantine.", labels=_LABELS
        )
        sizes = services().quarantine.sizes()
        for labels, status in statuses.items():
            kept.add_metric(labels, sizes.get(labels, 0))
            for verdict in Verdict:
                verdicts.add_metric((*labels, verdict.value), verdict is status.verdict)
        yield from (verdicts, kept)


@blueprint.get("/metrics")
def metrics() -> Response:
    """Return the metrics, in the format that the scraper asks for."""
    encode, kind = choose_encoder(request.headers.get("Accept", ""))
    return Response(encode(_Collector()), content_type=kind)
