"""A sentence embedding finds the subjects of forms whose words the vocabulary lacks."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from scrapy.settings import Settings

from tests.forms.test_classification import COMMON
from tests.forms.test_subjects import read, search
from tests.stored_forms.pages import form, save
from vidas import VidasError
from vidas.forms import FormIndex
from vidas.forms.classification.embedding import Encoder
from vidas.services.forms.service import FormService
from vidas.store.database import Database

#: The words that the test's model takes for one another.
SYNONYMS = {
    "qwxz": ("author", "writer"),
    "vbnk": ("publisher", "imprint"),
    "zrtp": ("isbn", "issn"),
}
WIDTH = 32


@pytest.fixture
def model(tmp_path, monkeypatch):
    """The folder of a real, tiny BERT with random weights."""
    monkeypatch.setattr("vidas.forms.classification.topic_hints.user_cache_path", tmp_path.joinpath)
    chance = np.random.default_rng(0)
    meanings = chance.normal(size=(len(SYNONYMS) + 1, WIDTH))
    groups = [("[UNK]",), *((word, *others) for word, others in SYNONYMS.items())]
    rows = {
        word: meaning for group, meaning in zip(groups, meanings, strict=True) for word in group
    }
    weights = {"embeddings.word_embeddings.weight": np.array(list(rows.values()))}
    for name in "position", "token_type":
        weights[f"embeddings.{name}_embeddings.weight"] = chance.normal(0, 0.1, (32, WIDTH))
    layer = "encoder.layer.0"
    for name in (
        *(f"{layer}.attention.self.{part}" for part in ("query", "key", "value")),
        *(f"{layer}.{part}.dense" for part in ("attention.output", "intermediate", "output")),
    ):
        weights[f"{name}.weight"] = chance.normal(0, 0.05, (WIDTH, WIDTH))
        weights[f"{name}.bias"] = np.zeros(WIDTH)
    for name in "embeddings", f"{layer}.attention.output", f"{layer}.output":
        weights[f"{name}.LayerNorm.weight"] = np.ones(WIDTH)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(WIDTH)
    words = {"type": "WordLevel", "vocab": dict(zip(rows, range(99), strict=False))}
    files = {
        "config.json": {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2},
        "tokenizer.json": {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "Whitespace"},
            "model": words | {"unk_token": "[UNK]"},
        },
    }
    (folder := tmp_path / "model").mkdir()
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return str(folder)


def test_a_text_has_one_vector_whatever_is_encoded_with_it(model):
    encoder, texts = Encoder(model), ["author", "isbn author vbnk", "qwxz", "\ud800 x"] * 100
    together = encoder.encode(texts)
    assert np.allclose(together[-4:], [encoder.encode([text])[0] for text in texts[:4]], atol=1e-5)
    assert together[0] @ together[2] > 0.99 > together[0] @ together[1]


def test_unknown_words_get_roles_and_common_forms_stay_as_they_were(model):
    index, books = FormIndex(model=model), search("Qwxz", "Vbnk", "Zrtp")
    assert read(books) == (None, [None] * 3)
    assert read(books, index) == ("books", ["author", "publisher", "ISBN"])
    for common in COMMON.values():
        assert index.classify(common) == FormIndex().classify(common)


def test_the_setting_has_the_stored_forms_classified_again(model, tmp_path):
    database = Database(tmp_path / "store.db")
    save(FormService(database), form("Qwxz", "Vbnk", "Zrtp").replace("Send", "Search"))
    assert FormService(database).forms(subject="books").total == 0
    with_model = FormService(database, Settings({"VIDAS_FORM_MODEL": model}))
    assert with_model.forms(subject="books").total == 1


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(VidasError, match=r"Cannot load the model .*config\.json"):
        FormIndex(model=str(tmp_path))
