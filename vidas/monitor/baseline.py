"""What is normal for a spider on a site.

These classes are stored, so their fields are a file format. So are the subjects' texts.
"""

from __future__ import annotations

import hashlib
import zlib
from dataclasses import dataclass, field, replace

from vidas.documents import arguments, typed_values
from vidas.documents.json.shape import PathProfile
from vidas.documents.page import Page
from vidas.documents.query import Query
from vidas.documents.query_profile import QueryProfile
from vidas.monitor.edits import CodeHashes
from vidas.monitor.forms.known import KnownForm
from vidas.safety import scrub
from vidas.verify.items import Record
from vidas.verify.profile import Profile


@dataclass(frozen=True, slots=True, kw_only=True)
class PageOutput:
    """What a callback yielded for one page."""

    callback: str
    #: The first of its items, and how many there were.
    items: tuple[Record, ...]
    item_count: int
    has_requests: bool
    #: Whether a repair answered for one of its queries.
    is_repaired: bool = False
    #: Whether the stored copy has only the start of the reply's long lists, and gives fewer items.
    is_excerpt: bool = False


@dataclass(frozen=True, slots=True)
class Sample:
    """A page kept as an example of its layout."""

    url: str
    #: UTF-8, compressed with zlib.
    body: bytes
    #: What `vidas replay` compares with. None if it was not recorded.
    output: PageOutput | None = field(default=None, compare=False)

    @classmethod
    def of(cls, page: Page, output: PageOutput | None = None) -> Sample:
        """Return the page without its credentials, or the arguments that its queries take."""
        html = arguments.hide(typed_values.remove(scrub(page.html)))
        return cls(page.url, zlib.compress(html.encode(errors="replace"), 3), output)

    @property
    def digest(self) -> str:
        """Return the hash by which a baseline refers to the sample."""
        return hashlib.sha256(self.url.encode(errors="replace") + self.body).hexdigest()[:32]

    def page(self) -> Page:
        """Return the page, redacted by today's rule whichever vidas stored it."""
        return Page(scrub(arguments.reveal(zlib.decompress(self.body).decode())), self.url)


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownQuery:
    """A query that the spider runs, with what it usually finds."""

    query: Query
    usual: QueryProfile
    #: The file and line that ran it.
    source: str
    fields: tuple[str, ...] = ()
    #: Whether its hits may end up in a request other than a GET.
    may_post: bool = False
    #: The estimated share of the pages with hits on which the callback yields nothing.
    idle_share: float = 0.4
    #: The digests of sample pages from the runs that it was learned in.
    samples: tuple[str, ...] = ()
    #: What else is known of it, if it is a JSON path.
    path: PathProfile | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSize:
    """The size of one whole run."""

    #: By kind of item.
    items: dict[str, int]
    requests: int
    failed: int
    raised: int
    #: Whether it raised an alarm by its size alone. It is then not normal, or not yet.
    is_doubted: bool = False
    #: The counts of `vidas.monitor.lost_requests`. None for a run that did not count them.
    lost: dict[str, int] | None = None
    #: The items that the pipelines dropped, by kind, and those that they raised an exception on.
    #: None for a run of other pipelines, or one that did not count them.
    dropped: dict[str, int] | None = None
    failed_items: int = 0

    @property
    def total(self) -> int:
        """Return the number of items of all kinds."""
        return sum(self.items.values())


@dataclass(frozen=True, slots=True, kw_only=True)
class Baseline:
    """The items, queries and run sizes that are normal on one site."""

    #: True until a second run has agreed with it.
    provisional: bool = True
    #: A hash of the spider's code, to tell the user's edits from the site's.
    code: str = ""
    #: Hashes of the parts of that code which run, and of the user's item pipelines.
    hashes: CodeHashes | None = None
    pipelines: str = ""
    #: By kind of item.
    profiles: dict[str, Profile] = field(default_factory=dict)
    #: By callback, each after the query that it runs under.
    queries: dict[str, tuple[KnownQuery, ...]] = field(default_factory=dict)
    #: By hash of the spider's arguments, oldest first.
    counts: dict[str, tuple[RunSize, ...]] = field(default_factory=dict)
    #: For each callback that runs no query, the digest of a sample of what it reads.
    replies: dict[str, str] = field(default_factory=dict)
    #: The forms that the spider submits.
    forms: tuple[KnownForm, ...] = ()

    def redacted(self) -> Baseline:
        """Return a copy with no credentials in its values."""
        profiles = {kind: profile.redacted() for kind, profile in self.profiles.items()}
        queries = {
            callback: tuple(replace(known, usual=known.usual.redacted()) for known in its_queries)
            for callback, its_queries in self.queries.items()
        }
        return replace(self, profiles=profiles, queries=queries)

    @property
    def samples_by_callback(self) -> dict[str, list[str]]:
        """Return the digests of the sample pages that each callback's queries refer to."""
        return {
            callback: [digest for known in queries for digest in known.samples]
            for callback, queries in self.queries.items()
        }

    @property
    def samples(self) -> set[str]:
        """Return the digests of all the sample pages."""
        return set(self.replies.values()).union(*self.samples_by_callback.values())


def kind_of(item: object, callback: str) -> str:
    """Return the name under which an item's like are learned."""
    # One spider's dicts may be books in one callback and authors in another.
    name = type(item).__name__
    return f"{name} from {callback}" if isinstance(item, dict) else name


def field_subject(kind: str, field: str) -> str:
    """Return the name under which alarms and incidents refer to a field."""
    return f"field {kind}: {field}"


def query_subject(callback: str, query: Query) -> str:
    """Return the name under which alarms, incidents and repairs refer to a query."""
    return f"query {callback}: {query}"


def form_subject(form: str) -> str:
    """Return the name under which alarms and incidents refer to a whole form."""
    return f"form {form}"


def count_subject(arguments: str) -> str:
    """Return the name under which alarms and incidents refer to the size of a run."""
    return f"count {arguments}"
