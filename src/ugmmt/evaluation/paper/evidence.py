"""Tables that the paper lacks, and that its claims are judged by."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import fmean

from ugmmt.evaluation.paper.grid import SPLIT_NAMES, TEST_SPLITS
from ugmmt.evaluation.paper.markdown import quoted, spread, table
from ugmmt.evaluation.paper.measured import SIGNIFICANT, Gain, Group, Measured
from ugmmt.evaluation.probes.uncertainty import FREQUENCY_BANDS

_WHO = ["System", "Recipe", "Test set"]
_CONDITIONS = ("right", "wrong", "noise", "none")
_QUARTERS = ("Surest quarter", "Second", "Third", "Least sure")


def gain_or_noise(measured: Measured) -> Iterator[str]:
    def row(group: Group) -> list[str]:
        if (gain := measured.gain(group)) is None:
            return []
        return [
            f"{gain.bleu:+z.2f}",
            "{} and {}".format(*gain.seeds),
            quoted(gain.p_over_seeds, ".3f"),
            " / ".join(f"{p:.3f}" for p in gain.p_over_sentences) or "–",
            _reading(gain),
        ]

    yield "## Gain or noise"
    yield (
        "A gain is a system's mean BLEU less that of its baseline, which has cross-entropy alone. "
        "The p over seeds (Student's t-test, two-sided) covers the luck of training, and takes "
        "three runs in all. The p over sentences (sacrebleu's paired bootstrap, for each seed that "
        "both have) covers the choice of test sentences. A gain or loss is called real if the "
        f"first, and the median of the second, are below {SIGNIFICANT}. No p is corrected for the "
        'number of rows, and with few seeds "within noise" does not show that there is no gain.'
    )
    header = ["Gain", "Seeds, with baseline's", "p over seeds", "p over sentences", "Reading"]
    yield _by_group(measured, header, row)


def picture_controls(measured: Measured) -> Iterator[str]:
    def row(group: Group) -> list[str]:
        def each(condition: str, *path: str) -> list[float]:
            return measured.values(group, "pictures", "conditions", condition, *path)

        if not (sentences := measured.values(group, "pictures", "sentences")):
            return []
        return [
            f"{sentences[0]:,}",
            *(spread(each(name, "bleu", "value")) for name in _CONDITIONS),
            spread(each("wrong", "right_minus_this", "value"), 4),
            " / ".join(
                f"{100 * fmean(each(name, 'raised_uncertainty', 'value')):.1f}"
                for name in _CONDITIONS[:3]
            ),
            spread(each("right", "gate_opening"), 4),
        ]

    yield "## Is the picture used?"
    yield (
        "The sentences that have a picture, translated with their own, another's, noise and none. "
        "The lead is the references' mean log-probability with the right picture less that with a "
        'wrong one. For `gated+ug+noise`, "right" and "wrong" are noise too.'
    )
    header = ["Sentences", "BLEU: right", *_CONDITIONS[1:], "Lead"]
    header += ["Raises u (%): right / wrong / noise", "Gate opening"]
    yield _by_group(measured, header, row)


def uncertainty_evidence(measured: Measured) -> Iterator[str]:
    def errors(group: Group) -> list[str]:
        seeds = measured.values(group, "uncertainty", "bleu_by_uncertainty")
        if group.split != TEST_SPLITS[0] or not seeds:
            return []
        return [
            *(
                spread(measured.values(group, "uncertainty", "auroc", signal), 3)
                for signal in ("uncertainty", "entropy", "probability")
            ),
            *(
                spread([quarter["bleu"] for quarter in quarters], 1)
                for quarters in zip(*seeds, strict=True)
            ),
        ]

    def by_frequency(key: str) -> Callable[[Group], list[str]]:
        def row(group: Group) -> list[str]:
            if group.system not in ("gated", "gated+ug"):
                return []
            means = defaultdict(list)
            for bands in measured.values(group, "uncertainty", key):
                for band in bands:
                    means[band["training_count"]].append(band["uncertainty"]["value"])
            return [spread(means[band], 4) for band in FREQUENCY_BANDS] if means else []

        return row

    yield "## Does u foretell errors?"
    yield (
        "The AUROC for finding the words that the reference lacks (0.5 is chance), and the BLEU of "
        "each quarter of the sentences, sorted by u."
    )
    yield _by_group(measured, ["AUROC: u", "entropy", "probability", *_QUARTERS], errors)
    yield "## Are rare words less certain?"
    yield "A written word's mean u, by how often the training targets have it:"
    yield _by_group(measured, list(FREQUENCY_BANDS), by_frequency("by_word_frequency"))
    yield "A sentence's mean u, by how often the training sources have its rarest word:"
    yield _by_group(measured, list(FREQUENCY_BANDS), by_frequency("by_rarest_source_word"))


def _reading(gain: Gain) -> str:
    if gain.is_real:
        return "**real gain**" if gain.bleu > 0 else "**real loss**"
    return "too few seeds" if gain.p_over_seeds is None else "within noise"


def _by_group(measured: Measured, header: list[str], row: Callable[[Group], list[str]]) -> str:
    rows = [
        [
            f"`{group.system}`",
            f"`{group.recipe}`",
            f"{group.pair} {SPLIT_NAMES[group.split]}",
            *rest,
        ]
        for group in measured
        if (rest := row(group))
    ]
    return table(_WHO + header, rows) if rows else "No run here has these figures."
