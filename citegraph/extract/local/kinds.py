"""Whether a phrase is the kind of thing that a rule asks for. "Takes aspirin" is a fact; "takes the bus" is not."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from citegraph.extract.local.lexicon import (
    among,
    entry_length,
    has_ending,
    is_condition,
    is_drug,
    is_person_noun,
    is_role,
    is_symptom,
    lemmas,
    listed,
    verb_form,
)
from citegraph.extract.local.phrases import Phrase, is_namelike, name_end, noun_phrase, with_complement

_POINTERS = {"this", "that", "these", "those", "your", "such", "every", "each", "another", "either"}
_OFFICES = {"office", "offices", "team", "branch", "campus", "headquarters", "area", "region", "family"}
_STREETS = {"street", "st", "road", "rd", "avenue", "ave", "lane", "ln", "drive", "way", "close", "court", "boulevard"}


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    predicate: str | None = None
    """Set where the thing itself decides: one has asthma as a diagnosis, and a cough as a symptom."""


def _whole(phrase: Phrase, accepted: object = True) -> Span | None:
    return Span(phrase.start, phrase.end) if accepted else None


def _is_concrete(phrase: Phrase) -> bool:
    if phrase.head in listed("vague") and not (phrase.sentence[phrase.end - 1].capital and phrase.has_name):
        return False
    parts = lemmas(phrase.head)
    is_noun = not parts or "NOUN" in parts or verb_form(phrase.head) == "ing" or phrase.has_name
    return is_noun and any(word[0].isalpha() for word in phrase.words) and "your" not in phrase.determiners


def _is_medical(phrase: Phrase) -> bool:
    return bool(drug(phrase) or ailment(phrase))


def name(phrase: Phrase) -> Span | None:
    """A proper name and nothing more: "Acme", but not "the Acme call"."""
    sentence, start = phrase.sentence, phrase.start
    end = start + (entry_length(sentence.words, start, listed("places")) or name_end(sentence, start) - start)
    if end == start or " ".join(sentence.words[start:end]).lower() in listed("not_names", "collectives") - {"us"}:
        return None
    end = max(end, name_end(sentence, start))
    if sentence[end].word == "'s" and end < phrase.end:
        end = max(name_end(sentence, end + 1), end + 1)
    if sentence[end].word in ("of", "upon") and sentence[end + 1].capital and not sentence[end].aside:
        return Span(start, name_end(sentence, end + 1))
    rest = sentence.words[end : phrase.end]
    is_whole = not rest or verb_form(rest[0]) == "ing" or rest[0] in ("back", "right", "downtown", "alone")
    return Span(start, end) if is_whole and not _is_medical(phrase) else None


def place(phrase: Phrase) -> Span | None:
    sentence, start, end = phrase.sentence, phrase.start, phrase.end
    while start < end - 1 and not sentence[start].capital and sentence[start + 1].capital:
        start += 1  # "downtown Leeds", "sunny Spain"
    trimmed = Phrase(sentence, start, end - (phrase.head in ("area", "suburbs", "region") and end > start + 1), ())
    if set(phrase.determiners) - {"the"} or trimmed.ends_in("software", "companies", "organizations", "collectives"):
        return None
    if trimmed.words[0].lower() in listed("not_names") or is_role(phrase.head) or "'s" in phrase.words[-1:]:
        return None
    return name(trimmed) if trimmed.head not in _STREETS else None


def address(phrase: Phrase) -> Span | None:
    numbered = phrase.sentence[phrase.start - 1].word[:1].isdigit()
    return Span(phrase.start - 1, phrase.end) if numbered and phrase.head in _STREETS else None


def organization(phrase: Phrase) -> Span | None:
    sentence = phrase.sentence
    if set(phrase.determiners) - {"the"} or is_role(phrase.head):
        return None
    if phrase.ends_in("organizations") and phrase.end - phrase.start > 1 and is_namelike(sentence, phrase.start):
        return name(phrase) or _whole(phrase)
    return name(phrase) if phrase.head not in _OFFICES else None


def employer(phrase: Phrase) -> Span | None:
    """An organization, after a verb that also takes other things: one leaves a firm, a town or a party."""
    is_other = phrase.ends_in("places", "given_names", "events", "channels", "hobbies", "clubs")
    if is_other and not phrase.ends_in("organizations"):
        return None
    return None if phrase.words[0] in listed("titles") else organization(phrase)


def role(phrase: Phrase) -> Span | None:
    words = phrase.words
    if "'s" in words or {"my", "your", "his", "her"} & set(phrase.determiners):
        return None
    if not is_role(phrase.head):
        return _whole(phrase, " ".join(words[-2:]) in listed("roles"))
    if "such" in phrase.determiners or words[0] in ("former", "ex", "retired", "aspiring", "future", "outgoing", "terrible", "better", "best", "real"):
        return None
    if phrase.sentence[phrase.start - 1].word in ("good", "great", "bad", "terrible", "awful", "amazing", "big", "huge"):
        return None
    rest = noun_phrase(phrase.sentence, phrase.end + 1) if phrase.sentence[phrase.end].word == "of" else None
    runs_a_firm = phrase.head in ("ceo", "cfo", "cto", "coo", "founder", "co-founder", "cofounder", "chairman")
    if rest and not runs_a_firm and not (rest.ends_in("organizations", "companies") and rest.has_name and len(rest.words) > 1):
        return Span(phrase.start, rest.end)
    return _whole(phrase)


def title(phrase: Phrase) -> Span | None:
    """A role, where the verb leaves little doubt of it."""
    return role(phrase) or _whole(phrase, _is_concrete(phrase) and re.search("(?:er|or|ist|ian|ant)$", phrase.head))


def drug(phrase: Phrase) -> Span | None:
    words = phrase.words
    ends = [phrase.start + index + 1 for index, word in enumerate(words) if is_drug(word)]
    end = max([*ends, phrase.last_of("drugs") or 0])
    if end and all(word in listed("drug_forms") or not lemmas(word) for word in words[end - phrase.start :]):
        return Span(phrase.start, end)
    after = phrase.sentence.words[phrase.end : phrase.end + 2]
    is_dosed = bool(after) and after[0][0].isdigit() and bool(re.search(r"(?:mg|mcg|units)$", " ".join(after) + "") or after[0].endswith("mg"))
    is_pill = len(words) > 1 and phrase.head in ("pills", "tablets", "meds", "medication", "drops") and words[0] != "other"
    return _whole(phrase, (is_dosed and phrase.sentence[phrase.end - 1].unknown) or is_pill)


def medicine(phrase: Phrase) -> Span | None:
    """A drug, where the verb or heading leaves little doubt of it."""
    is_strange = all(token.unknown for token in phrase.sentence.tokens[phrase.start : phrase.end])
    return drug(phrase) or _whole(phrase, is_strange and _is_concrete(phrase) and not (phrase.determiners or ailment(phrase)))


def ailment(phrase: Phrase) -> Span | None:
    """A known condition or symptom."""
    words, start = phrase.words, phrase.start
    conditions = [start + index + 1 for index, word in enumerate(words) if is_condition(word)]
    symptoms = [start + index + 1 for index, word in enumerate(words) if is_symptom(word)]
    condition_end = max([*conditions, phrase.last_of("conditions") or 0])
    symptom_end = max([*symptoms, phrase.last_of("symptoms") or 0])
    end = max(condition_end, symptom_end)
    rest = phrase.sentence.words[end : phrase.end]
    if not end or "'s" in words[: end - start - 2] or words[0] in ("family", "maternal", "paternal"):
        return None
    if rest and rest[0] in ("type", "stage", "grade"):
        end = phrase.end
    elif rest and verb_form(rest[0]) != "ing" and rest[0] not in ("worse", "present", "stable", "flare", "attacks"):
        return None  # "a cancer screening"
    if phrase.sentence[end - 1].text in ("Ms", "Ms.", "pad", "sob", "tear", "stones", "aids", "doe", "hi", "Hi", "si") and end == start + 1:
        return None
    is_figurative = words[-1] in ("cold", "temperature", "bug", "virus", "strain", "failure", "addiction", "pain", "confusion", "weakness")
    if is_figurative and len(words) == 1 and (words[0] in ("cold", "temperature")) != ("a" in phrase.determiners):
        return None  # "a cold" and "pain" are ailments; "cold" and "a pain" are not.
    return Span(start, end, "diagnosed_with" if condition_end >= symptom_end else "has_symptom")


def condition(phrase: Phrase) -> Span | None:
    found = ailment(phrase)
    return found if found and found.predicate == "diagnosed_with" else None


def symptom(phrase: Phrase) -> Span | None:
    found = ailment(phrase)
    return found if found and found.predicate == "has_symptom" else None


def ongoing_symptom(phrase: Phrase) -> Span | None:
    return _whole(phrase, phrase.words in (["wheezing"], ["coughing"], ["vomiting"], ["sneezing"], ["bleeding"], ["cramping"]))


def diagnosis(phrase: Phrase) -> Span | None:
    """Any illness, after words such as "diagnosed with"."""
    if found := ailment(phrase):
        return Span(found.start, found.end)
    is_other = treatment(phrase) or drug(phrase) or is_person_noun(phrase.head)
    return _whole(phrase, _is_concrete(phrase) and not is_other and not phrase.head.endswith("ing"))


def history(phrase: Phrase) -> Span | None:
    """An illness in a list that may also hold operations and habits."""
    is_strange = phrase.sentence[phrase.end - 1].unknown or phrase.head.endswith(("ia", "ism", "sis"))
    found = diagnosis(phrase) if is_strange or ailment(phrase) else None
    return found and replace(found, predicate="diagnosed_with")


def complaint(phrase: Phrase) -> Span | None:
    if found := ailment(phrase):
        return found
    if phrase.words[0] in ("difficulty", "trouble", "swollen", "sore", "painful", "itchy", "stiff", "blurred", "poor"):
        return Span(phrase.start, phrase.end, "has_symptom") if len(phrase.words) > 1 else None
    return None


def allergen(phrase: Phrase) -> Span | None:
    """Anything that can be touched or taken."""
    is_filler = phrase.words[0] in ("known", "reported", "see", "reviewed", "verified", "denied", "denies", "reaction")
    if is_filler or ailment(phrase) or phrase.ends_in("reactions") or is_person_noun(phrase.head):
        return None
    if phrase.head in ("drugs", "medications", "meds") and len(phrase.words) > 1:
        return _whole(phrase, is_drug(phrase.words[-2]))
    is_figurative = phrase.ends_in("not_names", "events") or phrase.head in ("mondays", "drama", "mornings", "exercise")
    is_general = phrase.words in (["food"], ["foods"], ["seasonal"], ["environmental"], ["severity"], ["status"])
    return _whole(phrase, _is_concrete(phrase) and not is_figurative and not is_general)


def substance(phrase: Phrase) -> Span | None:
    """A known allergen or drug."""
    return _whole(phrase, phrase.ends_in("allergens")) or drug(phrase)


def treatment(phrase: Phrase) -> Span | None:
    if phrase.ends_in("procedures") or has_ending(phrase.head, "procedure_endings"):
        return Span(phrase.start, with_complement(phrase, "of"))
    return None


def consentable(phrase: Phrase) -> Span | None:
    """Anything at all, even a clause: "sharing my data", "having my photo taken"."""
    sentence = phrase.sentence
    if verb_form(phrase.words[0]) in ("ing", "base") and not phrase.determiners and len(phrase.words) == 1:
        rest = noun_phrase(sentence, phrase.end + (sentence[phrase.end].word == "in"))
        if rest and not sentence[phrase.end].aside:
            return Span(phrase.start, rest.end)
    accepted = (_is_concrete(phrase) or phrase.head in ("use", "calls", "photos", "information")) and not is_person_noun(phrase.head)
    return treatment(phrase) or (Span(phrase.start, with_complement(phrase, "of")) if accepted else None)


def channel(phrase: Phrase) -> Span | None:
    length = entry_length(phrase.words, 0, listed("channels"))
    if length and phrase.words[length:] in ([], ["contact"], ["messages"], ["message"], ["reminders"], ["communication"]):
        return Span(phrase.start, phrase.start + length)
    return _whole(phrase, phrase.ends_in("channels") and len(phrase.words) == 2)


def goods(phrase: Phrase) -> Span | None:
    """Anything that can be bought."""
    is_other = is_person_noun(phrase.head) or (phrase.ends_in("not_names") and not phrase.ends_in("goods") and len(phrase.words) == 1)
    is_pointed_at = bool(_POINTERS & set(phrase.determiners)) and not phrase.ends_in("goods") and not phrase.has_name
    return _whole(phrase, _is_concrete(phrase) and not is_other and not is_pointed_at and phrase.head != "one")


def product(phrase: Phrase) -> Span | None:
    """Known goods, or one of a brand: "a bike", "a Volvo"."""
    is_named = name(phrase) is not None and (phrase.sentence[phrase.start].capital or phrase.sentence[phrase.start - 1].word.isdecimal())
    is_branded = bool(phrase.determiners) and (is_named or bool(listed("companies") & set(phrase.words)))
    is_model = phrase.has_name and bool(phrase.determiners) and phrase.head[-1].isdigit()
    is_other = phrase.head in ("phd", "mba", "ba", "bsc", "msc") or _is_medical(phrase) or treatment(phrase)
    is_known = phrase.ends_in("goods") or phrase.words[0] in listed("companies")
    return goods(phrase) if (is_known or is_branded or is_model) and not is_other and not role(phrase) else None


def tool(phrase: Phrase) -> Span | None:
    is_named = phrase.sentence[phrase.start].capital or (phrase.has_name and not phrase.determiners)
    return goods(phrase) if (is_named or phrase.ends_in("software", "goods")) and not _is_medical(phrase) else None


def software(phrase: Phrase) -> Span | None:
    return _whole(phrase, phrase.ends_in("software"))


def liked(phrase: Phrase) -> Span | None:
    """Anything that would still mean something away from the conversation."""
    sentence, words = phrase.sentence, phrase.words
    if (_POINTERS | {"his", "her", "their", "its"}) & set(phrase.determiners) and not phrase.has_name and not phrase.ends_in("goods"):
        return None
    if verb_form(words[0]) == "ing" and not phrase.determiners:
        if words[0] in ("seeing", "hearing", "getting", "having", "knowing", "feeling", "finding", "giving", "showing") or "sure" in words:
            return None
        if len(words) == 1 and words[0] not in listed("hobbies"):
            link = sentence[phrase.end].word in ("to", "with", "in", "on", "at", "about", "for")
            rest = noun_phrase(sentence, phrase.end + link)
            is_alone = not sentence[sentence.past_asides(phrase.end)].word.isalpha() or sentence[phrase.end].word == "and"
            return Span(phrase.start, rest.end) if rest and not is_alone and liked(rest) else _whole(phrase, is_alone)
    if not _is_concrete(phrase) or is_person_noun(phrase.head) or phrase.head == "one":
        return None
    follows = sentence[phrase.end].word
    if follows in ("you", "it", "they", "he", "she") or (follows == "that" and not phrase.has_name):
        return None  # "the colours you chose"
    if follows == "of":
        rest = noun_phrase(sentence, phrase.end + 1)
        return Span(phrase.start, rest.end) if rest and liked(rest) else None
    return _whole(phrase)


def subject(phrase: Phrase) -> Span | None:
    """A field of study."""
    return _whole(phrase, not phrase.determiners and (phrase.ends_in("subjects") or phrase.head.endswith(("ology", "ics"))))


def company(phrase: Phrase) -> Span | None:
    """An organization that can't be taken for anything else."""
    around = {phrase.sentence[phrase.start - 2].word, phrase.sentence[phrase.end].word}
    is_known = phrase.ends_in("companies", "organizations") and not phrase.ends_in("sights", "clubs", "not_names")
    is_settled = phrase.sentence[phrase.start - 1].word == "at" and bool(around & {"still", "these", "since"}) or "now" in around
    return employer(phrase) if (is_known and phrase.head not in ("clinic", "center", "centre")) or is_settled else None


