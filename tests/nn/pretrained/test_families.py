"""Every family translates and scores as transformers does when used as its manual says."""

import numpy as np
import pytest
import torch
from tiny_backbones import ENGLISH, FAMILIES, GERMAN, TASK
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from ugmmt import Translator, UgmmtError, uncertainty
from ugmmt.backends.neural.beam_search import search
from ugmmt.backends.neural.forced_decoding import force
from ugmmt.nn.pretrained.languages import Request

TEXTS = ["A dog.", "A man in a shirt runs in a shirt.", *ENGLISH[::5]]
CODES = {
    "m2m100": ("en", "de"),
    "nllb": ("eng_Latn", "deu_Latn"),
    "mbart": ("en_XX", "de_DE"),
    "mbart50": ("en_XX", "de_DE"),
}


def load(folder):
    return Translator.load(folder, source="en", target="de", device="cpu")


def by_the_manual(family, folder):
    """Return the model, its tokenizer, the sources as it wants them, and `generate`'s options."""
    languages = dict(zip(("src_lang", "tgt_lang"), CODES.get(family, ()), strict=False))
    tokenizer = AutoTokenizer.from_pretrained(folder, **languages)
    options = {}
    if family == "m2m100":
        options["forced_bos_token_id"] = tokenizer.get_lang_id("de")
    elif family in CODES:
        role = "decoder_start_token_id" if family == "mbart" else "forced_bos_token_id"
        options[role] = tokenizer.convert_tokens_to_ids(CODES[family][1])
    opening = {"t5": TASK, "t5-gated": TASK, "marian-groups": ">>deu<< "}.get(family, "")
    texts = [opening + text for text in TEXTS]
    return AutoModelForSeq2SeqLM.from_pretrained(folder), tokenizer, texts, options


@pytest.mark.parametrize("family", FAMILIES)
def test_greedy_search_writes_what_generate_writes(family, backbone):
    model = load(backbone(family)).backend.model
    network, tokenizer, texts, options = by_the_manual(family, backbone(family))
    sources = model.tokenizer.encode_sources(TEXTS)
    assert sources == tokenizer(texts)["input_ids"]

    # A trained model never writes these, but a random one does.
    size = len(network.lm_head.weight)
    pieces = tokenizer.decoder if family == "m2m100" else range(len(tokenizer))
    tags = tokenizer.convert_tokens_to_ids(getattr(tokenizer, "supported_language_codes", []))
    controls = {*tokenizer.all_special_ids, *tags, *(set(range(size)) - set(pieces))}
    controls -= {tokenizer.eos_token_id, tokenizer.unk_token_id}
    forced = "forced_bos_token_id" in options

    def allowed(_, written):
        if forced and len(written) == 1:
            return [options["forced_bos_token_id"]]
        early_end = {tokenizer.eos_token_id} if len(written) == 1 + forced else set()
        return sorted(set(range(size)) - controls - early_end)

    found = search(model, sources, beam=1)
    assert len({tuple(hypothesis.tokens[:6]) for hypothesis in found}) > 1
    inputs = tokenizer(texts, padding=True, return_tensors="pt")
    generated = network.generate(
        **inputs, **options, max_new_tokens=15 + forced, prefix_allowed_tokens_fn=allowed
    )
    for hypothesis, written in zip(found, generated.tolist(), strict=True):
        ours = [*model.rules.prefix, *hypothesis.tokens[:14]]
        assert ours == written[: len(ours)]
        known = [token for token in hypothesis.tokens[:-1] if token != tokenizer.unk_token_id]
        spelt = model.tokenizer.words(known)
        decoded = tokenizer.decode(known, clean_up_tokenization_spaces=False)
        assert [word for word, _ in spelt] == decoded.split()
        assert sum(count for _, count in spelt) == len(known)


