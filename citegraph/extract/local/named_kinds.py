"""The kinds of phrase that name places, organizations and jobs."""

import re

from citegraph.extract.local.health_kinds import is_medical
from citegraph.extract.local.lexicon import entry_length, is_role, lemmas, listed, verb_form
from citegraph.extract.local.phrases import Phrase, Span, is_namelike, name_end, noun_phrase

_OFFICES = {"office", "offices", "team", "branch", "campus", "headquarters", "area", "region", "family"}
_STREETS = {"street", "st", "road", "rd", "avenue", "ave", "lane", "ln", "drive", "way", "close", "court", "boulevard"}
_APPOINTING = {"appointed", "named", "elected", "made"}
_NO_PRESENT_POST = {"former", "ex", "retired", "aspiring", "future", "outgoing", "terrible", "better", "best", "real"}
_JUDGING = {"good", "great", "bad", "terrible", "awful", "amazing", "big", "huge"}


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
    return Span(start, end) if is_whole and not is_medical(phrase) else None


def place(phrase: Phrase) -> Span | None:
    sentence, start, end = phrase.sentence, phrase.start, phrase.end
    while start < end - 1 and not sentence[start].capital and sentence[start + 1].capital:
        start += 1  # "downtown Leeds", "sunny Spain"
    trimmed = Phrase(sentence, start, end - (phrase.head in ("area", "suburbs", "region") and end > start + 1), ())
    if set(phrase.determiners) - {"the"} or trimmed.ends_in("software", "companies", "organizations", "collectives"):
        return None
    if trimmed.words[0].lower() in listed("not_names") or is_role(phrase.head) or "'s" in phrase.words[-1:]:
        return None
    is_other = trimmed.head in _STREETS or len(trimmed.head) == 1 or listed("undertakings") & set(trimmed.words)
    return None if is_other else name(trimmed)


def _is_a_boss(phrase: Phrase) -> bool:
    """One works "for" a person as well as for a firm."""
    if phrase.sentence[phrase.start - 1].word != "for" or phrase.ends_in("organizations", "companies"):
        return False
    is_strange = len(phrase.words) > 1 and phrase.sentence[phrase.start].unknown and not lemmas(phrase.head)
    return phrase.words[0] in listed("given_names", "titles") or is_strange


def town(phrase: Phrase) -> Span | None:
    return place(phrase) if phrase.ends_in("places") else None


def address(phrase: Phrase) -> Span | None:
    numbered = phrase.sentence[phrase.start - 1].word[:1].isdigit()
    return Span(phrase.start - 1, phrase.end) if numbered and phrase.head in _STREETS else None


def organization(phrase: Phrase) -> Span | None:
    sentence = phrase.sentence
    if set(phrase.determiners) - {"the"} or is_role(phrase.head) or _is_a_boss(phrase):
        return None
    if phrase.words[0] in ("project", "team", "squad") and not phrase.ends_in("organizations"):
        return None
    if phrase.ends_in("organizations") and phrase.end - phrase.start > 1 and is_namelike(sentence, phrase.start):
        return name(phrase) or phrase.whole()
    return name(phrase) if phrase.head not in _OFFICES else None


def employer(phrase: Phrase) -> Span | None:
    """An organization, after a verb that also takes other things: one leaves a firm, a town or a party."""
    is_other = phrase.ends_in("places", "given_names", "events", "channels", "hobbies", "clubs")
    after = phrase.sentence.words[phrase.end : phrase.end + 2]
    is_at_an_hour = after[:1] == ["at"] and after[-1][0].isdigit()
    if is_at_an_hour or (is_other and not phrase.ends_in("organizations")):
        return None
    return None if phrase.words[0] in listed("titles") else organization(phrase)


def company(phrase: Phrase) -> Span | None:
    """An organization that can't be taken for anything else."""
    around = {phrase.sentence[phrase.start - 2].word, phrase.sentence[phrase.end].word}
    is_known = phrase.ends_in("companies", "organizations") and not phrase.ends_in("sights", "clubs", "not_names")
    is_settled = (
        phrase.sentence[phrase.start - 1].word == "at" and bool(around & {"still", "these", "since"})
    ) or around & {"now", "longer"}
    return employer(phrase) if (is_known and phrase.head not in ("clinic", "center", "centre")) or is_settled else None


def workplace(phrase: Phrase) -> Span | None:
    """A company that one is "at" or "with" as staff, and not as a customer or a patient."""
    sentence = phrase.sentence
    around = set(sentence.words[max(phrase.start - 3, 0) : phrase.start]) | {sentence[phrase.end].word}
    is_lasting = around & {"longer", "anymore", "these", "since"}
    is_known = phrase.ends_in("companies", "organizations") and not phrase.ends_in("venues")
    return company(phrase) if is_lasting or (is_known and not around & {"not", "today", "tonight"}) else None


def firm(phrase: Phrase) -> Span | None:
    return phrase.whole(phrase.ends_in("firms", "organizations") and set(phrase.determiners) & {"a", "an"})


def employee_of(phrase: Phrase) -> Span | None:
    """The firm in "a Varn employee"."""
    is_staff = phrase.head == "employee" and len(phrase.words) > 1 and phrase.determiners
    return employer(Phrase(phrase.sentence, phrase.start, phrase.end - 1, ())) if is_staff else None


def user_of(phrase: Phrase) -> Span | None:
    """The software in "a keen Varn user"."""
    is_known = phrase.head == "user" and len(phrase.words) > 1 and phrase.words[-2] in listed("software", "companies")
    return Span(phrase.end - 2, phrase.end - 1) if is_known else None


def target(phrase: Phrase) -> Span | None:
    """A firm that is bought, as against its goods: "Orbit", but not "an Orbit" or "Orbits"."""
    is_plural = phrase.head[-1] == "s" and not phrase.ends_in("organizations")
    return None if phrase.determiners or phrase.ends_in("goods") or is_plural else organization(phrase)


def role(phrase: Phrase) -> Span | None:
    words = phrase.words
    if "'s" in words or {"my", "your", "his", "her"} & set(phrase.determiners):
        return None
    if not is_role(phrase.head):
        return phrase.whole(" ".join(words[-2:]) in listed("roles"))
    is_judged = "such" in phrase.determiners or phrase.sentence[phrase.start - 1].word in _JUDGING
    if is_judged or words[0] in _APPOINTING | _NO_PRESENT_POST:
        return None
    rest = noun_phrase(phrase.sentence, phrase.end + 1) if phrase.sentence[phrase.end].word == "of" else None
    runs_a_firm = phrase.head in ("ceo", "cfo", "cto", "coo", "founder", "co-founder", "cofounder", "chairman")
    is_of_a_firm = rest and rest.ends_in("organizations", "companies") and rest.has_name and len(rest.words) > 1
    return Span(phrase.start, rest.end) if rest and not (runs_a_firm or is_of_a_firm) else phrase.whole()


def title(phrase: Phrase) -> Span | None:
    """A role, where the verb leaves little doubt of it."""
    return role(phrase) or phrase.whole(phrase.is_concrete and re.search("(?:er|or|ist|ian|ant)$", phrase.head))
