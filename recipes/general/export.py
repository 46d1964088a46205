"""The trained adapters as two model folders, `general-de` and `general-fr`.

python export.py WORK OUT
"""

import shutil
import sys
from pathlib import Path

from ugmmt.backends.general.backend import ADAPTER
from ugmmt.backends.general.vocabulary import LANGUAGES
from ugmmt.store.models import write_config

BACKBONE, REVISION = "google-t5/t5-base", "a9723ea7f1b39c1eae772870f3b547bf6ef7e6c1"


def describe(folder: Path, language: str, backbone: str, revision: str) -> None:
    model = {"kind": "general", "backbone": backbone, "revision": revision}
    write_config(folder, {"info": {"source": "en", "target": language}, "model": model})


def main(work: Path, out: Path) -> None:
    for language in LANGUAGES:
        folder = out / f"general-{language}"
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(work / f"adapter.{language}.safetensors", folder / ADAPTER)
        describe(folder, language, BACKBONE, REVISION)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
