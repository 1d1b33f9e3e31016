"""The workers that share a run. These rows last only until the run is concluded."""

from __future__ import annotations

from sqlalchemy import Column, Integer, LargeBinary

from vidas.store.schema.columns import Moment, owner, table, text

workers = table(
    "vidas_workers",
    owner("run_id", "vidas_runs"),
    text("arguments"),
    Column("seen_at", Moment, nullable=False),
    Column("items", Integer, nullable=False),
    # Once it has ended: how many had before it, and its part as JSON, compressed with zlib.
    Column("turn", Integer),
    Column("part", LargeBinary),
)

offers = table("vidas_offers", owner("worker_id", "vidas_workers"), text("domain"), text("data"))
