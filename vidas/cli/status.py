from __future__ import annotations

import sys

import click

from vidas.cli.common import FAILURE, NEEDS_ATTENTION, json_option, open_desk, print_json, print_lines, print_table


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show each spider's last verdict, the worst first.

    Exits with 1 if a spider is unchecked, or else with 3 if one is broken or unfinished.
    """
    statuses = open_desk().status()
    if as_json:
        print_json(statuses)
    else:
        is_shared = len({s.project for s in statuses}) > 1
        print_table(
            ("SPIDER", "VERDICT", "LAST RUN (UTC)", "ITEMS", "ALARMS", "OPEN INCIDENTS", "ENDED"),
            (
                (
                    f"{s.project}/{s.spider}" if is_shared else s.spider,
                    s.verdict,
                    f"{s.started_at:%Y-%m-%d %H:%M}",
                    s.items,
                    s.alarms,
                    s.open_incidents,
                    s.reason if s.ended_at else "still running, or killed",
                )
                for s in statuses
            ),
        )
        if any(s.open_incidents for s in statuses):
            print_lines(["", "`vidas incidents` says what happened."])
    verdicts = {s.verdict for s in statuses}
    sys.exit(FAILURE if "unchecked" in verdicts else NEEDS_ATTENTION if verdicts & {"broken", "unfinished"} else 0)


COMMANDS = [status]
