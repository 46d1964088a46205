"""`reproduce`: prepare, run the cells, score them, write the tables and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ugmmt.data.prepare import PictureSources, prepare
from ugmmt.devices import choose_device
from ugmmt.errors import UgmmtError
from ugmmt.evaluation.paper.cell import changed_settings, check_conditions, lock_path, run_cell
from ugmmt.evaluation.paper.grid import Cell, label_of
from ugmmt.evaluation.paper.report import write_report
from ugmmt.evaluation.paper.results import CellResult, read_result
from ugmmt.evaluation.paper.scoring import read_references
from ugmmt.progress import note
from ugmmt.vision.names import PAPERS_ENCODER

_DONE, _SKIPPED = "done", "skipped"


def reproduce(
    corpus: str | Path,
    out: str | Path,
    cells: Sequence[Cell],
    pictures: PictureSources,
    settings: Mapping[str, Any] | None = None,
    device: str | None = None,
) -> list[Path]:
    """Run what is left of `cells`, then report on all that `out` holds. Return the report."""
    out, waiting = Path(out), []
    choose_device(device)
    pictures = _with_papers_encoder(pictures)
    states = plan(corpus, out, cells, pictures, settings)
    for cell, state in states.items():
        if state.startswith(_SKIPPED):
            note(f"{cell.name}: {state}")
        elif state != _DONE:
            waiting.append(cell)
    if not waiting and _DONE not in states.values():
        raise UgmmtError("None of these systems can run with these pictures. See the notes above.")

    # Everything is prepared first, so that bad input is refused before hours of training.
    needs = dict.fromkeys((cell.pair, cell.fusion == "rmmt") for cell in waiting)
    folders = {need: _prepare_pair(corpus, out, *need, pictures, device) for need in needs}
    for number, cell in enumerate(waiting, 1):
        if _is_running(out, cell):
            note(f"{cell.name}: left to the process that is running it.")
            continue
        note(f"{cell.name} ({number} of {len(waiting)})")
        run_cell(folders[cell.pair, cell.fusion == "rmmt"], out, cell, settings, device)

    if not any(read_result(out, cell) for cell in states):
        return []
    with FileLock(out / "runs" / ".report.lock"):
        return write_report(corpus, out)


def plan(
    corpus: str | Path,
    out: str | Path,
    cells: Sequence[Cell],
    pictures: PictureSources,
    settings: Mapping[str, Any] | None = None,
) -> dict[Cell, str]:
    """Check the request and say what it would do with each cell. Write nothing."""
    out, pictures = Path(out), _with_papers_encoder(pictures)
    if not Path(corpus).is_dir():
        raise UgmmtError(f"There is no folder {corpus}. Give a Multi30K checkout as the corpus.")
    pictures.check()
    for pair in {cell.pair for cell in cells}:
        read_references(corpus, pair)
    states = {}
    for cell in (each.seeing(pictures.fusion_encoder) for each in cells):
        changed = changed_settings(cell, settings or {})
        if finished := read_result(out, cell):
            check_conditions(finished.folder, finished.record, {"settings": changed})
            _check_encoder(finished, pictures)
            states[cell] = _DONE
        elif obstacle := _obstacle(cell, pictures):
            states[cell] = f"{_SKIPPED}, as {obstacle}"
        else:
            states[cell] = "to resume" if (out / "runs" / cell.name).exists() else "to run"
    return states


def _with_papers_encoder(pictures: PictureSources) -> PictureSources:
    unnamed = pictures.images and not pictures.encoder
    return replace(pictures, encoder=PAPERS_ENCODER) if unnamed else pictures


def _prepare_pair(
    corpus: str | Path,
    out: str | Path,
    pair: str,
    retrieval: bool,
    pictures: PictureSources,
    device: str | None = None,
) -> Path:
    """Prepare a pair in OUT/data, with a folder for each need: pictures may be added later."""
    extra = "+retrieval" if retrieval else "+pictures" if _any(pictures) else ""
    encoder = label_of(pictures.fusion_encoder)
    folder = Path(out) / "data" / (pair + extra + f".{encoder}" * bool(encoder))
    pictures = replace(pictures, retrieval=retrieval)
    if not retrieval:
        names = pictures.feature_names if None in pictures.feature_files() else None
        pictures = replace(pictures, retrieval_features=None, feature_names=names)
    source, target = pair.split("-")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        prepare(
            corpus,
            folder,
            source=source,
            target=target,
            paper=True,
            pictures=pictures,
            device=device,
        )
    return folder


def _any(pictures: PictureSources) -> bool:
    return bool(pictures.images or pictures.features)


def _check_encoder(finished: CellResult, pictures: PictureSources) -> None:
    if finished.cell.fusion != "none" and _any(pictures):
        wanted = {"encoder": pictures.fusion_encoder}
        check_conditions(finished.folder, finished.record["data"], wanted)


def _obstacle(cell: Cell, pictures: PictureSources) -> str | None:
    if cell.fusion != "none" and not _any(pictures):
        return "it needs pictures. Add --images or --features."
    if cell.fusion == "rmmt" and not pictures.can_retrieve:
        return "RMMT retrieves by SigLIP 2 features. Add --retrieval-features, or use --images."
    return None


def _is_running(out: Path, cell: Cell) -> bool:
    try:
        with FileLock(lock_path(out, cell), blocking=False):
            return False
    except Timeout:
        return True