def everything(phrase: Phrase) -> Span | None:
    return _whole(phrase, {"all", "any"} & set(phrase.determiners) or "future" in phrase.words)


def price(phrase: Phrase) -> Span | None:
    return _whole(phrase, phrase.head in ("bucks", "dollars", "quid", "euros", "pounds", "fortune", "money", "grand", "bonus"))


def consent_form(phrase: Phrase) -> Span | None:
    """The "biopsy" of "the biopsy consent form"."""
    words = phrase.words
    return Span(phrase.start, phrase.start + words.index("consent")) if "consent" in words[1:] and treatment(replace(phrase, end=phrase.start + words.index("consent"))) else None


def town(phrase: Phrase) -> Span | None:
    return place(phrase) if phrase.ends_in("places") else None


def target(phrase: Phrase) -> Span | None:
    """A firm that is bought, as against its goods: "Orbit", but not "an Orbit" or "Orbits"."""
    is_goods = phrase.determiners or phrase.ends_in("goods") or (phrase.head[-1] == "s" and not phrase.ends_in("organizations"))
    return None if is_goods else organization(phrase)


def possession(phrase: Phrase) -> Span | None:
    return product(phrase) if set(phrase.determiners) - {"the", "this", "that", "your", "his", "her"} else None


def new_product(phrase: Phrase) -> Span | None:
    return possession(phrase) if phrase.sentence[phrase.start - 1].word in ("new", "brand-new") else None


