import io
import zipfile
from datetime import UTC, datetime

import docx
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from fpdf import FPDF
from pypdf import PdfWriter
from pypdf.annotations import Highlight
from pypdf.generic import ArrayObject, FloatObject, NameObject

from citegraph.read import limits
from citegraph.read.raw_text import texts_in
from tests.read.office_files import WRITERS, opendocument, opendocument_of, pdf, saved


def lines(result):
    [episode] = result.episodes
    return list(filter(None, episode.content.split("\n")))


@pytest.mark.parametrize("suffix", WRITERS)
def test_struck_text_is_counted_and_left_out_but_erasure_sees_it(read, suffix):
    content = WRITERS[suffix]("~Zoë Lind consented.~", "Bo works at ~Fennly~ Pellam ~Ltd~.", "He is ~not~ well.")
    result = read(f"2026-03-01 ward{suffix}", content)
    assert lines(result) == ["Bo works at Pellam.", "He is well."]
    assert result.episodes[0].occurred_at == datetime(2026, 3, 1, tzinfo=UTC)
    assert any("Zoë Lind" in text for text in texts_in(content, f"a{suffix}"))
    assert result.skipped[0].cause == "left out: passages of struck text (4)"


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_document_that_is_all_struck_is_no_error(read, suffix):
    result = read(f"a{suffix}", WRITERS[suffix]("~Bo consented.~"))
    assert (result.episodes, result.problems, len(result.skipped)) == ([], [], 1)


def test_what_markdown_strikes(read):
    kept = "Take ~5 mg to ~10 mg, `~~a~~` or a ~~ b ~~ c.\n\n~~~\n~~code~~\n~~~\n\n~~open\n\nand shut~~\n"
    result = read(
        "a.md", f"# ~~Old~~ New\n\n- ~~One\n  two~~\n- <del>Three</del> four\n\n# ~~Gone~~\n\n# Rest\n\n{kept}"
    )
    assert result.sections() == {'heading "New"': "# New\n\n- four", 'heading "Rest"': f"# Rest\n\n{kept.strip()}"}


def test_a_style_strikes_too(read):
    page = """<style><!-- .c1, span.c2 {color: red; text-decoration: line-through}
    li .c3 {text-decoration: line-through} -->
    </style><p class="x c1">A<p><span class=c2>B <b>C</b></span> D <i class=c2>E</i> <i class=c3>F</i>
    <span style="text-decoration-line: underline line-through">G</span>"""
    assert lines(read("a.html", page)) == ["D E F"]
    document = docx.Document()
    document.styles.add_style("Out", WD_STYLE_TYPE.PARAGRAPH).font.strike = True
    document.styles.add_style("Old", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Out"]
    document.add_paragraph("A ", "Old").add_run("B").font.strike = False
    document.add_paragraph().add_run("C").font.double_strike = True
    assert lines(read("a.docx", saved(document.save))) == ["B"]


def test_a_pdf_is_struck_by_a_reviewers_mark_and_not_by_a_rule(read):
    document = FPDF(unit="pt")
    document.add_page()
    document.set_font("helvetica", size=12)
    for height, text in ((100, "Marked"), (200, "Ruled"), (300, "Drawn")):
        document.text(100, height, text)
    document.line(20, 197, 500, 197)
    document.line(100, 297, 136, 297)
    writer, top = PdfWriter(clone_from=io.BytesIO(document.output())), document.h - 90
    corners = ArrayObject(map(FloatObject, (99, top, 145, top, 99, top - 13, 145, top - 13)))
    mark = Highlight(rect=(99, top - 13, 145, top), quad_points=corners)
    mark[NameObject("/Subtype")] = NameObject("/StrikeOut")
    writer.add_annotation(0, mark)
    assert lines(read("a.pdf", saved(writer.write))) == ["Ruled"]


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("No cefa-\nlexin, please.", "No cefalexin, please."),
        ("No shell-\nfish.", "No shellfish."),
        ("NO CEFA-\nLEXIN", "NO CEFALEXIN"),
        ("A well-\nknown case", "A well-known case"),
        ("Give co-\ncodamol", "Give co-codamol"),
        ("Ann Lind-\nRoe", "Ann Lind-Roe"),
        ("The Varn-\ntek way is the varn-tek way", "The Varn-tek way is the varn-tek way"),
        ("pre-\nand post-op", "pre-\nand post-op"),
        ("10-\n20 mg -\nor so", "10-\n20 mg -\nor so"),
    ],
)
def test_a_word_broken_at_a_lines_end(read, broken, whole):
    assert read("a.pdf", pdf(*broken.split("\n"))).said == read("a.txt", broken).said == [(None, whole)]


