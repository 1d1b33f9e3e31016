"""Turns short texts into vectors with a sentence-transformers model of the BERT family.

The model runs in NumPy, so PyTorch is not needed. Labels are so short that this is quick enough.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vidas.errors import VidasError

Matrix = NDArray[np.float32]

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_MAX_CHARACTERS, _MAX_TOKENS, _BATCH = 200, 32, 128


class Encoder:
    """A model from a folder, or from the Hugging Face hub by its name, which downloads it once."""

    def __init__(self, model: str) -> None:
        try:
            from huggingface_hub import snapshot_download
            from safetensors.numpy import load_file
            from tokenizers import Tokenizer
        except ImportError as error:
            raise VidasError(
                f"A model for forms needs {error.name}. Install vidas with its extra `embeddings`."
            ) from None
        try:
            folder = Path(model).expanduser()
            if not folder.is_dir():
                folder = Path(snapshot_download(model, allow_patterns=list(_FILES)))
            config, tokenizer, self.file = (folder / name for name in _FILES)
            settings = json.loads(config.read_text(encoding="utf-8"))
            if settings["model_type"] != "bert":
                raise ValueError(f"its type is {settings['model_type']!r}")
            self._layers: int = settings["num_hidden_layers"]
            self._heads: int = settings["num_attention_heads"]
            # Some tokenizers pad each text to a fixed length.
            unpadded = json.loads(tokenizer.read_text(encoding="utf-8")) | {"padding": None}
            self._tokenizer = Tokenizer.from_str(json.dumps(unpadded)).compile()
            self._weights: dict[str, Matrix] = load_file(self.file)
            self.encode(["test"])
        except Exception as error:  # The three libraries' errors have no base in common.
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
            raise VidasError(
                f"Cannot load the model {model!r} ({cause}). Give the name or the folder of a "
                f"sentence-transformers model of the type bert, with {', '.join(_FILES)}."
            ) from None

    def encode(self, texts: Sequence[str]) -> Matrix:
        """Return a vector of length 1 for each of one or more texts."""
        by_length: defaultdict[int, dict[int, list[int]]] = defaultdict(dict)
        for index, text in enumerate(texts):
            printable = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
            tokens = self._tokenizer.encode(printable).ids[:_MAX_TOKENS]
            by_length[len(tokens)][index] = tokens
        vectors: dict[int, Matrix] = {}
        for group in by_length.values():  # Texts of one length need no padding.
            indices, rows = list(group), np.array(list(group.values()))
            for start in range(0, len(rows), _BATCH):
                means = self._run(rows[start : start + _BATCH]).mean(axis=1)
                vectors.update(zip(indices[start:], means, strict=False))
        matrix = np.array([vectors[index] for index in range(len(texts))], np.float32)
        return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True))

    def _run(self, tokens: NDArray[np.int64]) -> Matrix:
        """Return the last layer's state of each token of each text (Devlin et al., 2019)."""
        state = self._weights["embeddings.word_embeddings.weight"][tokens]
        state = state + self._weights["embeddings.position_embeddings.weight"][: tokens.shape[1]]
        state = state + self._weights["embeddings.token_type_embeddings.weight"][0]
        state = self._normalize(state, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._attend(state, f"{layer}.attention.self")
            state = state + self._linear(attended, f"{layer}.attention.output.dense")
            state = self._normalize(state, f"{layer}.attention.output")
            inner = _gelu(self._linear(state, f"{layer}.intermediate.dense"))
            state = state + self._linear(inner, f"{layer}.output.dense")
            state = self._normalize(state, f"{layer}.output")
        return state

    def _attend(self, state: Matrix, name: str) -> Matrix:
        by_head = (*state.shape[:2], self._heads, -1)
        query, key, value = (
            self._linear(state, f"{name}.{part}").reshape(by_head).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        shares /= shares.sum(axis=-1, keepdims=True)
        return np.asarray((shares @ value).swapaxes(1, 2).reshape(state.shape))

    def _linear(self, state: Matrix, name: str) -> Matrix:
        rows = state.reshape(-1, state.shape[-1]) @ self._weights[f"{name}.weight"].T
        return (rows + self._weights[f"{name}.bias"]).reshape(*state.shape[:-1], -1)

    def _normalize(self, state: Matrix, name: str) -> Matrix:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        centred = state - state.mean(axis=-1, keepdims=True)
        return np.asarray(
            centred / np.sqrt(state.var(axis=-1, keepdims=True) + 1e-12) * scale + shift
        )


def _gelu(values: Matrix) -> Matrix:
    return np.asarray(values / 2 * (1 + np.tanh(0.7978846 * values * (1 + 0.044715 * values**2))))
