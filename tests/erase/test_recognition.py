"""Which words name a person. In each text, [these] are theirs, {these} are left and listed, and the rest is not."""

import re

import pytest

from citegraph.erase.names import as_written, words_of
from citegraph.erase.recognition import Company, Names, Recognizer
from citegraph.erase.usage import generations_in

OTHERS = {(words_of(name), True) for name in ("Tom Baker", "李娜娜", "Mary Ann Lee")}

ELSEWHERE = [
    ("Tom Ward", "[Tom Ward] rang. So did [WARD, Tom], [WARD Tom], [tom ward] and [T. Ward]."),
    ("Tom Ward", "Write to [tom.ward@example.org] or [@tomward]."),
    ("Tom Ward", "See #ward. Ward 5 is full, and the ward is short. Tom Baker is off."),
    ("Tom Ward", "On the ward, {Tom} said so. Ask Dr {Ward}."),
    ("Tom Ward", "{Tom Ward}-Smith rang."),
    ("Tom Ward", "{Tom Ward} Jr. rang, and {Tom Ward}, Sr, {Tom Ward} Junior and {Tom Ward} III."),
    ("Tom Ward", "{Tom Ward} Jr. is ill. Ring {Tom Ward} Sr. He knows. See {tom_ward}_jr.pdf."),
    ("Tom Ward", "[Tom Ward], Senior nurse; [Tom Ward], Sr. Nurse; [Tom Ward] Sr Director; [Tom Ward], Sr. Anne."),
    ("Tom Ward", "[Tom Ward], SR on the monitor. [Tom Ward], IV, 5 mg. [Tom Ward], III degree burns."),
    ("Tom Ward Jr.", "[Tom Ward] Jr. is [Tom Ward] Junior. {Tom Ward} Sr. is his father."),
    ("Grace Young", "See the Attached [Grace Young] Discharge Summary."),
    ("Thomas Ward", "{Tom Ward} rang."),
    ("May Chen", "Seen on 12 May. Due in May. It may rain. May I? Lucy Chen came."),
    ("Will Cook", "I will cook. Dad will cook too. Will you cook? Cook it well. WE WILL COOK."),
    ("Mark Price", "Mark it done. The price is right. Please mark price changes. Market Prices fell."),
    ("Ann Lee", "Mary Ann Lee rang."),
    ("王伟", "[王伟]说他明白了。请联系[王伟]。{王伟}民对青霉素过敏。"),
    ("李娜", "李娜娜来了。[李娜]也来了。"),
    ("김민수", "[김민수]는 왔다. {김 민수} 환자."),
    ("山田太郎", "{山田\u3000太郎} 様、山田 花子 様"),
    ("Grace Young", "Mail [graceyoung87@example.org]."),
    ("अनिल शर्मा", "कल [अनिल शर्मा] आए।"),
    ("முருகன் செல்வம்", "[முருகன் செல்வம்] வந்தார். {முருகன் செல்வத்திடம்} கேள்."),
    ("Søren Berg", "Æsa met [Soren Berg] and [SØREN BERG]."),
    ("Jürgen Weiß", "Größe: [JÜRGEN WEISS], [Ju\u0308rgen Weiß], {Juergen Weiss}, {J?rgen Weiss}."),
    ("Νίκος Παππάς", "Ο [ΝΙΚΟΣ ΠΑΠΠΑΣ] και του {Νίκου Παππά}."),
    ("Иван Петров", "Я видел {Ивана Петрова}."),
    ("Ana García López", "{Ana García} rang. Eva García Ruiz did not."),
    ("Niamh O'Hare", "Ask [Niamh O’Hare], [niamh o'hare], [Niamh OHare] or [O'Hare, Niamh]."),
    ("Rui D'Souza", "[D'SOUZA Rui] sent [rui_dsouza].pdf."),
    ("John F. Marr", "[John F. Marr] is [John F Marr] and [Marr, John F]."),
    ("Ida Roy", "[Ida?Roy], [Ida%20Roy], [Ida\n> Roy], [Ida\u200bRoy]."),
    ("Jürgen Möller", "GrÃ¼ÃŸe an [JÃ¼rgen MÃ¶ller] und Eva MÃ¶ller und [JÃœRGEN MÃ–LLER]."),
    ("Émile Noé", "[Ã‰mile NoÃ©] rang; so did [NoÃ©]."),
    ("Иван Петров", f"[{'Иван Петров'.encode().decode('latin-1')}] rang."),
    ("王伟明", f"[{'王伟明'.encode().decode('latin-1')}] rang."),
    ("Marta Lindqvist", "Ask [Marta Lind-\nqvist], [Mar-\r\n> ta Lindqvist] or [MARTA LIND\u00ad\nQVIST]."),
    ("Marta Lindqvist", "Ask [Lind-\nqvist], or [Marta Lindqvist]-\nshe knows."),
    ("Eva Lind-Holt", "Ask [Eva Lind-\nHolt]."),
]
IN_THEIR_COMPANY = [
    ("Tom Ward", "[Tom] agreed. Thanks, [Tom]! Dr [Ward] is late. The ward is full; see #ward and Ward 5."),
    ("Tom Ward", "{Tom} agreed. Tom Baker did not. [Tom W] did."),
    ("Tom Ward", "Mrs {Ward} rang, and so did Lucy Ward."),
    ("May Chen", "[May] said 12 May, or May 14, or late May. May we? Ask [May]. [Chen] agreed."),
    ("Will Cook", "[Will]: I will cook. Will do. Will you? [Will] to send it. Ask [Will]."),
    ("Mark Price", "Mark it done. [Mark] seconded. [Mark] - no news. {Price} is an issue."),
    ("Ida Roy", "thanks [ida], and [@ida]. See example.org/{ida}/notes."),
    ("Ana García López", "[Ana García] rang."),
]


