"""Measure how well two examples teach a subject that vidas does not know.

python benchmarks/new_subjects.py SUBJECTS_DIR

Each subject in turn is taken out of the built-in vocabulary, with the topics that no other subject
of the corpus has. Two forms of every subject are typed, as in meaning.py, and the rest of that
subject's forms are classified. "Alone" types only that subject's two forms, and also counts the
other subjects' forms that wrongly get its name. Each figure is over three choices of examples.
"""

import sys
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from statistics import fmean

from meaning import CHOICES, EXAMPLES, of_each_subject, subject_pages

from vidas.forms import FormIndex

vocabulary = import_module("vidas.forms.classification.vocabulary")
read = vocabulary._read


def switch_off(name, corpus_subjects):
    document, topics = read("subjects.toml"), read("topics.toml")
    subjects = document["subjects"]
    own = subjects.pop(name)["topics"]
    shared = {topic for other in corpus_subjects - {name} for topic in subjects[other]["topics"]}
    if name == "airfare":  # Its forms would be known by their likeness to these.
        del subjects["train and bus"]
    topics = {topic: table for topic, table in topics.items() if topic not in own.keys() - shared}
    vocabulary._read = lambda file: (
        {"subjects.toml": document, "topics.toml": topics}.get(file) or read(file)
    )
    vocabulary.subject_vocabulary.cache_clear()


def answers(pages, examples):
    index = FormIndex()
    for page in examples:
        index.add(page.form, page.subject, page.roles)
    return [(page, index.classify(page.form).form_type) for page in pages if page not in examples]


def main(folder):
    pages, results = subject_pages(folder), defaultdict(lambda: defaultdict(list))
    names = {page.subject for page in pages}
    for name in sorted(names):
        switch_off(name, names)
        own = [page for page in pages if page.subject == name]
        for choice in range(CHOICES):
            examples = of_each_subject(pages, choice * EXAMPLES, EXAMPLES)
            found = [("taught", type) for _, type in answers(own, examples)]
            for page, type in answers(pages, [page for page in examples if page in own]):
                found.append(("alone" if page in own else "wrongly", type))
            for column, type in found:
                results[name][column].append(type == name)
    columns = "taught", "alone", "wrongly"
    results["all"] = {c: [hit for row in results.values() for hit in row[c]] for c in columns}
    print(f"{'':12}", *(f"{column:>8}" for column in columns))
    for name, row in results.items():
        print(f"{name:12}", *(f"{fmean(row[column]):8.1%}" for column in columns))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
