"""The tables of forms, their fields and the clusters of these.

A column with a `key` goes by that in the code. Its name in SQL is released, and stays.
"""

from __future__ import annotations

from sqlalchemy import Boolean, Column, Float, ForeignKey, Index, Integer, LargeBinary, Table, Text
from sqlalchemy import UniqueConstraint as Unique

from vidas.store.schema.columns import Moment, metadata, owner, table, text

# A URL or a label may be longer than PostgreSQL can index, so rows are found by digests.
pages = table("vidas_form_pages", text("digest"), text("url"), Unique("digest"))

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
    Unique("site", "digest"),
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

#: Each distinct `FieldText` once.
field_texts = table(
    "vidas_wordings", text("digest"), text("label"), text("options"), Unique("digest")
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
    Index("ix_vidas_fields_wording", "text_id", "form_id"),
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
