"""The kinds of phrase that medicine has: drugs, ailments, allergens and treatments."""

import re
from dataclasses import replace

from citegraph.extract.local.lexicon import (
    AUXILIARIES,
    has_ending,
    is_condition,
    is_drug,
    is_person_noun,
    is_symptom,
    lemmas,
    listed,
    verb_form,
)
from citegraph.extract.local.phrases import Phrase, Span, noun_phrase, with_complement
from citegraph.extract.local.tokens import Sentence

_COATING = re.compile(r".*(?:coated|buffered|chewable|release|flavou?red) (.+)")
# Five letters or more, and not drawn out as "ummmm" is.
_BRAND = re.compile(r"(?!.*(.)\1\1)[a-z]{5,}")
_HOW_OFTEN = {"daily", "bid", "tid", "qid", "qd", "qhs", "nightly", "weekly", "bd", "tds"}
_OF_A_FORM = ("known", "reported", "see", "reviewed", "verified", "denied", "denies", "reaction")


def drug(phrase: Phrase) -> Span | None:
    words = phrase.words
    if "'s" in words[:-1] and is_drug(words[words.index("'s") + 1]):
        return None  # "my mother's warfarin"
    ends = [phrase.start + index + 1 for index, word in enumerate(words) if is_drug(word)]
    end = max([*ends, phrase.last_of("drugs") or 0])
    if end and all(word in listed("drug_forms") or not lemmas(word) for word in words[end - phrase.start :]):
        return Span(phrase.start, end)
    after = phrase.sentence.words[phrase.end : phrase.end + 2]
    has_unit = after and (after[-1].endswith(("mg", "mcg", "units")) or after[0].endswith("mg"))
    is_dosed = has_unit and after[0][0].isdigit()
    is_pill = (
        len(words) > 1 and phrase.head in ("pills", "tablets", "meds", "medication", "drops") and words[0] != "other"
    )
    return phrase.whole((is_dosed and phrase.sentence[phrase.end - 1].unknown) or is_pill)


def medicine(phrase: Phrase) -> Span | None:
    """A drug, where the verb or heading leaves little doubt of it."""
    is_strange = all(
        token.unknown and not token.text.isupper() for token in phrase.sentence.tokens[phrase.start : phrase.end]
    )
    return drug(phrase) or phrase.whole(
        is_strange and phrase.is_concrete and not (phrase.determiners or ailment(phrase))
    )


def dosed(phrase: Phrase) -> Span | None:
    """A drug with how often it is taken: a line of a prescription."""
    sentence = phrase.sentence
    after = sentence.words[phrase.end : sentence.past_asides(phrase.end)]
    return drug(phrase) if _HOW_OFTEN & set(after) else None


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
    elif rest and rest[0] not in listed("courses"):
        return None  # "a cancer screening"
    if len(words) == 1 and _is_figurative(phrase):
        return None
    return Span(start, end, "diagnosed_with" if condition_end >= symptom_end else "has_symptom")


def _is_figurative(phrase: Phrase) -> bool:
    token, sentence = phrase.sentence[phrase.start], phrase.sentence
    if token.word in listed("ailments_in_capitals"):
        return not token.text.isupper()
    if token.word in listed("ailments_with_a", "ailments_without_a"):
        return (token.word in listed("ailments_with_a")) != ("a" in phrase.determiners)
    return sentence[phrase.end].word == "of" and sentence[phrase.end + 1].word in listed("vague")  # "a stroke of luck"


def condition(phrase: Phrase) -> Span | None:
    found = ailment(phrase)
    return found if found and found.predicate == "diagnosed_with" else None


def symptom(phrase: Phrase) -> Span | None:
    found = ailment(phrase)
    return found if found and found.predicate == "has_symptom" else None


def ongoing_symptom(phrase: Phrase) -> Span | None:
    ongoing = ("wheezing", "coughing", "vomiting", "sneezing", "bleeding", "cramping")
    return phrase.whole(len(phrase.words) == 1 and phrase.head in ongoing)


def ill(phrase: Phrase) -> Span | None:
    if not phrase.ends_in("condition_adjectives", "symptom_adjectives"):
        return None
    return Span(phrase.start, phrase.end, "diagnosed_with" if phrase.ends_in("condition_adjectives") else "has_symptom")


def diagnosis(phrase: Phrase) -> Span | None:
    """Any illness, after words such as "diagnosed with"."""
    if found := ailment(phrase):
        return Span(found.start, found.end)
    is_other = treatment(phrase) or drug(phrase) or is_person_noun(phrase.head)
    return phrase.whole(phrase.is_concrete and not is_other and not phrase.head.endswith("ing"))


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


def finding(phrase: Phrase) -> Span | None:
    """An ailment that stands alone as a note: at the start of the sentence, or after "no"."""
    if phrase.sentence[phrase.start - 1].word == "-":
        return None
    is_first = not any(
        token.open for token in phrase.sentence.tokens[: min(phrase.start, 6)] if token.word not in listed("padding")
    )
    return ailment(phrase) if is_first or "no" in phrase.determiners or _follows_ailment(phrase) else None


def _follows_ailment(phrase: Phrase) -> bool:
    before = phrase.sentence.words[max(phrase.start - 5, 0) : phrase.start]
    is_prose = bool(AUXILIARIES & set(phrase.sentence.words[: phrase.start]))
    return not is_prose and any(is_condition(word) or is_symptom(word) for word in before)


