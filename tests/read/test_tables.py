import io
import re
import tomllib
from datetime import date
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from pydantic import ValidationError

from citegraph.core.config import Config, SourceConfig
from citegraph.core.errors import CitegraphError
from citegraph.read import describe, draft_mapping, read_file

MAPPING = """
[[tables]]
file = "allergies*"
id = "{Row}"
about = "{Name}"
about_id = { has_mrn = "{Record No}" }
tags = { verified = "{Checked}" }
[[tables.triples]]
predicate = "allergic_to"
object = "{Allergen}"
split = "+"
valid_at = "{Since}"
invalid_at = "{Until}"
negated_when = { Status = "refuted" }
ended_when = { Status = "resolved" }
skip_when = { Status = ["entered in error"] }
"""
HEADER = "Row,Record No,Name,Allergen,Status,Since,Until,Checked\n"
CLEAN = HEADER + "1,007,Tove Lind,iodine,active,2024-03-04,,true\n2,052,Bo Ray,egg,refuted,2023-11-25,,false\n"


def essence(result):
    assert not result.problems
    return [one.model_dump(exclude={"place", "content"}) for one in result.episodes]


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def test_a_mapping_gives_ids_tags_and_quoted_triples(read):
    result = read("allergies.csv", CLEAN, MAPPING)
    first = result.episodes[0]
    assert (first.id, first.about_id, first.tags, first.place) == (
        "1",
        {"has_mrn": "007"},
        {"verified": "true"},
        "row 2",
    )
    assert result.claims == [("Tove Lind", "allergic_to", "iodine", False), ("Bo Ray", "allergic_to", "egg", True)]
    assert result.triples[0].valid_at.date() == date(2024, 3, 4)
    assert result.triples[1].quote == "allergen: egg\nstatus: refuted"


@pytest.mark.parametrize(
    "untidy",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Allergies, ward 4\nExported:,2026-01-01\n\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,,,,,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(HEADER, HEADER.upper().replace(" ", "_")),
        CLEAN + HEADER,
        CLEAN + "Total,2\n",
        CLEAN.replace("true", "TRUE"),
        CLEAN.replace(",,", ",NULL,"),
        CLEAN.replace("2024-03-04", "04/03/2024").replace("2023-11-25", "25/11/2023"),
        CLEAN.replace("2024-03-04", "3/4/2024").replace("2023-11-25", "11/25/2023"),
        CLEAN.replace("2024-03-04", '"March 4, 2024"'),
    ],
)
def test_an_untidy_table_reads_as_the_clean_one(read, untidy):
    assert essence(read("Allergies 2.CSV", untidy, MAPPING)) == essence(read("allergies.csv", CLEAN, MAPPING))


def test_every_format_gives_the_same_episodes(read):
    header, *rows = [line.split(",") for line in CLEAN.splitlines()]
    records = [dict(zip(header, row, strict=True)) for row in rows]
    typed = [[int(row[0]), *row[1:5], date.fromisoformat(row[5]), None, row[7] == "true"] for row in rows]
    book = workbook(Data=[["Ward 4"], [], header, *typed])
    book["Data"]["B4"], book["Data"]["B4"].number_format = 7, "000"
    old_book = xlwt.Workbook()
    sheet = old_book.add_sheet("Data")
    for down, row in enumerate([header, *rows]):
        for across, value in enumerate(row):
            sheet.write(down, across, value)
    table = pa.Table.from_pylist([dict(zip(header, row, strict=True)) for row in typed])
    table = table.set_column(5, "Since", table["Since"].cast(pa.timestamp("ns")))
    files = {
        "allergies.xlsx": saved(book.save),
        "allergies.xls": saved(old_book.save),
        "allergies.parquet": saved(lambda stream: pq.write_table(table, stream)),
        "allergies.json": records,
        "allergies-reply.json": {"count": 2, "data": records},
        "allergies.jsonl": "\n".join(str(record).replace("'", '"') for record in records),
    }
    clean = read("allergies.csv", CLEAN, MAPPING)
    for name, content in files.items():
        result = read(name, content, MAPPING)
        assert (essence(result), result.said) == (essence(clean), clean.said), name


