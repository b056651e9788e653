"""The exports of chat apps: each is read as turns, and one participant can be erased from it."""

import json

import pytest

from citegraph.core.config import SourceConfig
from citegraph.erase.scan import find_text
from citegraph.read.interface import Caution
from tests.support import Clinic

ZOE, OTTO, UMA = "Zoë Kroll", "Otto Lind", "Uma Reed"
IDS = {ZOE: 70011, OTTO: 70022, UMA: 70033}


def android(*said):
    return "".join(f"25/03/2026, 09:{n:02} - {who}: {text}\n" for n, (who, text) in enumerate(said))


def ios(*said):
    return "".join(f"[3/25/26, 9:{n:02}:10\u202fAM] {who}: {text}\r\n" for n, (who, text) in enumerate(said))


def zoom(*said):
    return "".join(f"09:{n:02}:00 From {who} to Everyone:\n\t{text}\n" for n, (who, text) in enumerate(said))


def zoom_captions(*said):
    return "".join(f"[{who}] 09:{n:02}:30\n{text}\n\n" for n, (who, text) in enumerate(said))


def telegram(*said, type="private_group", id=7):
    messages = [
        {"id": n, "type": "message", "date": "2026-03-25T10:00:00", "date_unixtime": str(1774429200 + n)}
        | {"from": who, "from_id": f"user{IDS[who]}", "text": text, **dict(*more)}
        for n, (who, text, *more) in enumerate(said)
    ]
    return {"name": "Ward", "type": type, "id": id, "messages": messages}


def discord(*said):
    messages = [
        {"id": str(n), "type": "Default", "timestamp": f"2026-03-25T10:{n:02}:00.5+01:00", "content": text}
        | {"author": {"id": str(IDS[who]), "name": f"u{IDS[who]}", "nickname": who, "isBot": False}, **dict(*more)}
        for n, (who, text, *more) in enumerate(said)
    ]
    return {"guild": {"id": "0"}, "channel": {"id": "5", "type": "GuildTextChat"}, "messages": messages}


def messenger(*said, people=IDS):
    def garbled(text):
        return text.encode().decode("latin-1")

    messages = [
        {"sender_name": garbled(who), "timestamp_ms": 1774429200000 + n, "content": garbled(text)}
        for n, (who, text) in enumerate(said)
    ]
    participants = [{"name": garbled(who)} for who in people]
    return {"participants": participants, "messages": messages[::-1], "thread_path": f"inbox/kroll_{len(people)}"}


def encrypted_messenger(*said):
    messages = [{"senderName": who, "timestamp": 1774429260000 + n, "text": text} for n, (who, text) in enumerate(said)]
    return {"participants": list(IDS), "threadName": "Zoe Kroll_4", "messages": messages}


def claude(who, *texts, parents=None):
    messages = [
        {"uuid": f"m{n}", "sender": "assistant" if n % 2 else "human", "created_at": "2026-03-25T09:00:00Z"}
        | {"text": "thought", "content": [{"type": "thinking", "thinking": "thought"}, {"type": "text", "text": text}]}
        | ({"parent_message_uuid": f"m{parents[n]}"} if parents else {})
        for n, text in enumerate(texts)
    ]
    return {"uuid": f"c{IDS[who]}", "name": "", "account": {"uuid": f"a{IDS[who]}"}, "chat_messages": messages}


APPS = (android, ios, zoom, zoom_captions, telegram, discord, messenger, encrypted_messenger)


def name_of(app):
    return f"2026-03-25 09.00.00 Rota/{app.__name__}.{'txt' if app in APPS[:4] else 'json'}"


