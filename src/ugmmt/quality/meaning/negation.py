"""Whether a translation has as many negations as its source."""

import re
from typing import NamedTuple

from ugmmt.quality.meaning.tokens import Outcome, added, missing


class _Grammar(NamedTuple):
    explicit: str
    """Words that negate."""
    implicit: str = "(?!)"
    """Words that may stand for a negation, but need none: "unhappy" for "nicht glücklich"."""
    idle: str = "(?!)"
    """Phrases with a negative word that negate nothing: "…, isn't it?"."""
    new_clause: str | None = None
    """Where negative words agree ("ne … jamais rien"), those of one clause count as one."""


_GRAMMARS = {
    "en": _Grammar(
        r"not|no|never|none|nobody|no-?one|nothing|nowhere|neither|nor|without|cannot|cant|nope"
        r"|out of (?:stock|print|service)|sold out"
        r"|\w+n't|(?:do|does|did|is|are|was|were|has|have|had|[cw]ould|should)nt",
        r"un(?!der|cles?\b|i[tvfoq])\w{3,}|\w{3,}less(?:ly|ness)?|non-?\w+|free|dis(?:lik|agr|abl|hon|"
        r"sat|obe|reg|app?ro|tru|cont|all)\w+|im(?:poss|pol|pat|prob|prop|mor|mat|perf)\w+"
        r"|in(?:cap|cor|compl|val|vis|act|acc|suff|adeq|appr|edi|exp|eff|conv|compa|sec|sens|no)\w+"
        r"|il(?:leg|lit|log)\w+|ir(?:reg|rel|res)\w+|hardly|barely|scarcely|lack\w*|fail\w*|refus\w+"
        r"|ignor\w+|wrong|missing|absent|out of|stop\w*|avoid\w*|forbid\w*|prohibit\w*|doubt\w*"
        r"|instead|rather than|zero|yet|keep (?:out|off|away)|away from|anymore|bare\w*|naked"
        r"|(?:hard|difficult) to|empty|alone|only|but|until|ever|any\w*|too|careful|afraid|hate\w*"
        r"|far from|declin\w+|less|trouble|since|be sure|remember",
        r", *(?:\w+n't \w+|\w+ \w+ not|no|right) *\?|no\. ?(?=\d)|no matter|or not\b|no doubt"
        r"|(?<=\bneither\b)(?P<kept>[^.;]{0,200}?)\bnor\b|not only|no sooner",
    ),
    "de": _Grammar(
        r"nicht|nichts|nix|kein(?:e[mnrs]?|s|erlei|esfalls|eswegs)?|nie|niemals|niemand(?:e[mns])?"
        r"|nirgend\w+|weder|ohne|nein",
        r"un(?!ter|ser|i[vfo]|gefähr|fall|fälle|gar)\w{4,}|\w{3,}(?:los|frei)(?:e[mnrs]?)?"
        r"|nicht\w{3,}|kaum|fehl(?:t|en|te|ten)|\w*weiger\w+|verboten|erst|statt|anstatt|egal"
        r"|gleichgültig|freie[mnr]? oberkörper|nackte\w*|unter ausschluss|außer|ebenso ?wenig"
        r"|vergriffen\w*|ausverkauft\w*",
        r", *(?:nicht(?: wahr)?|oder(?: etwa)? nicht) *\?|oder nicht\b|nicht nur|ohne zweifel",
    ),
    "fr": _Grammar(
        r"pas|jamais|rien|personne|aucune?|aucunement|nulle|nul|nullement|sans|ni|non|guère"
        r"|n(?:e |')(?:[\w'-]+ ){1,4}?(?:plus|point)(?! (?:de \d|que|qu'))",
        r"ne(?! (?:[\w'-]+ ){1,5}qu[e'])|n(?='(?!(?:[\w'-]+ ){1,5}qu[e']))|ignor\w+|impossible\w*"
        r"|in(?:cap|conn|util|just|suff|val|corr|disp|acc|hab|oub|cert|effi|act|adm|attend)\w+"
        r"|interdi\w+|défense de|à peine|manqu\w+|refus\w+|dépourvu\w*|torses? nus?|pieds nus"
        r"|peu importe|plus(?= (?:de|d'|jamais))|mécontent\w*|malheureu(?:x|se)|évite[rz]"
        r"|rupture|épuisée?s?|hors|complets?|complètes?|en panne",
        r"n'est-ce pas|, *(?:non|pas vrai) *\?|ou (?:pas|non)\b|sans (?:doute|cesse|arrêt)"
        r"|(?:non|pas) seulement|n'importe|(?:si|à) jamais"
        r"|\b(?:une|la|cette|chaque|quelle|autre|seule|même|toute|aucune|en|par|\w+ième|première|"
        r"dernière|bonne|meilleure|jeune|vieille)(?<!aucune) personne\b|^personne (?!n)"
        r"|\b(?:un|des|premiers?|quelques|faux|mes|ses|vos|chaque|deux) pas\b",
        r"[,;:.!?]|\b(?:ne|sans|et|mais|qui)\b|\bn'",
    ),
    "es": _Grammar(
        r"no|nunca|jamás|nada|nadie|ning[uú]n[oa]?|sin|ni|tampoco",
        r"(?:in|im|des)\w{5,}|apenas",
        r", *¿?no *\?|no s[oó]lo|sin embargo",
        r"[,;:.!?]|\b(?:no|sin|y|pero)\b",
    ),
    "it": _Grammar(
        r"non|no|mai|niente|nulla|nessun[oa]?|senza|né|nemmeno|neanche",
        r"(?:in|im|dis)\w{5,}|appena",
        r", *no *\?|non solo",
        r"[,;:.!?]|\b(?:non|senza|e|ma)\b",
    ),
    "pt": _Grammar(
        r"não|nunca|jamais|nada|ninguém|nenhuma?|sem|nem",
        r"(?:in|im|des)\w{5,}|mal",
        r", *não(?: é)? *\?|não s[oó]",
        r"[,;:.!?]|\b(?:não|sem|e|mas)\b",
    ),
    "nl": _Grammar(
        r"niet|niets|niks|geen|nooit|niemand|nergens|zonder|nee|noch",
        r"on(?!der|ze)\w{4,}|\w{3,}(?:loos|loze|vrij)|nauwelijks",
        r", *niet(?:waar)? *\?|niet alleen",
    ),
}


