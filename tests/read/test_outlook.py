import pytest
from compressed_rtf import compress

from citegraph.read import limits
from tests.read.office_files import BYTES, NUMBER, TEXT, outlook, richtext, word


def test_properties_become_fields(read):
    message = outlook("Bin på taket.", "Åtta kupor", "Pia Öst", [(0x1042, TEXT, "<0@example.org>")])
    message.add_recipient("ulf@example.org", display_name="Ek, Ulf")
    message.add_recipient("asa@example.org", display_name="Åsa Ray", recipient_type=2)
    [episode] = read("a.msg", message.to_bytes()).episodes
    assert (episode.id, episode.thread) == ("pia.1@example.org", "0@example.org")
    assert (episode.speaker, episode.speaker_id) == ("Pia Öst", {"has_email": "pia@example.org"})
    assert episode.occurred_at.isoformat() == "2026-03-03T09:00:00+00:00"
    assert episode.content == "Subject: Åtta kupor\n\nBin på taket."
    assert [(one.role, one.name, one.ids["has_email"]) for one in episode.participants] == [
        ("to", "Ek, Ulf", "ulf@example.org"),
        ("cc", "Åsa Ray", "asa@example.org"),
    ]


def test_it_is_the_same_episode_as_the_mail_that_was_received(read):
    head = "From: Pia Holt <p@example.org>\r\nDate: Tue, 3 Mar 2026 10:00:00 +0100\r\nMessage-ID: <7@a>\r\n"
    plain = f"{head}Subject: Hives\r\n\r\nHello."
    episodes = read("a.msg", outlook("Hello.", properties=[(0x007D, TEXT, head)]).to_bytes()).episodes
    assert episodes == read("a.eml", plain).episodes == read("b.msg", plain).episodes


def test_a_delegates_address_is_not_the_authors(read):
    [episode] = read("a.msg", outlook("Hello.", properties=[(0x0042, TEXT, "Ulf Ek")]).to_bytes()).episodes
    assert (episode.speaker, episode.speaker_id) == ("Ulf Ek", None)


@pytest.mark.parametrize("plain", ["", "I consent. I refuse."])
@pytest.mark.parametrize(
    "formatted",
    [(0x1013, BYTES, b"<s>I consent.</s> I refuse."), (0x1009, BYTES, compress(richtext("~I consent.~ I refuse.")))],
    ids=["html", "rtf"],
)
def test_a_formatted_body(read, plain, formatted):
    assert read("a.msg", outlook(plain, "RE: Hives", properties=[formatted]).to_bytes()).said == [
        ("Pia Holt", "I refuse.")
    ]


def test_attachments_and_attached_mail(read):
    message, inner = outlook("See these."), outlook("I keep bees.", "Bees", "Ulf Ek")
    inner.add_attachment("rules.txt", b"Wear a veil.")
    message.add_attachment("Blå.docx", word("Wear gloves."))
    message.add_embedded_message_attachment(inner)
    message.add_attachment("hive.png", b"\x89PNG", mime_type="image/png")
    result = read("a.msg", message.to_bytes())
    assert result.said[1:] == [
        (None, "Wear gloves."),
        ("Ulf Ek", "Subject: Bees\n\nI keep bees."),
        (None, "Wear a veil."),
    ]
    assert result.episodes[1].place == 'message 1, attachment "Blå.docx"'
    assert [one.cause for one in result.skipped] == ["an attachment of type image/png"]


def test_what_is_not_read(read, monkeypatch):
    draft = read("a.msg", outlook("I consent.", properties=[(0x0E07, NUMBER, 9)]).to_bytes())
    assert (draft.said, draft.skipped[0].cause) == ([], "left out: drafts (1)")
    assert "not mail" in read("a.msg", outlook("", properties=[(0x001A, TEXT, "IPM.Contact")]).to_bytes()).refusal
    long = outlook("Hello. " * 2000).to_bytes()
    assert "truncated" in read("a.msg", long[:-4000]).refusal
    monkeypatch.setattr(limits, "MESSAGE", 1000)
    assert "limit" in read("a.msg", long).refusal
