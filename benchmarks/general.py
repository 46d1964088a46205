"""The general model through `ugmmt translate`, on shop, software and general text.

    OMP_NUM_THREADS=1 python benchmarks/general.py --data ../shared/data --work WORK

`--peers` adds the untouched backbones in CTranslate2. WORK keeps their translations, so that a
second run redoes only ours. A set that is not run keeps its figures in the report.
"""

import argparse
import itertools
import json
import re
import resource
import subprocess
import time
from pathlib import Path
from typing import Any

import ctranslate2
import sacrebleu
from harness import UGMMT, tatoeba_pairs, write_report
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor

from ugmmt.backends.terms import find_term
from ugmmt.evaluation.metrics.confidence import auroc
from ugmmt.languages import is_formal, is_informal

LANGUAGES = {"de": "German", "fr": "French"}
GENERAL_SETS = ("tatoeba-val", "flores-dev")
SETS = ("products", "shop", "software", "formal", "informal", *GENERAL_SETS)
BACKBONES = ("t5-small", "t5-base")
# Every fifth line only: all of them take 25 minutes.
SAMPLED = {("t5-base", "flores-dev"): 5}
BAD_BELOW_CHRF = 50
# Common nouns, and a part of each usual translation. Model-written.
NOUNS = {
    row.split()[0]: dict(zip(LANGUAGES, row.split()[1:], strict=True))
    for row in """book buch livre, car auto|wagen voiture, house haus maison, door tür porte,
        dog hund chien, cat katze chat, room zimmer|raum pièce|chambre|salle,
        problem problem problème, question frage question, letter brief lettre, train zug train,
        table tisch table, father vater père, mother mutter mère, brother bruder frère,
        sister schwester sœur, friend freund ami, teacher lehrer prof|enseignant|institut,
        story geschichte histoire, city stadt ville, country land pays,
        government regierung gouvernement, island insel île, river fluss fleuve|rivière,
        team team|mannschaft équipe, window fenster fenêtre""".split(",")  # noqa: SIM905
}
# The glossary gives each of those nouns one of these, which the model would never choose.
TERMS = {
    "de": "Schraubstock/m Schatulle/f Fernrohr/n Leuchtturm/m Sänfte/f Zepter/n Amboss/m",
    "fr": "sablier/m girouette/f tabernacle/m brouette/f chaudron/m citadelle/f",
}
# Determiners by the genders that they can go with in the singular.
DETERMINERS = {
    "de": {
        "m": "der den dem des im am vom zum beim (k|m|d|s)?ein(en|em|es)? dies(er|en|em|es) "
        "(ihr|unser)(en|em|es)?",
        "f": "die der zur (k|m|d|s)?ein(e|er) dies(e|er) (ihr|unser)(e|er)",
        "n": "das dem des im am vom zum beim ins ans (k|m|d|s)?ein(em|es)? dies(es|em) "
        "(ihr|unser)(em|es)?",
    },
    "fr": {"m": "le un du au ce mon ton son", "f": "la une cette ma ta sa"},
}


def pairs_of(data: Path, name: str, language: str) -> list[tuple[str, str]]:
    def lines(file: str) -> list[str]:
        return (data / "general" / file).read_text("utf-8").splitlines()

    if name == "flores-dev":
        return list(zip(lines(f"{name}.en"), lines(f"{name}.{language}"), strict=True))
    if name == "tatoeba-val":
        return tatoeba_pairs(data, language)
    file = f"val/{name}.{language}.tsv"
    rows = [line.split("\t") for line in lines(file)] if (data / "general" / file).exists() else []
    return [(row[0], row[1]) for row in rows]


def untouched(work: Path, name: str, language: str, sources: list[str], kept: Path) -> Any:
    if not kept.exists():
        if not (work / name).exists():
            converter = ctranslate2.converters.TransformersConverter(f"google-t5/{name}")
            converter.convert(str(work / name), quantization="int8")
        subwords = SentencePieceProcessor(hf_hub_download(f"google-t5/{name}", "spiece.model"))
        engine = ctranslate2.Translator(str(work / name), compute_type="int8", intra_threads=1)
        started = time.process_time()
        prompts = [f"translate English to {LANGUAGES[language]}: {text}" for text in sources]
        tokens = [[*subwords.encode(prompt, out_type=str), "</s>"] for prompt in prompts]
        results = engine.translate_batch(tokens, beam_size=5, max_batch_size=32)
        translations = [subwords.decode(result.hypotheses[0]) for result in results]
        seconds = time.process_time() - started
        kept.write_text(json.dumps({"translations": translations, "cpu_seconds": seconds}))
    return json.loads(kept.read_text())


