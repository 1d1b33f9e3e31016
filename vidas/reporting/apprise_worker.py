"""Sending messages through Apprise, in a process of its own.

There a server that hangs can be cut off, and the log lines of Apprise and urllib3, which quote
secrets, reach nobody. This file is that process's script, so it imports nothing of vidas.
"""

from __future__ import annotations

import json
import logging
import re
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from apprise import NotifyBase

#: These read Markdown in what Apprise sends them as plain text.
_READ_MARKDOWN = ("Discord", "Guilded", "Mattermost", "Zulip")
_CALL_TO_ALL = re.compile(r"@(?=(?:everyone|here|channel|all|room)\b)|(?<=<)@", re.IGNORECASE)
#: After this many refusals in a row, it is the target that is at fault and not a message.
_MAX_REFUSALS = 3
_NO_CONNECTION = "the connection or the log-in failed"
_PRINTING = threading.Lock()


@dataclass(frozen=True, slots=True)
class Message:
    """One notification, as plain text."""

    title: str
    body: str
    #: One of Apprise's: "info", "success", "warning" or "failure".
    kind: str
    #: Once a message fails, the later ones of its thread are not tried.
    thread: str = ""

    def cut_to(self, room: int) -> Message:
        """Return it with a body of at most `room` characters. The last paragraph is the advice.

        >>> Message("Tea", "It is far too cold.\\n\\nBoil it.", "info").cut_to(20).body
        'Boil it.\\n\\nIt is f...'
        """
        if len(self.body) <= room:
            return self
        details, _, advice = self.body.rpartition("\n\n")
        return replace(self, body=f"{advice}\n\n{details}"[: max(0, room - 3)] + "...")


def deliver(mail: Mapping[str, Sequence[Message]], seconds: float) -> dict[str, dict[int, str]]:
    """Send each URL its messages in order, all URLs at once, for at most so long.

    Return for each URL, by the index of each message that was tried, why it failed or else "".
    """
    task = json.dumps([[url, list(map(asdict, messages))] for url, messages in mail.items()])
    command = [sys.executable, "-P", __file__]
    try:
        done = subprocess.run(command, input=task.encode(), capture_output=True, timeout=seconds)
        output, silence = done.stdout, "Apprise could not be run"
    except subprocess.TimeoutExpired as timeout:
        output, silence = timeout.stdout or b"", f"no answer in {seconds:g} seconds"
    except OSError as error:
        output, silence = b"", f"Apprise could not be run: {error.strerror}"
    results: list[dict[int, str]] = [{0: silence} if messages else {} for messages in mail.values()]
    for line in re.findall(rb"^vidas-result (\[.*\])\r?$", output, re.MULTILINE):
        target, index, failure = json.loads(line)
        results[target][index] = silence if failure is None else failure
    return dict(zip(mail, results, strict=True))


class _Failures(logging.Handler):
    """Keeps why each thread's message failed, in our own words, as Apprise's may quote the URL."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._of_thread: dict[int | None, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        """Keep the failure that a line of Apprise's log tells of."""
        text = record.getMessage()
        if status := re.search(r"error=(\d{3})\b", text):
            self._of_thread[record.thread] = f"HTTP status {status[1]}"
        elif "connection error" in text.lower():
            self._of_thread[record.thread] = _NO_CONNECTION

    def take(self) -> str:
        """Return why this thread's last message failed."""
        return self._of_thread.pop(threading.get_ident(), "the service refused it")


def _report(target: int, index: int, failure: str | None) -> None:
    """Tell `deliver` how a message fared. None means that it is being sent."""
    with _PRINTING:
        print(f"\nvidas-result {json.dumps([target, index, failure])}", flush=True)


def _fit(message: Message, service: NotifyBase) -> Message:
    """Return the message as the service can take it, with nothing in it that it would act on."""
    title, body = (_CALL_TO_ALL.sub("@\u200b", text) for text in (message.title, message.body))
    # Some services take the title as a part of the body.
    room = service.body_maxlen - len(title) - 20
    if str(service.service_name) in _READ_MARKDOWN:
        quoted = replace(message, body=body.replace("``", "`\u200b`\u200b")).cut_to(room)
        return replace(message, title=title, body=f"```\n{quoted.body}\n```")
    message = replace(message, title=title, body=body)
    return message if service.overflow_mode == "split" else message.cut_to(room)


def _send(target: int, service: NotifyBase, messages: list[Message], failures: _Failures) -> None:
    """Send one target its messages, and report on each."""
    import apprise

    sender, stalled, refusals = apprise.Apprise(service, asset=service.asset), set[str](), 0
    for index, message in enumerate(messages):
        if message.thread and message.thread in stalled:
            continue
        _report(target, index, None)
        fitted = _fit(message, service)
        is_sent = sender.notify(fitted.body, fitted.title, message.kind, body_format="text")
        failure = "" if is_sent else failures.take()
        _report(target, index, failure)
        if failure:
            stalled.add(message.thread)
        refusals = refusals + 1 if failure else 0
        if failure == _NO_CONNECTION or refusals == _MAX_REFUSALS:
            break


def _main() -> None:
    import apprise

    failures, threads = _Failures(), []
    logging.getLogger("apprise").addHandler(failures)
    asset = apprise.AppriseAsset(async_mode=False, service_timeout=0)
    for target, (url, fields) in enumerate(json.load(sys.stdin)):
        service = apprise.Apprise.instantiate(url, asset=asset)
        if service is None:
            _report(target, 0, "Apprise cannot read the URL")
            continue
        messages = [Message(**each) for each in fields]
        threads.append(threading.Thread(target=_send, args=(target, service, messages, failures)))
        threads[-1].start()
    for thread in threads:
        thread.join()


if __name__ == "__main__":
    _main()
