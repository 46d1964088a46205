"""The one family whose real weights the tests use."""

import pytest
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from ugmmt import Translator
from ugmmt.nn.pretrained.backbone import BackboneUnavailable, load_backbone

NAME = "google-t5/t5-small"
TEXTS = ["A dog runs on the beach.", "Two women are talking.", "The red chair is made of wood."]


def test_t5_small_writes_what_generate_writes_and_says_that_it_has_no_evidence(capsys):
    try:
        load_backbone(NAME, None, "en", "de")
    except BackboneUnavailable as error:
        pytest.skip(str(error))
    records = Translator.load(NAME, target="de", device="cpu").translate(TEXTS, beam=1)
    assert capsys.readouterr().err.count("`uncertainty` is about 1") == 1

    tokenizer = AutoTokenizer.from_pretrained(NAME, local_files_only=True)
    network = AutoModelForSeq2SeqLM.from_pretrained(NAME, local_files_only=True)
    tasks = [f"translate English to German: {text}" for text in TEXTS]
    tokens = network.generate(**tokenizer(tasks, padding=True, return_tensors="pt"), max_length=40)
    expected = tokenizer.batch_decode(tokens, skip_special_tokens=True)
    assert [record.translation for record in records] == expected
    assert all(0.99 < word.uncertainty <= 1 for record in records for word in record.words)
