"""The names of the methods that can judge values. Importing this loads no numerical library."""

from __future__ import annotations

from vidas.errors import VidasError

DEFAULT = "default"

#: Each method's algorithms. The first is used when none is named.
ALGORITHMS: dict[str, tuple[str, ...]] = {
    DEFAULT: (),
    "rapture": (),
    "fave": ("knn", "bayes", "svm", "forest"),
    "mave": ("gaussian", "parzen", "kcentres", "knn", "kmeans", "svm", "pca", "autoencoder"),
}

METHODS = tuple(
    name
    for method, algorithms in ALGORITHMS.items()
    for name in [f"{method}:{one}" for one in algorithms] or [method]
)
#: These learn from wrong values as well as right ones.
TWO_CLASS = frozenset({DEFAULT, "fave:knn", "fave:bayes"})


def check_method(name: str) -> str:
    """Return the method's name in full, or raise `VidasError` with the valid ones.

    >>> check_method("fave")
    'fave:knn'
    """
    full = str(name).strip().lower()
    if algorithms := ALGORITHMS.get(full):
        return f"{full}:{algorithms[0]}"
    if full not in METHODS:
        raise VidasError(f"There is no method {name!r}; use one of {', '.join(METHODS)}")
    return full
