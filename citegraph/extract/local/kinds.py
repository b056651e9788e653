"""Whether a phrase is the kind of thing that a rule asks for. "Takes aspirin" is a fact; "takes the bus" is not."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from citegraph.extract.local import health_kinds, named_kinds
from citegraph.extract.local.health_kinds import is_medical, treatment
from citegraph.extract.local.lexicon import among, entry_length, is_person_noun, lemmas, listed, verb_form
from citegraph.extract.local.named_kinds import name, role, target
from citegraph.extract.local.phrases import Phrase, Span, noun_phrase

_POINTERS = {"this", "that", "these", "those", "your", "such", "every", "each", "another", "either"}
_AFTER_A_CHANNEL = ("", "contact", "messages", "message", "reminders", "communication")
_NO_PASTIMES = ("seeing", "hearing", "getting", "having", "knowing", "feeling", "finding", "giving", "showing")
_MONEY = ("bucks", "dollars", "quid", "euros", "pounds", "fortune", "money", "grand", "bonus")
_VENTURES = ("business", "company", "blog", "podcast", "store", "studio", "channel")

Kind = Callable[[Phrase], Span | None]


def channel(phrase: Phrase) -> Span | None:
    length = entry_length(phrase.words, 0, listed("channels"))
    if length and " ".join(phrase.words[length:]) in _AFTER_A_CHANNEL:
        return Span(phrase.start, phrase.start + length)
    return phrase.whole(phrase.ends_in("channels") and len(phrase.words) == 2)


def goods(phrase: Phrase) -> Span | None:
    """Anything that can be bought."""
    is_other = is_person_noun(phrase.head) or (
        phrase.ends_in("not_names") and not phrase.ends_in("goods") and len(phrase.words) == 1
    )
    is_pointed_at = bool(_POINTERS & set(phrase.determiners)) and not phrase.ends_in("goods") and not phrase.has_name
    following = phrase.sentence[phrase.end]
    is_other = is_other or (not phrase.determiners and following.word in ("a", "an", "some") and not following.aside)
    return phrase.whole(phrase.is_concrete and not is_other and not is_pointed_at and phrase.head != "one")


def product(phrase: Phrase) -> Span | None:
    """Known goods, or one of a brand: "a bike", "a Volvo"."""
    is_named = name(phrase) is not None and (
        phrase.sentence[phrase.start].capital or phrase.sentence[phrase.start - 1].word.isdecimal()
    )
    is_branded = bool(phrase.determiners) and (is_named or bool(listed("companies") & set(phrase.words)))
    is_model = phrase.has_name and bool(phrase.determiners) and phrase.head[-1].isdigit()
    is_other = phrase.head in ("phd", "mba", "ba", "bsc", "msc") or is_medical(phrase) or treatment(phrase)
    is_known = phrase.ends_in("goods") or phrase.words[0] in listed("companies")
    return goods(phrase) if (is_known or is_branded or is_model) and not is_other and not role(phrase) else None


def tool(phrase: Phrase) -> Span | None:
    is_named = phrase.sentence[phrase.start].capital or (phrase.has_name and not phrase.determiners)
    return goods(phrase) if (is_named or phrase.ends_in("software", "goods")) and not is_medical(phrase) else None


def software(phrase: Phrase) -> Span | None:
    return phrase.whole(phrase.ends_in("software"))


def liked(phrase: Phrase) -> Span | None:
    """Anything that would still mean something away from the conversation."""
    sentence, words = phrase.sentence, phrase.words
    follows = sentence[phrase.end].word
    is_known = phrase.has_name or phrase.ends_in("goods") or (phrase.ends_in("dishes") and len(words) > 1)
    if (_POINTERS | {"his", "her", "their", "its"}) & set(phrase.determiners) and not is_known:
        return None
    if verb_form(words[0]) == "ing" and not phrase.determiners:
        if words[0] in _NO_PASTIMES or "sure" in words:
            return None
        if len(words) == 1 and (words[0] not in listed("hobbies") or follows in listed("possessives")):
            link = follows in ("to", "with", "in", "on", "at", "about", "for")
            rest = noun_phrase(sentence, phrase.end + link)
            is_alone = not sentence[sentence.past_asides(phrase.end)].word.isalpha() or follows == "and"
            is_whole = rest and liked(rest) and not (sentence[rest.end].word == "," and "ADJ" in lemmas(rest.head))
            return Span(phrase.start, rest.end) if rest and is_whole and not is_alone else phrase.whole(is_alone)
    if not phrase.is_concrete or is_person_noun(phrase.head) or phrase.head == "one" or _is_a_compliment(phrase):
        return None
    if follows in ("you", "it", "they", "he", "she") or (follows == "that" and not phrase.has_name):
        return None  # "the colours you chose"
    if follows == "of":
        rest = noun_phrase(sentence, phrase.end + 1)
        return Span(phrase.start, rest.end) if rest and liked(rest) else None
    return phrase.whole()


def _is_a_compliment(phrase: Phrase) -> bool:
    """ "Love the scarf!" is of something that was just shown."""
    verb = phrase.start - len(phrase.determiners) - 1
    before = phrase.sentence[verb - 1]
    has_no_subject = phrase.sentence[verb].word in ("love", "loving") and not before.word.isalpha()
    return has_no_subject and "the" in phrase.determiners and not phrase.has_name


def subject(phrase: Phrase) -> Span | None:
    """A field of study."""
    return phrase.whole(
        not phrase.determiners and (phrase.ends_in("subjects") or phrase.head.endswith(("ology", "ics")))
    )


def everything(phrase: Phrase) -> Span | None:
    return phrase.whole({"all", "any"} & set(phrase.determiners) or "future" in phrase.words)


def counted_goods(phrase: Phrase) -> Span | None:
    return None if target(phrase) else goods(phrase)


def price(phrase: Phrase) -> Span | None:
    return phrase.whole(phrase.head in _MONEY)


def possession(phrase: Phrase) -> Span | None:
    return product(phrase) if set(phrase.determiners) - {"the", "this", "that", "your", "his", "her"} else None


def new_product(phrase: Phrase) -> Span | None:
    return possession(phrase) if phrase.sentence[phrase.start - 1].word in ("new", "brand-new") else None


def returnable(phrase: Phrase) -> Span | None:
    is_other = phrase.head in ("form", "forms", "serve", "ball", "kiss", "key", "keys", "verdict") or channel(phrase)
    is_marked = phrase.determiners or phrase.has_name or phrase.head.endswith("s")
    return goods(phrase) if is_marked and not is_medical(phrase) and (not is_other or phrase.head == "phone") else None


def belonging(phrase: Phrase) -> Span | None:
    """What was one's own before it was sold, as against a shop's stock."""
    is_own = {"my", "our", "his", "her", "their", "its", "the"} & set(phrase.determiners)
    return goods(phrase) if is_own else None


def named_tool(phrase: Phrase) -> Span | None:
    is_person = phrase.words[0] in listed("given_names", "titles")
    return software(phrase) or (tool(phrase) if name(phrase) and not (is_person or phrase.determiners) else None)


def request(phrase: Phrase) -> Span | None:
    """The channel in "just text me", where a word shows that this is a standing wish."""
    sentence = phrase.sentence
    is_standing = listed("standing_wishes") & set(sentence.words)
    after, verb = sentence[phrase.start + 2], sentence[phrase.start].word
    is_once = after.aside and after.word not in listed("adverbs", "interjections")
    is_channel = verb in listed("channels") and verb_form(verb) in ("base", None)
    return Span(phrase.start, phrase.start + 1) if is_standing and is_channel and not is_once else None


def fandom(phrase: Phrase) -> Span | None:
    is_fan = phrase.head in ("fan", "lover", "enthusiast", "addict", "buff", "nerd") and len(phrase.words) > 1
    return liked(replace(phrase, end=phrase.end - 1)) if is_fan else None


def pastime(phrase: Phrase) -> Span | None:
    """The verb in "I love to swim"."""
    word = phrase.words[0]
    is_hobby = {f"{word}ing", f"{word[:-1]}ing", f"{word}{word[-1]}ing"} & listed("hobbies")
    return phrase.whole(is_hobby and len(phrase.words) == 1)


def doing(phrase: Phrase) -> Span | None:
    """The hobby in "I've been painting a lot"."""
    is_habit = "been" in phrase.sentence.words[max(phrase.start - 2, 0) : phrase.start]
    follows = phrase.sentence[phrase.sentence.past_asides(phrase.end)].word
    is_whole = not follows.isalpha() or follows in ("for", "since", "and", "to", "with")
    return outing(phrase) if is_habit and len(phrase.words) == 1 and is_whole else None


def own_work(phrase: Phrase) -> Span | None:
    """Something made, as against "I started the book"."""
    verb = phrase.sentence.words[max(phrase.start - 5, 0) : phrase.start]
    if "started" in verb and phrase.head not in _VENTURES:
        return None
    if "finished" in verb and "writing" not in verb and not (phrase.ends_in("drafts") and "my" in phrase.determiners):
        return None
    is_one = phrase.determiners or phrase.ends_in("dishes")
    return phrase.whole(
        phrase.ends_in("works", "dishes") and is_one and not {"the", "your", "that"} & set(phrase.determiners)
    )


def outing(phrase: Phrase) -> Span | None:
    return phrase.whole(phrase.head.endswith("ing") and phrase.ends_in("hobbies"))


def pet(phrase: Phrase) -> Span | None:
    is_toy = {"stuffed", "toy", "hot", "fried", "roast", "grilled"} & set(phrase.words)
    is_unclear = among(phrase.head, frozenset({"pet", "lab", "chicken"}))
    before = phrase.sentence.words[max(phrase.start - 4, 0) : phrase.start]
    is_new = "adopted" in before or "another" in before  # "adopted this pup", "got another cat"
    return None if is_toy or is_unclear else _known("animals")(replace(phrase, determiners=()) if is_new else phrase)


def _known(*lists: str) -> Kind:
    def kind(phrase: Phrase) -> Span | None:
        is_vague = len(phrase.words) == 1 and (_POINTERS & set(phrase.determiners) or phrase.head in listed("vague"))
        following = phrase.sentence[phrase.end]
        has_object = following.word in listed("determiners", "possessives") and not following.aside
        return phrase.whole(phrase.ends_in(*lists) and not is_vague and not has_object)

    return kind


@cache
def kind_named(label: str) -> Kind:
    """The kind that a slot of `grammar.toml` asks for: a function of these modules, or else a word list."""
    kind: Kind | None = vars(health_kinds).get(label) or vars(named_kinds).get(label) or globals().get(label)
    return kind or _known(label)
