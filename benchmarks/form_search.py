"""How searching, inserting and reclustering grow with the store, and what pruning loses against brute force.

python benchmarks/form_search.py FOLDER [--sizes 10000 100000] [--corpus FOLDER]

The stores are built in FOLDER and used again if they are there. Times are CPU time, with the stores taking turns.
With --corpus, the losses are measured on that corpus's real forms instead, each site's against the other folds'.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np
import sqlalchemy as sa
from made_up_forms import Web

from vidas.forms import Form, detect_forms
from vidas.forms.matching import Pairing
from vidas.forms.similarity import THRESHOLD, Wording, cosine
from vidas.services.forms.desk import FormDesk
from vidas.store.database import Database, now
from vidas.store.forms import clusters, corrections, postings, reading
from vidas.store.forms.catalog import Catalog
from vidas.store.forms.clusters import Index
from vidas.store.forms.postings import Postings
from vidas.store.forms.rows import batches
from vidas.store.forms.searching import search
from vidas.store.schema import forms as tables

QUERIES, TOP = 200, 10


def fill(connection, forms):
    """The rows that saving each form would give, but for pages and clusters, many times as fast."""
    ids, lists, times = (
        {},
        {},
        {"first_seen": now(), "last_seen": now(), "lessons": corrections.UNTYPED},
    )
    for batch in batches(enumerate(forms, 1)):
        rows = {tables.wordings: [], tables.forms: [], tables.fields: []}
        for id, form in batch:
            own = [Wording.of(field) for field in form.fields]
            for number, (field, wording) in enumerate(zip(form.fields, own), 1):
                if wording not in ids:
                    ids[wording] = len(ids) + 1
                    rows[tables.wordings].append({"id": ids[wording], **clusters.row_of(wording)})
                    for key, weight in postings.keys(wording).items():
                        lists.setdefault(key, []).append((ids[wording], weight))
                shown = {"kind": field.kind, "name": field.name, "label": field.label}
                rows[tables.fields].append(
                    {"form_id": id, "number": number, "wording_id": ids[wording], **shown}
                )
            content = {
                "data": msgspec.json.encode(form).decode(),
                "wordings": " ".join(str(ids[w]) for w in own),
            }
            rows[tables.forms].append(
                {"id": id, "site": f"site{id}.example", "digest": "", **content, **times}
            )
        for table, each in rows.items():
            connection.execute(table.insert(), each)
    packed = (
        (key, np.array(each[: postings.MAX_ENTRIES], postings.ENTRY).tobytes())
        for key, each in lists.items()
    )
    connection.execute(
        tables.postings.insert(), [{"key": key, "entries": entries} for key, entries in packed]
    )


def build(path, forms):
    if path.with_suffix(".json").exists():
        return
    path.unlink(missing_ok=True)
    (database := Database(path)).prepare()
    with database.writing() as connection:
        fill(connection, forms)
    # In a process of its own, whose peak memory (as Linux tells it) is then that of reclustering.
    figures = subprocess.run(
        [sys.executable, __file__, path, "--recluster"], check=True, stdout=subprocess.PIPE
    ).stdout
    path.with_suffix(".json").write_bytes(figures)


def recluster(path):
    holds = []

    class Watched(Database):
        @contextmanager
        def writing(self):
            start = time.process_time()
            with super().writing() as connection:
                yield connection
            holds.append(time.process_time() - start)

    Catalog(Watched(path)).recluster()
    megabytes = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
    figures = {
        "reclustering, s": time.process_time(),
        "peak memory, MB": megabytes,
        "longest write, ms": 1000 * max(holds),
    }
    print(json.dumps(figures))


def brute_force(index, queries):
    """For each query, how many fields the best forms match, and each field's similarity to its nearest centroid."""
    stored = index.connection.execute(
        sa.select(tables.wordings).order_by(tables.wordings.c.id)
    ).all()
    ids = np.array([row.id for row in stored])
    wordings = [Wording(row.label, row.options) for row in stored] + [
        wording for query in queries for wording in query
    ]
    rows, start = index.geometry.space.matrix(wordings), len(stored)
    base = rows[:start]
    owned = [
        ids.searchsorted(np.array(own.split(), int))
        for own in index.connection.scalars(sa.select(tables.forms.c.wordings))
    ]
    places, owners = np.concatenate(owned), np.repeat(range(len(owned)), list(map(len, owned)))
    centroids = ids.searchsorted(sorted(set(index.centroids(ids.tolist()).values())))
    for query in queries:
        table = (base @ rows[start : (start := start + len(query))].toarray().T).T
        # No form matches more fields than have any match in it, so most need no pairing.
        bounds = sum(
            (np.bincount(owners, row[places] > THRESHOLD - 1e-4) > 0).astype(int) for row in table
        )
        best = []
        for form in np.argsort(-bounds):
            if len(best) == TOP and bounds[form] <= best[-1]:
                break
            best = sorted(
                [*best, len(Pairing.best(table[:, owned[form]], THRESHOLD).pairs)], reverse=True
            )[:TOP]
        yield query, [count for count in best if count], table[:, centroids].max(axis=1)