def returnable(phrase: Phrase) -> Span | None:
    is_other = phrase.head in ("form", "forms", "serve", "ball", "kiss", "key", "keys", "verdict") or channel(phrase)
    is_marked = phrase.determiners or phrase.has_name or phrase.head.endswith("s")
    return goods(phrase) if is_marked and not _is_medical(phrase) and (not is_other or phrase.head == "phone") else None


def belonging(phrase: Phrase) -> Span | None:
    """What was one's own before it was sold, as against a shop's stock."""
    is_own = {"my", "our", "his", "her", "their", "its", "the"} & set(phrase.determiners)
    return goods(phrase) if is_own else None


def named_tool(phrase: Phrase) -> Span | None:
    is_person = phrase.words[0] in listed("given_names", "titles")
    return software(phrase) or (tool(phrase) if name(phrase) and not (is_person or phrase.determiners) else None)


def allergy(phrase: Phrase) -> Span | None:
    """The "latex" of "a latex allergy". A bare allergen passes too, for "latex and nut allergies"."""
    words = phrase.words
    index = next((at for at, word in enumerate(words) if word in ("allergy", "allergies", "hypersensitivity")), None)
    if index is None:
        return substance(phrase)
    is_other = words[index + 1 :] and words[index + 1] not in ("present", "noted")
    is_clause = any(verb_form(word) == "s" and word not in listed("allergens") for word in words[: index - 1])
    if not index or is_other or is_clause or not (span := allergen(replace(phrase, end=phrase.start + index, determiners=()))):
        return None
    return replace(span, predicate="allergic_to")


