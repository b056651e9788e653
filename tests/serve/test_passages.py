from hypothesis import given
from hypothesis import strategies as st

from citegraph.serve.passages import passage


@given(st.text("a 🙂한\n", max_size=200), st.integers(0, 220), st.integers(0, 220), st.integers(0, 60))
def test_a_passage_is_one_unbroken_stretch_around_its_quote(content, start, end, margin):
    shown = passage(content, start, end, margin)
    assert shown.quote == content[start:end]
    assert shown.before + shown.quote + shown.after == content[shown.start : shown.end]
    assert max(len(shown.before), len(shown.after)) <= margin


def test_a_quote_of_a_whole_book_is_cut_and_says_so():
    shown = passage("word " * 100_000, 0, 500_000, 400)
    assert (len(shown.quote), shown.after, shown.quote_is_cut) == (3000, "", True)