def test_statuses_lists_and_entries_that_name_no_allergen(read):
    rows = ["egg + soy,active,,", "nut,Resolved,2020-01-01,2021-01-01", "cat,resolved,,", "dog,Entered-In-Error,,"]
    rows += ["NKDA,active,,", "No known allergies,active,,", "N/A,active,,"]
    result = read("allergies.csv", HEADER + "".join(f"{n},1,Bo,{row},\n" for n, row in enumerate(rows)), MAPPING)
    assert [(one.object, one.negated, bool(one.invalid_at)) for one in result.triples] == [
        ("egg", False, False),
        ("soy", False, False),
        ("nut", False, True),
        ("cat", True, False),
    ]
    assert [one.triples for one in result.episodes[3:]] == [[]] * 4


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("3,9,Al,egg,active,soon,,", "column Since: not a date"),
        ("3,9,Al,egg,active,03/04/2026,,", "date_order"),
        ("3,9,Al,egg,active,2026-01-02,2026-01-01,", "before valid_at"),
        ("3,,,egg,active,,,", "whom it is about"),
        (",9,Al,egg,active,,,", "has no id"),
        ("1,9,Al,egg,active,,,", "same id"),
        ("3,1.2E+15,Al,egg,active,,,", "rounded"),
        ("3,9,Al,#REF!,active,,,", "spreadsheet error"),
        ("3,9,Al,egg,#REF!,,,", "spreadsheet error"),
        ('3,9,"Al,egg,active,,,', "in line 4"),
        ("3,9,Al,egg", "has 4 cells"),
        ("3,9,Hay, Al,egg,active,,,true", "has 9 cells"),
        ('3,9,"Al" Hay,egg,active,,,', "quotation mark"),
    ],
)
def test_a_bad_row_is_reported_and_the_rest_are_read(read, row, cause):
    result = read("allergies.csv", f"{CLEAN}{row}\n4,8,Jo,soy,active,,,\n", MAPPING)
    assert [one.id for one in result.episodes] == ["1", "2", "4"]
    assert [(one.place, cause in one.cause) for one in result.problems] == [("row 4", True)]


def test_date_settings(read):
    def day(text, setting):
        return read("allergies.csv", f"{HEADER}1,1,Bo,egg,,{text},,\n", setting + MAPPING).triples[0].valid_at.date()

    assert day("03/04/2026", 'date_order = "month-first"') == day("4-Mar-26", 'date_format = "%d-%b-%y"')


def test_a_renamed_column_is_an_error_and_another_table_is_text(read):
    assert "no column Allergen" in read("allergies.csv", CLEAN.replace("Allergen", "Agent"), MAPPING).refusal
    by_columns = MAPPING.replace('file = "allergies*"', "")
    assert len(read("x.csv", CLEAN, by_columns).claims) == 2
    assert "no column Allergen" in read("x.csv", CLEAN.replace("Allergen", "Agent"), by_columns).refusal
    [episode] = read("x.csv", "Item,ZIP,Note\nbed,01890,\n", by_columns).episodes
    assert (episode.content, episode.triples, episode.id) == ("item: bed\nzip: 01890", None, None)


def test_each_sheet_is_a_table(read, write):
    rows = [line.split(",") for line in CLEAN.splitlines()]
    content = saved(workbook(Notes=[["Topic", "Text"], ["Keys", "At the desk"]], Ward=rows).save)
    result = read("allergies.xlsx", content, MAPPING)
    assert [(one.place, one.id) for one in result.episodes[:2]] == [
        ('sheet "Notes", row 2', None),
        ('sheet "Ward", row 2', "1"),
    ]
    assert describe(write("allergies.xlsx", content), SourceConfig(**tomllib.loads(MAPPING))) == (
        'table, sheet "Notes" rows as text, sheet "Ward" by the mapping for allergies*'
    )


def test_a_lone_row_or_column_and_a_table_without_a_header(read):
    assert read("a.csv", "note\nCall Bo; then Al\nWait\n").said == [
        (None, "note: Call Bo; then Al"),
        (None, "note: Wait"),
    ]
    assert [text for _, text in read("a.csv", "Bo,2024-01-02\nAl,2024-01-03\n").said] == [
        "column 1: Bo\ncolumn 2: 2024-01-02",
        "column 1: Al\ncolumn 2: 2024-01-03",
    ]


