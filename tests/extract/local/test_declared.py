import pytest

from citegraph.core.config import Config
from citegraph.extract.interface import Passage
from citegraph.extract.local.extractor import LocalExtractor
from citegraph.extract.prompt import Prompt
from citegraph.extract.reflection import Reflection
from tests.extract.local.conftest import WEDNESDAY

NAMES = ("founded_by", "founded_in", "revenue", "employees", "assigned_to", "supplies", "releaseDate", "ceo")
OWN = {name: {} for name in NAMES}


@pytest.fixture(scope="module")
def read(parser):
    """What a text gives under those predicates, and no others."""

    def run(content, predicates=OWN):
        config = Config.model_validate({"predicates": predicates, "extraction": {"coin_predicates": False}})
        episode = Passage("now", content, "Bo", None, WEDNESDAY)
        findings = Reflection(config, episode, []).on(LocalExtractor(config, parser).extract(episode, []))
        assert findings.rejections == []
        own = [one for one in findings.triples if one.predicate in map(str.lower, predicates)]
        return "; ".join(sorted(f"{one.subject} {'!' * one.negated}{one.predicate} {one.object}" for one in own))

    return run


@pytest.mark.parametrize(
    "content",
    [
        "Ylva Roe founded Tarn.",
        "Tarn was founded by Ylva Roe.",
        "Tarn was established by Ylva Roe.",
        "Ylva Roe is the founder of Tarn.",
        "Tarn's founder is Ylva Roe.",
        "Tarn's founder, Ylva Roe, spoke at the dinner.",
        "Tarn is a bakery founded by Ylva Roe.",
    ],
)
def test_any_voice_or_the_noun_gives_the_predicate_the_right_way_round(read, content):
    assert read(content) == "Tarn founded_by Ylva Roe"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ylva Roe founded Tarn in 2003.", "Tarn founded_by Ylva Roe; Tarn founded_in 2003"),
        ("Tarn reported annual revenue of €12.5 million.", "Tarn revenue €12.5 million"),
        ("Tarn's revenue was $40 million.", "Tarn revenue $40 million"),
        ("Tarn employs 350 people.", "Tarn employees 350"),
        ("Tarn has about 350 employees.", "Tarn employees about 350"),
        ("Tarn employs 30 engineers.", "Tarn employees 30 engineers"),
        ("Tarn is supplied by Orrin.", "Orrin supplies Tarn"),
        ("Kestrel was released on 5 June 2021.", "Kestrel releasedate 5 June 2021"),
        (
            "Ylva Roe was reassigned from Kestrel to Merlin.",
            "Ylva Roe !assigned_to Kestrel; Ylva Roe assigned_to Merlin",
        ),
        ("Ylva Roe is no longer assigned to Kestrel.", "Ylva Roe !assigned_to Kestrel"),
        ("Ylva Roe is the former CEO of Tarn.", "Tarn !ceo Ylva Roe"),
    ],
)
def test_dates_amounts_and_endings(read, content, expected):
    assert read(content) == expected


@pytest.mark.parametrize(
    "content",
    [
        "Was Tarn founded by Ylva Roe?",
        "Tarn was founded by Ylva Roe, Ann claims.",
        "Ylva Roe may be assigned to Kestrel.",
        "Tarn expects revenue of $5 billion.",
        "Tarn plans to employ 500 people.",
        "Ylva Roe is the deputy CEO of Tarn.",
        "Ylva Roe founded a bakery in 2003.",
        "We employ 40 people.",
    ],
)
def test_what_only_looks_like_it_gives_nothing(read, content):
    assert read(content) == ""


def test_the_declared_type_chooses_between_predicates_that_share_a_verb(read):
    both = {"founded_in": {"object_type": "Location"}, "founded_on": {"object_type": "Date"}}
    assert read("Tarn was founded in Oslo in 2003.", both) == "Tarn founded_in Oslo; Tarn founded_on 2003"


def test_a_preposition_or_a_post_that_changes_the_meaning_is_no_match(read):
    assert read("I work at Tarn. Ylva Roe is a teacher at Orrin.", {"works_on": {}, "teaches": {}}) == ""


def test_a_protected_predicate_needs_its_very_words(read):
    assert read("Tarn was established by Ylva Roe.", {"founded_by": {"protected": True}}) == ""
    said = {"allergic_to": {"phrases": ["reacts badly to"]}}
    assert read("I react badly to codeine.", said) == "Bo allergic_to codeine"


def test_phrases_reach_a_models_prompt_and_the_version():
    plain, more = (
        Config.model_validate({"predicates": {"works_at": {"phrases": said}}}) for said in ([], ["temps at"])
    )
    assert "temps at" in Prompt(more).system
    assert LocalExtractor(plain).version != LocalExtractor(more).version
    [found] = LocalExtractor(more).extract(Passage("1", "Ylva Roe temps at Tarn."), [])
    assert (found.predicate, found.object) == ("works_at", "Tarn")
