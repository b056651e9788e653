from email.message import EmailMessage

import pytest

OLD = "I keep bees."


def mail(body="Hello.", subject="Hives", sender="Pia Holt <Pia@Example.org>", subtype="plain", **headers):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = sender, subject, "Tue, 03 Mar 2026 10:00:00 +0100"
    for name, value in ({"Message_ID": "<2@example.org>"} | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(body, subtype=subtype)
    return message


def mailbox(*messages):
    return b"".join(b"From x@example.org Tue Mar  3 10:00:00 2026\n" + bytes(one) + b"\n" for one in messages)


def test_headers_become_fields(read):
    message = mail(sender="Åsa Öst <Asa@Example.org>", subject="Bin på taket", References="<0@a> <1@a>")
    [episode] = read("a.eml", bytes(message)).episodes
    assert (episode.id, episode.thread) == ("2@example.org", "0@a")
    assert (episode.speaker, episode.speaker_id) == ("Åsa Öst", {"has_email": "asa@example.org"})
    assert episode.occurred_at.isoformat() == "2026-03-03T10:00:00+01:00"
    assert episode.content == "Subject: Bin på taket\n\nHello."


@pytest.mark.parametrize("sender", ["Pia Holt <notifications@example.org>", "'Pia Holt' via Bees <bees@example.org>"])
def test_an_address_that_many_share_identifies_nobody(read, sender):
    [episode] = read("a.eml", bytes(mail(sender=sender))).episodes
    assert (episode.speaker, episode.speaker_id) == ("Pia Holt", None)


@pytest.mark.parametrize(
    "body",
    [
        f"Good.\n\nOn Mon, 2 Mar 2026 at 09:00, Ulf Ek <ulf@example.org> wrote:\n> {OLD}\n",
        f"Good.\n\nOn Mon, 2 Mar 2026 at 09:00, Ulf Ek <\nulf@example.org> wrote:\n\n> {OLD}\n>> Older.\n",
        f"On Monday, Ulf wrote:\n> {OLD}\n\nGood.\n",
        f"> {OLD}\nGood.\n",
        f"Good.\n\nAm 02.03.2026 um 09:00 schrieb Ulf Ek:\n> {OLD}\n",
        f"Good.\n\n-----Original Message-----\nFrom: Ulf Ek\nSent: Monday, March 2, 2026 9:00 AM\n\n{OLD}\n",
        f"Good.\n\nFrom: Ulf Ek [mailto:ulf@example.org]\nSent: Monday\nTo: Pia\nSubject: Hives\n\n{OLD}\n",
        f"Good.\n{'_' * 32}\nFrom: Ulf Ek <ulf@example.org>\nSent: Monday\n\n{OLD}\n",
        f"Good.\n\nDe : Ulf Ek <ulf@example.org>\nEnvoyé : lundi\nÀ : Pia\nObjet : Hives\n\n{OLD}\n",
    ],
)
def test_quoted_history_is_not_credited_to_the_reply(read, body):
    result = read("a.eml", bytes(mail(body, "Re: I keep bees")))
    assert result.said == [("Pia Holt", "Good.")]
    assert "quotations" in result.skipped[0].cause


@pytest.mark.parametrize(
    "html",
    [
        f"<div>Good.</div><div>On Monday, Ulf &lt;u@example.org&gt; wrote:<br></div><blockquote><p>{OLD}</blockquote>",
        f"<p>Good.</p><hr><div><b>From:</b> Ulf<br><b>Sent:</b> Monday<br><b>To:</b> Pia</div><p>{OLD}</p>",
    ],
)
def test_nor_is_it_in_html(read, html):
    assert read("a.eml", bytes(mail(html, "RE: Hives", subtype="html"))).said == [("Pia Holt", "Good.")]


def test_answers_between_quotations_are_kept(read):
    body = "On Monday, Ulf wrote:\n> Where?\nOn the roof.\n> How many?\nThree hives.\n"
    [(_, content)] = read("a.eml", bytes(mail(body, "Re: Hives"))).said
    assert content == "On the roof.\n\nThree hives."


@pytest.mark.parametrize(
    "body",
    [
        "My trip:\nFrom: Oslo\nTo: Bergen\nDate: 4 May\n\nI am allergic to wasps.",
        "On 3 May my doctor wrote:\nno more honey.",
        f"Two things.\n{'_' * 32}\nSubject: wasps\nDate: soon",
    ],
)
def test_own_words_that_look_like_quoting_stay_the_senders(read, body):
    assert read("a.eml", bytes(mail(body, "Re: Hives"))).said == [("Pia Holt", body)]


@pytest.mark.parametrize(
    ("subject", "mark", "date"),
    [
        ("Fwd: Hives", "---------- Forwarded message ---------", "Date: Mon, Mar 2, 2026 at 9:15\u202fPM"),
        ("Re: Hives", "Begin forwarded message:\n", "Date: 2 March 2026 at 21:15:00 GMT"),
        ("FW: Hives", "-----Original Message-----", "Sent: Monday, March 2, 2026 9:15 PM"),
    ],
)
def test_a_forward_is_kept_under_its_own_author_and_date(read, subject, mark, date):
    inner = f"{OLD}\n\nOn Sun, 1 Mar 2026 at 08:00, Bo Ray <bo@example.org> wrote:\n> I sell honey."
    body = f"See below.\n\n{mark}\nFrom: Ulf Ek <ulf@example.org>\n{date}\nTo: Pia\n\n{inner}\n"
    result = read("a.eml", bytes(mail(body, subject)))
    assert result.said == [("Pia Holt", "See below."), ("Ulf Ek", OLD), ("Bo Ray", "I sell honey.")]
    forwarded = result.episodes[1]
    assert forwarded.occurred_at.isoformat() == "2026-03-02T21:15:00+00:00"
    assert (forwarded.speaker_id, forwarded.place) == ({"has_email": "ulf@example.org"}, "message 1, forwarded 1")
    assert len({episode.id for episode in result.episodes}) == 3


def test_attachments(read):
    message = mail()
    message.add_alternative("<p>Hello.</p>", subtype="html")
    message.add_attachment("Wear a veil.", filename="rules.txt")
    message.add_attachment("Wear gloves.", filename="rules.txt")
    message.add_attachment("hive,kg\nA,12\n", subtype="csv", filename="yield.csv")
    message.add_attachment(mail(OLD, sender="Ulf Ek <ulf@example.org>", Message_ID="<1@example.org>"))
    message.add_attachment(b"\x89PNG", "image", "png", filename="hive.png")
    message.add_attachment(b"%PDF-1.7 cut", "application", "pdf", filename="cut.pdf")
    message.add_attachment('{"content": "x", "source": "ehr"}', filename="episodes.jsonl")
    result = read("a.eml", bytes(message))
    assert result.said == [
        ("Pia Holt", "Subject: Hives\n\nHello."),
        (None, "Wear a veil.\n"),
        (None, "Wear gloves.\n"),
        (None, "hive: A\nkg: 12"),
        ("Ulf Ek", f"Subject: Hives\n\n{OLD}"),
    ]
    assert len({episode.id for episode in result.episodes}) == 5
    assert result.episodes[3].place == 'message 1, attachment "yield.csv", row 2'
    assert [one.place.split('"')[1] for one in result.skipped] == ["hive.png", "episodes.jsonl"]
    assert [one.place for one in result.problems] == ['message 1, attachment "cut.pdf"']


def test_a_mailbox_goes_on_past_a_bad_message(read):
    encrypted = mail("-----BEGIN PGP MESSAGE-----\nabc")
    result = read("a.mbox", mailbox(mail("One.\nFrom here on, two.\n>From me."), encrypted, mail("Last.")))
    assert [(one.place, one.content.removeprefix("Subject: Hives\n\n")) for one in result.episodes] == [
        ("message 1", "One.\nFrom here on, two.\nFrom me."),
        ("message 3", "Last."),
    ]
    assert [(one.place, "encrypted" in one.cause) for one in result.problems] == [("message 2", True)]


def test_a_truncated_mail(read):
    message = mail()
    message.add_attachment("Wear a veil. " * 50, filename="rules.txt")
    assert "truncated" in read("a.eml", bytes(message)[:-200]).refusal


def test_declared_and_misdeclared_charsets(read):
    def body(charset, data):
        head = f"From: a@example.org\nContent-Type: text/plain; charset={charset}\n\n"
        return read("a.eml", head.encode() + data).episodes[0].content

    assert body("koi8-r", "Привет".encode("koi8-r")) == "Привет"
    assert body("iso-8859-1", "it’s".encode("cp1252")) == body("no-such", "it’s".encode()) == "it’s"


def test_a_space_after_the_transfer_encoding(read):
    assert read("a.eml", "From: Bo\nContent-Transfer-Encoding: base64 \n\nSGku\n").said == [("Bo", "Hi.")]


def test_mail_within_mail_has_a_limit(read):
    message = mail()
    for _ in range(12):
        inner, message = message, mail()
        message.add_attachment(inner)
    result = read("a.eml", bytes(message))
    assert (len(result.episodes), "deeper than the limit" in result.problems[0].cause) == (11, True)


def test_a_reply_under_a_new_subject_keeps_no_history(read):
    body = f"Good.\n\nOn Mon, 2 Mar 2026 at 09:00, Ulf Ek <ulf@example.org> wrote:\n> {OLD}\n"
    result = read("a.eml", bytes(mail(body, "Honey", In_Reply_To="<1@example.org>")))
    assert result.said == [("Pia Holt", "Subject: Honey\n\nGood.")]


def test_attached_turns_that_start_in_one_second_have_their_own_ids(read):
    message = mail()
    cues = "WEBVTT\n\n00:01.000 --> 00:01.400\n<v Pia>Hi.\n\n00:01.500 --> 00:02.000\n<v Ulf>I keep bees.\n"
    message.add_attachment(cues, filename="call.vtt")
    assert len({episode.id for episode in read("a.eml", bytes(message)).episodes}) == 3


@pytest.mark.parametrize(
    "history",
    [
        "Feladó: Ulf Ek\nElküldve: 2026. március 2., hétfő 9:00\nCímzett: Pia Holt\nTárgy: Hives\n\n{}",
        "*Od:* Ulf Ek <ulf@example.org>\n*Odesláno:* pondělí 2. března 2026 9:00\n*Komu:* a@example.org;\n"
        "b@example.org\n*Kopie:* Bo\n*Předmět:* Honey\n\n{}",
        "-----Alkuperäinen viesti-----\nLähettäjä: Ulf [mailto:ulf@example.org]\n"
        "Lähetetty: 2.3.26 9.00\nAihe: Honey\n\n{}",
        "寄件者：Ulf Ek\n寄件日期：2026年3月2日 上午 09:00\n收件者：Pia\n主旨：Hives\n{}",
        "ma 2. maalisk. 2026 klo 9.00 Ulf Ek (ulf@example.org) kirjoitti:\n\n> {}",
        "2026년 3월 2일 (월) 오전 9:00, Ulf Ek <\nulf@example.org>님이 작성:\n\n> {}",
        "W dniu 2.03.2026 o 09:00, Ulf Ek pisze:\n> {}",
        '在 2026-03-02 09:00:00，"Ulf Ek" <ulf@example.org> 写道：\n{}',
        ">>>>> Ulf Ek\n>>>>>     on Monday writes:\n\n    > {}\n    >> Older.\n    Ulf> More.",
    ],
)
def test_history_is_known_by_its_shape_in_any_language(read, history):
    message = mail(f"Allergy: wasps\n{history.format(OLD)}\n", "YNT: Hives")
    assert read("a.eml", bytes(message)).said == [("Pia Holt", "Allergy: wasps")]


@pytest.mark.parametrize(
    "body",
    [
        "Host: Ulf Ek <ulf@example.org>\nWhen: 2 March 2026 9:00\nRoom: 4\nTopic: Hives\n\nI am allergic to wasps.",
        f"{'_' * 32}\nFlight: SK 12\nDeparts: 2 March 2026 9:00\nSeat: 4A\n\nI am allergic to wasps.",
        "At 9:00 on 2 March 2026 I rang the ward (ward@example.org) about this:\nI am allergic to wasps.",
        "Try:\n    > hives()",
    ],
)
def test_own_lines_with_a_time_are_no_history(read, body):
    assert read("a.eml", bytes(mail(body, "Re: Hives"))).said == [("Pia Holt", body)]


@pytest.mark.parametrize(
    ("headers", "kind"),
    [
        ({"X_Mozilla_Status": "0009"}, "deleted mails"),
        ({"X_Mozilla_Status2": "00200000"}, "deleted mails"),
        ({"X_Status": "AD"}, "deleted mails"),
        ({"X_Gmail_Labels": "Opened,Trash"}, "deleted mails"),
        ({"X_Gmail_Labels": "Entwürfe"}, "drafts"),
        ({"X_Unsent": "1"}, "drafts"),
        ({"X_Mozilla_Draft_Info": "internal/draft; vcard=0"}, "drafts"),
        ({"X_Gmail_Labels": "Spam,Unread"}, "spam"),
        ({"X_Spam_Flag": "YES"}, "spam"),
        ({"X_Keywords": "$Junk"}, "spam"),
        ({"X_Spam_Flag": "YES", "X_Gmail_Labels": "Inbox,Contract drafts"}, None),
        ({"X_Spam_Status": "No, score=1", "X_Mozilla_Status": "0003", "X_Status": "AF"}, None),
    ],
)
def test_discarded_mail_is_counted_and_left_out(read, headers, kind):
    result = read("a.mbox", mailbox(mail(**headers), mail("Last.")))
    assert [one.place for one in result.episodes] == ["message 1", "message 2"][bool(kind) :]
    assert [one.cause for one in result.skipped] == ([f"left out: {kind} (1)"] if kind else [])


def test_a_mail_programs_own_folder_says_what_it_holds(read):
    counts = [len(read(name, mailbox(mail())).episodes) for name in ("Trash", "Drafts.mbox/mbox", "Sent")]
    assert counts == [0, 0, 1]


@pytest.mark.parametrize(
    ("parameters", "body", "text"),
    [
        ("format=flowed; DelSp=Yes", "No amoxi \ncillin  \nfor me.\nThanks", "No amoxicillin for me.\nThanks"),
        ("format=flowed", "No honey \nfor me. \n\n-- \nPia", "No honey for me.\n\n--\nPia"),
        ("format=flowed", "> Old \n> words \nMine.\n From me\n >5 mg", "Mine.\nFrom me\n >5 mg"),
        ("format=fixed", "One \ntwo", "One\ntwo"),
    ],
)
def test_flowed_lines_are_joined(read, parameters, body, text):
    head = f"From: Pia\nSubject: Re: Hives\nContent-Type: text/plain; {parameters}\n\n"
    assert read("a.eml", head + body).said == [("Pia", text)]


def test_struck_words_do_not_come_back_through_the_plain_version(read):
    message = mail("I consent. I refuse.", "Re: Hives")
    message.add_alternative("<p><s>I consent.</s> I refuse.</p>", subtype="html")
    assert read("a.eml", bytes(message)).said == [("Pia Holt", "I refuse.")]
