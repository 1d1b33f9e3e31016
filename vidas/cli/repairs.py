from __future__ import annotations

import click

from vidas.cli.common import NUMBER, json_option, open_desk, print_blocks, print_json, print_lines


@click.group(invoke_without_command=True)
@click.option("--all", "ended_too", is_flag=True, help="Include the rejected and retired ones.")
@json_option
@click.pass_context
def repairs(context: click.Context, ended_too: bool, as_json: bool) -> None:
    """Show the repairs in force, or reject one."""
    if context.invoked_subcommand:
        return
    from vidas.crawl.report import describe_repair

    found = open_desk().repairs(ended_too=ended_too)
    if as_json:
        print_json(found)
    else:
        print_blocks(map(describe_repair, found), if_none="No repairs." if ended_too else "No repairs in force.")


@repairs.command()
@click.argument("repair", type=NUMBER)
@json_option
def show(repair: int, as_json: bool) -> None:
    """Show one repair and the pages whose items it touched."""
    from vidas.crawl.report import count, describe_repair

    record, touches = open_desk().repair(repair)
    if as_json:
        print_json({"repair": record, "touched": touches})
        return
    runs = (
        (f"Run {t.run}, {t.started_at:%Y-%m-%d %H:%M} UTC: {count(t.pages, 'page')}", *(f"  {url}" for url in t.urls))
        for t in touches
    )
    print_blocks([describe_repair(record), *runs], if_none="")


@repairs.command()
@click.argument("repair", type=NUMBER)
def reject(repair: int) -> None:
    """Stop using a repair, and never propose it again."""
    record = open_desk().reject(repair)
    print_lines(
        [
            f"Repair {repair} is rejected: the next run of {record.spider} will not use it.",
            f"`vidas repairs show {repair}` lists the pages whose items it touched.",
        ]
    )
