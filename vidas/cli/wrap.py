"""``vidas wrap``"""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vidas.cli.common import load_settings
from vidas.cli.output import print_lines
from vidas.safety import scrub
from vidas.words import count

if TYPE_CHECKING:
    from vidas.services.wrapping import WrapResult

#: Of each page, this many items are shown.
_SHOWN = 3


@click.command()
@click.argument("examples", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    metavar="WRAPPER",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. For shop.yaml, the default is shop.wrapper.yaml.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def wrap(examples: Path, output: Path | None, force: bool) -> None:
    """Write a wrapper from a schema and a few example values.

    EXAMPLES is a YAML file such as:

    \b
      start: https://shop.example/
      schema:
        name: text
        price?: text
        tags: [text]
      examples:
        - page: https://shop.example/item/7
          values: {name: Cedar Lantern, price: $12.50, tags: [garden, light]}
    """
    from vidas.services import wrapping

    output = output or examples.parent / f"{examples.stem}.wrapper.yaml"
    result = wrapping.wrap(examples, output, load_settings(), overwrite=force)
    print_lines(map(scrub, _describe(result, output)))


def _describe(result: WrapResult, output: Path) -> Iterator[str]:
    for page, items in result.items.items():
        yield f"{page}: {count(len(items), 'item')}"
        yield from (f"  {json.dumps(item, ensure_ascii=False)}" for item in items[:_SHOWN])
        if len(items) > _SHOWN:
            yield f"  and {len(items) - _SHOWN} more"
    wrapper = result.wrapper
    if (wrapper.rows or wrapper.links) and not wrapper.pager:
        yield (
            "It has no pager. If the list goes on, give 'start' in the examples "
            "or add 'pager' to the wrapper."
        )
    start = "" if wrapper.start else " -a start=URL"
    command = f"scrapy crawl wrapper -a wrapper={shlex.quote(str(output))}{start}"
    yield f"Wrote {output}. Run it with: {command}"


COMMANDS = [wrap]
