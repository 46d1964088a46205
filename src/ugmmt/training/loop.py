"""The training loop."""

import json
import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ugmmt.data.prepared import PreparedData
from ugmmt.devices import describe_device
from ugmmt.errors import UgmmtError
from ugmmt.nn.batching import Batcher, Update
from ugmmt.nn.saving import set_weights
from ugmmt.progress import note, progress
from ugmmt.store.files import atomic_path
from ugmmt.training import execution
from ugmmt.training.augmentation.epochs import Augmenter
from ugmmt.training.augmentation.picture_table import PictureTable
from ugmmt.training.building import build_model, give_first_weights
from ugmmt.training.checkpoint import Checkpoint, Position, Weights
from ugmmt.training.export import store_model
from ugmmt.training.objective import Objective
from ugmmt.training.optimisers import learning_rate
from ugmmt.training.settings import Settings
from ugmmt.training.updater import Updater
from ugmmt.training.workers import Team

LOG = "log.jsonl"
MODEL = "model"
# Workers agree on whether a checkpoint is due, and check the loss, only this often.
_UPDATES_BETWEEN_CHECKS = {"cpu": 1, "cuda": 200}


class Trainer:
    """Every random choice follows from the seed and the position, so resuming changes nothing."""

    def __init__(
        self, data: PreparedData, out: Path, settings: Settings, device: torch.device, team: Team
    ) -> None:
        self._data, self._out, self._settings, self._team = data, out, settings, team
        self._device = device
        torch.manual_seed(settings.seed)
        self.model = build_model(data, settings).to(device)
        table = self._table = PictureTable(data, settings, device)
        give_first_weights(self.model, data, table, settings)
        self._augmenter = Augmenter(data, self.model, table, settings)
        self._batcher = Batcher(
            settings.update_tokens,
            execution.batches_an_update(settings, device, team.size),
            self._augmenter.row_width if self.model.packs else None,
            self.model.rules.pad,
            table.features,
            device,
        )
        self._validation = self._batcher.updates(
            self._augmenter.validation, np.random.default_rng(0)
        )

        dtype = execution.compute_dtype(settings, device)
        self._compiled = execution.compiles(settings, device) and self.model.packs
        if self._compiled and settings.compile == "all":
            self.model.compile_layers()
        self._objective = Objective(self.model, settings, dtype, self._compiled)
        self._updater = Updater(self._objective, settings, team, dtype)
        self._position = Position()
        self._recent: deque[Weights] = deque(maxlen=settings.average_epochs)
        self._resume()

    def run(self) -> None:
        position, settings = self._position, self._settings
        self._started = time.monotonic() - position.seconds
        self._saved = time.monotonic()
        if self._augmenter.left_out:
            self._note(f"Left out {self._augmenter.left_out:,} training rows past max_tokens.")
        updates = self._plan(position.epoch)
        total = position.updates - position.updates_in_epoch
        total += len(updates) * (settings.epochs - position.epoch + 1)
        total = min(total, settings.max_updates or total)
        bar = progress("Training, updates", total, position.updates) if self._team.leads else None
        with bar or nullcontext(lambda count: None) as advance:
            while not self._finished():
                self._train_epoch(updates, advance)
                tokens = sum(update.tokens for update in updates[: position.updates_in_epoch])
                # A GPU is still working through this epoch, so planning the next is free there.
                updates = self._plan(position.epoch + 1)
                self._end_epoch(tokens)
        if self._team.leads:
            self._store()

    def _plan(self, epoch: int) -> list[Update]:
        rng = np.random.default_rng([self._settings.seed, epoch])
        updates = self._batcher.updates(self._augmenter.examples(epoch, rng), rng)
        self._table.redraw(rng)
        return updates

    def _train_epoch(self, updates: list[Update], advance: Callable[[int], None]) -> None:
        position, settings = self._position, self._settings
        self._objective.train()
        self._objective.set_beta(min(1, position.epoch / settings.beta_epochs))
        for number in range(position.updates_in_epoch, len(updates)):
            if position.updates == settings.max_updates > 0:
                return
            position.updates += 1
            share_done = (position.epoch - 1 + (number + 0.5) / len(updates)) / settings.epochs
            seed = np.random.SeedSequence([settings.seed, position.updates]).generate_state(1)[0]
            rate = learning_rate(settings, position.updates, share_done)
            self._updater.apply(updates[number], rate, int(seed))
            position.updates_in_epoch += 1
            advance(1)
            if position.updates % _UPDATES_BETWEEN_CHECKS[self._device.type] == 0:
                self._collect_loss()
                if (
                    self._team.leads
                    and time.monotonic() - self._saved >= settings.checkpoint_seconds
                ):
                    self._save()

    def _collect_loss(self) -> None:
        loss = self._team.sum(self._updater.loss_sum).item()
        self._updater.loss_sum.zero_()
        self._require_finite(loss)
        self._position.epoch_loss += loss

    def _require_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise UgmmtError(
                f"The loss is not finite by update {self._position.updates:,}, so training "
                f"stopped. Any earlier checkpoint is kept in {self._out}. "
                "Try a lower learning_rate."
            )

    def _end_epoch(self, tokens: int) -> None:
        position = self._position
        self._collect_loss()
        line = {"epoch": position.epoch, "updates": position.updates, "tokens": tokens}
        entry = line | {"train_loss": position.epoch_loss / tokens} | self._validate()
        self._require_finite(entry["val_loss"])
        position.log.append(entry | {"seconds": round(time.monotonic() - self._started, 2)})
        position.epoch += 1
        position.updates_in_epoch, position.epoch_loss = 0, 0.0
        self._recent.append(
            {name: weight.detach().clone() for name, weight in self.model.learnt().items()}
        )
        if self._team.leads:
            with atomic_path(self._out / LOG) as partial:
                partial.write_text("".join(json.dumps(line) + "\n" for line in position.log))
        self._note(
            f"Epoch {entry['epoch']}: loss {entry['train_loss']:.3f}, "
            f"validation {entry['val_loss']:.3f}"
        )

    @torch.no_grad()
    def _validate(self) -> dict[str, Any]:
        """β is 1 here, so that the losses of different epochs compare."""
        self._objective.eval()
        self._objective.set_beta(1.0)
        sums = torch.zeros(5, device=self._device)
        batches = [batch for update in self._validation for batch in update.batches]
        # Compiling for a batch an epoch would take longer than it saves.
        with torch.compiler.set_stance("force_eager") if self._compiled else nullcontext():
            for batch in self._team.share_of(batches):
                total, terms = self._objective(batch)
                sums += torch.cat([total[None], terms[:1], self._objective.picture_effect(batch)])
        loss, cross_entropy, multimodal, text_only, pictured = self._team.sum(sums).tolist()
        tokens = sum(update.tokens for update in self._validation)
        return {
            "val_loss": loss / tokens,
            "val_cross_entropy": cross_entropy / tokens,
            "val_uncertainty": multimodal / pictured if pictured else None,
            "val_text_only_uncertainty": text_only / pictured if pictured else None,
        }

    def _finished(self) -> bool:
        position, settings = self._position, self._settings
        if position.updates_in_epoch:
            return False
        losses = [line["val_loss"] for line in position.log]
        epochs_since_best = len(losses) - 1 - int(np.argmin(losses)) if losses else 0
        return (
            position.epoch > settings.epochs
            or position.updates == settings.max_updates > 0
            or epochs_since_best >= settings.patience > 0
        )

    def _save(self) -> None:
        checkpoint = Checkpoint(
            replace(self._position, seconds=time.monotonic() - self._started),
            self.model.learnt(),
            [optimiser.state_dict()["state"] for optimiser in self._updater.optimisers],
            list(self._recent),
        )
        # Weights that have just gone bad must not replace good ones; the next loss stops the run.
        if checkpoint.is_finite():
            checkpoint.save(self._out)
        self._saved = time.monotonic()

    def _resume(self) -> None:
        checkpoint = self._team.from_leader(
            Checkpoint.load(self._out) if self._team.leads else None
        )
        if checkpoint is None:
            return
        self._position = checkpoint.position
        set_weights(self.model, checkpoint.weights)
        self._updater.restore(checkpoint.optimiser_states)
        self._recent.extend(
            {name: weight.to(self._device) for name, weight in weights.items()}
            for weights in checkpoint.recent
        )
        self._note(f"Resuming after update {self._position.updates:,}.")

    def _store(self) -> None:
        recent, position = self._recent, self._position
        mean = {name: sum(weights[name] for weights in recent) / len(recent) for name in recent[0]}
        set_weights(self.model, mean)  # type: ignore[arg-type]
        facts = {
            "updates": position.updates,
            "epochs": len(position.log),
            "seconds": position.log[-1]["seconds"],
            "device": describe_device(self._device),
        }
        store_model(self.model, self._data, self._settings, facts, self._out / MODEL)

    def _note(self, message: str) -> None:
        if self._team.leads:
            note(message)
