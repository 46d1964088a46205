"""Your own translator in ugmmt: records, checks, files and measurements.

python examples/own_backend.py DATA OUTPUT.csv
"""

import math
import sys
from pathlib import Path

import ugmmt

WORDS = {"a": "ein", "man": "Mann", "dog": "Hund", "in": "in", "shirt": "Hemd", "runs": "rennt"}


class WordForWord:
    """Replace the body of `generate` by a call to your model."""

    source, target = "en", "de"
    copies_placeholders = True

    def generate(self, sentences, beam):
        return [[self._words(sentence.text)] for sentence in sentences]

    def _words(self, text):
        words = [word.rstrip(".").lower() for word in text.split()]
        return [(WORDS.get(word, word), math.log(0.9 if word in WORDS else 0.1)) for word in words]


def main(data, output):
    translator = ugmmt.Translator.from_backend(WordForWord())
    (record,) = translator.translate(["A dog never runs."])
    print(record.translation, record.reasons)

    ugmmt.translate_file(Path(__file__).with_name("captions.csv"), output, model=translator)
    print("chrF:", round(ugmmt.evaluate(translator, data)["scores"]["chrf"]["score"], 1))
    print(ugmmt.probe(translator, data)["verdict"]["text"])


if __name__ == "__main__":
    main(*sys.argv[1:])
