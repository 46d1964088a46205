"""Three stages, the last of German alone. A stopped run goes on from its last checkpoint.

python train.py WORK
"""

import json
import sys
import time
from pathlib import Path
from random import Random

import torch
import torch.nn.functional as F
from export import BACKBONE, REVISION
from huggingface_hub import hf_hub_download
from network import PAD, Network
from safetensors.torch import save
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ugmmt import UncertaintyGuidedLoss, uncertainty
from ugmmt.backends.general.vocabulary import Vocabulary
from ugmmt.store.files import atomic_path

RATES = {"down": 1e-2, "up": 3e-3, "letters_in": 2e-2, "letters_out": 1e-2, "offset": 3e-3}
BATCH_TOKENS, BATCHES_AN_UPDATE = 520, 2
FIRST_STAGE, SECOND_STAGE, UPDATES, CHECKPOINT_EVERY = 680, 920, 1120, 20
"""The update that ends each stage."""
ERROR_WEIGHT = 1.0


def batches(path: Path) -> list[tuple[Tensor, Tensor]]:
    """Return batches of examples of about one length, in random order."""
    vocabulary = Vocabulary(Path(hf_hub_download(BACKBONE, "spiece.model", revision=REVISION)))
    examples = []
    for line in path.read_text("utf-8").splitlines():
        language, source, target = json.loads(line)
        sides = vocabulary.source(source, language), vocabulary.target(target)
        if all(token in vocabulary.ids for side in sides for token in side):
            examples.append([torch.tensor([vocabulary.ids[t] for t in side]) for side in sides])
    random = Random(1)
    random.shuffle(examples)

    def shape(example: list[Tensor]) -> tuple[int, int]:
        # Up and down by turns, so that neighbours in the order are alike on both sides.
        band = round(len(example[0]) ** 0.5 * 5)
        return band, len(example[1]) * (-1) ** band

    groups: list[list[list[Tensor]]] = [[]]
    for example in sorted(examples, key=shape):
        if len(groups[-1]) * sum(map(len, example)) >= BATCH_TOKENS:
            groups.append([])
        groups[-1].append(example)
    random.shuffle(groups)
    return [
        (pad_sequence([e[0] for e in group], True), pad_sequence([e[1] for e in group], True))
        for group in groups
    ]


def all_stages(work: Path) -> list[tuple[Tensor, Tensor]]:
    """The second stage mixes its own batches with those that the first left."""
    first, used = batches(work / "examples.jsonl"), FIRST_STAGE * BATCHES_AN_UPDATE
    second = batches(work / "finishing.jsonl")
    second += first[used : SECOND_STAGE * BATCHES_AN_UPDATE - len(second)]
    Random(2).shuffle(second)
    return first[:used] + second + batches(work / "german.jsonl") * 2


def share_of_rate(update: int) -> float:
    if update < FIRST_STAGE:
        return min((update + 1) / 20, 1, (740 - update) / 518)
    if update < SECOND_STAGE:
        return 0.35 * (SECOND_STAGE - update) / (SECOND_STAGE - FIRST_STAGE)
    return 0.5 * (UPDATES - update) / (UPDATES - SECOND_STAGE)


def error_term(logits: Tensor, targets: Tensor) -> Tensor:
    """Draw u towards the probability that the model gives to tokens other than the right one.

    The paper's terms only push u down. In a pretrained model that leaves u unrelated to errors.
    """
    wrong = 1 - logits.detach().softmax(-1).gather(-1, targets[:, None])[:, 0]
    return F.binary_cross_entropy(uncertainty(logits).clamp(1e-4, 1 - 1e-4), wrong)


def optimiser_of(learnt: dict[str, Tensor]) -> torch.optim.Adam:
    """It has a group for each kind of weight in `RATES`, at that rate."""
    groups = [
        {
            "params": [w for name, w in learnt.items() if name.split(".")[-1].startswith(kind)],
            "lr": rate,
        }
        for kind, rate in RATES.items()
    ]
    return torch.optim.Adam(groups, betas=(0.9, 0.995), eps=1e-9, fused=True)


def main(work: Path) -> None:
    torch.manual_seed(1)
    network, data = Network(BACKBONE, REVISION), all_stages(work)
    learnt = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimiser = optimiser_of(learnt)
    loss_of = UncertaintyGuidedLoss(label_smoothing=0)
    done, checkpoint = 0, work / "checkpoint.pt"
    if checkpoint.exists():
        done, weights, state = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(weights, strict=False)
        optimiser.load_state_dict(state)

    for update in range(done, UPDATES):
        started = time.monotonic()
        for group, rate in zip(optimiser.param_groups, RATES.values(), strict=True):
            group["lr"] = rate * share_of_rate(update)
        chosen = data[update * BATCHES_AN_UPDATE :][:BATCHES_AN_UPDATE]
        tokens = sum(int((targets != PAD).sum()) for _, targets in chosen)
        figures = torch.zeros(3)
        for sources, targets in chosen:
            logits, real = network(sources, targets), targets[targets != PAD]
            loss, error = loss_of(logits, None, real), error_term(logits, real)
            share = len(real) / tokens
            ((loss.total + ERROR_WEIGHT * error) * share).backward()
            figures += share * torch.stack([loss.cross_entropy, loss.uncertainty, error]).detach()
        optimiser.step()
        optimiser.zero_grad()
        shown = (f"{figure:.3f}" for figure in (*figures, time.monotonic() - started))
        print(f"{update + 1}/{UPDATES}", *shown, flush=True)

        if (update + 1) % CHECKPOINT_EVERY == 0 or update + 1 == UPDATES:
            with atomic_path(checkpoint) as partial:
                torch.save((update + 1, learnt, optimiser.state_dict()), partial)
            for language in ("de", "fr") if update < SECOND_STAGE else ("de",):
                with atomic_path(work / f"adapter.{language}.safetensors") as partial:
                    partial.write_bytes(save(network.adapter()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
