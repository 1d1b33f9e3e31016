"""Trying a callback's known paths on a document, with the repairs that fit it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any
from urllib.parse import urljoin, urlsplit

from vidas.documents.actions import is_action_url
from vidas.documents.json.moves import Move, can_apply, locate, restore
from vidas.documents.json.paths import Path, collect, exists, is_blank, is_under, parent_of
from vidas.documents.json.shape import Presence, presence
from vidas.documents.links import LinkRule
from vidas.documents.query import Query
from vidas.monitor.baseline import KnownQuery
from vidas.monitor.json.paths import move_of, path_of, query_for
from vidas.monitor.repairs import Repair
from vidas.safety import scrub


@dataclass(slots=True)
class Reading:
    """How the known paths stand in one document. One whose holder is not there has no entry."""

    value: Any
    held: set[Query] = field(default_factory=set)
    failed: dict[Query, Presence] = field(default_factory=dict)
    #: The objects or rows that each of the failed paths was looked for in.
    holders: dict[Query, list[Any]] = field(default_factory=dict)


class ShapeChecker:
    """Knows a callback's paths and their repairs."""

    def __init__(
        self, watched: Sequence[KnownQuery], is_read: Callable[[Path], bool] = lambda path: False
    ) -> None:
        """`is_read` returns whether the spider's code reads a path, though it is not known."""
        self._is_read = cache(is_read)
        self.known = {known.query: known for known in watched}
        #: Oldest first.
        self.repairs: list[Repair] = []
        parents = {known.query.parent for known in watched}
        self._steps = []
        for known in watched:
            path, types = path_of(known.query), known.path.types if known.path else ()
            steps = path[len(parent_of(path)) :]
            self._steps.append((known.query, steps, types, known.query in parents))

    def read(self, value: Any) -> Reading:
        """Return how the paths stand in a document. The time does not grow with its other paths."""
        reading = Reading(value)
        found: dict[Query | None, list[Any]] = {None: [value]}
        for query, steps, types, is_parent in self._steps:
            if not (holders := found.get(query.parent)):
                continue
            # The document itself may become a list or an object, and then its paths say so.
            state = presence(holders, steps, types) if query.parent else Presence.HOLDS
            if state is not Presence.HOLDS:
                reading.failed[query], reading.holders[query] = state, holders
                continue
            reading.held.add(query)
            if is_parent:
                inner = collect(holders, steps)
                found[query] = [each for each in inner if each] if query.parent else inner
        return reading

    def read_repaired(self, value: Any) -> tuple[Reading, dict[Query, Repair]]:
        """Return the reading of a document after the repairs that fit it, and those repairs."""
        reading, plan = self.read(value), dict[Query, Repair]()
        while reading.failed and (fitting := self._fitting(value, reading, plan)):
            plan |= fitting
            moves = [move_of(repair) for repair in plan.values()]
            reading = self.read(restore(value, moves, copies=self._copies(moves)))
        return reading, plan

    def _copies(self, moves: Sequence[Move]) -> list[Move]:
        """Return the moves from a path that the spider reads too."""
        return [m for m in moves if query_for(m.new) in self.known or self._is_read(m.new)]

    def _fitting(
        self, value: Any, reading: Reading, plan: Mapping[Query, Repair]
    ) -> dict[Query, Repair]:
        """Return the outermost repairs that the failed paths call for, the newest for each."""
        troubled = {step for query in reading.failed for step in query.lineage}
        moves = [move_of(repair) for repair in plan.values()]
        fitting = {}
        for repair in self.repairs:
            query, move = repair.query, move_of(repair)
            if query in reading.held:  # It may be there, and have become an envelope.
                is_needed = query in troubled and is_under(move.new, move.old)
            else:
                is_needed = not reading.failed.keys().isdisjoint(query.lineage)
            if (
                is_needed
                and query not in plan
                and can_apply(move, moves)
                and self._gives(move, query, value)
            ):
                fitting[query] = repair
        return {q: r for q, r in fitting.items() if fitting.keys().isdisjoint(q.lineage[:-1])}

    def _gives(self, move: Move, query: Query, value: Any) -> bool:
        """Return whether the new path is in a document, with values of the right type."""
        profile = self.known[query].path
        found = [each for each in collect([value], move.new) if not is_blank(each)]
        if move.conversion:  # A value that it cannot convert would be lost without a sign.
            return bool(found) and all(move.conversion.apply(each) is not None for each in found)
        types = profile.types if profile else ()
        return presence(found, (), types) is Presence.HOLDS if found else exists([value], move.new)

    def restore(
        self, value: Any, url: str, repairs: Sequence[Repair]
    ) -> tuple[Any, dict[Query, set[str]]]:
        """Return a document with the old paths back, and by repaired path the links left out."""
        moves = [move_of(repair) for repair in repairs]
        refused: dict[Query, set[str]] = {}
        # A link in moved rows has come through a repair too.
        owners = {
            path: repair.query
            for path in self._link_rules
            for repair, move in zip(repairs, moves, strict=True)
            if is_under(path, move.old)
        }
        own = {move.old for move in moves}
        moves += [Move(path, locate(path, moves)) for path in owners if path not in own]

        def allows(move: Move, link: Any) -> bool:
            if move.old not in owners or is_blank(link) or self.allows(move.old, str(link), url):
                return True
            refused.setdefault(owners[move.old], set()).add(scrub(str(link))[:300])
            return False

        return restore(value, moves, allows=allows, copies=self._copies(moves)), refused

    def allows(self, path: Path, link: str, base: str) -> bool:
        """Return whether a repair may give this value for a path, if the path gives links."""
        if path not in self._link_rules:
            return True
        rule, endpoints = self._link_rules[path]
        try:
            url = scrub(urljoin(base, link))
            # The cursor in a next link has no form to go by.
            is_alike = rule.resembles(url) or urlsplit(url)[:3] in endpoints
        except ValueError:
            return False
        return is_alike and not is_action_url(url)

    @cached_property
    def _link_rules(self) -> dict[Path, tuple[LinkRule, set[tuple[str, ...]]]]:
        links = {path_of(q): k.usual.values for q, k in self.known.items() if k.usual.is_link}
        return {
            path: (LinkRule(urls), {urlsplit(url)[:3] for url in urls if "[" not in url})
            for path, urls in links.items()
        }
