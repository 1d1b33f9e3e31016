"""``vidas replay``"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vidas.cli.common import json_option, load_settings, open_service, own_project
from vidas.cli.output import NEEDS_ATTENTION, print_json, print_lines
from vidas.errors import VidasError
from vidas.words import count, quoted

if TYPE_CHECKING:
    from vidas.monitor.replay import Problem, Replay

_EXAMPLES = 3


@click.command()
@click.argument("spider")
@click.option(
    "--from",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the pages from an exported incident, and not from the store.",
)
@click.option("-a", "arguments", multiple=True, metavar="NAME=VALUE", help="A spider argument.")
@click.option("--ignore", multiple=True, metavar="FIELD", help="Leave this field out. Repeatable.")
@click.option("--new-only", is_flag=True, help="Leave out the pages from before the change.")
@json_option
def replay(
    spider: str,
    folder: Path | None,
    arguments: tuple[str, ...],
    ignore: tuple[str, ...],
    new_only: bool,
    as_json: bool,
) -> None:
    """Run the spider's present code on its stored pages, with no network and no pipelines.

    Exits with 3 if old pages give other items than they did, or if the pages of an open incident
    give damaged ones. Nothing is learned.
    """
    if not all("=" in argument for argument in arguments):
        raise click.UsageError("Write each -a as NAME=VALUE.")
    from vidas.crawl.replay import Replayer
    from vidas.crawl.source import name_of
    from vidas.monitor import replay as judging
    from vidas.monitor.run import Run
    from vidas.services.stored_pages import StoredPagesService, read_folder
    from vidas.settings import Options

    settings = load_settings()
    options = Options.from_settings(settings)
    replayer = Replayer(settings, spider, dict(one.split("=", 1) for one in arguments))
    name = name_of(replayer.new_spider())
    if folder:
        sites = read_folder(folder)
    else:
        sites = open_service(StoredPagesService).of_spider(name, own_project())
    run = Run(ignored=(*options.ignored, *ignore), sensitivity=options.sensitivity)
    result = judging.replay(sites, replayer.run, run, options.method, new_only=new_only)
    if not result.old_pages + result.new_pages:
        why = (
            " ".join(result.notes)
            or "vidas keeps only pages on which it saw queries run, and JSON that gave something."
        )
        raise VidasError(f"No page of {name} could be replayed. {why}")
    if as_json:
        print_json(result)
    else:
        print_lines(_describe(result))
    sys.exit(NEEDS_ATTENTION if result.problems else 0)


def _describe(result: Replay) -> Iterator[str]:
    headings = {
        "old": (
            result.old_pages,
            "old page",
            "the same items as before",
            "other items than before",
        ),
        "new": (result.new_pages, "new page", "sound items", "damaged items"),
    }
    for side, (pages, noun, good, bad) in headings.items():
        groups: dict[tuple[str, str], list[Problem]] = {}
        for problem in (problem for problem in result.problems if problem.pages == side):
            groups.setdefault((problem.callback, problem.field), []).append(problem)
        if pages:
            yield f"{count(pages, noun)}: {bad if groups else good}."
        for (callback, field), problems in groups.items():
            yield f"  {callback}: {field or 'the whole page'}, {count(len(problems), 'time')}"
            yield from (f"    {one.url}: {_change(one)}" for one in problems[:_EXAMPLES])
    yield from result.notes
    if result.new_pages and {problem.pages for problem in result.problems} == {"old"}:
        yield "If the spider need not read the old layout any more, add --new-only."


def _change(problem: Problem) -> str:
    before, after = (
        ", ".join(quoted(value, 60) for value in values[:_EXAMPLES]) or "nothing"
        for values in (problem.before, problem.after)
    )
    if problem.pages == "old" and problem.field:
        return f"was {before}, is now {after}"
    return f"{problem.reason}: {after}" if problem.after else problem.reason


COMMANDS = [replay]
