"""English names made of common words, which a word list alone would take for those words."""

import regex

from ugmmt.text.lexicon import Lexicon
from ugmmt.text.vault import Kind, Vault

# None that also describes a product, as Rose, Amber, Olive and Sandy do.
GIVEN_NAMES = frozenset(
    """Aaron Adam Alan Alex Alice Amanda Amy Andrew Andy Angela Ann Anna Anne Anthony Barbara
    Barry Ben Benjamin Betty Bill Billy Bob Bobby Brian Bruce Carl Carol Catherine Charles Charlie
    Chris Christopher Claire Dan Daniel Dave David Debbie Dennis Diana Donald Donna Doris Ed Edward
    Elizabeth Ellen Emily Emma Eric Eva Frank Fred Gary George Gordon Grace Greg Hannah Harry Helen
    Henry Ian Jack Jacob James Jamie Jane Janet Jason Jeff Jennifer Jerry Jessica Jill Jim Jimmy
    Joan Joe John Johnny Jonathan Joseph Josh Joshua Judy Julia Julie Justin Karen Kate Kevin Kim
    Larry Laura Lauren Linda Lisa Lucy Luke Margaret Maria Mark Martha Martin Mary Matt Matthew
    Megan Melissa Michael Michelle Mike Nancy Neil Nick Nicole Oliver Olivia Pat Patricia Patrick
    Paul Pete Peter Phil Philip Rachel Ray Rebecca Richard Rick Rob Robert Roger Ron Ruth Ryan
    Sally Sam Samuel Sara Sarah Scott Sean Sharon Simon Sophie Stephen Steve Steven Sue Susan Ted
    Thomas Tim Todd Tom Tony Vanessa Walter William""".split()  # noqa: SIM905
)
_COMMON_SURNAMES = frozenset(
    """Archer Baker Ball Banks Barber Bell Berry Bird Bishop Black Blue Bridges Brooks Brown Bush
    Butcher Butler Cage Carpenter Cash Castle Chase Church Cook Cross Cruise Day Farmer Field
    Fields Fisher Flowers Ford Forest Foster Fox Frost Gardener Gates Gold Gray Green Grey Hall
    Hill Hope House Hunt Hunter Jobs King Knight Lake Lamb Lane Law Light Little Long Love Marsh
    Mason May Miller Moon Page Park Parks Porter Potter Price Reed Rice Rich Rivers Rock Rose
    Savage Sharp Shepherd Short Silver Singer Small Smart Smith Snow Spring Stone Strong Summers
    Swift Walker Wall Waters Weaver Wells West White Wild Winter Wise Wolf Wood Woods
    Young""".split()  # noqa: SIM905
)
# As a title's first word these are verbs: "Mark Read", "Bill Price".
_ALSO_VERBS = frozenset({"Bill", "Mark", "Pat", "Rob", "Sue"})
_WORD = r"\p{Lu}\p{Ll}++(?:-\p{Lu}\p{Ll}++)?"
_AFTER_A_TITLE = regex.compile(
    rf"\b(?:(?:Mrs?|Ms|Dr|Prof)\.?|Miss|Professor) (?!President|Chair|Speaker)\K{_WORD}(?![\w'’]\w)"
)
_TWO_WORDS = regex.compile(rf"\b(?=(?P<given>{_WORD})(?: \p{{Lu}}\.)? (?P<surname>{_WORD})\b)")
# Kinds of place that keep their English name abroad, unlike "Island" or "National Park".
_PLACES = "Beach|Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Springs|Heights|Hills"
_PLACE = regex.compile(
    rf"""(?<=\b\p{{Ll}}{{2,20}},?[ ])(?<!\ban[ ])(?:{_WORD}[ ]){{1,3}}(?:{_PLACES})\b(?![ ]\p{{Lu}})
    | \A(?!(?:The|An|On|In|At|This|My|Our)[ ]){_WORD}[ ](?:{_PLACES})(?=,?[ ]\p{{Ll}})""",
    regex.VERBOSE,
)
_INNER_CAPITAL = regex.compile(r" \p{Lu}")


def hold_names(sentence: str, vault: Vault, lexicon: Lexicon | None) -> str:
    """Hold a surname with its given name or after a title, and the name of a street or beach.

    A model without a lexicon copies most names by itself, so only those at risk are held.
    """
    if not _INNER_CAPITAL.search(sentence):
        return sentence

    def at_risk(surname: str) -> bool:
        return surname in _COMMON_SURNAMES or lexicon is not None

    def hold_surname(match: regex.Match[str]) -> str:
        is_given = match[0] in GIVEN_NAMES and _INNER_CAPITAL.match(match.string, match.end())
        if is_given or not at_risk(match[0]):
            return match[0]
        return vault.hold_decoded(match[0], Kind.NAME)

    sentence = _PLACE.sub(lambda match: vault.hold_decoded(match[0], Kind.PLACE), sentence)
    sentence = _AFTER_A_TITLE.sub(hold_surname, sentence)
    parts, position = [], 0
    for pair in _TWO_WORDS.finditer(sentence):
        start, end = pair.start(), pair.end("surname")
        if start < position or pair["given"] not in GIVEN_NAMES or not at_risk(pair["surname"]):
            continue
        is_title = start == 0 and not any(word.islower() for word in sentence.split())
        if pair["surname"] not in _COMMON_SURNAMES and is_title:
            continue
        if not (is_title and pair["given"] in _ALSO_VERBS):
            parts += [sentence[position:start], vault.hold_decoded(sentence[start:end], Kind.NAME)]
            position = end
    return "".join(parts) + sentence[position:]
