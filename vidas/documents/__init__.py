"""Pages, the queries that run on them, and what those queries usually find."""
