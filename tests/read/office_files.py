"""Small files of the office formats. A paragraph is a string, in which ~words between tildes~ are struck."""

import io
from datetime import UTC, datetime

import docx
import odfdo
import pptx
from aspose.email_foss.msg import MapiMessage
from fpdf import FPDF

TEXT, NUMBER, TIME, BYTES = 0x1F, 0x3, 0x40, 0x102


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def runs(paragraph):
    return [(text, bool(number % 2)) for number, text in enumerate(paragraph.split("~")) if text]


def word(*paragraphs):
    document = docx.Document()
    for text in paragraphs:
        paragraph = document.add_paragraph()
        for words, is_struck in runs(text):
            paragraph.add_run(words).font.strike = is_struck
    return saved(document.save)


def slides(*paragraphs):
    deck = pptx.Presentation()
    frame = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame
    for text in paragraphs:
        paragraph = frame.add_paragraph()
        for words, is_struck in runs(text):
            run = paragraph.add_run()
            run.text = words
            run.font._element.set("strike", "sngStrike" if is_struck else "noStrike")
    return saved(deck.save)


def opendocument_of(*elements):
    document = odfdo.Document("text")
    line = '<style:text-properties style:text-line-through-style="solid"/>'
    for rest in (f'style:name="Out">{line}', 'style:name="T1" style:parent-style-name="Out">'):
        document.insert_style(odfdo.Element.from_tag(f'<style:style style:family="text" {rest}</style:style>'))
    for element in elements:
        document.body.append(odfdo.Element.from_tag(element))
    return saved(document.save)


def _marked_up(paragraph, before, after):
    return "".join(before + words + after if is_struck else words for words, is_struck in runs(paragraph))


def opendocument(*paragraphs):
    spans = (_marked_up(each, '<text:span text:style-name="T1">', "</text:span>") for each in paragraphs)
    return opendocument_of(*(f"<text:p>{each}</text:p>" for each in spans))


def richtext(*paragraphs):
    body = r"\par ".join(_marked_up(each, r"{\strike ", "}") for each in paragraphs)
    return rb"{\rtf1\ansi " + "".join(c if c.isascii() else rf"\u{ord(c)}?" for c in body).encode() + b"}"


def webpage(*paragraphs):
    page = "".join(f"<p>{_marked_up(each, '<del>', '</del>')}</p>" for each in paragraphs)
    return page.encode("ascii", "xmlcharrefreplace")


def markdown(*paragraphs):
    return "\n\n".join(paragraphs).replace("~", "~~").encode()


def pdf(*paragraphs):
    document = FPDF()
    document.add_page()
    for text in paragraphs:
        for words, is_struck in runs(text):
            document.set_font("helvetica", "S" if is_struck else "U")
            document.write(text=words)
        document.ln()
    return bytes(document.output())


WRITERS = {
    ".docx": word,
    ".pptx": slides,
    ".odt": opendocument,
    ".rtf": richtext,
    ".html": webpage,
    ".md": markdown,
    ".pdf": pdf,
}


def outlook(body, subject="Hives", sender="Pia Holt", properties=()):
    """As Exchange stores it: with no internet headers, and a path in its directory for an address."""
    message = MapiMessage.create(subject, body)
    first = sender.split()[0].lower()
    for tag, kind, value in (
        (0x0C1A, TEXT, sender),
        (0x0C1F, TEXT, f"/O=VARN/CN=RECIPIENTS/CN={first}"),
        (0x5D01, TEXT, f"{first}@example.org"),
        (0x1035, TEXT, f"<{first}.1@example.org>"),
        (0x0039, TIME, datetime(2026, 3, 3, 9, tzinfo=UTC)),
        (0x0E07, NUMBER, 1),
        *properties,
    ):
        message.set_property(tag, kind, value)
    return message