def dosed(phrase: Phrase) -> Span | None:
    """A drug with how often it is taken: a line of a prescription."""
    sentence = phrase.sentence
    after = sentence.words[phrase.end : sentence.past_asides(phrase.end)]
    return drug(phrase) if {"daily", "bid", "tid", "qid", "qd", "qhs", "nightly", "weekly", "bd", "tds"} & set(after) else None


def finding(phrase: Phrase) -> Span | None:
    """An ailment that stands alone as a note: at the start of the sentence, or after "no"."""
    if phrase.sentence[phrase.start - 1].word == "-":
        return None
    is_first = not any(token.open for token in phrase.sentence.tokens[: min(phrase.start, 6)] if token.word not in listed("padding"))
    return ailment(phrase) if is_first or "no" in phrase.determiners or _follows_ailment(phrase) else None


def _follows_ailment(phrase: Phrase) -> bool:
    before = phrase.sentence.words[max(phrase.start - 5, 0) : phrase.start]
    return any(is_condition(word) or is_symptom(word) for word in before)


def ill(phrase: Phrase) -> Span | None:
    if not phrase.ends_in("condition_adjectives", "symptom_adjectives"):
        return None
    return Span(phrase.start, phrase.end, "diagnosed_with" if phrase.ends_in("condition_adjectives") else "has_symptom")


