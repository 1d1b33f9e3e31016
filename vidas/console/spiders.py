"""The overview, and a spider's own page."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Blueprint, render_template
from werkzeug.exceptions import NotFound

from vidas.console import charts
from vidas.console.arguments import number, paged, plain, text
from vidas.console.office import office
from vidas.store.incidents import OPEN, Filter
from vidas.store.records import StatusRecord
from vidas.store.spiders import Spider

blueprint = Blueprint("spiders", __name__)

_TREND_LENGTH = 20
#: A chart of fewer runs leaves room for this many, so that its bars stay bars.
_SLOTS = 12


@blueprint.get("/")
def overview() -> str:
    statuses = office().desk.status()
    groups: dict[str | None, list[StatusRecord]] = {
        name: [] for name in ("attention", "review", "learning", "healthy")
    }
    for status in statuses:
        groups[_group(status)].append(status)
    sought = (text("q") or "").strip().casefold()
    found = [
        s
        for s in groups.get(text("show"), statuses)
        if sought in f"{s.project}/{s.spider}".casefold()
    ]
    page = paged(lambda limit, offset: found[offset : offset + limit])
    archive = office().archive
    rows = []
    for status, incident, trend in zip(
        page.rows,
        archive.worst_incidents(page.rows),
        archive.trends(page.rows, _TREND_LENGTH),
        strict=True,
    ):
        items = [items for items, _ in trend]
        bars = charts.bars(items, max(items, default=0), _TREND_LENGTH, least=12)
        rows.append((status, incident, list(zip(trend, bars, strict=True))))
    return render_template(
        "overview.html",
        total=len(statuses),
        groups=groups,
        is_shared=len({status.project for status in statuses}) > 1,
        page=page,
        rows=rows,
        trend_length=_TREND_LENGTH,
    )


def _group(status: StatusRecord) -> str:
    if status.needs_attention:
        return "attention"
    if status.open_incidents or status.state == "settled":
        return "review"
    return "learning" if status.state in ("learning", "running") else "healthy"


@blueprint.get("/spiders/<name:name>")
def spider(name: str) -> str:
    if (tab := text("tab") or "trends") not in _TABS:
        raise NotFound
    desk, archive = office().desk, office().archive
    found = archive.spider(plain("name", name), text("project"))
    return render_template(
        "spider.html",
        spider=found,
        status=desk.status(name, project=found.project)[0],
        incidents=desk.incidents(Filter(states=OPEN, project=found.project, spider=name), limit=5),
        quarantine_size=archive.quarantine_size(found),
        tab=tab,
        **_TABS[tab](found),
    )


def _trends(spider: Spider) -> dict[str, Any]:
    runs = office().archive.runs(spider, number("runs", 60, most=500))[::-1]
    items, fills = [run.items for run in runs], charts.fills(runs)
    top = charts.ceiling(items)
    return {
        "runs": runs,
        "top": top,
        "slots": _SLOTS,
        "bars": zip(runs, charts.bars(items, top, _SLOTS, least=2), strict=True),
        "fills": paged(lambda limit, offset: fills[offset : offset + limit], size=48),
    }


_TABS: dict[str, Callable[[Spider], dict[str, Any]]] = {
    "trends": _trends,
    "runs": lambda spider: {"runs": paged(partial(office().archive.runs, spider))},
    "baselines": lambda spider: {
        "sites": paged(partial(office().archive.baselines, spider), size=5)
    },
    "quarantine": lambda spider: {"items": paged(partial(office().archive.quarantined, spider))},
}
