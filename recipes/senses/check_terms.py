"""Check the inventory's terms against Debian's dictionaries, and print what disagrees.

German: trans-de-en (Ding) and wngerman. French: hunspell-fr-comprehensive (Grammalecte).
They only check: nothing is copied from them.
"""

import re
from collections import defaultdict
from pathlib import Path

from build import FOLDER, read_table

Genders = dict[str, set[str]]


def german_genders() -> Genders:
    genders: Genders = defaultdict(set)
    text = Path("/usr/share/trans/de-en").read_text(encoding="utf-8")
    for noun, marks in re.findall(r"(?<![\w-])([A-ZÄÖÜ][\w-]*) \{([mfnpl,; ]+)\}", text):
        if found := re.findall(r"[mfn]", marks):  # "{pl}" alone tells no gender.
            genders[noun].update(found)
    return genders


def french_genders() -> Genders:
    """Return every word, a noun with its genders. A feminine form is listed by its masculine."""
    genders: Genders = defaultdict(set)
    for line in Path("/usr/share/hunspell/fr.dic").read_text(encoding="utf-8").splitlines():
        marks = genders[re.split(r"[/\s]", line)[0]]
        if "po:nom" in line:
            marks.update("m" * ("is:mas" in line or "/F" in line), "f" * ("is:fem" in line))
            marks.update("mf" * ("is:epi" in line))
    return genders


def german_entry(term: str, genders: Genders) -> set[str]:
    """A compound that the dictionary lacks has the gender of its longest known last part."""
    endings = (term[start:].capitalize() for start in range(1, len(term) - 2))
    return next((genders[noun] for noun in (term, *endings) if noun in genders), set())


def french_entry(term: str, genders: Genders) -> set[str]:
    """A phrase that the dictionary lacks has the gender of its first word."""
    head = term.split()[0]
    return next((genders[noun] for noun in (head, head.rstrip("sx")) if noun in genders), set())


def report(language: str, entries: dict[tuple[str, str], set[str]], unlisted: list[str]) -> None:
    known = {pair: marks for pair, marks in entries.items() if marks and len(pair[1]) == 1}
    wrong = [
        f"{term} {gender} ({'/'.join(sorted(marks))})"
        for (term, gender), marks in known.items()
        if gender not in marks
    ]
    print(f"{language}: {len(entries)} terms, {len(entries) - len(unlisted)} spelt as listed")
    print(f"  {len(known) - len(wrong)} of {len(known)} genders of singulars agree")
    print("  other gender:", ", ".join(wrong))
    print("  not listed:", ", ".join(unlisted))


def main() -> None:
    rows = read_table(FOLDER / "senses.tsv")

    genders = german_genders()
    terms = sorted({(row["de"], row["de_gender"]) for row in rows})
    words = set(Path("/usr/share/dict/ngerman").read_text(encoding="utf-8").split()) | set(genders)
    unlisted = [term for term, _ in terms if term not in words]
    report("de", {pair: german_entry(pair[0], genders) for pair in terms}, unlisted)

    genders = french_genders()
    words = set(genders)
    terms = sorted({(row["fr"], row["fr_gender"]) for row in rows})
    unlisted = [
        term
        for term, _ in terms
        if term not in words
        and not all(
            {word, word[:-1], word[:-2]} & words  # less the ending of a plural or a feminine
            for word in re.findall(r"\w{3,}", term)
        )
    ]
    report("fr", {pair: french_entry(pair[0], genders) for pair in terms}, unlisted)


if __name__ == "__main__":
    main()