def test_a_nested_record_stays_whole(read):
    record = {"name": "Bo", "home": {"city": "Lund"}, "likes": ["tea", "jazz"], "pets": [{"kind": "cat"}]}
    assert read("a.json", record).said == [(None, "name: Bo\nhome.city: Lund\nlikes: tea; jazz\npets.1.kind: cat")]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('[[tables]]\nid = "Row"', "in braces"),
        (MAPPING.replace('"{Allergen}"', '"Allergen"'), "in braces"),
        ('[[tables]]\n[[tables.triples]]\npredicate = "likes"\nobject = "{x}"', "needs a subject"),
        ('[[tables]]\nid = "{a}"\n[[tables]]\nid = "{b}"', "prefix"),
        ('encoding = "klingon"', "not an encoding"),
    ],
)
def test_a_mapping_that_would_do_harm_is_refused(toml, cause):
    with pytest.raises(ValidationError, match=cause):
        SourceConfig(**tomllib.loads(toml))


def test_drafts_join_a_list_to_the_table_that_names_its_people(write):
    paths = [
        write("patients_2026-03-01.csv", 'Id,FIRST,LAST,DOB,"Odd ""one""\n{x}"\np1,Tove,Lind,25/03/1990,\n'),
        write("allergies.csv", "START,PATIENT,DESCRIPTION,STATUS\n2020-01-01,p1,Iodine,active\n,p1,Egg,refuted\n"),
        write("consents.csv", "patient,purpose,status\np1,research,pending\np1,mail,withdrawn\np1,calls,given\n"),
    ]
    config = Config(**tomllib.loads("\n".join(draft_mapping(path, "north ward") for path in paths)))
    episodes = [episode for path in paths for episode in read_file(path, config.source("north ward"))]
    assert all(episode.about_id == {"patient_id": "p1"} for episode in episodes)
    assert (episodes[0].id, episodes[0].about) == ("patients/p1", "Tove Lind")
    assert [(one.predicate, one.object, one.negated) for episode in episodes for one in episode.triples] == [
        ("born_on", "1990-03-25", False),
        ("allergic_to", "Iodine", False),
        ("allergic_to", "Egg", True),
        ("consented_to", "mail", True),
        ("consented_to", "calls", False),
    ]


def test_only_a_table_can_be_drafted(write):
    with pytest.raises(CitegraphError, match="needs no mapping"):
        draft_mapping(write("a.txt", "Hello"), "notes")


def test_the_manuals_example(write):
    page = (Path(__file__).parents[2] / "docs/mappings.md").read_text("utf-8")
    patients, allergies, toml, _ = re.findall(r"```(?:csv|toml)\n(.*?)```", page, re.DOTALL)
    source = Config(**tomllib.loads(toml)).source("ehr")
    paths = [write("patients.csv", patients), write("allergies.csv", allergies)]
    episodes = [episode for path in paths for episode in read_file(path, source)]
    assert all(episode.about_id == {"patient_id": "p1"} for episode in episodes)
    assert [(one.object, one.negated) for episode in episodes[1:] for one in episode.triples] == [
        ("iodine", False),
        ("latex", False),
        ("egg", True),
    ]


LISTED = """[[tables]]
id = "{No}"
about = "{Name}"
triples = [{ predicate = "allergic_to", object = "{Allergy}" }]"""


@pytest.mark.parametrize(
    ("cell", "objects"),
    [
        ("Kiwi (substance)", ["Kiwi"]),
        ("Allergy to kiwi (finding)", ["kiwi"]),
        ("No known allergy (situation)", []),
        ("No known allergies except kiwi", ["No known allergies except kiwi"]),
        ("No drug allergies, kiwi", ["No drug allergies, kiwi"]),
    ],
)
def test_an_allergen_loses_its_wrapping_and_is_not_lost_in_a_denial(read, cell, objects):
    result = read("a.csv", f'No,Name,Allergy\n1,Tove,"{cell}"\n', LISTED)
    assert ([one.object for one in result.triples], result.problems) == (objects, [])


def test_a_header_may_have_a_colon_after_each_name(read):
    assert read("a.csv", "Name:,Town:\nTove,Lund\nUlf,Ystad\n").said[0] == (None, "name: Tove\ntown: Lund")


