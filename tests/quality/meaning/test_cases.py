"""Wrong translations that once passed without review. The cases are model-labelled."""

import csv
from functools import cache
from pathlib import Path

import pytest

from ugmmt import Translator

with Path(__file__).with_name("meaning.tsv").open(encoding="utf-8") as file:
    CASES = [
        pytest.param(
            case,
            id=case["translation"],
            marks=pytest.mark.xfail(bool(why := case["missed_because"]), reason=why, strict=True),
        )
        for case in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    ]


@cache
def translator(model):
    """A given translation's checks are the same whichever model scores it."""
    return Translator.load("en-de" if model == "t5-small" else model, device="cpu")


@pytest.mark.parametrize("case", CASES)
def test_a_wrong_translation_is_flagged_with_little_confidence(case):
    (record,) = translator(case["model"]).score([case["text"]], [case["translation"]])
    assert record.review and record.confidence < 0.5
