"""``vidas mend``"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import click

from vidas.cli.common import json_option
from vidas.cli.output import NEEDS_ATTENTION, print_json, print_lines

_PAGE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--css", help="The selector, as CSS.")
@click.option("--xpath", help="The selector, as XPath.")
@click.option("--path", help="For JSON, the path. With none, all that has moved is listed.")
@click.option(
    "--old",
    type=_PAGE,
    multiple=True,
    required=True,
    help="A saved page or reply on which it worked. Repeatable.",
)
@click.option(
    "--new",
    type=_PAGE,
    multiple=True,
    required=True,
    help="A saved page or reply from after the change. Repeatable.",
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
    path: str | None,
    old: tuple[Path, ...],
    new: tuple[Path, ...],
    method: str,
    as_json: bool,
) -> None:
    """Repair a selector or a JSON path from saved pages. Exits with 3 if vidas is unsure."""
    from vidas.services.saved_replies import is_json

    given = sum(each is not None for each in (css, xpath, path))
    if given > 1 or not (given or is_json(old[0])):
        raise click.UsageError("Give the selector with either --css or --xpath, or a JSON --path.")
    if css is None and xpath is None:
        if method != "default":
            raise click.UsageError("--method is for selectors; leave it out for JSON.")
        _mend_replies(path, old, new, as_json)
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


def _mend_replies(
    path: str | None, old: Sequence[Path], new: Sequence[Path], as_json: bool
) -> NoReturn:
    from vidas.documents.json.paths import format_path, parse_path
    from vidas.repair.json.saved_replies import compare_replies
    from vidas.services.marked_replies import MarkedReply
    from vidas.services.saved_replies import saved_reply

    replies = [*map(saved_reply, new)]
    wanted = None if path is None else parse_path(path)
    fates, changes = compare_replies([*map(saved_reply, old)], replies, wanted), []
    for fate in fates:
        marked = [MarkedReply(reply, fate.move) for reply in replies] if fate.move else []
        changes.append(
            {
                "path": format_path(fate.path),
                "replacement": fate.move and fate.move.source,
                "doubt": fate.doubt,
                "evidence": fate.evidence,
                "values": [[found.value for found in reply.right[:5]] for reply in marked],
            }
        )
    if as_json:
        print_json({"changes": changes})
    else:
        print_lines(
            [line for each in changes for line in _describe(each)] or ["Nothing has moved."]
        )
    sys.exit(0 if all(fate.is_found for fate in fates) else NEEDS_ATTENTION)


def _describe(change: dict[str, Any]) -> Iterator[str]:
    path, replacement = change["path"], change["replacement"]
    if not replacement:
        yield f"{path} is gone, and no replacement is certain enough."
    elif change["doubt"]:
        yield f"{path} may be {replacement} now, but {change['doubt']}."
    else:
        yield f"{path} still works." if path == replacement else f"{path} is now {replacement}"
    yield from (f"  {values}" for values in change["values"] if values)
    yield from (f"  * {note}" for note in change["evidence"])


COMMANDS = [mend]
