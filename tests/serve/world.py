"""Two clinics in one data folder, with the text that breaks pages: markup, emoji, Korean and a very long note."""

import json

from tests.support import episode, triple

CONFIG = """
[sources.ehr]
tags = { kind = "ehr", verified = true }
[sources.chat]
tags = { kind = "chat", verified = false }
[policies.allergy]
predicate = "allergic_to"
require = "any"
[policies.consent]
predicate = "consented_to"
require = "all"
tags = { verified = true }
"""

INES = "Ines Rook"
SCRIPT = "<script>document.title='run'</script>"
MARKUP = '"><img src=x onerror=alert(1)>'
KOREAN_QUOTE = f"박서연은 🍑 복숭아 알레르기가 있다 {SCRIPT}"
KOREAN_BEFORE, KOREAN_AFTER = "👩‍👩‍👧 🙂 Zoe\u0308의 메모: ", " </blockquote> 끝."
BURIED = "Ines keeps bees."
LONG_NOTE = "Nothing of note 🙂 today. " * 8000 + BURIED + " Still nothing." * 8000
UNREAD, DAY = "Researching agencies, slowly.", "2024-08-01"
HUB_FACTS, ECHOES = 120, 45
SOUTH_SECRETS = ("south", "Zebulon", "trains_falcon", "Penicilin")


def north(id, day, source, *triples, **more):
    return episode(id, day, *triples, source=source, namespace="north", **more)


def records():
    allergy = triple(INES, "allergic_to", "penicillin", quote="allergic to penicillin")
    consent = triple(INES, "consented_to", "biopsy")
    peach = triple("박서연", "allergic_to", "복숭아", quote=KOREAN_QUOTE)
    return [
        north("n1", "2024-01-05", "ehr", allergy, content="Ines Rook is allergic to penicillin. Rash in 2011."),
        north("c1", "2024-02-01", "chat", allergy, content="I am allergic to penicillin, sadly.", speaker=INES),
        north("n2", "2024-02-02", "ehr", consent),
        north("c2", "2024-02-03", "chat", consent),
        north("n3", "2024-02-04", "ehr", triple(INES, "allergic_to", "latex")),
        north("c3", "2024-03-01", "chat", triple(INES, "allergic_to", "latex", negated=True)),
        north("c4", "2023-01-01", "chat", triple(INES, "lives_in", "Ghent")),
        north("c5", "2024-04-01", "chat", triple(INES, "lives_in", "Porto"), content="We settled in Porto."),
        north("long", "2024-04-02", "ehr", triple(INES, "keeps", "bees", quote=BURIED), content=LONG_NOTE),
        north("k1", "2024-05-01", "chat", peach, content=KOREAN_BEFORE + KOREAN_QUOTE + KOREAN_AFTER),
        north(MARKUP, "2024-05-02", MARKUP, triple(MARKUP, "likes", SCRIPT), speaker=MARKUP, tags={MARKUP: SCRIPT}),
        north("c6", "2024-05-02", "chat", content=UNREAD, speaker=INES),
        north("desk", "2024-05-02", "chat", content="The dredger is late.", speaker="Front desk"),
        north("p1", "2024-05-02", "ehr", content="Eggs gave him hives.", about="Piet Lund"),
        north("p2", "2024-05-02", "ehr", content="NKDA", about="Odd Aune"),
        north("t1", "2024-05-03", "ehr", triple("Tom Vale", "has_mrn", "17")),
        north("t2", "2024-05-04", "ehr", triple("Tom Vale", "has_mrn", "52")),
        north("t3", "2024-05-05", "chat", triple("Tom Vale", "likes", "chess")),
        north(
            "hub", "2024-06-01", "chat", *(triple("Hub", "owns", f"crate {n}") for n in range(HUB_FACTS)), content="x"
        ),
        north("hub2", "2024-06-02", "ehr", triple("Hub", "allergic_to", "zinc")),
        *(north(f"echo{n:02}", "2024-07-01", "chat", triple("Echo", "likes", "caves")) for n in range(ECHOES)),
        episode("s1", "2024-01-01", triple("Zebulon Rook", "trains_falcon", "Penicilin"), namespace="south"),
    ]


def conversations(folder):
    """A day of a Slack channel, in which Ravi says 25 things that give no fact, and a mail with its reply."""
    (channel := folder / "slack" / "harbour").mkdir(parents=True)
    users = [
        {"id": "U1", "name": "ravi", "real_name": "Ravi Nair"},
        {"id": "U2", "name": "oda", "real_name": "Oda Brink"},
    ]
    (channel.parent / "users.json").write_text(json.dumps(users))
    said = [*(("U1", f"Ferry timetable {number}") for number in range(25)), ("U2", "I live in Bergen. Ask Ravi Nair.")]
    turns = [
        {"type": "message", "user": who, "text": text, "ts": f"{1722500000 + n}.0"}
        for n, (who, text) in enumerate(said)
    ]
    (channel / f"{DAY}.json").write_text(json.dumps(turns))
    head = "From: Eli Moss <eli@example.org>\nDate: 2 Aug 2024 10:0{0}:00 +0000\nMessage-ID: <m{0}@example.org>\n"
    (folder / "1.eml").write_text(head.format(1) + "Subject: Mooring fees\n\nWho pays the dredger?")
    reply = "In-Reply-To: <m1@example.org>\nSubject: Re: Mooring fees\n\nNever mind the dredger."
    (folder / "2.eml").write_text(head.format(2) + reply)
    return [channel.parent, folder / "1.eml", folder / "2.eml"]


def fact_about(clinic, object, namespace="north"):
    return next(fact for fact in clinic.graph.facts(object=object, namespace=namespace) if not fact.negated)
