"""What each epoch shows: every training row once, in a version drawn from the seed."""

from itertools import permutations

import numpy as np

from ugmmt.data.prepared import PreparedData, Split
from ugmmt.errors import UgmmtError
from ugmmt.nn.batch import Examples
from ugmmt.nn.interface import TranslationModel
from ugmmt.nn.ragged import Ragged
from ugmmt.text.subwords.vocabulary import Subwords
from ugmmt.text.visual_words import names_womans_role
from ugmmt.training.augmentation.copying import with_placeholders
from ugmmt.training.augmentation.masking import hide_words, without_gender
from ugmmt.training.augmentation.picture_table import PictureTable
from ugmmt.training.settings import Settings

# Each version of the rows is tokenised once; long runs get more of them.
_EPOCHS_A_VERSION = 16
_MOST_VERSIONS = 6
# A hidden word is now and then shown with no picture, so that the model learns to guess.
_HIDDEN_WITHOUT_PICTURE = 0.08
# The model will translate from the source, so such a direction is drawn this much more often.
_FROM_THE_SOURCE = 4
_ROW_WIDTH_STEP = 16
_NARROWEST_ROW = 64


class Augmenter:
    def __init__(
        self, data: PreparedData, model: TranslationModel, table: PictureTable, settings: Settings
    ) -> None:
        self._model, self._table, self._settings = model, table, settings
        self._subwords = model.tokenizer if isinstance(model.tokenizer, Subwords) else None
        self._splits = self._subwords.splits() if self._subwords else None
        # Another direction needs a start token for each language.
        tagged = self._subwords is not None and not data.paper
        self._languages = data.languages[: None if tagged and settings.other_directions else 2]
        self._other_share = settings.other_directions if tagged else 0.0
        self._prefixes = np.array(
            [
                (self._subwords.start(language),) if self._subwords else model.rules.prefix
                for language in self._languages
            ]
        )
        self._limit = min(settings.max_tokens, model.rules.max_length)
        train = data.split("train")
        self._row_count = len(train)
        self._build_bank({language: train.texts[language] for language in self._languages})

        sizes = self._as_given(train).sizes()
        self.left_out = int((sizes > self._limit).sum())
        self.validation = self._as_given(data.split("val"))
        self.validation = self.validation.take(
            np.flatnonzero(self.validation.sizes() <= self._limit)
        )
        if self.left_out == len(train) or not len(self.validation):
            raise UgmmtError(
                f"Every training or validation row is longer than {self._limit} tokens. "
                "Raise max_tokens, or use shorter texts."
            )
        longest = max(sizes[sizes <= self._limit].max(), self.validation.sizes().max())
        self.row_width = max(-(-int(longest) // _ROW_WIDTH_STEP) * _ROW_WIDTH_STEP, _NARROWEST_ROW)

    def examples(self, epoch: int, rng: np.random.Generator) -> Examples:
        settings, count = self._settings, self._row_count
        source, target = self._directions(epoch, rng)
        pictures = self._table.train_rows.copy()
        pictured = pictures[:, 0] >= 0

        copying = (rng.random(count) < settings.copy_share) & (self._copy_versions > 0)
        version = copying * (1 + rng.integers(max(self._copy_versions, 1), size=count))
        source_block = version * len(self._languages) + source
        target_block = self._first_target_block + version * len(self._languages) + target
        hidden = (rng.random(count) < settings.mask_share) & pictured & (source == 0) & ~copying
        hidden &= self._hidden_versions > 0
        source_block[hidden] = self._first_hidden_block + rng.integers(
            max(self._hidden_versions, 1), size=hidden.sum()
        )
        if settings.gender_share:
            neutral = (rng.random(count) < settings.gender_share) & self._about_a_woman
            neutral &= pictured & (source == 0) & (target == 1) & ~copying
            source_block[neutral] = self._first_hidden_block + self._hidden_versions
            hidden |= neutral

        swapped = np.flatnonzero(pictured & ~hidden & (rng.random(count) < settings.picture_swap))
        pictures[swapped] = pictures[rng.permutation(swapped)]
        dropout = np.where(hidden, _HIDDEN_WITHOUT_PICTURE, settings.picture_dropout)
        pictures[rng.random(count) < dropout] = -1

        rows = np.arange(count)
        examples = Examples(
            self._split(source_block * count + rows, settings.source_subword_dropout, rng),
            self._split(target_block * count + rows, settings.target_subword_dropout, rng),
            self._prefixes[target],
            self._table.fill_missing(pictures),
        )
        return examples.take(np.flatnonzero(examples.sizes() <= min(self._limit, self.row_width)))

    def _build_bank(self, texts: dict[str, list[str]]) -> None:
        """Tokenise blocks of one text a row: sources, hidden sources, then targets."""
        settings, tokenizer = self._settings, self._model.tokenizer
        rng = np.random.default_rng([settings.seed, 0])
        versions = min(-(-settings.epochs // _EPOCHS_A_VERSION), _MOST_VERSIONS)
        copies = bool(settings.copy_share and tokenizer.placeholders)
        self._copy_versions = -(-versions // 3) * copies
        self._hidden_versions = versions if settings.mask_share else 0
        self._present = np.array([[bool(text) for text in column] for column in texts.values()])

        variants = [texts]
        variants += [
            with_placeholders(texts, tokenizer.placeholders, rng)
            for _ in range(self._copy_versions)
        ]
        columns = [variant[language] for variant in variants for language in self._languages]
        first = self._languages[0]
        hidden = [hide_words(texts[first], first, rng) for _ in range(self._hidden_versions)]
        if settings.gender_share:
            second = self._languages[1]
            self._about_a_woman = np.array([names_womans_role(t, second) for t in texts[second]])
            hidden.append(list(map(without_gender, texts[first])))
        unused = Ragged.of([[]] * self._row_count)

        def used(number: int, side: int) -> bool:
            return bool(self._other_share) or number % len(self._languages) == side

        blocks = [
            Ragged.of(tokenizer.encode_sources(column)) if used(number, 0) else unused
            for number, column in enumerate(columns)
        ]
        blocks += [Ragged.of(tokenizer.encode_sources(column)) for column in hidden]
        blocks += [
            Ragged.of(tokenizer.encode_targets(column)) if used(number, 1) else unused
            for number, column in enumerate(columns)
        ]
        self._first_hidden_block, self._first_target_block = len(columns), len(columns + hidden)
        self._bank = Ragged.join(blocks)

    def _directions(self, epoch: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's source and target, as numbers of languages."""
        count, settings = self._row_count, self._settings
        others = np.array(list(permutations(range(len(self._languages)), 2))[1:])
        # Not `choice` with weights: it would draw even for two languages, and move every batch.
        others = others.repeat(np.where(others[:, 0] == 0, _FROM_THE_SOURCE, 1), axis=0)
        source, target = others[rng.integers(len(others), size=count)].T
        focusing = epoch > settings.epochs * (1 - settings.focus_share)
        other = rng.random(count) < (0 if focusing else self._other_share)
        other &= self._present[source, np.arange(count)] & self._present[target, np.arange(count)]
        return np.where(other, source, 0), np.where(other, target, 1)

    def _split(self, lines: np.ndarray, rate: float, rng: np.random.Generator) -> Ragged:
        sequences = self._bank.take(lines)
        if not rate or self._splits is None:
            return sequences
        # Twice, so that a word can also fall into more than two parts.
        for _ in range(2):
            sequences = sequences.split_tokens(self._splits, rate / 2, rng)
        return sequences

    def _as_given(self, split: Split) -> Examples:
        source, target = self._languages[:2]
        return Examples(
            Ragged.of(self._model.tokenizer.encode_sources(split.texts[source])),
            Ragged.of(self._model.tokenizer.encode_targets(split.texts[target])),
            np.tile(self._model.rules.prefix, (len(split), 1)),
            self._table.fill_missing(self._table.rows_of(split)),
        )
