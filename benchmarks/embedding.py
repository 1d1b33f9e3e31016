"""Compare the default method of forms with a sentence embedding, alone and as VIDAS_FORM_MODEL.

python benchmarks/embedding.py SUBJECTS_DIR [MODEL]

The figures are those of meaning.py, on its corpus and on the forms in written_forms/. "Alone" is
the nearest neighbour by the model, with a form as the centred mean of its texts' vectors.
"""

import json
import random
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path
from statistics import fmean

import meaning
import numpy as np
from click.testing import CliRunner

from vidas.cli.forms import forms
from vidas.forms import FormIndex
from vidas.forms.classification.embedding import Encoder

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def write_corpus(source, folder):
    """Write pages and labels as the corpus has them. No field's name says anything."""
    chance, records = random.Random(1), []
    (folder / "pages").mkdir(parents=True)
    for number, block in enumerate(source.read_text(encoding="utf-8").split("\n\n")[1:]):
        first, *lines = block.splitlines()
        subject, heading, button = map(str.strip, first.split("|"))
        has_date_inputs, html, fields = chance.random() < 0.35, "", []
        for index, line in enumerate(lines):
            label, _, rest = line.partition(" > ")
            role, _, options = rest.partition(" = ")
            is_date = has_date_inputs and role.endswith("date")
            kind = "checkbox" if options == "[ ]" else "date" if is_date else "text"
            control = f"<input name=f{index} type={kind}>"
            if options and kind != "checkbox":
                listed = "".join(f"<option>{option}" for option in options.split(", "))
                control = f"<select name=f{index}>{listed}</select>"
            html += f"<p><label>{label} {control}</label></p>"
            fields.append({"role": role, "positions": [index]})
        page = f"<meta charset=utf-8><h2>{heading}</h2><form>{html}<button>{button}</button></form>"
        (folder / f"pages/{number}.html").write_text(page, encoding="utf-8")
        records.append({"page": f"pages/{number}.html", "subject": subject, "fields": fields})
    chance.shuffle(records)
    (folder / "forms.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
    return folder


def with_vidas(corpus, model):
    def command(folder, *words):  # In this process, so that the model is loaded once.
        runner = CliRunner(env={"VIDAS_DIR": folder, "VIDAS_FORM_MODEL": model})
        with chdir(folder):
            return json.loads(runner.invoke(forms, [*map(str, words), "--json"]).stdout)

    meaning.command, meaning.FormIndex = command, partial(FormIndex, model=model)
    return meaning.score(corpus)


def alone(corpus, encoder):
    pages, fields, means = meaning.subject_pages(corpus), [], []
    for page in pages:
        form = page.form
        texts = [" ".join([field.label or field.name, *field.values[:3]]) for field in form.fields]
        vectors = encoder.encode([*texts, *filter(None, (form.heading, *form.submit_labels))])
        fields.append([(page.role(f), v) for f, v in zip(form.fields, vectors) if page.role(f)])
        means.append(vectors.mean(axis=0))
    centred = np.array(means) - np.mean(means, axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    nearest = np.argsort(-centred @ centred.T)[:, 1:]
    subjects, roles = [], []
    for choice in range(meaning.CHOICES):
        chosen = meaning.of_each_subject(pages, choice * meaning.EXAMPLES, meaning.EXAMPLES)
        examples = [pages.index(page) for page in chosen]
        known, vectors = zip(*(field for index in examples for field in fields[index]))
        for index in set(range(len(pages))) - set(examples):
            best = next(other for other in nearest[index] if other in examples)
            subjects.append(pages[best].subject == pages[index].subject)
            roles += [known[np.argmax(vectors @ v)] == r for r, v in fields[index] if r in known]
    found = [
        pages[other].subject == page.subject
        for page in meaning.of_each_subject(pages, 0, meaning.QUERIES)
        for other in nearest[pages.index(page)][: meaning.FIRST]
    ]
    return {"subject": fmean(subjects), "roles": fmean(roles), "search": fmean(found)}


def main(subjects, model=MODEL):
    encoder = Encoder(model)
    with tempfile.TemporaryDirectory() as scratch:
        sources = sorted(Path(__file__).with_name("written_forms").glob("*.txt"))
        written = [write_corpus(source, Path(scratch, source.stem)) for source in sources]
        for corpus in Path(subjects).resolve(), *written:
            rows = {
                "default": with_vidas(corpus, None),
                "alone": alone(corpus, encoder),
                "both": with_vidas(corpus, model),
            }
            for name, figures in rows.items():
                print(f"{corpus.name:16}{name:8}", *(f"{k} {v:.0%}" for k, v in figures.items()))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
