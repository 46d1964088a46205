"""Models of one vocabulary that translate as one, by the mean of their logits.

As a script, it prints their BLEU on validation, by the paper's protocol:

python ensemble.py DATA MODEL [MODEL ...]
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ugmmt import Translator
from ugmmt.backends.neural.backend import NeuralBackend
from ugmmt.backends.neural.loading import open_model
from ugmmt.data.prepared import PreparedData
from ugmmt.devices import choose_device
from ugmmt.evaluation.metrics.scores import paper_bleu
from ugmmt.evaluation.trial import Trial
from ugmmt.nn.batch import Batch
from ugmmt.nn.interface import OutputLayer, States, Stepper, TextOnlyPass, TranslationModel
from ugmmt.nn.saving import StoredModel
from ugmmt.pipeline.stages import Pipeline
from ugmmt.text.lexicon import Lexicon
from ugmmt.text.moses import paper_tokenise


class Ensemble(TranslationModel):
    """The members' states and output layers lie side by side, so one product sums their logits.

    `target` may be any language that they learnt to write, through `other_directions`.
    """

    def __init__(self, names: Sequence[str], target: str, length_penalty: float) -> None:
        super().__init__()
        members = [open_model(name, choose_device(None)).model for name in names]
        first = members[0]
        self.tokenizer = first.tokenizer
        for name, member in zip(names, members, strict=True):
            if member.tokenizer.ids_in(self.tokenizer) != list(range(self.tokenizer.size)):
                raise SystemExit(f"{name} has other subwords than {names[0]}.")
        self.members = nn.ModuleList(members)
        self.info = replace(first.info, target=target, length_penalty=length_penalty)
        self.rules = replace(first.rules, prefix=(self.tokenizer.start(target),))
        layers = [member.output_layer().weight.detach() for member in members]
        self._output_layer = OutputLayer(torch.cat(layers, 1) / len(members))

    def output_layer(self) -> OutputLayer:
        return self._output_layer

    def states(self, batch: Batch, text_only: TextOnlyPass | None = None) -> States:
        passes = zip(*(member.states(batch, text_only) for member in self.members), strict=True)
        return States(*(None if each[0] is None else torch.cat(each, -1) for each in passes))

    def stepper(self, batch: Batch) -> Stepper:
        return _InStep([member.stepper(batch) for member in self.members])

    def describe(self, folder: Path) -> dict[str, Any]:
        raise SystemExit("An ensemble is only a teacher, and has no model folder.")


class _InStep:
    def __init__(self, steppers: list[Stepper]) -> None:
        self._steppers = steppers

    def step(self, tokens: Tensor) -> Tensor:
        return torch.cat([stepper.step(tokens) for stepper in self._steppers], -1)

    def reorder(self, parents: Tensor) -> None:
        for stepper in self._steppers:
            stepper.reorder(parents)


def backend_for(data: PreparedData, names: Sequence[str], length_penalty: float) -> NeuralBackend:
    ensemble = Ensemble(names, data.target, length_penalty).eval()
    return NeuralBackend(StoredModel(ensemble, lexicon=Lexicon.load(data.folder)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=PreparedData.open)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--length-penalties", type=float, nargs="+", default=[1.0, 2.0])
    arguments = parser.parse_args()
    data = arguments.data
    for length_penalty in arguments.length_penalties:
        backend = backend_for(data, arguments.models, length_penalty)
        trial = Trial.open(Translator(Pipeline.around(backend)), data)
        written = paper_tokenise([each.translation for each in trial.translate()], data.target)
        bleu = paper_bleu(written, paper_tokenise(trial.references, data.target))
        print(f"Length penalty {length_penalty}: {bleu.score:.2f}", flush=True)


if __name__ == "__main__":
    main()
