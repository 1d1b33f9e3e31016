"""A small shop that redesigns itself, and an ordinary spider for it."""
