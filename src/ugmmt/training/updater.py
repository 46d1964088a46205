"""One update of the weights, on any device and any number of workers."""

from contextlib import nullcontext

import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from ugmmt.nn.batch import Batch
from ugmmt.nn.batching import Update
from ugmmt.training.objective import Objective
from ugmmt.training.optimisers import build_optimisers
from ugmmt.training.settings import Settings
from ugmmt.training.workers import Team


class Updater:
    def __init__(
        self, objective: Objective, settings: Settings, team: Team, dtype: torch.dtype
    ) -> None:
        self._objective, self._settings, self._team = objective, settings, team
        device = objective.model.device
        self._weights = [weight for weight in objective.parameters() if weight.requires_grad]
        self._rate = torch.zeros((), device=device)
        self._scale = torch.zeros((), device=device)
        self.optimisers = build_optimisers(objective.model, settings, self._rate, dtype)
        self.loss_sum = torch.zeros((), device=device)
        """This worker's summed loss, kept on the device until someone reads and clears it."""
        self._shared: DistributedDataParallel | None = None
        if team.size > 1:
            self._shared = DistributedDataParallel(objective)
        self._replays = (
            device.type == "cuda" and team.size == 1 and objective.model.packs and objective.fused
        )
        self._graphs: dict[int, tuple[torch.cuda.CUDAGraph, Batch] | None] = {}

    def apply(self, update: Update, rate: float, seed: int) -> None:
        """Each batch's dropout follows from `seed` and its number, whichever worker takes it."""
        self._rate.fill_(rate)
        divisor = update.tokens if self._settings.mean_over == "tokens" else update.sentences
        # DistributedDataParallel takes the mean of the workers' gradients; their sum is wanted.
        self._scale.fill_(self._team.size / divisor)
        if self._replays and len(update.batches) == 1:
            self._objective.model.seed_dropout(seed)
            self._replay(update.batches[0])
            return
        mine = self._team.share_of(list(enumerate(update.batches)))
        if not mine:
            # A worker with nothing to do must still join the others' sum.
            self._scale.zero_()
            self._accumulate(update.batches[0], last=True, counted=False)
        for number, batch in mine:
            self._objective.model.seed_dropout(seed + number)
            self._accumulate(batch, last=number == mine[-1][0])
        self._step()

    def restore(self, states: list[dict[int, dict[str, Tensor]]]) -> None:
        """Not `load_state_dict`: that would copy the learning rate, which must stay shared."""
        for optimiser, saved in zip(self.optimisers, states, strict=True):
            weights = [weight for group in optimiser.param_groups for weight in group["params"]]
            for index, state in saved.items():
                weight = weights[index]
                optimiser.state[weight] = {name: state[name].to(weight.device) for name in state}

    def _accumulate(self, batch: Batch, last: bool, counted: bool = True) -> None:
        with nullcontext() if last or self._shared is None else self._shared.no_sync():
            total, _ = (self._shared or self._objective)(batch)
            (total * self._scale + self._idle_weights(batch)).backward()
        if counted:
            self.loss_sum += total.detach()

    def _idle_weights(self, batch: Batch) -> Tensor | float:
        """With no picture the fusion gets no gradient; optimisers and workers expect a zero."""
        if batch.pictured_rows:
            return 0.0
        idle = [
            weight
            for name, weight in self._objective.named_parameters()
            if "fusion." in name and weight.requires_grad
        ]
        return sum((weight.sum() * 0 for weight in idle), start=0.0)

    def _step(self) -> None:
        torch.nn.utils.clip_grad_norm_(self._weights, self._settings.clip_norm, foreach=True)
        for optimiser in self.optimisers:
            optimiser.step()
            optimiser.zero_grad()

    def _replay(self, batch: Batch) -> None:
        """Launch the whole update as one CUDA graph: its kernels are too small to fill a GPU."""
        key = batch.pictured_rows
        if key not in self._graphs:
            # The first update of a shape compiles and allocates, which a graph cannot record.
            self._graphs[key] = None
            stream = torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                self._accumulate(batch.map(torch.clone), last=True)
                self._step()
            stream.synchronize()
            return
        if (recorded := self._graphs[key]) is None:
            recorded = self._graphs[key] = torch.cuda.CUDAGraph(), batch.map(torch.clone)
            with torch.cuda.graph(recorded[0]):
                self._accumulate(recorded[1], last=True)
                self._step()
        graph, inputs = recorded
        torch._foreach_copy_(list(inputs.tensors().values()), list(batch.tensors().values()))
        graph.replay()