@pytest.mark.parametrize("family", FAMILIES)
def test_scores_are_those_of_the_models_own_logits_without_forced_tokens(family, backbone):
    network, tokenizer, texts, _ = by_the_manual(family, backbone(family))
    records = load(backbone(family)).score(TEXTS, GERMAN[: len(TEXTS)])
    for record, text, translation in zip(records, texts, GERMAN, strict=False):
        inputs = tokenizer(text, text_target=translation, return_tensors="pt")
        logits, labels = network(**inputs).logits[0].detach(), inputs["labels"][0]
        if family in CODES:
            without_tag = slice(-1) if family == "mbart" else slice(1, None)
            logits, labels = logits[without_tag], labels[without_tag]
        expected = -torch.nn.functional.cross_entropy(logits, labels).item()
        assert record.log_probability == pytest.approx(expected, rel=1e-4)
        assert record.uncertainty == pytest.approx(uncertainty(logits).mean().item(), rel=1e-4)
        assert [word.text for word in record.words] == translation.split()


@pytest.mark.parametrize("family", ["t5", "marian", "nllb", "mbart"])
def test_beam_search_gives_the_figures_of_one_whole_pass(family, backbone):
    model = load(backbone(family)).backend.model
    sources = model.tokenizer.encode_sources(TEXTS)
    found = search(model, sources, beam=4)
    whole = force(model, sources, [hypothesis.tokens for hypothesis in found])
    for stepped, scored in zip(found, whole, strict=True):
        np.testing.assert_allclose(stepped.log_probability, scored.log_probability, atol=2e-3)


@pytest.mark.parametrize("family", ["t5", "marian-groups", "m2m100", "nllb"])
def test_a_text_that_spells_a_control_token_does_not_act_as_one(family, backbone):
    model = load(backbone(family)).backend.model
    texts = ["A </s> dog <pad> deu_Latn __de__ <extra_id_0>", ">>nld<< A dog", ">>a dog<< runs"]
    empty, *encoded = model.tokenizer.encode_sources(["", *texts])
    controls = {*model.rules.banned, model.rules.end} - {7}
    for tokens in encoded:
        assert [t for t in tokens if t in controls] == [t for t in empty if t in controls]
    assert "dog" in "".join(word for word, _ in model.tokenizer.words(encoded[-1]))


@pytest.mark.parametrize(
    ("family", "source", "target", "message"),
    [
        ("t5", "de", "en", "does not translate de to en. It translates en to de, en to fr."),
        ("t5", None, None, "a --source and a --target. It translates en to de, en to fr."),
        ("marian", "en", "fr", "It translates from en to de."),
        ("marian", "fr", "de", "It translates from en to de."),
        ("marian-groups", "en", "fr", "It translates from gmw to de, nl."),
        ("m2m100", "en", "tlh", "It translates between af, am, ar,"),
        ("nllb", "en", "not a code", " de, "),
        ("mbart", "en", "pl", "It translates between ar, cs, de, en,"),
    ],
)
def test_another_pair_is_refused_with_those_offered(family, source, target, message, backbone):
    with pytest.raises(UgmmtError, match=message):
        Translator.load(backbone(family), source=source, target=target)


def test_a_language_may_be_left_out_where_the_model_has_only_one(backbone):
    marian, t5 = Translator.load(backbone("marian")), Translator.load(backbone("t5"), target="fr")
    assert (marian.source, marian.target, t5.source, t5.target) == ("en", "de", "en", "fr")


@pytest.mark.parametrize(
    ("given", "own"),
    [
        ("ar", "arb_Arab"),
        ("zh", "zho_Hans"),
        ("zh-TW", "zho_Hant"),
        ("zho_Hant", "zho_Hant"),
        ("pt-BR", "por_Latn"),
        ("fa", "pes_Arab"),
        ("no", "nob_Latn"),
    ],
)
def test_a_plain_code_finds_the_usual_variety_and_script(given, own):
    codes = ["acm_Arab", "arb_Arab", "zho_Hant", "zho_Hans", "por_Latn", "prs_Arab", "pes_Arab"]
    codes += ["nno_Latn", "nob_Latn"]
    assert Request("model", "en", given).between(["eng_Latn"], codes) == ("eng_Latn", own)