class _Found(NamedTuple):
    explicit: list[str]
    implicit: list[str]
    idle: list[str]


def check_negation(source: str, target: str, languages: tuple[str, str]) -> Outcome:
    if not all(language in _GRAMMARS for language in languages):
        return Outcome([])
    ours, theirs = _find(source, _GRAMMARS[languages[0]]), _find(target, _GRAMMARS[languages[1]])
    written = set(re.findall(r"\w{4,}", target)) - set(theirs.explicit)
    if copied := [word for word in ours.explicit if word in written]:
        return Outcome([missing("negation", copied)])
    surplus = len(ours.explicit) - len(theirs.explicit)
    # A word such as "impossible" that both sides have makes up for nothing.
    if surplus > max(len(theirs.implicit) - _surely_negative(source, languages[0]), 0):
        return Outcome([missing("negation", ours.explicit)])
    if -surplus > len(ours.implicit):
        return Outcome([added("negation", theirs.explicit)])
    if surplus > 0:
        return Outcome(
            [], " ".join(ours.idle + ours.explicit), " ".join(theirs.idle + theirs.implicit)
        )
    return Outcome([], " ".join(ours.idle), " ".join(theirs.idle))


def _surely_negative(text: str, language: str) -> int:
    if language != "en":
        return 0
    pattern = r"\b(?:un(?!der|cles?\b|til|i)\w{4,}|\w{3,}less|impossible|refus\w+|ignor\w+|until)\b"
    return len(re.findall(pattern, text, re.IGNORECASE))


def _find(text: str, grammar: _Grammar) -> _Found:
    idle = []

    def set_aside(found: re.Match[str]) -> str:
        kept = found.groupdict().get("kept")
        idle.append("" if kept else found[0])
        return f" {kept or ''} "

    text = re.sub(grammar.idle, set_aside, text.replace("’", "'"), flags=re.IGNORECASE)
    explicit: list[str] = []
    end = 0
    for found in re.finditer(rf"\b(?:{grammar.explicit})\b", text, re.IGNORECASE):
        before = text[end : found.start() + 3 * (found[0][:2].lower() in ("ne", "n'"))]
        opens = grammar.new_clause is None or re.search(grammar.new_clause, before + " ", re.I)
        if opens or not explicit or re.fullmatch(grammar.new_clause or "", found[0], re.I):
            explicit.append(found[0])
        end = found.end()
    implicit = re.findall(rf"\b(?:{grammar.implicit})\b", text, re.IGNORECASE)
    # French "ne" is a negation of its own only where no "pas" completes it.
    particles = [word for word in implicit if word.lower() in ("ne", "n")]
    others = [word for word in implicit if word.lower() not in ("ne", "n")]
    return _Found(explicit, others + particles[len(explicit) :], idle)
