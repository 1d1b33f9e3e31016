"""Measure how form search and reclustering scale, and what pruning loses against brute force.

python benchmarks/form_search.py FOLDER [--sizes 10000 100000] [--corpus FOLDER]
                                        [--postgresql URL URL]

The stores are built in FOLDER and used again if they are there. Times are CPU time, with the
stores taking turns. With --corpus, the losses are measured on that corpus's real forms instead,
each site's against the other folds'. With --postgresql, the stores are also copied into these empty
databases, one for each size, and timed there by the clock. The losses are those of a search by
spelling alone.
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
from made_up_forms import EVERYDAY, Web

from vidas.forms import Form, FormIndex, detect_forms
from vidas.forms.similarity import THRESHOLD, FieldText, Matching, cosine
from vidas.services.forms.importing import written_form
from vidas.services.forms.service import FormService
from vidas.store import schema as tables
from vidas.store.copying import copy_store
from vidas.store.database import Database, system_time
from vidas.store.forms import reading, types
from vidas.store.forms.clusters import Clusters
from vidas.store.forms.index import (
    MAX_POSTINGS,
    POSTING,
    FieldIndex,
    PostingLists,
    posting_keys,
    text_row,
)
from vidas.store.forms.meanings import add_meanings, pack_meanings
from vidas.store.forms.reclustering import Reclustering
from vidas.store.forms.rows import batches
from vidas.store.forms.saving import save_page
from vidas.store.forms.search import Query, search

QUERIES, TOP = 200, 10


def fill(connection, forms):
    """The rows that saving each form would give, but for pages and clusters, many times as fast.

    To save classifying them all, only the everyday labels have meanings.
    """
    known = {}
    for labels in EVERYDAY:
        form = written_form(labels)
        known |= zip(labels, FormIndex().classify(form).meanings_of(form))
    meaning_ids = dict(zip(known, add_meanings(connection, list(known.values()))))
    ids, lists, first_id = {}, {}, len(known) + 1
    times = {
        "first_seen": system_time(),
        "last_seen": system_time(),
        "types_version": types.UNCLASSIFIED,
    }
    for batch in batches(enumerate(forms, 1)):
        rows = {tables.field_texts: [], tables.forms: [], tables.fields: []}
        for id, form in batch:
            own = [FieldText.of(field) for field in form.fields]
            for number, (field, text) in enumerate(zip(form.fields, own), 1):
                if text not in ids:
                    ids[text] = len(ids) + first_id
                    rows[tables.field_texts].append({"id": ids[text], **text_row(text)})
                    for key, weight in posting_keys(text).items():
                        lists.setdefault(key, []).append((ids[text], weight))
                shown = {"kind": field.kind, "name": field.name, "label": field.label}
                shown["meaning_id"] = meaning_ids.get(field.label)
                rows[tables.fields].append(
                    {"form_id": id, "number": number, "text_id": ids[text], **shown}
                )
            meanings = [known.get(field.label) for field in form.fields]
            content = {
                "meanings": pack_meanings(meanings),
                "subject": "airfare" if "origin" in meanings else None,
                "data": msgspec.json.encode(form).decode(),
                "text_ids": " ".join(str(ids[w]) for w in own),
            }
            rows[tables.forms].append(
                {"id": id, "site": f"site{id}.example", "digest": "", **content, **times}
            )
        for table, each in rows.items():
            connection.execute(table.insert(), each)
    packed = (
        (key, np.array(each[:MAX_POSTINGS], POSTING).tobytes()) for key, each in lists.items()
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

    Reclustering(Watched(path)).run()
    megabytes = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
    figures = {
        "reclustering, s": time.process_time(),
        "peak memory, MB": megabytes,
        "longest write, ms": 1000 * max(holds),
    }
    print(json.dumps(figures))


def brute_force(index, queries):
    """Yield each query, its best forms' numbers of matches, and its fields' nearest centroids.

    A nearest centroid is given by its similarity.
    """
    stored = index.connection.execute(
        sa.select(tables.field_texts).order_by(tables.field_texts.c.id)
    ).all()
    ids = np.array([row.id for row in stored])
    texts = [FieldText(row.label, row.options) for row in stored] + [
        text for query in queries for text in query
    ]
    rows, start = index.parameters.space.matrix(texts), len(stored)
    base = rows[:start]
    owned = [
        ids.searchsorted(np.array(own.split(), int))
        for own in index.connection.scalars(sa.select(tables.forms.c.text_ids))
    ]
    places, owners = np.concatenate(owned), np.repeat(range(len(owned)), list(map(len, owned)))
    centroids = ids.searchsorted(sorted(set(index.centroids(ids.tolist()).values())))
    for query in queries:
        table = (base @ rows[start : start + len(query)].toarray().T).T
        start += len(query)
        # No form matches more fields than have any match in it, so most need no matching.
        bounds = sum(
            (np.bincount(owners, row[places] > THRESHOLD - 1e-4) > 0).astype(int) for row in table
        )
        best = []
        for form in np.argsort(-bounds):
            if len(best) == TOP and bounds[form] <= best[-1]:
                break
            best = sorted(
                [*best, len(Matching.best(table[:, owned[form]], THRESHOLD).pairs)], reverse=True
            )[:TOP]
        yield query, [count for count in best if count], table[:, centroids].max(axis=1)


def losses(index, truth):
    first, ten, matched, joined, nearest = [], [], [], [], []
    for query, best, closest in truth:
        found = [
            len(matching.pairs)
            for matching in search(
                index, Query.by_spelling(query), threshold=THRESHOLD, limit=TOP
            ).values()
        ]
        first += [found[:1] >= best[:1]] if best else []
        ten += [found[place : place + 1] >= [count] for place, count in enumerate(best)]
        matched.append((sum(found), sum(best)))
        for text, similarity in zip(query, closest):
            if similarity >= THRESHOLD and not index.find([text]):
                chosen = index.nearest_centroid(PostingLists(index.connection, text))
                vector = index.parameters.space.vector(text)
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
        index = FieldIndex.current(connection)
        queries = [list(map(FieldText.of, form.fields)) for form in forms]
        distinct = connection.scalar(sa.select(sa.func.count()).select_from(tables.field_texts))
        sizes = {
            "distinct fields": distinct,
            "clusters": reading.counts(connection, Clusters(by_meaning=False)).clusters,
        }
        return sizes | losses(index, brute_force(index, queries))


def timings(databases, queries, clock):
    services = [FormService(database) for database in databases]
    actions = {
        "search by form, ms": lambda n, form: services[n].search(form),
        "search by field, ms": lambda n, form: services[n].search(Form(fields=form.fields[-1:])),
        "insertion, ms": lambda n, form: save_page(
            databases[n], f"https://new{id(form)}.example/", [form]
        ),
    }
    figures = [{} for _ in databases]
    for name, act in actions.items():
        times = [[] for _ in databases]
        for form in queries:
            for n in range(len(databases)):
                if name.startswith("search"):
                    act(n, form)  # The forms that it finds are typed now, and only once.
                start = clock()
                act(n, form)
                times[n].append(1000 * (clock() - start))
        for own, each in zip(figures, times):
            own[name] = statistics.mean(each)
    return figures


def sqlite_timings(paths, queries):
    copies = [Path(shutil.copy(path, path.with_suffix(".copy"))) for path in paths]
    figures = timings([Database(path) for path in copies], queries, time.process_time)
    for copy in copies:
        copy.unlink()
    return figures


def postgresql_timings(paths, urls, queries):
    databases = [Database(url) for url in urls]
    for path, database in zip(paths, databases, strict=True):
        copy_store(Database(path), database)
        with database.writing() as connection:
            connection.execute(sa.text("ANALYZE"))
    figures = timings(databases, queries, time.perf_counter)
    return [{f"PostgreSQL: {name}": value for name, value in own.items()} for own in figures]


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
    parser.add_argument("--postgresql", nargs="+", metavar="URL")
    parser.add_argument("--queries", type=int, default=QUERIES)
    parser.add_argument("--recluster", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.recluster:
        return recluster(arguments.folder)
    if arguments.corpus:
        found = list(real_forms(arguments.corpus))
        forms = [form for fold, form in found if fold]
        queries = [form for fold, form in found if not fold]
        sizes = [len(forms)]
    else:
        web, sizes = Web(), arguments.sizes
        forms = [web.form() for _ in range(max(sizes))]
        queries = [web.form() for _ in range(arguments.queries)]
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
        for size, path, timed in zip(sizes, paths, sqlite_timings(paths, queries))
    ]
    if arguments.postgresql:
        for column, timed in zip(columns, postgresql_timings(paths, arguments.postgresql, queries)):
            column |= timed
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