def request(phrase: Phrase) -> Span | None:
    """The channel in "just text me", where a word shows that this is a standing wish."""
    sentence = phrase.sentence
    is_standing = {"just", "only", "always", "please", "instead", "rather", "prefer", "best"} & set(sentence.words)
    is_once = any(token.aside and token.word not in listed("adverbs", "interjections") for token in sentence.tokens[phrase.start + 2 :][:1])
    return Span(phrase.start, phrase.start + 1) if is_standing and not is_once and phrase.words[0] in listed("channels") and verb_form(phrase.words[0]) in ("base", None) else None


def fandom(phrase: Phrase) -> Span | None:
    is_fan = phrase.head in ("fan", "lover", "enthusiast", "addict", "buff", "nerd") and len(phrase.words) > 1
    return liked(replace(phrase, end=phrase.end - 1)) if is_fan else None


def pastime(phrase: Phrase) -> Span | None:
    """The verb in "I love to swim"."""
    word = phrase.words[0]
    is_hobby = {f"{word}ing", f"{word[:-1]}ing", f"{word}{word[-1]}ing"} & listed("hobbies")
    return _whole(phrase, is_hobby and len(phrase.words) == 1)


def outing(phrase: Phrase) -> Span | None:
    return _whole(phrase, phrase.head.endswith("ing") and phrase.ends_in("hobbies"))


