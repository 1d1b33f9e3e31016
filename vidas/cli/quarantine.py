from __future__ import annotations

import click

from vidas.cli.common import (
    NUMBER,
    has_subcommand,
    json_option,
    open_desk,
    print_json,
    print_lines,
    print_table,
)
from vidas.cli.projects import project_option, spider_names

_ids = click.argument("ids", nargs=-1, type=NUMBER)
_spider = click.option("--spider", help="Only this spider's items.")


@click.group(invoke_without_command=True)
@_spider
@project_option
@json_option
@click.pass_context
def quarantine(
    context: click.Context, spider: str | None, project: str | None, as_json: bool
) -> None:
    """Show, export, release or discard the items in quarantine."""
    if has_subcommand(context):
        return
    records = [record for record, _ in open_desk().quarantined(spider=spider, project=project)]
    if as_json:
        print_json(records)
    elif records:
        print_table(
            ("ID", "SPIDER", "KEPT (UTC)", "STATE", "PAGE", "WHY"),
            (
                (
                    r.id,
                    name,
                    f"{r.created_at:%Y-%m-%d %H:%M}",
                    ("kept", "released")[r.released],
                    r.url,
                    r.reasons[0],
                )
                for r, name in zip(records, spider_names(records), strict=True)
            ),
        )
    else:
        print_lines(["No items are in quarantine."])


@quarantine.command()
@_ids
@_spider
@project_option
def export(ids: tuple[int, ...], spider: str | None, project: str | None) -> None:
    """Print the items as JSON Lines, as Scrapy would export them."""
    from scrapy.utils.serialize import ScrapyJSONEncoder

    from vidas.crawl.item_codec import unpack

    class Encoder(ScrapyJSONEncoder):
        def default(self, o: object) -> object:
            try:
                return super().default(o)
            except TypeError:
                return o.decode(errors="backslashreplace") if isinstance(o, bytes) else str(o)

    for _, packed in open_desk().quarantined(spider=spider, project=project, ids=ids):
        click.echo(Encoder().encode(unpack(packed, as_dicts=True)))


@quarantine.command()
@_ids
@_spider
@project_option
def release(ids: tuple[int, ...], spider: str | None, project: str | None) -> None:
    """Send items through the pipelines and into the feed of their spider's next run."""
    _require_choice(ids, spider)
    print_lines(
        [
            f"Released for the next run: {open_desk().release(spider=spider, project=project, ids=ids)}."
        ]
    )


@quarantine.command()
@_ids
@_spider
@project_option
def discard(ids: tuple[int, ...], spider: str | None, project: str | None) -> None:
    """Delete items for good."""
    _require_choice(ids, spider)
    print_lines([f"Deleted: {open_desk().discard(spider=spider, project=project, ids=ids)}."])


def _require_choice(ids: tuple[int, ...], spider: str | None) -> None:
    if not ids and not spider:
        raise click.UsageError("Name the items by their ids, or all of a spider's with --spider.")


COMMANDS = [quarantine]