@pytest.mark.parametrize("app", APPS)
def test_turns_have_a_speaker_a_date_and_a_thread_and_a_later_export_only_adds(read, app):
    said = [(ZOE, "Ça va? 🙂"), (OTTO, "Note: yes."), (ZOE, "Two\nlines."), (UMA, "Later.")]
    first, later = (read(name_of(app), app(*said[:count])) for count in (3, 4))
    assert (later.said, later.problems) == (said, [])
    assert {one.occurred_at.timestamp() // 3600 for one in later.episodes} == {1774429200 // 3600}
    assert len({one.thread for one in later.episodes}) == 1
    assert [one.id for one in first.episodes] == [one.id for one in later.episodes[:3]]


@pytest.mark.parametrize(
    "stamp",
    [
        "25.03.26, 21:05 -",
        "25.03.26, 9:05 abends -",
        "25/3/2026, 9:05\u00a0p.\u00a0m. -",
        "25/03/2026 à 21:05 -",
        "25-03-2026 21:05 -",
        "2026-03-25, 9:05 p.m. -",
        "2026-03-25 21 h 05 -",
        "25.3.2026 klo 21.05 -",
        "2026. 3. 25. 오후 9:05 -",
        "2026/3/25 晚上9:05 -",
        "\u200f٢٥\u200f/٣\u200f/٢٠٢٦، ٩:٠٥ م -",
        "21:05, 25/03/2026 -",
        "2026년 3월 25일 오후 9:05 -",
        "[26. 3. 25. 오후 9:05:00]",
        "25/03/2026, 9:05 in the evening -",
        "25/03/26 9.05 malam -",
        "25/3/69 21:05 -",
        "[25.03.2026 ÖS 9:05:00]",
        "[25. 3. 2026, 21:05:00]",
        "[21:05, 3/25/2026]",
        "3/25/26, 9:05:00 PM:",
    ],
)
def test_whatsapp_in_any_locale(read, stamp):
    [turn] = read("a.txt", f"{stamp} \u202a+44 7700 900123\u202c: At 10:30: yes\n").episodes
    assert (turn.occurred_at.isoformat(), turn.content) == ("2026-03-25T21:05:00+00:00", "At 10:30: yes")
    assert (turn.speaker, turn.speaker_id) == ("+44 7700 900123", {"has_phone": "+447700900123"})


def test_whatsapps_dates_follow_the_rule_of_tables(read):
    chat = "3/4/26, 12:05 AM - Bo: Hi\n"
    assert "date_order" in read("a.txt", chat).refusal
    assert str(read("a.txt", chat, 'date_order = "day-first"').episodes[0].occurred_at) == "2026-04-03 00:05:00+00:00"
    assert read("a.txt", f"{chat}3/14/26, 1:00 PM - Bo: Hi\n").episodes[0].occurred_at.month == 3
    assert [one.place for one in read("a.txt", f"{chat}2/30/26, 1:00 PM - Bo: Hi\n").problems] == ["message 2"]


@pytest.mark.parametrize(
    ("dates", "first", "warnings"),
    [
        ("26/03/14 26/03/15", "2026-03-14", 1),
        ("25-12-30 26-01-02", "2025-12-30", 1),
        ("14/03/26 15/03/26", "2026-03-14", 0),
        ("30/12/25 02/01/26", "2025-12-30", 0),
        ("12/11/25 12/13/25", "2025-12-11", 0),
    ],
)
def test_a_short_year_is_where_it_keeps_the_messages_together(read, dates, first, warnings):
    result = read("a.txt", "".join(f"{day} 21:05 - Bo: Hi\n" for day in dates.split()))
    assert str(result.episodes[0].occurred_at.date()) == first
    assert sum(isinstance(one, Caution) for one in result.skipped) == warnings


def test_another_calendar_or_an_unknown_part_of_the_day_is_reported(read):
    assert "Gregorian" in read("a.txt", "۱۴۰۴/۱۲/۲۳، ۲۱:۰۲ - Bo: Hi\n").refusal
    chat = "25/03/2026 9:05 asubuhi - Bo: Hi\n25/03/2026 6:05 jioni - Bo: Hi\n"
    assert "12 hours" in read("a.txt", chat).skipped[0].cause


def test_what_whatsapp_wrote_is_nobodys(read):
    notices = ["Messages and calls are end-to-end encrypted.", 'Bo changed the subject to "Rota: May"', "Bo left"]
    texts = ["<Medien ausgeschlossen>", "IMG-1-WA0001.jpg (file attached)\nMy rash", "This message was deleted"]
    texts += ["Fine <This message was edited>", "> I own a boat\nReally?", "I ~consent~ refuse", "~5 or ~6"]
    chat = "".join(f"25/03/2026, 08:00 - {line}\n" for line in notices) + android(*(("Bo", text) for text in texts))
    result = read("a.txt", chat)
    assert [text for _, text in result.said] == ["My rash", "Fine", "I own a boat", "Really?", "I refuse", "~5 or ~6"]
    assert result.said[2][0] is None
    assert read("a.txt", android(('Bo "Red" Ray', "Hi"))).said == [('Bo "Red" Ray', "Hi")]
    poll = "POLL:\nWho?\nOPTION: I own a boat (0 votes)\nOPTION: I don't (1 vote)"
    assert read("a.txt", android(("Bo", poll))).said == [("Bo", "POLL:\nWho?")]
    assert "no words (2)" in result.skipped[0].cause
    chat = ios(("Ward", "\u200eBo hat die Gruppe erstellt."), ("~\u202fBo", "Hi \u2068Uma\u2069 \u200e<bearbeitet>"))
    for text in ("\u200eBild weggelassen", "My rash \u200eimage omitted", "\u200e<attached: 1.jpg>"):
        chat += "\u200e" + ios(("Bo", text))
    assert read("_chat.txt", chat).said == [("Bo", "Hi Uma"), ("Bo", "My rash")]


def test_a_log_or_a_diary_is_no_chat(read):
    diary = "25/03/2026 09:00 - Allergies: none\n25/03/2026 10:00 - Slept well\n"
    assert read("notes.txt", diary).said == [(None, diary)]
    for line in ("2026-03-25 09:00:00 - ERROR: disk full\n", "[2026-03-25 09:00:00] Started the pump\n"):
        assert read("log.txt", line * 2).said == [(None, line * 2)]


def test_who_is_in_a_direct_chat(read):
    def members(name, chat):
        return {one.name for one in read(name, chat).episodes[0].participants or () if one.role == "member"}

    said = [(ZOE, "Hi"), (OTTO, "Hi")]
    assert members(f"WhatsApp Chat with {ZOE}.txt", android(*said)) == {ZOE, OTTO}
    assert members(f"WhatsApp Chat - {ZOE}/_chat.txt", ios(*said)) == {ZOE, OTTO}
    assert members("a.json", telegram(*said, type="personal_chat")) == {ZOE, OTTO}
    assert members("a.json", messenger(*said)) == {ZOE, OTTO, UMA}
    assert members("WhatsApp Chat with Ward.txt", android(*said)) == members("a.json", telegram(*said)) == set()


def test_zooms_layouts(read):
    chat = (
        f'2026-03-25 09:00:00 From {ZOE} (she/her) to {OTTO}(direct message):\n\tReplying to "I own a..."\n\t\n\tNo.\n'
    )
    [turn] = read("a.txt", f'{chat}2026-03-25 09:01:00 From {UMA} to Everyone:\n\tReacted to "No." with 👍').episodes
    assert (turn.speaker, turn.content, turn.occurred_at.day, turn.participants[0].name) == (ZOE, "No.", 25, OTTO)
    [turn] = read("GMT20260325-233000_Recording.txt", f"00:45:00\t{ZOE}:\tSee: this\n").episodes
    assert (turn.speaker, turn.content, str(turn.occurred_at)) == (ZOE, "See: this", "2026-03-26 00:15:00+00:00")
    assert read("a.txt", f"09:00:00\t Von  {ZOE} : Hallo\n").said == [(ZOE, "Hallo")]
    assert read("a.txt", zoom_captions((ZOE, "I moved"), (ZOE, "to Lund."))).said == [(ZOE, "I moved to Lund.")]


def test_telegrams_whole_export_with_formats_forwards_and_notices(read):
    runs = [("blockquote", "I sail"), ("plain", "I "), ("strikethrough", "agree "), ("bold", "refuse")]
    chat = telegram(
        (ZOE, ["See ", {"type": "link", "text": "example.org"}]),
        (ZOE, "", {"text_entities": [{"type": type, "text": text} for type, text in runs]}),
        (ZOE, "I have gout", {"forwarded_from": UMA}),
        (ZOE, "I row", {"forwarded_from": None}),
        (ZOE, "", {"type": "service", "action": "pin_message"}),
        (ZOE, "Lost", {"date_unixtime": "soon"}),
    )
    result = read("result.json", {"chats": {"list": [chat]}, "left_chats": {"list": [telegram((OTTO, "Bye"), id=8)]}})
    said = [(ZOE, "See example.org"), (None, "I sail"), (ZOE, "I refuse"), (UMA, "I have gout"), (None, "I row")]
    assert result.said == [*said, (OTTO, "Bye")]
    assert (result.episodes[3].speaker_id, result.episodes[3].occurred_at) == (None, None)
    assert [one.place for one in result.problems] == ["conversation 1, chat 1, message 6"]


def test_discords_notices_and_bots(read):
    bot = {"author": {"id": "9", "name": "Rota", "isBot": True}}
    result = read("a.json", discord((ZOE, "Joined.", {"type": "GuildMemberJoin"}), (ZOE, "Shift", bot)))
    assert [(one.speaker, one.tags) for one in result.episodes] == [("Rota", {"role": "bot"})]


def test_claude_gives_the_last_branch_without_its_thinking(read):
    result = read("a.json", [claude(ZOE, "I row.", "Good.", "I sail.", "Better.", parents=["root", 0, "root", 2])])
    assert result.said == [("User", "I sail."), ("Assistant", "Better.")]
    assert result.episodes[1].participants[0].ids == {"chat_user_id": "a70011"}


def test_another_app_is_a_warning_until_the_config_describes_it(read):
    chat = {"room": "r1", "log": [{"sender": {"nick": "Bo"}, "body": "Hi.", "at": 1774429200}]}
    unknown = read("a.json", chat)
    assert [speaker for speaker, _ in unknown.said] == [None]
    assert "[[sources.NAME.chats]]" in unknown.skipped[0].cause
    mapping = {"name": "Pager", "when": "room", "messages": "log", "speaker": "sender.nick", "content": "body"}
    settings = "[[chats]]\n" + "".join(f'{key} = "{value}"\n' for key, value in mapping.items())
    assert read("a.json", chat, settings).said == [("Bo", "Hi.")]
    with pytest.raises(ValueError, match="JMESPath"):
        SourceConfig.model_validate({"chats": [mapping | {"content": "{body}"}]})


@pytest.mark.parametrize(
    ("turn", "is_talk"),
    [
        ("{who}: I think so, number {n}.\n", True),
        ("**{who}:**\n\nIs it number {n}?\n\n", True),
        ("[09:0{n}] <{who}> number {n}\n", True),
        ("09:0{n}\t{who}\tnumber {n}\n", True),
        ("{who}   0:0{n}\nnumber {n} it is\n\n", True),
        ("[25-Mar-26 09:0{n} AM] {who}\nnumber {n}\n\n", True),
        ("{who}\nnumber {n} it is\nMar 25, 2026 9:0{n}:00 am\n", True),
        ("Name: {who}\nWard: {n}\n", False),
        ("{who} opened item {n} at 09:0{n}, and it was agreed.\n", False),
    ],
)
def test_a_conversation_is_not_read_as_a_document_in_silence(read, turn, is_talk):
    result = read("a.txt", "".join(turn.format(who=(ZOE, OTTO)[n % 2], n=n) for n in range(6)))
    assert len(result.episodes) == 1
    assert [type(one) for one in result.skipped] == [Caution] * is_talk


def test_a_chat_under_a_title_is_a_warning(read):
    assert [type(one) for one in read("a.txt", "Our chat\n" + android((ZOE, "hi"), (OTTO, "yo"))).skipped] == [Caution]


def test_one_participant_is_erased_from_every_export_and_the_others_words_stay(tmp_path):
    files = {
        name_of(app): app(*((who, f"I like zq{who[0]}{app.__name__}.") for who in (ZOE, OTTO, UMA))) for app in APPS
    }
    files["direct.json"] = messenger((ZOE, "Well?"), (OTTO, "Your zqZscan is clear."), people=[ZOE, OTTO])
    files["claude/conversations.json"] = [claude(who, f"I like zq{who[0]}claude.", f"zq{who[0]}noted") for who in IDS]
    files["claude/users.json"] = [
        {"uuid": f"a{id}", "full_name": who, "email_address": f"{id}@example.org", "verified_phone_number": None}
        for who, id in IDS.items()
    ]
    files["unknown.txt"] = f"{OTTO}: Is it late?\n{UMA}: It is.\n" * 2
    logged = [{"timestamp": "2026-03-25T09:00:00", key: "I work at Tarn.", "sender": UMA} for key in ("text", "msg")]
    files["unknown.json"] = {"messages": logged}

    def hand_over():
        for name, content in files.items():
            (path := clinic.data / "inbox" / "ward" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return clinic.build()

    clinic = Clinic(tmp_path)
    report = hand_over()
    assert (report.problems, {notice.file[11:] for notice in report.warnings}) == ([], {"unknown.txt", "unknown.json"})
    assert clinic.sql("SELECT DISTINCT subject FROM facts ORDER BY 1") == [(OTTO,), (UMA,), (ZOE,)]
    others = "SELECT content FROM episodes WHERE content NOT LIKE '%zqZ%' AND speaker IS DISTINCT FROM ? ORDER BY 1"
    before = clinic.sql(others, ZOE)
    assert len(before) == 2 * len(APPS) + 7
    assert clinic.erase(subject=ZOE).outcome == "erased"
    assert hand_over().new == 0
    assert clinic.sql(others, ZOE) == before
    assert [word for word in ("Kroll", "zqZ") if find_text(clinic.store.folder, word)] == []
