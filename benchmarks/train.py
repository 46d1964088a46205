"""Target tokens a second on Multi30K en-de: `ugmmt train` against a Marian model of equal size."""

import argparse
import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle
from pathlib import Path
from typing import Any

import numpy as np
import torch
from harness import CORES, UGMMT, Contender, run_command, summarise, write_report

from ugmmt.data.prepared import PreparedData
from ugmmt.devices import has_fast_bfloat16
from ugmmt.nn.batch import IGNORED
from ugmmt.nn.batching import by_size
from ugmmt.text.subwords.vocabulary import Subwords
from ugmmt.training.allocator import keep_freed_memory
from ugmmt.training.settings import Settings

FLOP_A_TOKEN = 15e6
CROSS_ENTROPY_ALONE = ("evidence_terms=false", "uncertainty_term=false", "increase_term=false")
# Half an epoch on a CPU, with a whole epoch's validation. A GPU's first epoch compiles.
LENGTH = {"cpu": "max_updates=15", "cuda": "epochs=12"}
PEER_BATCH_TOKENS = {"cpu": (1024, 2048, 4096), "cuda": (16384,)}
PEER_SECONDS = {"cpu": 12, "cuda": 2}
TARGET_BLEU = 35


class Marian:
    """Text-only, with plain cross-entropy and no validation, on batches of like length."""

    def __init__(self, prepared: Path, device: str, bfloat16: bool, threads: int) -> None:
        from transformers import MarianConfig, MarianMTModel

        torch.set_num_threads(threads)
        keep_freed_memory()
        self._device, self._bfloat16, self._paper = device, bfloat16, Settings()
        data, subwords = PreparedData.open(prepared), Subwords.load(prepared)
        texts = data.split("train").texts
        self._sources = subwords.encode_sources(texts[data.source])
        self._targets = subwords.encode_targets(texts[data.target])
        sizes = {
            f"{side}_{size}": value
            for side in ("encoder", "decoder")
            for size, value in (("layers", 4), ("attention_heads", 4), ("ffn_dim", 256))
        }
        config = MarianConfig(
            vocab_size=subwords.size,
            d_model=128,
            dropout=self._paper.dropout,
            activation_function="relu",
            scale_embedding=True,
            pad_token_id=subwords.pad,
            eos_token_id=subwords.end,
            decoder_start_token_id=subwords.start(data.target),
            # Its faster choice in each case.
            attn_implementation="eager" if bfloat16 and device == "cpu" else "sdpa",
            **sizes,
        )
        self._model = MarianMTModel(config).to(device).train()
        self._optimiser = torch.optim.Adam(self._model.parameters(), 1e-4, (0.9, 0.98), fused=True)

    def rate(self, batch_tokens: int, seconds: float) -> float:
        sizes = np.maximum(*([len(row) for row in side] for side in (self._sources, self._targets)))
        groups = by_size(sizes, batch_tokens)
        batches = [
            self._batch(groups[n]) for n in np.random.default_rng(0).permutation(len(groups))
        ]
        tokens, started = 0, time.perf_counter()
        for number, (source, labels, size) in enumerate(cycle(batches), 1):
            with torch.autocast(self._device, torch.bfloat16, enabled=self._bfloat16):
                logits = self._model(
                    source,
                    attention_mask=source != Subwords.pad,
                    decoder_input_ids=self._model.prepare_decoder_input_ids_from_labels(labels),
                    use_cache=False,
                ).logits
                loss = torch.nn.functional.cross_entropy(
                    logits.flatten(0, 1), labels.flatten(), label_smoothing=0.1
                )
            loss.backward()
            if number % (self._paper.update_tokens // batch_tokens) == 0:
                torch.nn.utils.clip_grad_norm_(self._model.parameters(), self._paper.clip_norm)
                self._optimiser.step()
                self._optimiser.zero_grad()
            tokens += size
            if time.perf_counter() - started > seconds:
                break
        loss.item()
        return tokens / (time.perf_counter() - started)

    def _batch(self, rows: np.ndarray) -> tuple[torch.Tensor, torch.Tensor, int]:
        source, labels = (
            torch.nn.utils.rnn.pad_sequence([torch.tensor(side[row]) for row in rows], True, pad)
            for side, pad in ((self._sources, Subwords.pad), (self._targets, IGNORED))
        )
        return source.to(self._device), labels.to(self._device), int((labels >= 0).sum())


class Marians:
    """Processes that share the cores. They exchange no gradients, which favours them."""

    def __init__(self, prepared: Path, device: str, bfloat16: bool, processes: int) -> None:
        arguments = prepared, device, bfloat16, CORES // processes
        self.members = [Contender(Marian, *arguments) for _ in range(processes)]
        sizes, seconds = PEER_BATCH_TOKENS[device], PEER_SECONDS[device] / 4
        self.rate(sizes[0], seconds)
        self.batch_tokens = max(sizes, key=lambda size: self.rate(size, seconds))

    def rate(self, batch_tokens: int, seconds: float) -> float:
        with ThreadPoolExecutor(len(self.members)) as pool:
            return sum(pool.map(lambda m: m.call("rate", batch_tokens, seconds), self.members))


def matrix_product_limit(device: str, dtype: torch.dtype) -> float:
    """Return the tokens a second if training were only large matrix products."""
    size, repeats = (8192, 20) if device == "cuda" else (1024, 40)
    matrix = torch.randn(size, size, device=device).to(dtype)
    (matrix @ matrix).sum().item()
    started = time.perf_counter()
    for _ in range(repeats):
        product = matrix @ matrix
    product[0, 0].item()
    return repeats * 2 * size**3 / (time.perf_counter() - started) / FLOP_A_TOKEN


def train(data: Path, run: Path, device: str, preset: str, *settings: str) -> tuple[float, int]:
    assignments = [part for setting in settings for part in ("--set", setting)]
    options = ("--out", run, "--preset", preset, "--device", device, *assignments)
    return run_command(*UGMMT, "train", data, *options)


def our_rate(run: Path) -> float:
    """Read the run's own log, which counts batching and validation but not start-up."""
    first, *rest = map(json.loads, (run / "log.jsonl").read_text().splitlines())
    if not rest:
        return first["tokens"] / first["seconds"]
    return sum(line["tokens"] for line in rest) / (rest[-1]["seconds"] - first["seconds"])


def race(prepared: Path, folder: Path, device: str, rounds: int) -> dict[str, Any]:
    fast = has_fast_bfloat16(torch.device(device))
    peers = {
        f"marian_{precision}" + f"_{processes}_processes" * (processes > 1): Marians(
            prepared, device, precision == "bfloat16", processes
        )
        for precision in ("float32", "bfloat16")[: 1 + fast]
        for processes in sorted({1, CORES if device == "cpu" else 1})
    }
    ours = {"ugmmt": (), "ugmmt_cross_entropy": CROSS_ENTROPY_ALONE}
    rates: dict[str, list[float]] = {name: [] for name in (*ours, *peers, "matrix_product_limit")}
    memory = dict.fromkeys(ours, 0)
    for number in range(rounds):
        for name, settings in ours.items():
            run = folder / f"{name}-{number}"
            _, peak = train(prepared, run, device, "paper", LENGTH[device], *settings)
            memory[name] = max(memory[name], peak)
            rates[name].append(our_rate(run))
        for name, peer in peers.items():
            rates[name].append(peer.rate(peer.batch_tokens, PEER_SECONDS[device]))
        limit = matrix_product_limit(device, torch.bfloat16 if fast else torch.float32)
        rates["matrix_product_limit"].append(limit)
    for name, peer in peers.items():
        memory[name] = sum(member.peak_bytes for member in peer.members)
        for member in peer.members:
            member.close()

    report = summarise("tokens_per_second", rates)
    medians = report["tokens_per_second"]
    return report | {
        "ugmmt_over_peer": {name: round(medians["ugmmt"] / medians[name], 2) for name in medians},
        "uncertainty_loss_cost": round(medians["ugmmt_cross_entropy"] / medians["ugmmt"] - 1, 3),
        "peak_memory_mb": {name: peak >> 20 for name, peak in memory.items()},
        "peer_batch_tokens": {name: peer.batch_tokens for name, peer in peers.items()},
        "bfloat16": fast,
        "device": torch.cuda.get_device_name() if device == "cuda" else "cpu",
    }


def time_to_bleu(prepared: Path, folder: Path, device: str) -> dict[str, Any]:
    """The schedule follows the number of epochs, so each length is a run of its own."""
    from ugmmt import Translator
    from ugmmt.evaluation.evaluate import evaluate

    for epochs in count(5):
        run = folder / f"cpu-{epochs}"
        seconds, peak = train(prepared, run, device, "cpu", f"epochs={epochs}")
        bleu = evaluate(Translator.load(run, device=device), prepared)["scores"]["bleu"]["score"]
        if bleu >= TARGET_BLEU or epochs == 10:
            break
    return {
        "epochs": epochs,
        "seconds": round(seconds),
        "validation_bleu": round(bleu, 2),
        "peak_memory_mb": peak >> 20,
    }


def prepare(data: Path, out: Path, features: str, *options: str) -> Path:
    pair = ("--source", "en", "--target", "de", "--out", out, *options)
    pictures = ("--features", data / "features" / features)
    names = ("--feature-names", data / "features/names.txt")
    run_command(*UGMMT, "prepare", data / "multi30k", *pair, *pictures, *names)
    return out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("--data", type=Path)
    given.add_argument("--prepared", type=Path, help="en-de prepared with --paper, for a bare host")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--time-to-bleu",
        action="store_true",
        help=f"also time the cpu preset to {TARGET_BLEU} validation BLEU; needs --data",
    )
    arguments = parser.parse_args()
    if arguments.time_to_bleu and not arguments.data:
        parser.error("--time-to-bleu needs --data")
    with tempfile.TemporaryDirectory() as name:
        folder, data = Path(name), arguments.data
        prepared = arguments.prepared or prepare(data, folder / "paper", "resnet50.npy", "--paper")
        report = race(prepared, folder, arguments.device, arguments.rounds)
        if arguments.time_to_bleu:
            cased = prepare(data, folder / "cased", "siglip2.npy")
            report["time_to_bleu"] = time_to_bleu(cased, folder, arguments.device)
    write_report(arguments.output, report)


if __name__ == "__main__":
    main()
