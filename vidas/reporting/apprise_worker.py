"""Sending messages through Apprise, in a process of its own.

There a server that hangs can be cut off, and the log lines of Apprise and urllib3, which quote secrets, reach nobody.
This file is that process's script, so it imports nothing of vidas.
"""

from __future__ import annotations

import json
import logging
import re
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

#: These read Markdown in what Apprise sends them as plain text.
_READ_MARKDOWN = ("Discord", "Guilded", "Mattermost", "Zulip")
_CALL_TO_ALL = re.compile(r"@(?=(?:everyone|here|channel|all|room)\b)|(?<=<)@", re.IGNORECASE)
#: After this many refusals in a row, it is the address that is at fault and not a message.
_MAX_REFUSALS = 3


@dataclass(frozen=True, slots=True)
class Message:
    title: str
    body: str
    #: One of Apprise's: "info", "success", "warning" or "failure".
    kind: str
    #: Once a message fails, the later ones of its thread are not tried.
    thread: str = ""


def deliver(mail: Mapping[str, Sequence[Message]], seconds: float) -> dict[str, dict[int, str]]:
    """Send each address its messages in order, all addresses at once, for at most so long.

    For each address, by the index of each message that was tried: why it failed, or "" if it did not.
    """
    task = json.dumps(
        [[address, [asdict(message) for message in messages]] for address, messages in mail.items()]
    )
    command = [sys.executable, "-P", __file__]
    try:
        output = subprocess.run(
            command, input=task.encode(), capture_output=True, timeout=seconds, check=False
        ).stdout
        silence = "Apprise could not be run"
    except subprocess.TimeoutExpired as timeout:
        output, silence = timeout.stdout or b"", f"no answer in {seconds:g} seconds"
    except OSError as error:
        output, silence = b"", f"Apprise could not be run: {error.strerror}"
    results: list[dict[int, str]] = [{0: silence} if messages else {} for messages in mail.values()]
    for line in re.findall(rb"^courier (\[.*\])\r?$", output, re.MULTILINE):
        place, index, failure = json.loads(line)
        results[place][index] = silence if failure is None else failure
    return dict(zip(mail, results, strict=True))


class _Complaints(logging.Handler):
    """Why a message failed, in words of our own: Apprise's may quote the address."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.of_thread: dict[int | None, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if status := re.search(r"error=(\d{3})\b", text):
            self.of_thread[record.thread] = f"HTTP status {status[1]}"
        elif "onnection error" in text:
            self.of_thread[record.thread] = _NO_CONNECTION


_NO_CONNECTION = "the connection or the log-in failed"


def _main() -> None:
    import apprise

    complaints, printing = _Complaints(), threading.Lock()
    logging.getLogger("apprise").addHandler(complaints)

    def report(*result: object) -> None:
        with printing:
            print(f"\ncourier {json.dumps(result)}", flush=True)

    def serve(place: int, service: apprise.NotifyBase, messages: list[Message]) -> None:
        sender, stalled, refusals = apprise.Apprise(service, asset=asset), set[str](), 0
        for index, message in enumerate(messages):
            if message.thread in stalled:
                continue
            report(place, index, None)
            title, body = (
                _CALL_TO_ALL.sub("@\u200b", text) for text in (message.title, message.body)
            )
            if str(service.service_name) in _READ_MARKDOWN:
                room = service.body_maxlen - len(title) - 20
                body = "```\n" + body.replace("``", "`\u200b`\u200b")[:room] + "\n```"
            is_sent = sender.notify(body, title, message.kind, body_format="text")
            failure = (
                ""
                if is_sent
                else complaints.of_thread.pop(threading.get_ident(), "the service refused it")
            )
            report(place, index, failure)
            stalled.update([message.thread] if failure and message.thread else [])
            refusals = refusals + 1 if failure else 0
            if failure == _NO_CONNECTION or refusals == _MAX_REFUSALS:
                break

    asset = apprise.AppriseAsset(async_mode=False, service_timeout=0)
    threads = []
    for place, (address, messages) in enumerate(json.load(sys.stdin)):
        if (service := apprise.Apprise.instantiate(address, asset=asset)) is None:
            report(place, 0, "Apprise cannot read the address")
        else:
            threads.append(
                threading.Thread(
                    target=serve, args=(place, service, [Message(**m) for m in messages])
                )
            )
            threads[-1].start()
    for thread in threads:
        thread.join()


if __name__ == "__main__":
    _main()
