"""The dictionary reads lemminflect's files, so it is held to lemminflect's own answers."""

import lemminflect

from citegraph.extract.local.lexicon import inflect, lemmas

ODD_WORDS = ["farm,noun", "farm-", "zzz", "'", "é", "blog", "ourselves", "shall", "ought", "may"]
ALSO_MODALS = {"can": "canned", "will": "willed", "dare": "dared"}


def test_lemmas_are_the_librarys():
    for word in [*lemminflect.Lemmatizer()._getLemmaDict(), *ODD_WORDS]:
        assert lemmas(word) == (lemminflect.getAllLemmas(word) if word.islower() else {})


def test_inflections_are_the_librarys():
    for lemma in filter(str.islower, [*lemminflect.Inflections()._getInflDict(), *ODD_WORDS]):
        if lemma in ALSO_MODALS:
            continue
        for form, ending in {"VBD": "ed", "VBN": "ed", "VBZ": "s"}.items():
            known = lemminflect.getInflection(lemma, form, inflect_oov=False)
            assert inflect(lemma, form) == (known[0] if known else lemma + ending)


def test_a_main_verb_is_not_inflected_as_the_modal_of_its_name():
    assert {lemma: inflect(lemma, "VBD") for lemma in ALSO_MODALS} == ALSO_MODALS
