import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citegraph.models.encoder import ModelUnavailableError
from citegraph.models.parser import load_parser
from citegraph.models.parser.tokens import tokenize
from citegraph.models.parser.tree import best_tree


@pytest.fixture(scope="module")
def parser():
    try:
        return load_parser()
    except ModelUnavailableError as error:
        pytest.skip(str(error))


def is_tree(heads):
    """Whether there is one root, marked -1, and every word leads to it."""
    reached = [-1]
    for node in reached:
        reached += [index for index, head in enumerate(heads) if head == node]
    return heads.count(-1) == 1 and len(reached) == len(heads) + 1


def arcs(words):
    return {(word.text, word.relation, words[word.head].text if word.head >= 0 else None) for word in words}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I'm sure Ola's dog won’t, and CAN'T.", "I 'm sure Ola 's dog wo n’t , and CA N'T ."),
        ("im gonna say i dont, cannot, shouldn't've", "i m gon na say i do nt , can not , should n't 've"),
        (
            "O'Hara's well-known co-founder, the twins' 'boss'",
            "O'Hara 's well - known co-founder , the twins ' ' boss '",
        ),
        ("Dr. J. Okoro of Fenn Inc. left the U.S. in May.", "Dr. J. Okoro of Fenn Inc. left the U.S. in May ."),
        ("No. 4 said no.Then he sat.", "No. 4 said no . Then he sat ."),
        ("$1,200.50, 15% or $4m by 2031-02-03, 9:30pm", "$ 1,200.50 , 15 % or $ 4 m by 2031-02-03 , 9:30 pm"),
        ("10mg IM on the 3rd, 2-3 times, in the '90s", "10 mg IM on the 3rd , 2 - 3 times , in the '90s"),
        ("(see https://example.org/a?b=1), a.b@example.org.", "( see https://example.org/a?b=1 ) , a.b@example.org ."),
        ("@kit R&D ships Node.js v1.2 and C++ in #ops", "@kit R&D ships Node.js v1.2 and C++ in #ops"),
        ("wow!!!👍🏽👩‍🚀🇳🇴🇰🇪 ok... :) yes--no", "wow !!! 👍🏽 👩‍🚀 🇳🇴 🇰🇪 ok ... :) yes -- no"),
        ("Zoe\u0308\u200b met\xa0Søren\x00", "Zoe\u0308 met Søren"),
    ],
)
def test_words_are_split_as_in_the_treebank(text, words):
    assert [text[start:end] for start, end in tokenize(text)] == words.split()


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("an'tI.@-1,:) ’é😀"))
def test_tokens_keep_every_visible_character_once(text):
    assert "".join(text[start:end] for start, end in tokenize(text)) == text.replace(" ", "")


@pytest.mark.parametrize("length", range(1, 6))
def test_the_tree_is_the_best_of_all_with_one_root(length):
    trees = [heads for heads in itertools.product(range(-1, length), repeat=length) if is_tree(heads)]
    columns, rows = np.array(trees) + 1, np.arange(length)
    for scores in np.random.default_rng(length).normal(size=(60, length, length + 1)).astype(np.float32):
        assert best_tree(scores) == columns[scores[rows, columns].sum(axis=1).argmax()].tolist()


def test_a_passive_has_its_subject_and_forms(parser):
    words = parser.parse("The bridges were designed by Ingrid in 1998.")
    assert arcs(words) >= {
        ("designed", "root", None),
        ("bridges", "nsubj:pass", "designed"),
        ("Ingrid", "obl:agent", "designed"),
    }
    assert [(word.tag, word.form) for word in words[1:6]] == [
        ("NOUN", "NNS"),
        ("AUX", "VBD"),
        ("VERB", "VBN"),
        ("ADP", "IN"),
        ("PROPN", "NNP"),
    ]


def test_chat_is_parsed_without_capitals_or_a_full_stop(parser):
    assert arcs(parser.parse("my sister didn’t buy the house 😢")) >= {
        ("sister", "nsubj", "buy"),
        ("n’t", "advmod", "buy"),
        ("house", "obj", "buy"),
    }


@pytest.mark.parametrize(
    "text",
    [
        "?",
        "我们 在 北京",
        "[SEP] [CLS]",
        "\ufffd \u0301 a\ud800b",
        "x" * 5_000,
        "q7z.x9k.j3v.w1p " * 90,
        "we ate, " * 70,
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_any_text_gives_one_tree_over_its_own_words(parser, text):
    words = parser.parse(text)
    assert is_tree([word.head for word in words])
    assert [(word.index, word.start, word.end) for word in words] == [
        (index, *span) for index, span in enumerate(tokenize(text))
    ]
    assert all(word.text == text[word.start : word.end] for word in words)
    assert all((word.relation == "root") == (word.head == -1) for word in words)


def test_a_blank_text_has_no_words(parser):
    assert parser.parse("") == parser.parse(" \n\u200b") == []


def test_a_long_sentence_is_cut_between_its_clauses(parser):
    words = parser.parse("The old baker sold a cake; " * 14)
    subjects = [word for word in words if word.text == "baker"]
    assert [(word.relation, word.head - word.index) for word in subjects] == [("nsubj", 1)] * 14


def test_a_tree_does_not_depend_on_what_else_is_parsed(parser):
    texts = [f"Kit moved {number} boxes to the shed that Ola built." for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.parse, texts[::-1]))[::-1] == [parser.parse(text) for text in texts]


def test_the_parser_is_loaded_once_and_needs_its_encoder(parser, monkeypatch, tmp_path):
    assert load_parser(download=False) is parser
    monkeypatch.setenv("CITEGRAPH_ENCODER_DIR", str(tmp_path))
    with pytest.raises(ModelUnavailableError, match="CITEGRAPH_ENCODER_DIR"):
        load_parser(download=False)