def test_a_row_does_not_replace_one_of_another_sheet(read):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for sheet, name in ((book.active, "Tove"), (book.create_sheet("South"), "Ulf")):
        sheet.append(["No", "Name", "Allergy"])
        sheet.append([1, name, "kiwi"])
    book.save(stream)
    [problem] = read("a.xlsx", stream.getvalue(), LISTED).problems
    assert (problem.place, "same id" in problem.cause) == ('sheet "South", row 2', True)


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("cell", ["kiwi", '"kiwi"', '"kiwi, raw"'])
@pytest.mark.parametrize("at", [1, 300])
def test_an_unclosed_quote_is_one_problem_and_costs_one_row(read, delimiter, cell, at):
    rows = ["No,Name,Allergy", *(f"{number},Tove,{cell}" for number in range(1, 400))]
    rows[at] = f'{at},Tove,"kiwi'
    result = read("a.csv", "\n".join(row.replace(",", delimiter, 2) for row in rows), LISTED)
    assert [one.cause.rpartition(", ")[2] for one in result.problems] == [f"in line {at + 1}"]
    assert len(result.episodes) == 398


@pytest.mark.parametrize(
    ("rows", "names", "totals"),
    [
        ("Pellam,5,6\nTotal,5,6", ["Pellam"], 1),
        ("Pellam,5,6\nSubtotal,,6\nVarn,1,2\nGrand total:,6,8\nTOTAL (2),€6,8.0", ["Pellam", "Varn"], 3),
        ("Total,5,6\nTotal Care,1,2", ["Total", "Total Care"], 0),
        ("Sum,5,2026-03-01", ["Sum"], 0),
    ],
)
def test_a_row_of_totals_is_counted_and_left_out(read, rows, names, totals):
    result = read("a.csv", f"Name,Beds,Staff\n{rows}\n", '[[tables]]\nabout = "{Name}"')
    assert ([one.about for one in result.episodes], result.problems) == (names, [])
    assert [one.cause for one in result.skipped] == ["a row of totals"] * totals


def test_a_formula_with_no_saved_value_is_reported_once(read):
    rows = [["No", "Name", "Allergy", "Age"], [1, "Tove", "kiwi", "=3+4"], [2, "Ulf", '="e"&"gg"', 5], ["Total", "=2"]]
    result = read("a.xlsx", saved(workbook(Ward=rows).save), LISTED)
    assert result.said == [(None, "no: 1\nname: Tove\nallergy: kiwi")]
    [problem] = result.problems
    assert problem.place == 'sheet "Ward", row 2'
    assert problem.cause.startswith("column Age and Allergy, here and in 1 more")


def test_a_formula_is_read_as_its_saved_value(read):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["No", "Name", "Allergy"], [1, "Tove", "kiwi"], [2, "Ulf"]]):
            sheet.write_row(number, 0, row)
        sheet.write_formula(2, 2, '="e"&"gg"', None, "egg")
    result = read("a.xlsx", stream.getvalue(), LISTED)
    assert ([one.object for one in result.triples], result.problems) == (["kiwi", "egg"], [])


def test_struck_cells_are_counted_and_left_out(read):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet, out = book.add_worksheet(), book.add_format({"font_strikeout": True})
        for number, row in enumerate([["No", "Name", "Allergy"], [1, "Tove", "kiwi"], [2, "Ulf"], [3, "Bo"]]):
            sheet.write_row(number, 0, row, out if number == 1 else None)
        sheet.write(2, 2, "nut", out)
        sheet.write_rich_string(3, 2, out, "egg", " soy")
    result = read("a.xlsx", stream.getvalue(), LISTED)
    assert ([one.id for one in result.episodes], result.claims) == (["2", "3"], [("Bo", "allergic_to", "soy", False)])
    assert [one.cause for one in result.skipped] == ["left out: struck text in cells (5)"]


def test_an_unclosed_quote_in_the_header_does_not_make_a_row_the_header(read):
    assert "header" in read("a.csv", 'No,"Name\n1,"Tove"\n2,"Ulf"\n3,"Bo"\n').refusal


def test_nor_does_an_unclosed_quote_turn_the_later_cells_inside_out(read):
    rows = [f'{number},Tove,"kiwi\negg\n"\n' for number in range(50)]
    rows[3] = rows[3].removesuffix('"\n')
    result = read("a.csv", "No,Name,Allergy\n" + "".join(rows))
    assert ([one.cause[-14:] for one in result.problems], len(result.episodes)) == (["lines 11 to 12"], 49)