def allergen(phrase: Phrase) -> Span | None:
    """Anything that can be touched or taken."""
    is_called = phrase.head in listed("clinicians") or phrase.sentence[phrase.end].word == "!"
    if len(phrase.words) > 1 and is_person_noun(phrase.head) and is_called:
        return substance(replace(phrase, end=phrase.end - 1))  # "... to codeine doctor"
    is_filler = phrase.head in ("allergic", "intolerant", "sensitive") or phrase.words[0] in _OF_A_FORM
    is_vague = phrase.head in listed("vague") and phrase.head not in listed("drug_groups")
    if is_filler or is_vague or ailment(phrase) or phrase.ends_in("reactions") or is_person_noun(phrase.head):
        return None
    if len(phrase.words) > 1 and (coating := _COATING.fullmatch(" ".join(phrase.words))):
        return allergen(replace(phrase, start=phrase.end - len(coating[1].split())))
    if len(phrase.words) > 1 and phrase.head in listed("drug_groups"):
        named = replace(phrase, end=phrase.end - 1 - (phrase.words[-2] in ("based", "containing", "type", "class")))
        if named.words and is_drug(named.head):
            return named.whole()  # "sulfa drugs"
        if phrase.head in listed("vague"):
            return None
    is_figurative = phrase.ends_in("not_names", "events") or phrase.head in ("mondays", "drama", "mornings", "exercise")
    is_general = set(phrase.words) <= listed("not_allergens")
    return phrase.whole(phrase.is_concrete and not is_figurative and not is_general)


def substance(phrase: Phrase) -> Span | None:
    """A known allergen or drug."""
    is_group = phrase.head in listed("drug_groups") and any(map(is_drug, phrase.words[:-1]))
    if is_group or (_COATING.fullmatch(" ".join(phrase.words)) and drug(phrase)):
        return allergen(phrase)
    return phrase.whole(phrase.ends_in("allergens")) or drug(phrase)


def brand(phrase: Phrase) -> Span | None:
    """One word that could be the name of a drug that no list has."""
    is_other = phrase.head in listed("given_names", "places") or not _BRAND.fullmatch(phrase.head)
    token = phrase.sentence[phrase.start]
    # Headings, abbreviations and noises are in no dictionary either.
    is_likely = has_ending(token.word, "brand_endings") and token.unknown and not phrase.determiners
    return allergen(phrase) if len(phrase.words) == 1 and is_likely and not is_other else None


def named_in_reply(phrase: Phrase, predicate: str) -> Span | None:
    """A drug or an allergen that is named with no verb."""
    if any(verb_form(word) == "s" for word in phrase.words[:-1]):
        return None
    unlisted = brand(phrase)
    if predicate != "allergic_to":
        return drug(phrase) or unlisted
    is_marked = phrase.sentence[phrase.start - 1].word == "to" and verb_form(phrase.words[0]) != "base"
    return allergy(phrase) or unlisted or (allergen(phrase) if is_marked and phrase.sentence[0].word != "no" else None)


def allergy(phrase: Phrase) -> Span | None:
    """The "latex" of "a latex allergy". A bare allergen passes too, for "latex and nut allergies"."""
    words = phrase.words
    index = next((at for at, word in enumerate(words) if word in ("allergy", "allergies", "hypersensitivity")), None)
    if index is None:
        return substance(phrase)
    is_other = words[index + 1 :] and words[index + 1] not in ("present", "noted")
    is_clause = any(verb_form(word) == "s" and word not in listed("allergens") for word in words[: index - 1])
    if not index or is_other or is_clause:
        return None
    span = allergen(replace(phrase, end=phrase.start + index, determiners=()))
    return span and replace(span, predicate="allergic_to")


def is_of_a_detail(sentence: Sentence, denial: int) -> bool:
    """Whether a denial after an allergen leaves the allergy standing: "(no anaphylaxis)", "(tolerates cefazolin)"."""
    word = sentence[denial + 1].word
    is_another_drug = is_drug(word) and word not in sentence.words[:denial]
    return is_another_drug or is_symptom(word) or word in {"anaphylaxis", "anaphylactic", "angioedema", "severe"}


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
    after = sentence.words[phrase.end : phrase.end + 3]
    length = 2 if after[:1] == ["being"] else 3 if after[:2] == ["to", "be"] else 0
    if length and verb_form(sentence[phrase.end + length - 1].word) == "past":
        return Span(phrase.start, phrase.end + length)  # "my data being shared"
    is_a_thing = phrase.is_concrete or phrase.head in ("use", "calls", "photos", "information")
    accepted = is_a_thing and not is_person_noun(phrase.head)
    return treatment(phrase) or (Span(phrase.start, with_complement(phrase, "of")) if accepted else None)


def sharing(phrase: Phrase) -> Span | None:
    """What is done with one's data: "sharing my records"."""
    is_use = {"share", "sell", "process", "use", "store", "collect"} & set(lemmas(phrase.words[0]).get("VERB", ()))
    span = consentable(phrase) if is_use and phrase.sentence[phrase.end].word == "my" else None
    return span if span and phrase.sentence[span.end - 1].word in listed("personal_data") else None


def consent_form(phrase: Phrase) -> Span | None:
    """The "biopsy" of "the biopsy consent form"."""
    if "consent" not in phrase.words[1:]:
        return None
    before = replace(phrase, end=phrase.start + phrase.words.index("consent"))
    return before.whole(treatment(before))


def is_medical(phrase: Phrase) -> bool:
    return bool(drug(phrase) or ailment(phrase))
