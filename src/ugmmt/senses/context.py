"""What a sentence says about a noun's senses, by the translator's own scores.

A translator finds a rare term unlikely in any sentence. Only what the sentence adds to that is
evidence, so each term is also scored in a sentence that says nothing.
"""

from ugmmt.senses.ambiguity import Ambiguity, Option

_ARTICLES = {
    "de": {"m": "der ", "f": "die ", "n": "das ", "p": "die "},
    "fr": {"m": "le ", "f": "la ", "p": "les "},
}
_FRAMES = {"de": "Hier {verb} {noun}.", "fr": "Voici {noun}."}


def neutral_pair(ambiguity: Ambiguity, option: Option, target: str) -> tuple[str, str]:
    """Return a source that leaves the meaning open, and its translation with the option."""
    if option.gender is None or target not in _FRAMES:
        return ambiguity.lemma, option.term
    article = _ARTICLES[target][option.gender]
    if target == "fr" and option.gender != "p" and option.term[0].lower() in "aeiouéèêàâîœ":
        article = "l'"
    verb = "sind" if option.gender == "p" else "ist"
    translation = _FRAMES[target].format(verb=verb, noun=article + option.term)
    return f"Here is the {ambiguity.lemma}.", translation
