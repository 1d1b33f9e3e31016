"""The overview of all spiders, and each spider's own page."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from flask import Blueprint, render_template
from msgspec import Meta, Struct
from werkzeug.exceptions import NotFound

from vidas.console import charts
from vidas.console.arguments import paged, parse, plain_text
from vidas.console.services import services
from vidas.store.incidents import OPEN, Filter
from vidas.store.records import RunRecord, StatusRecord
from vidas.store.spiders import Spider

blueprint = Blueprint("spiders", __name__)

_TREND_LENGTH = 20
#: A chart of fewer runs leaves room for this many, so that its bars stay bars.
_SLOTS = 12


class _Overview(Struct):
    """Which spiders to list: those of the group `show`, with `q` in their name."""

    show: str = ""
    q: str = ""


class _SpiderPage(Struct):
    """Which tab of a spider's page to show, and how many runs its charts cover."""

    tab: str = "trends"
    project: str | None = None
    runs: Annotated[int, Meta(ge=1, le=500)] = 60


@blueprint.get("/")
def overview() -> str:
    """Show how every spider stands, the worst first."""
    args, statuses = parse(_Overview), services().spiders.status()
    groups = {
        name: [status for status in statuses if _group(status) == name]
        for name in ("attention", "review", "learning", "healthy")
    }
    found = [
        status
        for status in groups.get(args.show, statuses)
        if args.q.strip().casefold() in f"{status.project}/{status.spider}".casefold()
    ]
    page = paged(lambda limit, offset: found[offset : offset + limit])
    incidents = services().incidents.most_urgent(page.rows)
    trends = services().spiders.trends(page.rows, _TREND_LENGTH)
    rows = []
    for status, incident, trend in zip(page.rows, incidents, trends, strict=True):
        sizes = [items for items, _ in trend]
        bars = charts.bars(sizes, max(sizes, default=0), _TREND_LENGTH, least=12)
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
    if status.open_incidents or status.quarantined or status.state == "settled":
        return "review"
    return "learning" if status.state in ("learning", "running") else "healthy"


@blueprint.get("/spiders/<name:name>")
def spider(name: str) -> str:
    """Show one tab of a spider's page."""
    args = parse(_SpiderPage)
    found = services().spiders.get(plain_text("name", name), args.project)
    its_open_ones = Filter(states=OPEN, project=found.project, spider=name)
    return render_template(
        "spider.html",
        spider=found,
        status=services().spiders.status(name, project=found.project)[0],
        incidents=services().incidents.find(its_open_ones, limit=5),
        quarantine_size=services().quarantine.size(found),
        tab=args.tab,
        **_tab_context(found, args),
    )


def _tab_context(spider: Spider, args: _SpiderPage) -> dict[str, Any]:
    match args.tab:
        case "trends":
            return _trends(services().spiders.runs(spider, args.runs)[::-1])
        case "runs":
            return {"runs": paged(partial(services().spiders.runs, spider))}
        case "baselines":
            return {"sites": paged(partial(services().baselines.by_site, spider), size=5)}
        case "quarantine":
            return {"items": paged(partial(services().quarantine.of_spider, spider))}
    raise NotFound


def _trends(runs: Sequence[RunRecord]) -> dict[str, Any]:
    items, fills = [run.items for run in runs], charts.fills(runs)
    top = charts.ceiling(items)
    return {
        "runs": runs,
        "top": top,
        "slots": _SLOTS,
        "bars": zip(runs, charts.bars(items, top, _SLOTS, least=2), strict=True),
        "fills": paged(lambda limit, offset: fills[offset : offset + limit], size=48),
    }
