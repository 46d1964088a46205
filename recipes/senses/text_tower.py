"""SigLIP 2's text tower, with a cache of the texts that it has encoded."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

ENCODER = "google/siglip2-base-patch16-224"
BATCH = 16


def encode(texts: Sequence[str], cache: Path) -> np.ndarray:
    """Return [texts, width] unit vectors. A stopped run loses one batch at most."""
    cache.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(cache, timeout=60)
    database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
    known = dict(database.execute("SELECT text, vector FROM vectors"))
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    tower = TextTower() if missing else None
    for start in range(0, len(missing), BATCH):
        batch = missing[start : start + BATCH]
        rows = [(text, vector.tobytes()) for text, vector in zip(batch, tower(batch), strict=True)]
        with database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        known.update(rows)
        print(f"{start + len(batch)} of {len(missing)} texts", flush=True)
    database.close()
    return np.stack([np.frombuffer(known[text], np.float32) for text in texts])


class TextTower:
    def __init__(self, int8: bool = True) -> None:
        import torch
        from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic
        from transformers import AutoTokenizer, SiglipTextModel

        self._tokenizer: Any = AutoTokenizer.from_pretrained(ENCODER)
        self._model: Any = SiglipTextModel.from_pretrained(ENCODER).eval().requires_grad_(False)
        if int8:  # The inputs of fc2 and the head have outliers that int8 can't hold.
            layers = {
                name: per_channel_dynamic_qconfig
                for name, layer in self._model.named_modules()
                if isinstance(layer, torch.nn.Linear) and not name.endswith(("fc2", "head"))
            }
            quantize_dynamic(self._model, layers, inplace=True)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """SigLIP 2 learnt on lower case, padded to 64 tokens with no mask."""
        tokens = self._tokenizer(
            [text.lower() for text in texts],
            padding="max_length",
            max_length=64,
            truncation=True,
            return_tensors="pt",
        ).input_ids
        vectors = self._model(input_ids=tokens).pooler_output.numpy()
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
