"""Texts that once came out wrong, through real models. The cases are model-written."""

import json
import re
from pathlib import Path

import pytest

from ugmmt import Translator, UgmmtError
from ugmmt.nn.pretrained.backbone import BackboneUnavailable

CASES = list(
    map(json.loads, Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines())
)
ENGLISH = re.compile(r"\b(?:is|are|the|with|and|has|wears|holds|shirt|draws|sells|black|small)\b")
UNFLAGGED = {
    ("google-t5/t5-small", "A man holds a sign that says 'free hugs'."): (
        'The learnt check narrowly passes the made-up "Kummern" for "hugs".'
    ),
}

each_case = pytest.mark.parametrize("number", range(len(CASES)), ids=[c["kind"] for c in CASES])


def translate_cases(model, **options):
    try:
        translator = Translator.load(model, device="cpu", **options)
    except UgmmtError as error:
        if not (isinstance(error, BackboneUnavailable) or "cannot be downloaded" in str(error)):
            raise
        pytest.skip(str(error))
    return translator.translate([case["text"] for case in CASES])


@pytest.fixture(scope="module")
def by_general():
    return translate_cases("general")


@pytest.fixture(scope="module", params=["en-de", "google-t5/t5-small"])
def by_another(request):
    return translate_cases(request.param, **({"target": "de"} if "/" in request.param else {}))


def is_right(case, translation):
    wanted, unwanted = case["must_match"], case["must_not_match"]
    return (
        (not wanted or re.search(wanted, translation))
        and not (unwanted and re.search(unwanted, translation))
        and not ENGLISH.search(re.sub(r"https://\S+", "", translation))
    )


@each_case
def test_the_general_model_gets_it_right(by_general, number):
    assert is_right(CASES[number], by_general[number].translation), CASES[number]["expect"]


@each_case
def test_other_models_get_it_right_or_flag_it(by_another, number, request):
    record = by_another[number]
    if reason := UNFLAGGED.get((request.node.callspec.params["by_another"], record.source)):
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    assert record.review or is_right(CASES[number], record.translation), CASES[number]["expect"]
    assert "⁇" not in record.translation


def test_other_models_get_most_right_without_a_flag(by_another):
    pairs = zip(CASES, by_another, strict=True)
    good = [is_right(case, record.translation) and not record.review for case, record in pairs]
    assert sum(map(bool, good)) > len(CASES) / 2
