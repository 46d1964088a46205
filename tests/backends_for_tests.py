"""Backends as a user might write them. They need no model, and take no time."""

import re


class Identity:
    source, target = "en", "de"
    copies_placeholders = True

    def generate(self, sentences, beam):
        return [sentence.text for sentence in sentences]


class Dictionary:
    """Word for word, whatever the grammar."""

    source, target = "en", "de"
    copies_placeholders = True

    def __init__(self, **words):
        self.words = {"The": "Der", "dog": "Hund", "cat": "Katze", "runs": "rennt"} | words

    def generate(self, sentences, beam):
        return [
            re.sub(r"[^\W\d]+", lambda word: self.words.get(word[0], word[0]), sentence.text)
            for sentence in sentences
        ]
