"""What a spider's source code says about the JSON that one of its callbacks reads."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from vidas.documents.json.moves import Move
from vidas.documents.json.paths import Path, is_under, keys_in
from vidas.documents.json.scripts import GRAPH, handle_of, place_of
from vidas.documents.json.usage import Mention, key_usage
from vidas.monitor.baseline import KnownQuery
from vidas.monitor.json.paths import callback_of, is_of_scripts, path_of
from vidas.monitor.run import Run


class SpiderCode:
    """Finds paths in the source. It can miss one whose keys are computed, or kept elsewhere."""

    def __init__(self, name: str, run: Run) -> None:
        """`name` is the one that the callback's paths are kept under."""
        self._usage, self._files = key_usage(run.modules), run.files
        self._in_scripts = is_of_scripts(name)
        self._callback = self._usage.functions.get(callback_of(name))
        places = self._usage.places_of((GRAPH,), is_whole=False)
        self._reads_graphs = any(place.is_lookup for place in places)

    def finds_script(self, name: str) -> bool:
        """Return whether the code has the word by which the script with this key is found."""
        is_reachable = place_of(name) != GRAPH or self._reads_graphs
        return is_reachable and self.mentions(handle_of(name))

    def mentions(self, word: str) -> bool:
        """Return whether any text in the code has this word in it."""
        return self._usage.mentions(word)

    def places_of(self, path: Path, *, is_whole: bool = True) -> list[Mention]:
        """Return where the code spells out a path's keys, the likeliest place first."""
        keys = keys_in(path[1:] if self._in_scripts else path)
        start = self._callback or Mention(0, 0)
        return sorted(
            self._usage.places_of(keys, is_whole=is_whole),
            key=lambda m: (not m.is_lookup, m.module != start.module, m.line < start.line, m.line),
        )

    def reads(self, path: Path) -> bool:
        """Return whether the code plainly looks up a path, or one under it."""
        return any(place.is_lookup for place in self.places_of(path, is_whole=False))

    def looks_up(self, key: str) -> bool:
        """Return whether the code plainly uses this text as a key, in any object."""
        return self._usage.looks_up(key)

    def only_tests(self, known: KnownQuery) -> bool:
        """Return whether the code asks if a path is there, and has no use for its value."""
        assert known.path
        # What a flag or a number says is all in the test.
        if known.path.is_sent or {"boolean", "number"}.intersection(known.path.types):
            return False
        places = self.places_of(path_of(known.query), is_whole=False)
        lookups = [place for place in places if place.is_lookup or place.is_test]
        return bool(lookups) and not known.fields and all(place.is_test for place in lookups)

    def source_of(self, places: Sequence[Mention]) -> str:
        """Return the ``file:line`` of the first of the places, or else of the callback."""
        place = places[0] if places else self._callback
        is_known = place and place.module < len(self._files)
        return f"{self._files[place.module]}:{place.line}" if place and is_known else ""

    def has_fallback(self, move: Move) -> bool:
        """Return whether the code itself looks in the new place when the old one is empty."""
        if self._in_scripts and len(move.new) == 1:
            return place_of(str(move.new[0])) == GRAPH and self._reads_graphs
        if keys_in(move.old) == keys_in(move.new) or is_under(move.new, move.old):
            return False
        before, after = (self.places_of(path, is_whole=False) for path in (move.old, move.new))
        return any(
            a.reading == b.reading and a.is_lookup and b.is_lookup and a is not b
            for a in before
            for b in after
        )

    def has_left(self, known: KnownQuery, moves: Collection[Move]) -> bool:
        """Return whether edited code has stopped reading a path in the way that it used to.

        `moves` are those of the path's repairs.
        """
        assert known.path
        path, reading = path_of(known.query), known.path.reading
        if self._in_scripts and len(path) == 1:
            return not self.finds_script(str(path[0])) or any(map(self.has_fallback, moves))
        if reading and self._usage.has_reading(reading) and not moves:
            return False
        for move in moves:
            if keys_in(move.new) != keys_in(path) and self.reads(move.new):
                return True
        if not reading or self._usage.has_reading(reading):
            return False
        # A repair that replaces a value would undo what the new code expects there.
        is_replaced = any(keys_in(move.new) == keys_in(path) for move in moves)
        return is_replaced or not self.places_of(path, is_whole=False)
