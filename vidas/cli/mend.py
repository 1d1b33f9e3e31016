"""``vidas mend``"""

from __future__ import annotations

import sys
from pathlib import Path

import click

from vidas.cli.common import json_option
from vidas.cli.output import NEEDS_ATTENTION, print_json, print_lines

_PAGE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--css", help="The selector, as CSS.")
@click.option("--xpath", help="The selector, as XPath.")
@click.option(
    "--old",
    type=_PAGE,
    multiple=True,
    required=True,
    help="A saved page on which it worked. Repeatable.",
)
@click.option(
    "--new",
    type=_PAGE,
    multiple=True,
    required=True,
    help="A saved page from after the change. Repeatable.",
)
@click.option(
    "--method",
    default="default",
    help="Or a published one, to compare: stm, ctm, xtpath or sg-wram.",
)
@json_option
def mend(
    css: str | None,
    xpath: str | None,
    old: tuple[Path, ...],
    new: tuple[Path, ...],
    method: str,
    as_json: bool,
) -> None:
    """Repair one selector from saved pages, with no crawl. Exits with 3 if vidas is unsure."""
    if (css is None) == (xpath is None):
        raise click.UsageError("Give the selector with either --css or --xpath.")
    from vidas.documents.query import Expression
    from vidas.repair.api import decide_on_saved_pages
    from vidas.services.fetching import saved_page

    expression = Expression("xpath", xpath or "") if css is None else Expression("css", css)
    decision = decide_on_saved_pages(
        expression, [*map(saved_page, old)], [*map(saved_page, new)], method
    )
    answer = (decision.replacement or expression) if decision.works else None
    values = [[hit.value for hit in hits] for _, hits in decision.cells] if answer else []
    if as_json:
        found = {answer.language: answer.text} if answer else None
        print_json({"selector": found, "evidence": decision.evidence, "values": values})
    elif answer:
        print_lines([f"{answer}" if decision.replacement else f"{answer} still works."])
        print_lines(f"  {path}: {found[:5]}" for path, found in zip(new, values, strict=False))
        print_lines(f"  * {note}" for note in decision.evidence)
    else:
        advice = "More pages, or the same record before and after, may help."
        print_lines([f"No replacement is certain enough. {advice}"])
    sys.exit(0 if answer else NEEDS_ATTENTION)


COMMANDS = [mend]
