import subprocess
import sys
from pathlib import Path

import pytest
from backends_for_tests import Dictionary

from ugmmt import Translator, UgmmtError


def test_a_plain_backend_gets_segmentation_and_protected_spans():
    (record,) = Translator.from_backend(Dictionary()).translate(["The dog runs. <b>The cat</b> 🐈"])
    assert record.translation == "Der Hund rennt. <b>Der Katze</b> 🐈"
    assert record.log_probability is record.uncertainty is None


def test_a_span_that_the_backend_loses_is_flagged():
    class Careless(Dictionary):
        def generate(self, sentences, beam):
            return ["Der Hund rennt." for _ in sentences]

    (record,) = Translator.from_backend(Careless()).translate(["The dog AB-12 runs."])
    assert record.review and "AB-12" in record.reasons[0]


def test_word_scores_reach_the_record():
    class Scored(Dictionary):
        def generate(self, sentences, beam):
            return [[[("Der", -0.5), ("Hund rennt.", -1.5)]] for _ in sentences]

    (record,) = Translator.from_backend(Scored()).translate(["The dog runs."])
    assert [word.text for word in record.words] == ["Der", "Hund", "rennt."]
    assert record.log_probability == pytest.approx(-2 / 4)


@pytest.mark.parametrize(
    ("answers", "message"), [([], "0 answers for 1"), (None, "0 answers"), ([[3]], "Give a string")]
)
def test_a_wrong_answer_is_explained(answers, message):
    class Wrong(Dictionary):
        def generate(self, sentences, beam):
            return answers

    with pytest.raises(UgmmtError, match=message):
        Translator.from_backend(Wrong()).translate(["The dog runs."])


def test_an_object_that_is_no_backend_is_refused():
    with pytest.raises(UgmmtError, match="no `source`"):
        Translator.from_backend(object())


def test_a_users_backend_imports_no_pytorch():
    program = (
        "import sys, ugmmt, backends_for_tests as b\n"
        "ugmmt.Translator.from_backend(b.Dictionary()).translate(['The dog runs.'])\n"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[1], check=True)
