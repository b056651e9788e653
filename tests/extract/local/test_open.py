import random
from datetime import UTC, datetime

import pytest

from citegraph.core.config import Config
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local.extractor import LocalExtractor
from citegraph.extract.reflection import Reflection
from citegraph.models.encoder import ModelUnavailableError
from citegraph.models.parser import Word, load_parser
from citegraph.models.parser.tokens import tokenize
from tests.extract.local.conftest import WEDNESDAY


@pytest.fixture(scope="module")
def parser():
    try:
        return load_parser()
    except ModelUnavailableError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def read(parser):
    """The triples of a text that Bo spoke, each checked to pass reflection."""
    config = Config()
    extractor = LocalExtractor(config, parser)

    def run(content, context=(), speaker="Bo", about=None):
        episode = Passage("now", content, speaker, about, WEDNESDAY)
        findings = Reflection(config, episode, context).on(extractor.extract(episode, context))
        assert findings.rejections == []
        return findings.triples

    return run


def statements(triples):
    return "; ".join(f"{one.subject} | {one.phrase} | {one.object}" for one in triples if one.phrase)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ylva Roe maintains the scheduler.", "Ylva Roe | maintains | the scheduler"),
        ("I'm rewriting the billing service.", "Bo | is rewriting | the billing service"),
        ("We decided to close the warehouse.", "Bo | decided to close | the warehouse"),
        ("Ylva Roe will draft the budget by Friday.", "Ylva Roe | will draft | the budget"),
        ("Varn was founded by Ylva Roe.", "Varn | was founded by | Ylva Roe"),
        ("Varn employs 300 people.", "Varn | employs | 300 people"),
        ("Ylva is responsible for the payroll system.", "Ylva | is responsible for | the payroll system"),
        ("I lost my passport at the airport.", "Bo | lost | their passport at the airport"),
        ("My sister opened a bakery.", "Bo's sister | opened | a bakery"),
        ("Ylva and Tom reviewed the lease.", "Ylva | reviewed | the lease; Tom | reviewed | the lease"),
        ("I painted the fence and fixed the gate.", "Bo | painted | the fence; Bo | fixed | the gate"),
        ("I'm so glad that my brother passed the exam.", "Bo's brother | passed | the exam"),
        ("The audit was postponed.", "The audit | was | postponed"),
        ("Varn, which makes kettles, opened a shop in Oslo.", "Varn | makes | kettles; Varn | opened a shop in | Oslo"),
        ("My cousin Ylva repaired the violin.", "Ylva | is | Bo's cousin; Ylva | repaired | the violin"),
        ("Oslo is the capital of Norway.", "Oslo | is the capital of | Norway"),
        ("Gardening helps me forget my deadlines.", "Gardening | helps | Bo forget their deadlines"),
        ("I hope to open a bakery.", "Bo | hopes to open | a bakery"),
        ("We decided not to renew the lease.", "Bo | decided | not to renew the lease"),
        ("Ylva has no office.", "Ylva | has no | office"),
        ("Varn is profitable. It sells kettles.", "Varn | is | profitable; Varn | sells | kettles"),
        ("It was agreed that the Oslo depot will close in May.", "the Oslo depot | will close in | May"),
        (
            "Founded in 1990, Varn Tools sells kettles.",
            "Varn Tools | was founded in | 1990; Varn Tools | sells | kettles",
        ),
        ("Ylva Roe, our auditor in Oslo, resigned.", "Ylva Roe | has | resigned"),
        (
            "Kestrel, the billing rewrite, will not ship in May.",
            "Kestrel | is | the billing rewrite; Kestrel | will not ship in | May",
        ),
        ("Ylva to book the town hall.", "Ylva | is to book | the town hall"),
        ("Work on the Orlo bridge resumed in May.", "Work on the Orlo bridge | resumed in | May"),
        ("Varn Tools merged with Orlo Works in 2019.", "Varn Tools | merged with | Orlo Works"),
        ("A shortage of steel has halted the Oslo plant.", "A shortage of steel | has halted | the Oslo plant"),
        ("Rowing and baking are my hobbies.", "Rowing and baking | are | Bo's hobbies"),
        ("I planted a few apple trees - nice, huh?", "Bo | planted | a few apple trees"),
        ("I'm waiting on Orlo for the invoice.", "Bo | is waiting on | Orlo for the invoice"),
        ("Orlo & Varn cut 40 jobs.", "Orlo & Varn | cut | 40 jobs"),
        ("Each oil filter costs $12.", "Each oil filter | costs | $12"),
        ("Operating profit at Varn rose to $3 million.", "Operating profit at Varn | rose to | $3 million"),
        ("Ylva Roe runs the claims desk.", "Ylva Roe | runs | the claims desk"),
        ("Varn sued Orlo. It sells kettles.", "Varn | sued | Orlo"),
    ],
)
def test_a_plain_assertion_is_read_in_its_own_verb(read, content, expected):
    assert statements(read(content)) == expected


