"""`vidas.Verifier`, which checks items without a crawl or a store."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Self

from vidas.errors import VidasError
from vidas.verify.alarm import Alarm
from vidas.verify.checker import RunChecker
from vidas.verify.checks import validate_sensitivity
from vidas.verify.comparison import compare
from vidas.verify.items import flatten, without
from vidas.verify.methods import DEFAULT, check_method
from vidas.verify.model import Model, train
from vidas.verify.profile import Profile, Profiler


class Verifier:
    """Learns from healthy items, and says what is wrong with later ones.

    Items are dicts or anything else that itemadapter reads. Both methods read them once, in
    bounded memory.

    A `sensitivity` above 1 raises alarms on less damage, and below 1 on more; from 0.25 to 4 is
    sane. `ignore` names fields to leave out, with those nested under them. `method` is
    ``"default"`` or a published one, such as ``"fave:knn"``.

    >>> verifier = Verifier().fit({"price": f"${n}.99"} for n in range(50))
    >>> [(alarm.field, alarm.symptom.value) for alarm in verifier.check([{"price": None}] * 20)]
    [('price', 'empty')]
    """

    def __init__(
        self, *, sensitivity: float = 1.0, ignore: Iterable[str] = (), method: str = DEFAULT
    ) -> None:
        self._sensitivity = validate_sensitivity(sensitivity)
        self._ignore = (ignore,) if isinstance(ignore, str) else tuple(ignore)
        self._method = check_method(method)
        self._model: Model | None = None
        self._profile = Profile()

    def fit(self, items: Iterable[object]) -> Self:
        """Take `items`, in crawl order, as normal, in place of anything learned before."""
        profiler = Profiler()
        for item in items:
            profiler.add(without(flatten(item), self._ignore))
        self._profile = profiler.profile()
        self._model = train(self._profile, self._method)
        return self

    def check(self, items: Iterable[object]) -> list[Alarm]:
        """Judge `items` as one run, and return its alarms.

        A field raises at most one, and none if it has too few values to tell.
        """
        if self._model is None:
            raise VidasError(
                "The verifier has learned nothing yet; call fit() with healthy items before check()"
            )
        checker = RunChecker(self._model, sensitivity=self._sensitivity)
        profiler = Profiler()
        for item in items:
            record = without(flatten(item), self._ignore)
            checker.add(record)
            profiler.add(record)
        if self._method != DEFAULT:
            return checker.alarms()
        run = profiler.profile()
        return compare(self._profile, run, checker.alarms(), sensitivity=self._sensitivity)