def marked(name, text, has_them=False, identifiers=()):
    recognizer = Recognizer(Names({words_of(name)}, set(identifiers), generations_in(name)), OTHERS, set())
    hits, company = recognizer.hits(text), Company(has_them)
    company.meet(hits)
    found = [(as_written(text, [hit.span])[0], company.verdict(hit)) for hit in hits if company.verdict(hit)]
    for (start, end), verdict in sorted(found, reverse=True):
        opening, closing = "[]" if verdict == "theirs" else "{}"
        text = f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}"
    return text


def plain(text):
    return re.sub(r"[][{}]", "", text)


@pytest.mark.parametrize(("name", "text"), ELSEWHERE)
def test_in_a_record_that_they_have_no_part_in(name, text):
    assert marked(name, plain(text)) == text


@pytest.mark.parametrize(("name", "text"), IN_THEIR_COMPANY)
def test_in_a_record_or_thread_that_they_are_in(name, text):
    assert marked(name, plain(text), has_them=True) == text


def test_identifiers_as_people_write_them():
    known = [("has_email", "kestrel@example.org"), ("has_phone", "020 7946 0011"), ("handle", "zephyr9")]
    text = "[kestrel at example.org], [kestrel(at)example dot org], [020-7946-0011], [@Zephyr9], [zephyr9]; a kestrel."
    assert marked("Ida Roy", plain(text), identifiers=known) == text


@pytest.mark.parametrize(
    ("text", "tied"),
    [
        ("* Ida Roy @zephyr9 (chair)", ["zephyr9"]),
        ("Ask Ida Roy (@zephyr9) or @iroy (Ida Roy).", ["zephyr9", "iroy"]),
        ("By [Ida Roy](https://github.com/zephyr9).", ["zephyr9"]),
        ("Ida Roy <kestrel at example.org> wrote:", ["kestrel@example.org"]),
        ("Thanks Ida Roy @otto can you look?", []),
        ("See [Ida Roy](https://example.org/minutes).", []),
    ],
)
def test_what_a_text_ties_to_their_name(text, tied):
    assert [value for _, value in Recognizer(Names({("ida", "roy")}, set()), set(), set()).ties(text)] == tied


def test_a_text_is_searched_when_both_names_have_their_umlauts_spelt_out():
    assert Names({words_of("Jörg Müller")}, set()).needle.search("joerg mueller")
    assert marked("Jörg Müller", "Joerg Mueller rang.") == "{Joerg Mueller} rang."