def _known(*lists: str) -> Callable[[Phrase], Span | None]:
    def kind(phrase: Phrase) -> Span | None:
        is_vague = len(phrase.words) == 1 and (_POINTERS & set(phrase.determiners) or phrase.head in listed("vague"))
        has_object = phrase.sentence[phrase.end].word in listed("determiners", "possessives") and not phrase.sentence[phrase.end].aside
        return _whole(phrase, phrase.ends_in(*lists) and not is_vague and not has_object)

    return kind


def pet(phrase: Phrase) -> Span | None:
    is_toy = {"stuffed", "toy", "hot", "fried", "roast", "grilled"} & set(phrase.words)
    is_unclear = among(phrase.head, frozenset({"pet", "lab", "chicken"}))
    return None if is_toy or is_unclear else _known("animals")(phrase)


KINDS: dict[str, Callable[[Phrase], Span | None]] = {
    kind.__name__: kind
    for kind in (
        *(name, place, address, organization, employer, role, title, drug, medicine, ailment, condition, symptom),
        *(diagnosis, history, complaint, allergen, substance, treatment, consentable, channel, goods, product, tool),
        *(software, liked, subject, pet, company, town, target, possession, new_product, returnable, belonging),
        *(ongoing_symptom, everything, price, consent_form, named_tool, allergy, dosed, finding, ill, request, fandom, pastime, outing),
    )
} | {"aid": _known("aids"), "lesson": _known("lessons"), "prize": _known("prizes"), "clinician": _known("clinicians"), "hobby": _known("hobbies"), "event": _known("events"), "club": _known("clubs"), "sight": _known("sights")}
