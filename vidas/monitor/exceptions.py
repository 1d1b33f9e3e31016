"""Explaining a callback's exception: the line that raised it, and what changed on its page."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum
from json import JSONDecodeError

from vidas.documents import arguments
from vidas.documents.differences import changed_text
from vidas.documents.page import Page
from vidas.monitor.baseline import Sample
from vidas.monitor.run import SiteState
from vidas.safety import scrub

#: Of a reply, this many characters are kept and compared.
MAX_REPLY = 200_000


class Fault(StrEnum):
    """What an exception says about the page that the callback was reading."""

    #: A value is there, but cannot be converted.
    VALUE = "value"
    #: What the callback looked for is not there.
    STRUCTURE = "structure"
    #: Nothing: the exception is not one that reading a page gives, or the page is as it was.
    CODE = "code"


@dataclass(frozen=True, slots=True, kw_only=True)
class Raised:
    """An exception in a callback."""

    fault: Fault
    error: str
    url: str
    #: The file and line of the spider's that raised it, and the code on that line.
    source: str = ""
    code: str = ""
    #: A piece of an earlier reply, and what stands in its place now.
    before: str = ""
    after: str = ""


def fault_of(error: BaseException | None) -> Fault:
    """Return what an exception of this type suggests."""
    if isinstance(error, OSError | ImportError | NameError | MemoryError):
        return Fault.CODE
    is_conversion = isinstance(error, ValueError | ArithmeticError)
    return (
        Fault.VALUE if is_conversion and not isinstance(error, JSONDecodeError) else Fault.STRUCTURE
    )


def compared(raised: Raised, reply: Page, callback: str, state: SiteState) -> Raised:
    """Return `raised` with the change in its `reply` since the baseline, or with none to blame."""
    if state.baseline is None:
        return replace(raised, fault=Fault.CODE)
    # The samples of JSON paths are excerpts, written anew.
    known = (each for its in state.baseline.queries.values() for each in its if each.path)
    excerpts = set[str]().union(*(each.samples for each in known))
    whole = (sample for digest, sample in state.samples.items() if digest not in excerpts)
    same_page = (sample for sample in whole if sample.url == reply.url)
    old = next(same_page, None) or _any_reply(callback, state)
    if old is None or raised.fault is Fault.CODE:
        return raised
    old_text, new_text = arguments.hide(old.page().html), arguments.hide(scrub(reply.html))
    if old_text == new_text and len(reply.html) < MAX_REPLY:
        return replace(raised, fault=Fault.CODE)
    change = changed_text(old_text[:MAX_REPLY], new_text, f"{raised.error} {raised.code}")
    return replace(raised, before=change[0], after=change[1]) if change else raised


def _any_reply(callback: str, state: SiteState) -> Sample | None:
    assert state.baseline
    digests = [state.baseline.replies.get(callback, "")]
    digests += [one for known in state.baseline.queries.get(callback, ()) for one in known.samples]
    return next((state.samples[digest] for digest in digests if digest in state.samples), None)