def test_a_soft_hyphen_is_no_part_of_a_word(read):
    assert lines(read("a.html", "cefa&shy;lexin")) == lines(read("a.rtf", r"{\rtf1 cefa\-lexin}")) == ["cefalexin"]


def test_slides_with_a_group_a_table_and_notes(read):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text_frame.text = "Tove leads.\nBo\vhelps."
    table = slide.shapes.add_table(1, 2, 0, 0, 9, 9).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Dose", "5 mg"
    slide.shapes.title.text = "Ward 4"
    slide.shapes.element.append(slide.shapes.title.element)
    slide.notes_slide.notes_text_frame.text = "Speak slowly."
    assert read("a.pptx", saved(deck.save)).sections() == {
        "slide 2": "Ward 4\n\nTove leads.\n\nBo\nhelps.\n\nDose | 5 mg",
        "slide 2, notes": "Speak slowly.",
    }


def test_opendocument_with_changes_a_comment_a_note_and_a_table(read):
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    content = opendocument_of(
        "<text:tracked-changes><text:changed-region><text:deletion><text:p>aspirin</text:p></text:deletion>"
        "</text:changed-region></text:tracked-changes>",
        '<text:h text:outline-level="1">Drugs</text:h>',
        "<text:list><text:list-item><text:p>She<office:annotation><text:p>Sure?</text:p></office:annotation> takes"
        "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Daily.</text:p></text:note-body>"
        "</text:note><text:s/>ramipril</text:p></text:list-item></text:list>",
        f"<table:table><table:table-row>{cell.format('Dose')}{cell.format('5 mg')}</table:table-row></table:table>",
    )
    assert read("a.odt", content).sections() == {
        'heading "Drugs"': "Drugs\n\nShe takes ramipril\n\nDose | 5 mg",
        "footnotes": "Daily.",
    }


def test_rtf_with_a_header_changes_a_note_a_link_a_picture_and_code_pages(read):
    content = (
        rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}}{\info{\author Bj\'f6rn Ek}}"
        rb"{\header Patient: In\'e8s\par}She takes{\*\footnote Daily.} "
        rb"{\deleted aspirin }\strike or \b not\plain ramipril"
        rb"{\pict\bin3 }}{}.\par{\f1 \'c4\'e0} \u-10179?\u-8638? \{\striked1 x\striked0\}\par "
        rb'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt Pellam}}\par Dose\cell 5 mg\cell\row}'
    )
    assert lines(read("a.rtf", content)) == [
        "Patient: Inès",
        "She takes ramipril.",
        "Да 🙂 {}",
        "Pellam",
        "Dose | 5 mg",
        "Daily.",
    ]
    assert any("Björn Ek" in text for text in texts_in(content, "a.rtf"))


@pytest.mark.parametrize("suffix", [".pptx", ".odt", ".rtf"])
def test_a_file_that_is_cut_short_or_too_large_is_refused(read, monkeypatch, suffix):
    content = WRITERS[suffix]("Hello there.")
    assert "truncated" in read(f"a{suffix}", content[: len(content) // 2]).refusal
    monkeypatch.setattr(limits, "UNPACKED_WORD", 9)
    monkeypatch.setattr(limits, "RICH_TEXT", 9)
    assert "limit" in read(f"a{suffix}", content).refusal


def test_an_encrypted_opendocument(read):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(opendocument("Hello."))) as plain, zipfile.ZipFile(stream, "w") as sealed:
        for name in plain.namelist():
            end = b"</manifest:manifest>"
            sealed.writestr(name, plain.read(name).replace(end, b"<manifest:encryption-data/>" + end))
    assert "encrypted" in read("a.odt", stream.getvalue()).refusal
