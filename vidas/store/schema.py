"""The tables as they are today. Changing one takes a migration, and a new `REVISION`.

A column named "data" holds JSON. The names in SQL are released and stay, so a table or a column may
go by another name in the code: a column with a `key` goes by that.
"""

from __future__ import annotations

from datetime import UTC, datetime

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.schema import SchemaItem

#: The newest migration. Comparing with it spares most processes the import of Alembic.
REVISION = "0006"

metadata = MetaData()


class Moment(TypeDecorator[datetime]):
    """A time, stored in UTC without a zone, since SQLite keeps none."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        """Return the time in UTC, without its zone."""
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        """Return the stored time, with UTC as its zone."""
        return value and value.replace(tzinfo=UTC)


def table(name: str, *columns: SchemaItem) -> Table:
    """Return a table with an id that is never used again, as commands and logs name ids."""
    return Table(
        name, metadata, Column("id", Integer, primary_key=True), *columns, sqlite_autoincrement=True
    )


def owner(name: str, of: str) -> Column[int]:
    """Return a column for the id of the row that owns this one, and takes it along if deleted."""
    return Column(
        name, Integer, ForeignKey(f"{of}.id", ondelete="CASCADE"), nullable=False, index=True
    )


def text(name: str) -> Column[str]:
    """Return a column of text that cannot be null."""
    return Column(name, Text, nullable=False)


# Runs, baselines, incidents, repairs and the quarantine

spiders = table("vidas_spiders", text("project"), text("name"), UniqueConstraint("project", "name"))

sites = table(
    "vidas_sites",
    owner("spider_id", "vidas_spiders"),
    text("domain"),
    UniqueConstraint("spider_id", "domain"),
)

runs = table(
    "vidas_runs",
    owner("spider_id", "vidas_spiders"),
    Column("started_at", Moment, nullable=False),
    Column("ended_at", Moment),
    text("verdict"),
    text("reason"),
    Column("items", Integer, nullable=False),
    # When a process of the run last showed that it is alive.
    Column("seen_at", Moment, nullable=False, index=True),
    Column("process", Text),  # None for a shared run.
    # JSON: by field, the share of the run's items that had a value. None until the run ends.
    Column("fills", Text),
)

baselines = table(
    "vidas_baselines",
    owner("site_id", "vidas_sites"),
    Column("version", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    text("origin"),
    Column("data", Text),  # None after a reset.
    text("samples"),  # The digests of its sample pages, with spaces between.
    UniqueConstraint("site_id", "version"),
)

samples = table(
    "vidas_samples",
    owner("site_id", "vidas_sites"),
    text("digest"),
    text("url"),
    Column("body", LargeBinary, nullable=False),
    Column("output", Text),
    UniqueConstraint("site_id", "digest"),
)

incidents = table(
    "vidas_incidents",
    owner("site_id", "vidas_sites"),
    text("cause"),
    Column("opened_at", Moment, nullable=False),
    Column("last_seen_at", Moment, nullable=False),
    Column("closed_at", Moment),
    Column("runs", Integer, nullable=False),
    text("data"),
)

incident_pages = table(
    "vidas_pages",
    owner("incident_id", "vidas_incidents"),
    text("callback"),
    text("url"),
    Column("body", LargeBinary, nullable=False),
)

alarms = table("vidas_alarms", owner("run_id", "vidas_runs"), text("domain"), text("data"))

repairs = table(
    "vidas_repairs",
    owner("incident_id", "vidas_incidents"),
    text("state"),
    Column("created_at", Moment, nullable=False),
    text("data"),
)

touches = table(
    "vidas_touches",
    owner("repair_id", "vidas_repairs"),
    owner("run_id", "vidas_runs"),
    Column("pages", Integer, nullable=False),
    text("data"),
)

quarantine = table(
    "vidas_quarantine",
    owner("spider_id", "vidas_spiders"),
    Column("created_at", Moment, nullable=False),
    Column("released_at", Moment),
    Column("taken_by", Integer),  # The last run that set out to deliver it.
    text("url"),
    text("reasons"),
    text("data"),
)

models = table(
    "vidas_models",
    Column("name", Text, nullable=False, unique=True),
    text("inputs"),
    text("checksum"),
)


# Schedules, the operator's decisions, and notifications

schedules = table(
    "vidas_schedules",
    owner("spider_id", "vidas_spiders"),
    Column("stated_at", Moment, nullable=False),
    text("data"),
    # The id of the spider's last run when it was retired, or 0. Only later runs count.
    Column("retired_after", Integer),
    UniqueConstraint("spider_id"),
)

missed_runs = table(
    "vidas_lapses",
    owner("spider_id", "vidas_spiders"),
    text("kind"),
    # The newest miss of this kind that was reported, by the id of the run before it, or 0.
    Column("after_run", Integer, nullable=False),
    UniqueConstraint("spider_id", "kind"),
)

decisions = table(
    "vidas_decisions",
    owner("incident_id", "vidas_incidents"),
    Column("acknowledged_at", Moment),
    Column("muted_until", Moment),
    Column("resolution", Text),
    Column("note", Text),
    UniqueConstraint("incident_id"),
)

pending_updates = table(
    "vidas_lessons",
    owner("incident_id", "vidas_incidents"),
    text("data"),
    UniqueConstraint("incident_id"),
)

notices = table(
    "vidas_notices",
    owner("spider_id", "vidas_spiders"),
    # None for a notice about a missed run.
    Column("incident_id", ForeignKey("vidas_incidents.id", ondelete="CASCADE"), index=True),
    Column("created_at", Moment, nullable=False),
    Column("is_addressed", Boolean, nullable=False),
    text("kind"),
)

deliveries = table(
    "vidas_deliveries",
    owner("notice_id", "vidas_notices"),
    text("recipient"),  # A slow hash of the recipient's URL, which holds secrets.
    Column("attempts", Integer, nullable=False),
    # When it may next be tried. None once it is sent or given up.
    Column("due_at", Moment, index=True),
    UniqueConstraint("notice_id", "recipient"),
)


# The workers that share a run

workers = table(
    "vidas_workers",
    owner("run_id", "vidas_runs"),
    text("arguments"),
    Column("seen_at", Moment, nullable=False),
    Column("items", Integer, nullable=False),
    # Once it has ended: how many had before it, and its summary as JSON, compressed with zlib.
    Column("turn", Integer),
    Column("part", LargeBinary),
)

offers = table("vidas_offers", owner("worker_id", "vidas_workers"), text("domain"), text("data"))


# Forms, their fields, and the clusters of those

# A URL or a label may be longer than PostgreSQL can index, so rows are found by digests.
pages = table("vidas_form_pages", text("digest"), text("url"), UniqueConstraint("digest"))

forms = table(
    "vidas_forms",
    text("site"),
    text("digest"),
    # The ids of its fields' texts, with spaces between. A search ranks forms by these alone.
    Column("wordings", Text, key="text_ids", nullable=False),
    Column("first_seen", Moment, nullable=False),
    Column("last_seen", Moment, nullable=False),
    Column("changed_at", Moment),
    Column("gone_at", Moment),
    # The user's correction if there is one, or else what was inferred at `types_version`.
    Column("type", Text, index=True),
    Column("confidence", Float),
    Column("lessons", Integer, key="types_version", nullable=False, index=True),
    text("data"),
    Column("subject", Text),
    Column("meanings", Text),  # Those of its fields, a line each.
    # The newest form's id when this one was last seen. Only a newer one can be its next version.
    Column("newest_id", Integer),
    UniqueConstraint("site", "digest"),
    Index("ix_vidas_forms_subject", "subject", "id"),
    Index("ix_vidas_forms_seen", "site", "last_seen"),
)

#: That a form is on a page, and how it was when that page was last seen.
occurrences = table(
    "vidas_sightings",
    owner("form_id", "vidas_forms"),
    owner("page_id", "vidas_form_pages"),
    text("digest"),
    Column("target", Text, key="action", nullable=False),
)

changes = table(
    "vidas_form_changes",
    owner("form_id", "vidas_forms"),
    Column("created_at", Moment, nullable=False),
    text("url"),
    text("data"),
)

#: The types that the user has given. Each correction replaces its form's row, so the ids grow.
corrections = table("vidas_form_corrections", owner("form_id", "vidas_forms"), text("data"))

#: One row, which names the release and method that infer types. Its successor has a higher id.
classifiers = table("vidas_form_typists", text("name"))

#: Each distinct `FieldText` once, and each meaning.
field_texts = table(
    "vidas_wordings", text("digest"), text("label"), text("options"), UniqueConstraint("digest")
)

fields = table(
    "vidas_fields",
    owner("form_id", "vidas_forms"),
    Column("number", Integer, nullable=False),
    Column("wording_id", Integer, ForeignKey("vidas_wordings.id"), key="text_id", nullable=False),
    text("kind"),
    text("name"),
    Column("label", Text),
    Column("type", Text),
    Column("confidence", Float),
    Column("doubt", Float, key="ambiguity", index=True),  # None unless its type is ambiguous.
    Column("candidates", Text),
    Column("meaning_id", Integer),  # Its meaning's row among the field texts.
    Column("change", Text),  # What its form's last change did to it.
    Index("ix_vidas_fields_wording", "text_id", "form_id"),
    Index("ix_vidas_fields_meaning", "meaning_id", "form_id"),
)

#: By a trigram or a word, the ids of the field texts that have it, packed.
postings = Table(
    "vidas_postings",
    metadata,
    Column("key", Text, primary_key=True),
    Column("entries", LargeBinary, nullable=False),
)

#: One is ready and in use. The others are being built.
clusterings = table(
    "vidas_clusterings",
    Column("created_at", Moment, nullable=False),
    Column("ready", Boolean, nullable=False),
    # How many field texts it was made from, and how many have been inserted since.
    Column("size", Integer, nullable=False),
    Column("inserted", Integer, nullable=False),
    text("data"),
)

# No foreign keys: a whole clustering's rows are too many to delete while crawls wait.
members = Table(
    "vidas_members",
    metadata,
    Column("clustering_id", Integer, primary_key=True),
    Column("wording_id", Integer, key="text_id", primary_key=True),
    Column("centroid_id", Integer, nullable=False),
    Column("inserted", Boolean, nullable=False),  # A cluster with such a member is modified.
    Index("ix_vidas_members_centroid", "clustering_id", "centroid_id", "text_id"),
)
