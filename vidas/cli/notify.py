from __future__ import annotations

import sys

import click

from vidas.cli.common import FAILURE, load_addresses, print_lines


@click.command("test-notify")
def test_notify() -> None:
    """Send a test message to each address in VIDAS_NOTIFY."""
    from vidas.reporting import apprise_worker, messages

    addresses = load_addresses()
    results = apprise_worker.deliver(
        {url: [messages.of_test()] for url in addresses.urls}, addresses.timeout
    )
    failures = {addresses.label(url): result[0] for url, result in results.items()}
    print_lines(
        f"Cannot notify {label}: {why}." if why else f"Sent to {label}."
        for label, why in failures.items()
    )
    sys.exit(FAILURE if any(failures.values()) else 0)


COMMANDS = [test_notify]
