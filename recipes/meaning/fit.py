"""Fit the learnt meaning check. It takes about a CPU-minute a file.

python recipes/meaning/fit.py --data ../shared/data --target de
python recipes/meaning/fit.py --data ../shared/data --target de --captions
python recipes/meaning/fit.py --pairs pairs.tsv --source es --target en --out MODEL
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from aligner import fit_table
from corpora import Pair, bucket, lines, multi30k, ntrex, tatoeba, without_english_names, written

from ugmmt.evaluation.metrics.confidence import auroc
from ugmmt.quality.meaning.adequacy import FILE_NAME, AdequacyModel
from ugmmt.quality.meaning.counterparts import features, match_words
from ugmmt.quality.meaning.planting import Planter
from ugmmt.quality.meaning.table import TranslationTable
from ugmmt.quality.meaning.tokens import tokenise
from ugmmt.store.models import BUNDLED

WIDTH, STEPS, LINES_A_STEP = 32, 2500, 128


def fit(kinds: list[tuple[list[Pair], int]], languages: tuple[str, str]) -> AdequacyModel:
    """Take each kind of text, and the share (one in so many) of it that trains the network.

    The network must see how the table does on new text, so a first table goes without that share.
    """
    held = [
        [p for p in pairs if every and bucket(p[0], 997) % every == 0] for pairs, every in kinds
    ]
    everything = [pair for pairs, _ in kinds for pair in pairs]
    unseen = {source for pairs in held for source, _ in pairs}
    first = fit_table([pair for pair in everything if pair[0] not in unseen], languages)
    lines_ = [line for pairs in held if pairs for line in examples(first, pairs, languages)]
    return AdequacyModel(fit_table(everything, languages), fit_network(lines_))


def examples(
    table: TranslationTable, pairs: list[Pair], languages: tuple[str, str]
) -> list[tuple[np.ndarray, bool]]:
    """Return the features of each right translation and of a wrong one, and which it is."""
    planter, found = Planter([target for _, target in pairs]), []
    for source, target in pairs:
        ours = tokenise(source, languages[0])
        for text, right in ((target, True), (planter.plant(target), False)):
            if ours and (theirs := tokenise(text or "", languages[1])):
                found.append((features(*match_words(table, [ours], [theirs]))[0], right))
    return found


def fit_network(lines_: list[tuple[np.ndarray, bool]]) -> list[tuple[np.ndarray, np.ndarray]]:
    torch.manual_seed(0)
    rng, validation = random.Random(0), len(lines_) // 10
    rng.shuffle(lines_)
    linear = [
        torch.nn.Linear(*s) for s in ((lines_[0][0].shape[1], WIDTH), (WIDTH,) * 2, (WIDTH, 1))
    ]
    torch.nn.init.constant_(linear[-1].bias, -3.0)
    network = torch.nn.Sequential(linear[0], torch.nn.ReLU(), linear[1], torch.nn.ReLU(), linear[2])
    optimiser = torch.optim.AdamW(network.parameters(), 0.01, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, STEPS)

    def hazard(batch: list[tuple[np.ndarray, bool]]) -> torch.Tensor:
        words = torch.from_numpy(np.concatenate([rows for rows, _ in batch]))
        line = torch.from_numpy(np.repeat(np.arange(len(batch)), [len(rows) for rows, _ in batch]))
        hazards = torch.nn.functional.softplus(network(words))[:, 0]
        return torch.zeros(len(batch)).index_add(0, line, hazards)

    training = lines_[validation:]
    for _ in range(STEPS):
        batch = rng.choices(training, k=LINES_A_STEP)
        total, right = hazard(batch), torch.tensor([right for _, right in batch])
        loss = torch.where(right, total, -torch.log(1e-6 - torch.expm1(-total))).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    held = lines_[:validation]
    score = auroc(-hazard(held).detach().numpy(), [right for _, right in held])
    print(f"AUROC on {len(held):,} of {len(lines_):,} lines, held out: {score:.3f}")
    return [(each.weight.detach().numpy().T, each.bias.detach().numpy()) for each in linear]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    text = parser.add_mutually_exclusive_group(required=True)
    text.add_argument("--data", type=Path, help="the folder that holds general/ and multi30k/")
    text.add_argument("--pairs", type=Path, help="your own pairs, with a tab between the two")
    parser.add_argument("--captions", action="store_true", help="add Multi30K, for en-de or en-fr")
    parser.add_argument("--source", default="en")
    parser.add_argument("--target", required=True)
    parser.add_argument("--out", type=Path, help="the model folder that --pairs is for")
    arguments = parser.parse_args()
    data, target = arguments.data, arguments.target
    if arguments.pairs:
        if arguments.out is None:
            parser.error("--pairs needs --out")
        rows = [line.split("\t") for line in lines(arguments.pairs)]
        pairs = [(row[0], row[1]) for row in rows if len(row) > 1]
        kinds, path = [(pairs, max(5, len(pairs) // 10_000))], arguments.out / FILE_NAME
    elif arguments.captions:
        kinds = [(tatoeba(data, target), 60), (multi30k(data, target, "train"), 5)]
        path = BUNDLED / f"en-{target}" / FILE_NAME
    else:
        everyday = tatoeba(data, target)
        shops = without_english_names(written(target), everyday)
        kinds = [(everyday, 20), (ntrex(data, target), 2), (shops, 0)]
        path = BUNDLED / "meaning" / f"en-{target}.safetensors"
    fit(kinds, (arguments.source, target)).save(path)


if __name__ == "__main__":
    main()
