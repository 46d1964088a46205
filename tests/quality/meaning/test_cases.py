"""Wrong translations that once passed without review. The cases are model-labelled."""

import csv
from functools import cache
from pathlib import Path

import pytest

from ugmmt import Translator

LOSSES = ("negation", "number", "lost not", "wrong number", "dropped clause", "untranslated")
with Path(__file__).with_name("meaning.tsv").open(encoding="utf-8") as file:
    CASES = [
        case
        for case in csv.DictReader(file, delimiter="\t")
        if case["kind"] in LOSSES and (case["model"] != "t5-small" or case["command"] == "score")
    ]


@cache
def translator(model):
    """A given translation's checks are the same whichever model scores it."""
    return Translator.load("en-de" if model == "t5-small" else model, device="cpu")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["translation"])
def test_a_lost_negation_number_or_clause_is_flagged_with_little_confidence(case):
    (record,) = translator(case["model"]).score([case["text"]], [case["translation"]])
    assert record.review and record.confidence < 0.5
