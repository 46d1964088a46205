"""t5-small, tuned for one epoch on Multi30K's pairs, as a model folder of the general kind.

python teacher.py DATA LANGUAGE OUT
"""

import json
import sys
import tempfile
from pathlib import Path

import torch
import torch.nn.functional as F
from export import describe
from multi30k import pairs
from network import PAD, Network
from safetensors.torch import save_file
from train import BATCHES_AN_UPDATE, batches, optimiser_of

from ugmmt.backends.general.backend import ADAPTER
from ugmmt.training.allocator import keep_freed_memory

BACKBONE, REVISION = "google-t5/t5-small", "df1b051c49625cf57a3d0d8d3863ed4d13564fe4"
WARM_UP = 20


def main(data: Path, language: str, out: Path) -> None:
    keep_freed_memory()
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as folder:
        lines = (json.dumps([language, *row[:2]]) + "\n" for row in pairs(data, language))
        (examples := Path(folder, "examples.jsonl")).write_text("".join(lines))
        epoch = batches(examples)
    network = Network(BACKBONE, REVISION)
    optimiser = optimiser_of({n: w for n, w in network.named_parameters() if w.requires_grad})
    updates = len(epoch) // BATCHES_AN_UPDATE
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda update: min((update + 1) / WARM_UP, 1, 1.4 * (1 - update / updates))
    )
    for update in range(updates):
        for sources, targets in epoch[update * BATCHES_AN_UPDATE :][:BATCHES_AN_UPDATE]:
            loss = F.cross_entropy(network(sources, targets), targets[targets != PAD])
            loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        print(f"{update + 1}/{updates} {loss.item():.3f}", flush=True)
    out.mkdir(parents=True, exist_ok=True)
    save_file(network.adapter(), out / ADAPTER)
    describe(out, language, BACKBONE, REVISION)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
