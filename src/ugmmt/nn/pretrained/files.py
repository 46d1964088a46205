"""The files of one version of a Hugging Face model, in a folder or on the hub."""

import json
from pathlib import Path

from ugmmt.errors import UgmmtError
from ugmmt.store.files import file_digest, fingerprint

CONFIG = "config.json"
_WEIGHTS = "model.safetensors"
_SHARD_LIST = "model.safetensors.index.json"
_CONVERTER = "SFconvertbot"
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
        """Return the safetensors files; none if the weights are only pickled."""
        if whole := self.find(_WEIGHTS):
            return [whole]
        if shards := self.find(_SHARD_LIST):
            names = set(json.loads(shards.read_bytes())["weight_map"].values())
            return [self.require(Path(name).name) for name in sorted(names)]
        return []

    def revision(self) -> str:
        """Return the commit, or for a folder a digest that changes whenever the model does."""
        if self.commit is not None:
            return self.commit
        small = [p for p in self.folder.iterdir() if p.suffix in _CONFIG_AND_TOKENIZER_SUFFIXES]
        return fingerprint([file_digest(path) for path in sorted(small) + self.weights()])

    def conversion(self) -> str | None:
        """Return the pull request in which the hub's own bot turned this commit into safetensors.

        transformers would also ask the bot to open one, in somebody else's repository.
        """
        from huggingface_hub import HfApi

        if self.commit is None:
            return None
        if self._cached_only:
            references = self.folder.parents[1] / "refs"
            for reference in references.glob("refs/pr/*"):
                if any((self.folder.parent / reference.read_text()).glob("*.safetensors")):
                    return reference.relative_to(references).as_posix()
            return None
        api = HfApi()
        for request in api.get_repo_discussions(
            self.name, author=_CONVERTER, discussion_type="pull_request", discussion_status="open"
        ):
            history = api.list_repo_commits(self.name, revision=request.git_reference)
            if [commit.commit_id for commit in history[1:2]] == [self.commit]:
                return request.git_reference
        return None

    def without_weights(self) -> Exception:
        if self.commit is not None and self._cached_only:
            return FileNotFoundError("its weights are not downloaded yet")
        return UgmmtError(
            f"{self.name} has no {_WEIGHTS}, and pickled weights are never read. If you trust it, "
            "load it with transformers, and give the folder that `save_pretrained` writes."
        )

    def _download(self, file: str, revision: str | None) -> Path:
        from huggingface_hub import hf_hub_download

        return Path(
            hf_hub_download(self.name, file, revision=revision, local_files_only=self._cached_only)
        )
