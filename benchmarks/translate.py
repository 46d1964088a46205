"""Sentences a second on Test2016 with beam 5: ugmmt against peers that have the same weights."""

import argparse
import os
import tempfile
import time
from itertools import product
from pathlib import Path
from typing import Any

from harness import CORES, UGMMT, Contender, multi30k_lines, run_command, summarise, write_report

BEAM = 5
MAX_TOKENS = 128
SENTENCES_TO_TUNE_ON = 400
PHOTOS = 48


class Engine:
    """Text in, text out. `options` are the batch sizes and thread counts to choose among."""

    options: tuple[Any, ...] = (None,)
    option: Any = None

    def translate(self, texts: list[str]) -> list[str]:
        raise NotImplementedError

    def timed(self, texts: list[str]) -> tuple[float, list[str]]:
        started = time.perf_counter()
        translations = self.translate(texts)
        return len(texts) / (time.perf_counter() - started), translations

    def choose(self, option: Any) -> None:
        self.option = option

    def tune(self, texts: list[str]) -> Any:
        rates = {}
        for option in self.options:
            self.choose(option)
            self.translate(texts[:16])
            rates[option] = self.timed(texts)[0]
        self.choose(max(rates, key=rates.get))
        return self.option


class Ours(Engine):
    """The whole product: protected spans, every word's uncertainty, and confidence."""

    def __init__(self, model: str) -> None:
        from ugmmt import Translator

        self._translator = Translator.load(model, device="cpu")

    def translate(self, texts: list[str]) -> list[str]:
        return [record.translation for record in self._translator.translate(texts, beam=BEAM)]

    def photos_a_second(self, photos: list[Path]) -> float:
        texts = ["A dog."] * len(photos)
        self._translator.translate(texts[:1], photos[:1])
        started = time.perf_counter()
        records = self._translator.translate(texts[1:], photos[1:])
        if errors := [record.error for record in records if record.error]:
            raise SystemExit(errors[0])
        return len(records) / (time.perf_counter() - started)


class Export:
    def __init__(self, model: str, folder: Path) -> None:
        from peers import save_for_ctranslate2

        from ugmmt import Translator

        ours = Translator.load(model, device="cpu").backend.model
        if not ours.architecture.pre_norm:
            raise SystemExit("The peers are built for pre-norm models, such as the bundled ones.")
        save_for_ctranslate2(ours, folder)
        ours.tokenizer.save(folder)
        self._length_penalty = ours.info.length_penalty

    def length_penalty(self) -> float:
        return self._length_penalty


class Peer(Engine):
    def __init__(self, folder: Path) -> None:
        from ugmmt.text.subwords.vocabulary import Subwords

        self._subwords = Subwords.load(folder)

    def search(self, sources: list[list[int]]) -> list[list[int]]:
        raise NotImplementedError

    def translate(self, texts: list[str]) -> list[str]:
        targets = self.search(self._subwords.encode_sources(texts))
        return [" ".join(word for word, _ in self._subwords.words(target)) for target in targets]


class CTranslate2(Peer):
    options = tuple(product(sorted({(CORES, 1), (1, CORES)}), (16, 32, 64, 128)))

    def __init__(self, folder: Path, precision: str, length_penalty: float) -> None:
        super().__init__(folder)
        self._folder, self._precision, self._length_penalty = folder, precision, length_penalty

    def choose(self, option: Any) -> None:
        import ctranslate2

        (workers, threads), self._batch = self.option = option
        self._translator = ctranslate2.Translator(
            str(self._folder),
            compute_type=self._precision,
            inter_threads=workers,
            intra_threads=threads,
        )

    def search(self, sources: list[list[int]]) -> list[list[int]]:
        results = self._translator.translate_batch(
            [list(map(str, source)) for source in sources],
            beam_size=BEAM,
            length_penalty=self._length_penalty,
            max_batch_size=self._batch,
            max_decoding_length=MAX_TOKENS,
        )
        return [list(map(int, result.hypotheses[0])) for result in results]


class Generate(Peer):
    options = (32, 64, 128)

    def __init__(self, folder: Path, model: str) -> None:
        from peers import as_transformers

        from ugmmt import Translator

        super().__init__(folder)
        ours = Translator.load(model, device="cpu").backend.model
        self._model, self._length_penalty = as_transformers(ours), ours.info.length_penalty

    def search(self, sources: list[list[int]]) -> list[list[int]]:
        import torch

        order = sorted(range(len(sources)), key=lambda row: len(sources[row]))
        targets = {}
        for start in range(0, len(order), self.option):
            rows = order[start : start + self.option]
            tokens = torch.nn.utils.rnn.pad_sequence(
                [torch.tensor(sources[row]) for row in rows], True, self._subwords.pad
            )
            with torch.inference_mode():
                found = self._model.generate(
                    tokens,
                    attention_mask=tokens != self._subwords.pad,
                    num_beams=BEAM,
                    length_penalty=self._length_penalty,
                    early_stopping=True,
                    max_length=MAX_TOKENS,
                )
            for row, target in zip(rows, found.tolist(), strict=True):
                targets[row] = target[1 : target.index(self._subwords.end)]
        return [targets[row] for row in range(len(sources))]


def race(model: str, data: Path, folder: Path, rounds: int) -> dict[str, Any]:
    texts = multi30k_lines(data, "test_2016_flickr", "en")
    export = Contender(Export, model, folder)
    penalty = export.call("length_penalty")
    export.close()
    contenders = {
        "ugmmt": Contender(Ours, model),
        "ctranslate2_float32": Contender(CTranslate2, folder, "float32", penalty),
        "ctranslate2_int8": Contender(CTranslate2, folder, "int8", penalty),
        "transformers_generate": Contender(Generate, folder, model),
    }
    tuning = multi30k_lines(data, "val", "en")[:SENTENCES_TO_TUNE_ON]
    chosen = {name: contender.call("tune", tuning) for name, contender in contenders.items()}
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    written = {}
    for _, (name, contender) in product(range(rounds), contenders.items()):
        rate, written[name] = contender.call("timed", texts)
        rates[name].append(rate)

    report = summarise("sentences_per_second", rates)
    medians = report["sentences_per_second"]
    report |= {
        "ugmmt_over_peer": {name: round(medians["ugmmt"] / medians[name], 2) for name in medians},
        "sentences": len(texts),
        "same_as_ugmmt": {
            name: sum(map(str.__eq__, lines, written["ugmmt"])) for name, lines in written.items()
        },
        "peak_memory_mb": {name: each.peak_bytes >> 20 for name, each in contenders.items()},
        "best_threads_and_batch": chosen,
    }
    photos = sorted((data / "images").iterdir())[: PHOTOS + 1]
    report["photos_per_second"] = round(contenders["ugmmt"].call("photos_a_second", photos), 1)
    for contender in contenders.values():
        contender.close()
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--skip-pretrained", action="store_true", help="leave t5-small out")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["UGMMT_CACHE"] = folder
        report = race(arguments.model, arguments.data, Path(folder), arguments.rounds)
    first = (*UGMMT, "translate", "A dog runs.", "--model", arguments.model, "--device", "cpu")
    report["seconds_to_first_translation"] = round(
        sorted(run_command(*first)[0] for _ in "123")[1], 2
    )
    if not arguments.skip_pretrained:
        from pretrained import compare

        report["t5_small"] = compare(
            multi30k_lines(arguments.data, "test_2016_flickr", "en"), CORES
        )
    write_report(arguments.output, report)


if __name__ == "__main__":
    main()