@pytest.mark.parametrize(
    "content",
    [
        "Did Ylva sign the lease?",
        "Varn may close the warehouse.",
        "I think Ylva signed the lease.",
        "If Ylva signs the lease, we will close the warehouse.",
        "Tom says Ylva signed the lease.",
        "Varn is rumoured to be closing the warehouse.",
        "Varn denied that it closed the warehouse.",
        "I robbed a bank. Just kidding!",
        "I really appreciate the kind words.",
        "I love your new painting.",
        "I finally got the hang of it.",
        "I fixed it.",
        "Sign the lease, Ylva.",
        "Thanks for the lift, Ylva.",
        "Supposing the bank agrees, Ylva will sign the lease.",
        "Varn is expected to close the warehouse.",
        "Varn closed the warehouse, Ylva says.",
        "Either Ylva or Tom deleted the backup.",
        "Neither Ylva nor Tom signed the lease.",
        "Chess is not just a hobby for me.",
        "I didn't walk the dog today.",
        "My neighbour is allergic to wasps.",
        "Ylva almost crashed the van.",
        "I can't wait for the concert.",
        "It was not agreed that the Oslo depot will close in May.",
        "I left the keys at the depot - or at the bakery?",
        "I ordered a few more.",
        "We helped each other during the flood.",
        "Ylva claims the lease was signed.",
        "Ylva signed the lease, though I may be mistaken.",
    ],
)
def test_what_is_not_asserted_or_says_nothing_gives_nothing(read, content):
    assert statements(read(content)) == ""


def test_an_unconfirmed_report_gives_no_fact_and_a_moved_date_no_end(read):
    assert read("An unverified post says Ylva Roe has joined Varn Tools.") == []
    assert read("Should Tom Finch leave, Ylva Roe becomes treasurer.") == []
    assert read("According to two insiders, Ylva Roe is the treasurer of Varn Tools.") == []
    (moved,) = read("The Kestrel launch has slipped from May to August.")
    assert (moved.valid_at, moved.invalid_at) == (None, None)


def test_what_is_headquartered_is_no_resident(read):
    assert read("Headquartered in Oslo, Ylva Varn sells kettles.")[0].predicate == "headquartered_in"


def test_a_post_that_someone_comes_after_is_not_taken_as_held(read):
    assert "has_role" not in {one.predicate for one in read("After six years as treasurer, Ylva Roe retired.")}


def test_a_statement_and_its_negation_have_one_predicate(read):
    (said,), (denied,) = read("Ylva maintains the scheduler."), read("Ylva no longer maintains the scheduler.")
    assert (said.predicate, said.object, said.negated) == (denied.predicate, denied.object, False)
    assert (denied.phrase, denied.negated) == ("no longer maintains", True)


def test_a_plan_is_not_the_deed(read):
    (plan,), (deed,) = read("I will repair the boat."), read("I repaired the boat.")
    assert (plan.predicate, deed.predicate) == ("will_repair", "repaired")


def test_a_time_becomes_a_date(read):
    (found,) = read("I signed the lease yesterday.")
    assert (found.object, found.object_type) == ("the lease", "Value")
    assert found.valid_at == datetime(2025, 9, 9, tzinfo=UTC)


def test_an_open_predicate_never_falls_on_the_ontology(read):
    (found,) = read("Ylva takes the bus to the harbour.")
    assert found.phrase == "takes"
    assert found.predicate not in Config().predicates


