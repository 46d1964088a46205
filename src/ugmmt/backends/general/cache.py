"""The converted model in ugmmt's cache folder, made on first use."""

import shutil
from pathlib import Path

from ugmmt.backends.general.vocabulary import Vocabulary
from ugmmt.errors import UgmmtError
from ugmmt.store import hub
from ugmmt.store.converted import converted
from ugmmt.store.files import cache_folder, file_digest, fingerprint

SUBWORDS = "spiece.model"
_BACKBONE_FILES = ("config.json", SUBWORDS, "model.safetensors")
# Raise it whenever the same backbone and adapter would be converted differently.
_VERSION = 4


def engine_folder(backbone: str, revision: str | None, adapter: Path) -> Path:
    def build(out: Path) -> None:
        from ugmmt.backends.general.conversion import convert

        folder = backbone_folder(backbone, revision)
        shutil.copyfile(folder / SUBWORDS, out / SUBWORDS)
        convert(folder, adapter, Vocabulary(out / SUBWORDS), out)

    key = fingerprint(_VERSION, backbone, revision, file_digest(adapter))
    return converted(cache_folder() / "general" / key, "general model", build)


def backbone_folder(name: str, revision: str | None) -> Path:
    try:
        return hub.files(
            name, _BACKBONE_FILES, hub.Wanted("backbone", "a T5 model", UgmmtError), revision
        )
    except UgmmtError as error:
        raise UgmmtError(
            f"The general model needs {name} (890 MB). {error} "
            "With the train extra, --model en-de and en-fr translate captions offline."
        ) from error
