import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, TextStringObject

from citegraph.read import limits


def pdf(*pages):
    """None stands for a scanned page."""
    document = FPDF()
    document.set_font("helvetica")
    for text in pages:
        document.add_page()
        if text is None:
            document.image(Image.new("L", (20, 20)))
        elif text:
            document.cell(text=text)
    return bytes(document.output())


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def test_a_pdf_has_a_section_for_each_page(read):
    result = read("a.pdf", pdf("Cover", "", "Tove reacts to iodine."))
    assert result.sections() == {"page 1": "Cover", "page 3": "Tove reacts to iodine."}
    assert not result.problems


def test_scanned_pages_are_reported(read):
    assert "OCR" in read("a.pdf", pdf(None, None)).refusal
    partly = read("a.pdf", pdf("Cover", None))
    assert (partly.said, [one.place for one in partly.problems]) == ([(None, "Cover")], ["page 2"])


def test_a_pdf_is_refused_only_if_it_needs_a_password(read):
    def encrypted(password):
        writer = PdfWriter(clone_from=io.BytesIO(pdf("Open")))
        writer.encrypt(password, "owner", algorithm="AES-128")
        return saved(writer.write)

    assert "encrypted" in read("a.pdf", encrypted("secret")).refusal
    assert read("a.pdf", encrypted("")).said == [(None, "Open")]


def test_a_truncated_pdf(read):
    assert "truncated" in read("a.pdf", pdf("One", "Two")[:-200]).refusal


def test_what_was_typed_into_a_form_is_read(read):
    writer = PdfWriter(clone_from=io.BytesIO(pdf("Intake")))
    field = {"/Subtype": NameObject("/Widget"), "/T": TextStringObject("Allergies"), "/V": TextStringObject("iodine")}
    writer.add_annotation(0, DictionaryObject({NameObject(key): value for key, value in field.items()}))
    assert read("a.pdf", saved(writer.write)).said == [(None, "Intake\nAllergies: iodine")]


def test_parsers_log_nothing(read, caplog, recwarn):
    caplog.set_level("DEBUG")
    damaged = pdf("Private").replace(b"startxref\n", b"startxref\n1")
    caplog.clear()
    assert read("a.pdf", damaged).said == read("a.md", "Private").said == [(None, "Private")]
    assert (caplog.text, recwarn.list) == ("", [])


def test_markdown_headings_are_sections_but_comments_in_code_are_not(read):
    text = "---\ntitle: x\n---\n# Plan\n```\n# no heading\n```\nRisks\n-----\nFew.\n"
    result = read("a.md", text)
    assert list(result.sections()) == ['heading "Plan"', 'heading "Risks"']
    assert result.episodes[0].content == text


def test_a_page_gives_only_what_a_reader_sees(read):
    page = """<head><style>p{}</style><script>let a = "<p>no</p>"</script></head><h1>Ward <b>4</b></h1>
    <p>Tove &amp; Bo<br>share a
    room.<span style="display: none">Hidden</span><!-- note -->
    <h2>Diet</h2><table><tr><td><p>Tove</p><td><p>no nuts</p><tr><td>Bo<td>any</table>"""
    assert read("a.html", page).sections() == {
        'heading "Ward 4"': "Ward 4\n\nTove & Bo\nshare a room.",
        'heading "Diet"': "Diet\n\nTove | no nuts\n\nBo | any",
    }


def test_a_page_is_read_whatever_its_depth_or_declared_charset(read):
    assert read("a.html", "<div>" * 5000 + "deep" + "</div>" * 5000 + "after").said == [(None, "deep\n\nafter")]
    assert read("a.html", '<meta charset="koi8-r"><p>Привет'.encode("koi8-r")).said == [(None, "Привет")]


def test_a_word_file_with_a_header_a_table_and_tracked_changes(read):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Patient: Tove Lind"
    document.add_paragraph("Dear colleague,")
    document.add_heading("Drugs", 1)
    paragraph = document.add_paragraph("She takes ")._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>aspirin</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>ramipril</w:t></w:r></w:ins>"))
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Dose", "5 mg"
    assert read("a.docx", saved(document.save)).sections() == {
        "header": "Patient: Tove Lind",
        "body": "Dear colleague,",
        'heading "Drugs"': "Drugs\n\nShe takes ramipril\n\nDose | 5 mg",
    }


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_an_encrypted_or_swollen_office_file_is_refused(read, monkeypatch, name):
    assert "encrypted" in read(name, b"\xd0\xcf\x11\xe0" + bytes(600)).refusal
    monkeypatch.setattr(limits, "UNPACKED_WORD", limits.MB)
    monkeypatch.setattr(limits, "UNPACKED_WORKBOOK", limits.MB)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2 * limits.MB))
    assert "unpacked" in read(name, stream.getvalue()).refusal


@pytest.mark.parametrize("layout", ["0:1:{0}.50 --> 0:1:{0}.900\n{1}\n{2}", "\n{1}   1:0{0}\n{2}"])
def test_a_teams_transcript_has_speakers_and_time_codes(read, layout):
    document = docx.Document()
    document.add_paragraph("Ward round")
    for cue in ((3, "Pia Holt", "I keep bees."), (7, "Ulf Ek", "I sail.")):
        document.add_paragraph(layout.format(*cue))
    result = read("a.docx", saved(document.save))
    assert result.said == [("Pia Holt", "I keep bees."), ("Ulf Ek", "I sail."), (None, "Ward round")]
    assert [one.place for one in result.episodes] == ["00:01:03", "00:01:07", None]
    assert len({one.id for one in result.episodes}) == 3