def ours(model: str, language: str, sources: list[str], stem: Path, *options: Any) -> Any:
    source, output = Path(f"{stem}.txt"), Path(f"{stem}.jsonl")
    if "software" in stem.name:
        source = Path(f"{stem}.json")
        source.write_text(json.dumps({f"key{n}": text for n, text in enumerate(sources)}))
    else:
        source.write_text("\n".join(sources) + "\n", "utf-8")
    output.unlink(missing_ok=True)
    started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    model = model.format(language=language)
    command = ["translate", "--model", model, "--target", language, "--input", source, *options]
    subprocess.run([*UGMMT, *map(str, command), "--output", str(output)], check=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - started
    records = [json.loads(line) for line in output.read_text("utf-8").splitlines()]
    translations = [record["translation"] for record in records]
    return {"translations": translations, "cpu_seconds": seconds, "records": records}


def scores(system: Any, references: list[str]) -> dict[str, Any]:
    translations = system["translations"]
    figures = {
        "bleu": round(sacrebleu.corpus_bleu(translations, [references]).score, 2),
        "chrf": round(sacrebleu.corpus_chrf(translations, [references]).score, 2),
        "with_unknown_mark": sum("⁇" in text or "<unk>" in text for text in translations),
        "sentences_per_cpu_second": round(len(translations) / system["cpu_seconds"], 1),
    }
    if records := system.get("records"):
        good = [
            sacrebleu.sentence_chrf(text, [reference]).score >= BAD_BELOW_CHRF
            for text, reference in zip(translations, references, strict=True)
        ]
        for field, sign in (("uncertainty", -1), ("log_probability", 1)):
            figures[f"auroc_{field}"] = round(
                auroc([sign * (r[field] or 0) for r in records], good), 3
            )
    return figures


def address(translations: list[str], references: list[str], language: str, name: str) -> Any:
    """Where the reference addresses the reader, count lines with that form and not the other."""

    def forms(text: str) -> set[str]:
        found = {"formal": is_formal(text, language), "informal": is_informal(text, language)}
        return {form for form, has in found.items() if has}

    pairs = zip(translations, references, strict=True)
    right = [forms(text) == {name} for text, reference in pairs if name in forms(reference)]
    return {"right": sum(right), "of": len(right)}


def structure(model: str, language: str, sources: list[str], work: Path) -> dict[str, Any]:
    """Plant fields, tags and terms in the sources, and count those that arrive."""
    noun = re.compile(rf"(?<= )({'|'.join(NOUNS)})(?=[ .,?!])")
    with_noun = [text for text in sources if noun.search(text)][:150]
    name = re.compile(r"\b(?:Tom|Mary)\b|(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*")
    named = [text for text in sources if name.search(text)]
    numbers = itertools.count()
    with_fields = [name.sub(lambda _: f"{{f{next(numbers)}}}", text) for text in named[::6]]
    tagged = [noun.sub(r"<b>\1</b>", text, count=1) for text in with_noun]
    written = ours(model, language, with_fields + tagged, work / f"marks.{language}")
    fields = [
        translation.count(field) == 1
        for text, translation in zip(with_fields, written["translations"], strict=False)
        for field in re.findall(r"\{f\d+\}", text)
    ]
    tags = [
        bool(re.search(rf"(?i)<b>\w*(?:{NOUNS[noun.search(text)[0]][language]})\w*</b>", each))
        for text, each in zip(with_noun, written["translations"][len(with_fields) :], strict=True)
    ]

    terms = dict(zip(NOUNS, itertools.cycle(each.split("/") for each in TERMS[language].split())))
    glossary = work / f"glossary.{language}.csv"
    rows = "".join(f"{word},{term}\n" for word, (term, _) in terms.items())
    glossary.write_text(f"source,target\n{rows}", "utf-8")
    written = ours(model, language, with_noun, work / f"terms.{language}", "--glossary", glossary)
    arrived, articles = [], []
    for text, translation in zip(with_noun, written["translations"], strict=True):
        term, gender = terms[noun.search(text)[0]]
        arrived.append(find_term(term, translation) is not None)
        before = re.search(rf"(\w+) {term}(?:e?s)?\b", translation)
        genders = [
            each
            for each, forms in DETERMINERS[language].items()
            if before and re.fullmatch(forms.replace(" ", "|"), before[1].lower())
        ]
        articles += [gender in genders] if genders else []
    counted = {"fields": fields, "tags": tags, "terms": arrived, "articles": articles}
    return {kind: {"right": sum(each), "of": len(each)} for kind, each in counted.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--model", default="general", help="may hold {language}")
    parser.add_argument("--out", type=Path, default=Path("results/general.json"))
    parser.add_argument("--targets", nargs="+", default=list(LANGUAGES), choices=LANGUAGES)
    parts = [*SETS, "structure"]
    parser.add_argument("--sets", nargs="+", default=parts, choices=parts)
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)

    for language in options.targets:
        first = options.work / f"first.{language}"
        ours(options.model, language, ["The first use converts the model."], first)
        for name in options.sets:
            if figures := measured(options, name, language):
                report = json.loads(options.out.read_text()) if options.out.exists() else {}
                report.setdefault(language, {}).setdefault(name, {}).update(figures)
                write_report(options.out, report)


def measured(options: Any, name: str, language: str) -> dict[str, Any]:
    work, model = options.work, options.model
    if name == "structure":
        pairs = [pair for each in GENERAL_SETS for pair in pairs_of(options.data, each, language)]
        return structure(model, language, [source for source, _ in pairs], work)
    if not (pairs := pairs_of(options.data, name, language)):
        return {}
    sources, references = map(list, zip(*pairs, strict=True))
    asked = ("--formality", "informal") if name == "informal" else ()
    general = ours(model, language, sources, work / f"general.{name}.{language}", *asked)
    figures = {"general": scores(general, references)}
    if name in ("formal", "informal"):
        figures["address"] = address(general["translations"], references, language, name)
    for backbone in BACKBONES:
        step = SAMPLED.get((backbone, name), 1)
        if step > 1:
            same = sacrebleu.corpus_bleu(general["translations"][::step], [references[::step]])
            figures["general"][f"bleu_on_the_lines_of_{backbone}"] = round(same.score, 2)
        if options.peers:
            kept = work / f"{backbone}.{name}.{language}.json"
            theirs = untouched(work, backbone, language, sources[::step], kept)
            figures[backbone] = scores(theirs, references[::step])
    return figures


if __name__ == "__main__":
    main()
