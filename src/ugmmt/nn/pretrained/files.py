"""The files of one version of a Hugging Face model, in a folder or on the hub."""

import json
from pathlib import Path

from ugmmt.store.files import file_digest, fingerprint

CONFIG = "config.json"
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_CONFIG_AND_TOKENIZER_SUFFIXES = (".json", ".model", ".spm")


class Files:
    def __init__(self, name: str, revision: str | None, cached_only: bool) -> None:
        self.name, self._cached_only = name, cached_only
        self.folder = Path(name)
        self.commit: str | None = None
        """None for a folder."""
        if not self.folder.is_dir():
            # The cache keeps each commit's files in a folder of that name.
            self.folder = self._download(CONFIG, revision).parent
            self.commit = self.folder.name

    def find(self, file: str) -> Path | None:
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        if self.commit is None or self._cached_only:
            return self.folder / file if (self.folder / file).is_file() else None
        try:
            return self._download(file, self.commit)
        except LocalEntryNotFoundError:  # The network failed: the file may well exist.
            raise
        except EntryNotFoundError:
            return None

    def require(self, file: str) -> Path:
        if (path := self.find(file)) is None:
            raise FileNotFoundError(f"it has no {file}")
        return path

    def weights(self) -> list[Path]:
        """Return the files of the weights: safetensors if there are any, whole or in shards."""
        for name in _WEIGHTS:
            if whole := self.find(name):
                return [whole]
            if shards := self.find(f"{name}.index.json"):
                names = set(json.loads(shards.read_bytes())["weight_map"].values())
                return [self.require(Path(name).name) for name in sorted(names)]
        raise FileNotFoundError(f"it has no {' or '.join(_WEIGHTS)}")

    def revision(self) -> str:
        """Return the commit, or for a folder a digest that changes whenever the model does."""
        if self.commit is not None:
            return self.commit
        small = [p for p in self.folder.iterdir() if p.suffix in _CONFIG_AND_TOKENIZER_SUFFIXES]
        return fingerprint([file_digest(path) for path in sorted(small) + self.weights()])

    def _download(self, file: str, revision: str | None) -> Path:
        from huggingface_hub import hf_hub_download

        return Path(
            hf_hub_download(self.name, file, revision=revision, local_files_only=self._cached_only)
        )