def test_what_the_grammar_found_is_not_told_again(read):
    assert [(one.predicate, one.phrase) for one in read("I live in Leeds.")] == [("lives_in", None)]


def test_a_pronoun_cites_the_turn_that_names_it(read):
    (found,) = read("She signed the lease.", [Passage("before", "I met Ylva Roe today.", "Bo")])
    assert (found.subject, found.context_ids) == ("Ylva Roe", ("before",))


def test_it_may_be_the_subject_of_the_turn_before(read):
    (found,) = read("It supports webhooks.", [Passage("before", "Zentrix is ready.", "Al")])
    assert (found.subject, found.context_ids) == ("Zentrix", ("before",))


def test_the_tree_vetoes_a_speaker_who_is_not_the_subject(read, extract):
    content = "The number of crashes, mostly on Windows, is small."
    assert [one.predicate for one in extract(content, "Bo")] == ["uses"]
    assert [one for one in read(content) if not one.phrase] == []


def test_the_tree_never_vetoes_an_allergy_or_a_withdrawal(read, extract):
    content = "I am allergic to [latex]. I withdraw my consent to the `scan`."
    assert {one.predicate for one in read(content)} == {one.predicate for one in extract(content, "Bo")}
    assert "consented_to" in {one.predicate for one in read(content)}


def test_reflection_refuses_a_reworded_object_with_a_word_of_its_own():
    episode = Passage("now", "I lost my keys.", "Bo")
    proposed = [
        Candidate("Bo", "Person", "lost", value, "Value", episode.content, phrase="lost")
        for value in ("their keys", "their wallet")
    ]
    assert [one.object for one in Reflection(Config(), episode, []).on(proposed).triples] == ["their keys"]


def test_open_statements_need_a_parser_and_leave_to_coin_predicates(parser):
    closed = Config.model_validate({"extraction": {"coin_predicates": False}})
    extractors = [LocalExtractor(Config()), LocalExtractor(closed, parser), LocalExtractor(Config(), parser)]
    episode = Passage("now", "Ylva Roe maintains the scheduler.")
    assert [len(extractor.extract(episode, [])) for extractor in extractors] == [0, 0, 1]
    assert len({extractor.version for extractor in extractors}) == 3


class WrongParser:
    """Gives any tree at all."""

    FORMS = ("NOUN NN", "NOUN NNS", "PROPN NNP", "PRON PRP", "PRON PRP$", "ADJ JJ", "ADV RB", "ADP IN", "PUNCT HYPH")
    FORMS += ("VERB VBD", "VERB VBZ", "VERB VBG", "VERB VBN", "AUX VBZ", "DET DT", "NUM CD")
    RELATIONS = "nsubj nsubj nsubj csubj obj obj obl cop aux conj cc appos acl acl:relcl advcl xcomp ccomp mark case"
    RELATIONS += " det advmod flat compound compound:prt nmod nmod:poss punct parataxis"

    def __init__(self, seed):
        self.chance = random.Random(seed)

    def parse(self, text):
        spans, pick = tokenize(text), self.chance.choice
        order = self.chance.sample(range(len(spans)), len(spans))
        heads = {index: pick(order[: min(at, 3)]) if at else -1 for at, index in enumerate(order)}
        relations = {index: pick(self.RELATIONS.split()) if head >= 0 else "root" for index, head in heads.items()}
        return [
            Word(index, text[slice(*span)], *span, *pick(self.FORMS).split(), heads[index], relations[index])
            for index, span in enumerate(spans)
        ]


def test_no_tree_breaks_the_extractor_or_loses_an_allergy():
    content = (
        "I am allergic to latex. We decided not to go. My aunt Ylva Roe, a vet, left in May. It's been sold - by them. "
        "After moving, she has no car. Varn was postponed."
    )
    extractor = LocalExtractor(Config(), WrongParser(1))
    for _ in range(150):
        found = extractor.extract(Passage("now", content, "Bo", None, WEDNESDAY), [])
        assert [one.object for one in found if one.predicate == "allergic_to"] == ["latex"]