def losses(index, truth):
    first, ten, matched, joined, nearest = [], [], [], [], []
    for query, best, closest in truth:
        found = [
            len(pairing.pairs)
            for _, pairing in search(index, query, threshold=THRESHOLD, limit=TOP)
        ]
        first += [found[:1] >= best[:1]] if best else []
        ten += [found[place : place + 1] >= [count] for place, count in enumerate(best)]
        matched.append((sum(found), sum(best)))
        for wording, similarity in zip(query, closest):
            if similarity >= THRESHOLD and not index.find([wording]):
                chosen = index.nearest_centroid(wording, Postings(index.connection, wording))
                vector = index.geometry.space.vector(wording)
                joined.append(chosen is not None)
                nearest.append(
                    joined[-1]
                    and cosine(vector, index.vectors([chosen])[chosen]) > similarity - 1e-4
                )
    return {
        "first result matches as many fields, %": 100 * np.mean(first),
        "each of the first ten does, %": 100 * np.mean(ten),
        "their matched fields, of brute force's, %": 100 * np.divide(*np.sum(matched, axis=0)),
        "a new field finds a cluster, %": 100 * np.mean(joined),
        "it finds the nearest, %": 100 * np.mean(nearest),
    }


def quality(path, forms):
    with Database(path).reading() as connection:
        index, queries = (
            Index.current(connection),
            [list(map(Wording.of, form.fields)) for form in forms],
        )
        distinct = connection.scalar(sa.select(sa.func.count()).select_from(tables.wordings))
        sizes = {"distinct fields": distinct, "clusters": reading.counts(connection).clusters}
        return sizes | losses(index, brute_force(index, queries))


def timings(paths, queries):
    copies = [Path(shutil.copy(path, path.with_suffix(".copy"))) for path in paths]
    desks, catalogs = (
        [FormDesk(Database(path)) for path in copies],
        [Catalog(Database(path)) for path in copies],
    )
    actions = {
        "search by form, ms": lambda n, form: desks[n].search(form),
        "search by field, ms": lambda n, form: desks[n].search(Form(fields=form.fields[-1:])),
        "insertion, ms": lambda n, form: catalogs[n].save_page(
            f"https://new{id(form)}.example/", [form]
        ),
    }
    figures = [{} for _ in paths]
    for name, act in actions.items():
        times = [[] for _ in paths]
        for form in queries:
            for n in range(len(paths)):
                if name.startswith("search"):
                    act(n, form)  # The forms that it finds are typed now, and only once.
                start = time.process_time()
                act(n, form)
                times[n].append(1000 * (time.process_time() - start))
        for own, each in zip(figures, times):
            own[name] = statistics.mean(each)
    for copy in copies:
        copy.unlink()
    return figures


def real_forms(corpus):
    for line in (corpus / "truth.jsonl").read_text(encoding="utf-8").splitlines():
        page = json.loads(line)
        forms = detect_forms(
            (corpus / "original" / page["page"]).read_text(encoding="utf-8"), page["url"]
        )
        yield from ((page["fold"], form) for form in forms if form.fields)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--recluster", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.recluster:
        return recluster(arguments.folder)
    if arguments.corpus:
        found = list(real_forms(arguments.corpus))
        forms, queries = (
            [form for fold, form in found if fold],
            [form for fold, form in found if not fold],
        )
        sizes = [len(forms)]
    else:
        web, sizes = Web(), arguments.sizes
        forms, queries = (
            [web.form() for _ in range(max(sizes))],
            [web.form() for _ in range(QUERIES)],
        )
    paths = [arguments.folder / f"{size}.sqlite3" for size in sizes]
    for path, size in zip(paths, sizes):
        build(path, forms[:size])
    del forms
    columns = [
        {
            "forms": size,
            **timed,
            **json.loads(path.with_suffix(".json").read_text()),
            **quality(path, queries),
        }
        for size, path, timed in zip(sizes, paths, timings(paths, queries))
    ]
    for name in columns[0]:
        values = [column[name] for column in columns]
        print(
            f"{name:42}",
            *(f"{value:12,.1f}" for value in values),
            f"{values[-1] / values[0]:8.2f}x",
        )
    return None


if __name__ == "__main__":
    main()
