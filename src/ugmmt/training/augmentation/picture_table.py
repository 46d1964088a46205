"""The table of features that a run's batches point into."""

import numpy as np
import torch

from ugmmt.data.prepared import PreparedData, Split
from ugmmt.text.visual_words import names_womans_role
from ugmmt.training.augmentation.synthetic_features import predict_features
from ugmmt.training.settings import Settings


class PictureTable:
    """The prepared features, a line of zeros, then any lines that are drawn anew each epoch."""

    def __init__(self, data: PreparedData, settings: Settings, device: torch.device) -> None:
        self._settings = settings
        self.features: torch.Tensor | None = None
        self._predicted: torch.Tensor | None = None
        train = data.split("train")
        stored = None if settings.fusion == "none" else data.features()
        if stored is None:
            self.train_rows = self.rows_of(train)
            return
        features = torch.from_numpy(stored)
        if settings.noise_pictures:
            noise = torch.randn(features.shape, generator=torch.Generator().manual_seed(0))
            features = (noise * features.float().std()).half()
        self._zero_line = len(features)
        self.features = torch.cat([features, torch.zeros_like(features[:1])]).to(device)
        self.train_rows = self.rows_of(train)

        self._pictured = np.flatnonzero(train.picture_rows >= 0)
        self._lines = train.picture_rows[self._pictured]
        several = settings.fusion == "rmmt" or features.dim() > 2
        if several or not (settings.stand_ins or settings.picture_noise):
            return
        photos = self.photos()
        captions = train.texts[data.source]
        if settings.gender_share:
            # Synthetic features must show what only the translation says, or they are ignored.
            captions = [
                f"{caption} she" if names_womans_role(translation, data.target) else caption
                for caption, translation in zip(captions, train.texts[data.target], strict=True)
            ]
        self._predicted = predict_features(captions, self._pictured.tolist(), photos)
        self._residuals = photos - self._predicted[self._pictured]
        self._predicted[self._pictured] = photos
        self._noise = torch.ones(len(train), 1, device=device)
        self._noise[self._pictured] = settings.picture_noise
        drawn = np.arange(len(train)) if settings.stand_ins else self._pictured
        self.train_rows[drawn, 0] = len(self.features) + drawn
        self.features = torch.cat([self.features, self._predicted.half()])

    def photos(self) -> torch.Tensor:
        """Return the features of the training rows that have a picture. A grid is averaged."""
        assert self.features is not None
        pooled = self.features.mean(1) if self.features.dim() > 2 else self.features
        return pooled[self._lines].float()

    def rows_of(self, split: Split) -> np.ndarray:
        """[rows, pictures a sentence]: each row's lines in the table; -1 for no picture."""
        if self.features is None:
            return np.full((len(split), 1), -1)
        if self._settings.fusion == "rmmt":
            assert split.retrieved is not None
            return split.retrieved.copy()
        return split.picture_rows[:, None].copy()

    def fill_missing(self, rows: np.ndarray) -> np.ndarray:
        if self.features is None or not self._settings.zeros_for_no_picture:
            return rows
        return np.where(rows < 0, self._zero_line, rows)

    def redraw(self, rng: np.random.Generator) -> None:
        """Give each synthetic and noisy row a new residual, in place: CUDA graphs hold it."""
        if self.features is None or self._predicted is None:
            return
        donors = rng.integers(len(self._residuals), size=len(self._predicted))
        residuals = self._residuals[torch.from_numpy(donors).to(self.features.device)]
        self.features[self._zero_line + 1 :] = self._predicted + self._noise * residuals
