"""The words between a subject and its verb, which carry negation, tense and endings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from citegraph.extract.local.lexicon import listed, verb_form
from citegraph.extract.local.tokens import Sentence

_BECOMING = {"get", "gets", "got", "gotten", "became", "become", "becomes", "remain", "remains"}
_STOPPING = {"stopped", "quit", "stops", "ceased", "discontinued"}
_GOING_ON = {"started", "began", "begun", "keep", "keeps", "continue", "continues", "resumed", "happen", "happens"}


@dataclass(frozen=True)
class Chain:
    has_auxiliary: bool = False
    after_be: bool = False
    after_have: bool = False
    negated: bool = False
    ended: bool = False
    past: bool = False
    done: bool = False
    """The verb happened, whatever its form: "ended up buying"."""
    unreal: bool = False
    """After "will", "would" or "want to"."""


def chains(sentence: Sentence, index: int) -> Iterator[tuple[int, Chain]]:
    """Each place at which the main verb could stand, with what the words before it say."""
    chain = Chain()
    for _ in range(8):
        index = sentence.past_asides(index)
        yield index, chain
        if not (step := _step(sentence, index, chain)):
            return
        index, chain = index + step[0], step[1]


def _step(sentence: Sentence, index: int, chain: Chain) -> tuple[int, Chain] | None:
    word, following = sentence[index].word, sentence[index + 1].word
    pair, then_ing = f"{word} {following}", verb_form(sentence[sentence.past_asides(index + 1)].word) == "ing"
    verbal = replace(chain, has_auxiliary=True, after_be=False)
    if chain.after_be and index in sentence.descriptions:
        # "... is a 58-year-old man with asthma" goes on as if "... with asthma".
        return sentence.descriptions[index] - index, Chain()
    if word in ("not", "never"):
        return 1, replace(chain, negated=True)
    if pair in ("no longer", "no more"):
        return 2, replace(chain, negated=True, ended=True)
    if word in ("previously", "formerly", "once", "originally"):
        return 1, replace(chain, ended=True)
    if pair == "used to":
        return None if chain.after_be else (2, replace(verbal, ended=True))
    if pair in ("have to", "has to", "had to") and not chain.negated:
        return 2, replace(verbal, done=word == "had", past=word == "had")
    if word == "'s":
        return 1, replace(verbal, after_be=True, after_have=True)
    if word in ("is", "are", "was", "were") and chain.has_auxiliary:
        return None  # In "the one I have is ...", the subject is "the one".
    if word in listed("be"):
        return 1, replace(verbal, after_be=True, after_have=False, past=chain.past or word in ("was", "were"))
    if word in listed("have"):
        return 1, replace(verbal, after_have=True, past=word == "had")
    if word in listed("do"):
        return 1, replace(verbal, past=word == "did", done=word == "did")
    if word in _BECOMING:
        return 1, replace(verbal, after_be=True, done=verb_form(word) == "past")
    if chain.negated:
        return None
    if word in _STOPPING and then_ing:
        return 1, replace(verbal, ended=True, done=True, past=False)
    if pair in ("gave up", "given up"):
        return 2, replace(verbal, ended=True, done=True, past=False)
    if pair == "ended up" or (word in _GOING_ON and following == "to"):
        return 2, replace(verbal, done=True, past=False)
    if word in _GOING_ON and then_ing:
        return 1, replace(verbal, done=verb_form(word) == "past", past=False)
    return None
