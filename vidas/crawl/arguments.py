"""Hashing a spider's arguments, by which runs of the same kind are recognised."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from functools import partial

#: Where an object is in memory, which differs in every process.
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def hash_arguments(arguments: Mapping[str, object], ignored: Collection[str] = ()) -> str:
    """Return a hash that is the same in every process, or nothing if no argument counts.

    Those that are `ignored`, or start with an underscore, do not.
    """
    counted = {
        name: value
        for name, value in arguments.items()
        if name not in ignored and not name.startswith("_")
    }
    if not counted:
        return ""
    text = _as_json(counted)
    # Arguments can hold passwords, so the hash is a slow one.
    return hashlib.pbkdf2_hmac("sha256", text.encode(), b"vidas", 20_000).hex()[:16]


def _as_json(value: object) -> str:
    return json.dumps(value, sort_keys=True, skipkeys=True, default=_describe)


def _describe(value: object) -> object:
    """Return what stands for a value that JSON has no type for."""
    if isinstance(value, set | frozenset):
        return {"set": sorted(map(_as_json, value))}
    if isinstance(value, partial):
        return {"partial": [value.func, value.args, value.keywords]}
    if type(value).__repr__ is object.__repr__:
        return type(value).__name__
    return _ADDRESS.sub("", repr(value))
