"""Format `xlsx`, with workbooks from openpyxl and XlsxWriter."""

import random
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pytest
import xlsxwriter
from msoffcrypto.format.ooxml import OOXMLFile
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from calls import figures, wording
from lake_tables import measure
from scanning import scan, write_as

SHEET = "xl/worksheets/sheet1.xml"
PEOPLE = [["id", "name"], [1, "Ann"], [2, "Bo"], [3, "Cy"]]
PEOPLE_FIGURES = {"id": ("int32", 0, 3), "name": ("string", 0, 3)}


def by_openpyxl(file, rows, mac=False, iso_dates=False):
    book = openpyxl.Workbook(iso_dates=iso_dates)
    if mac:
        book.epoch = CALENDAR_MAC_1904
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file


def by_xlsxwriter(file, rows, mac=False):
    codes = {date: "dd.mm.yyyy", datetime: "m/d/yy h:mm", time: "hh:mm:ss", timedelta: "[h]:mm"}
    with xlsxwriter.Workbook(file, {"date_1904": mac}) as book:
        sheet, formats = book.add_worksheet(), {kind: book.add_format({"num_format": it}) for kind, it in codes.items()}
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                sheet.write(number, column, value, formats.get(type(value)))
    return file


def rewrite(file, part, change, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, data in parts.items():
            archive.writestr(name, change(data) if name == part else data)
    return file


def summary(db, source, **options):
    return figures(measure(db, source, **options), "logical_type", "null_count", "row_count")


def refusal(db, file, **options):
    error = db.fails("SELECT * FROM profile_source(%s, 'xlsx', %s)", file, options)
    assert str(file) in error.message_primary
    return f"{error.sqlstate} {wording(error)}"


@pytest.fixture
def file(folder):
    return folder / "f.xlsx"


@pytest.mark.parametrize(
    ("write", "options"),
    [(write, {"mac": mac}) for write in (by_openpyxl, by_xlsxwriter) for mac in (False, True)]
    + [(by_openpyxl, {"iso_dates": True})],
)
def test_types_and_values(db, file, write, options):
    columns = {
        "int32": [1, -2, None],
        "int64": [2**31, 999_999_999_999_999, 0],
        "decimal(5,3)": [0.1, 19.99, 1.234],
        "double": [1.5e300, 2, 1e-30],
        "string": ["007", " é\n<&> ", "12"],
        "boolean": [True, False, None],
        "date": [date(1904, 3, 1), date(2024, 2, 29), date(9999, 12, 31)],
        "timestamp(us)": [
            datetime(2024, 1, 1),
            datetime(2024, 3, 25, 23, 59, 59),
            datetime(1999, 1, 2, 3, 4, 5, 678000),
        ],
        "time(us)": [time(0), time(8, 30), time(23, 59, 59, 500000)],
        "duration(us)": [timedelta(hours=36), timedelta(seconds=1), timedelta(minutes=-90)],
        "null": [None] * 3,
    }
    rows = list(zip(*columns.values(), strict=True))
    write(file, [list(columns), *rows], **options)
    assert figures(measure(db, file), "logical_type") == {name: name for name in columns}
    assert db.warnings == []
    db.execute("SELECT load_profile(save_profile('t', %s), 't')", file)
    assert db.execute("TABLE t").fetchall() == [(*row[:2], Decimal(str(row[2])), *row[3:]) for row in rows]


def test_it_is_measured_as_the_same_table_in_csv(db, folder, file):
    choose = random.Random(1)
    columns = {
        "id": list(range(3000)),
        "price": [choose.randrange(-(10**9), 10**9) / 100 for _ in range(3000)],
        "note": [choose.choice([None, "ñ" * choose.randrange(1, 90)]) for _ in range(3000)],
        "at": [datetime(2000, 1, 1) + timedelta(seconds=choose.randrange(10**9)) for _ in range(3000)],
    }
    csv, declared = write_as("csv", folder, **columns), "id int, price numeric, note text, at timestamp"
    by_xlsxwriter(file, [list(columns), *zip(*columns.values(), strict=True)])
    assert measure(db, file) == measure(db, csv)
    assert scan(db, file, "xlsx", declared) == scan(db, csv, "csv", declared)
    assert scan(db, file, "xlsx", "id int", limit=2) == [(0,), (1,)]


def test_the_days_around_a_leap_day_that_never_was(db, file):
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write_column(0, 0, ["d", 1, 59, 61, 60, 1e9], book.add_format({"num_format": 14}))
    days = ["1900-01-01", "1900-02-28", "1900-03-01", "60", "1000000000"]
    assert scan(db, file, "xlsx", "d text") == [(day,) for day in days]
    assert "cell A5" in db.warnings[0] and "1 more" in db.warnings[0]


@pytest.mark.parametrize(
    "above", [[["Staff"]], [[None, None, None, "Staff"]], [["Staff"], [None, None, "as of", date(2024, 1, 1)], []]]
)
def test_titles_and_empty_rows_and_columns(db, file, above):
    rows = [[None, None, id, None, name, "x" * (id == 1) or None] for id, name in PEOPLE]
    rows[0][-1] = "mark"
    by_openpyxl(file, [[], *above, *rows[:2], [], *rows[2:]])
    expected = PEOPLE_FIGURES | {"mark": ("string", 2, 3)}
    assert summary(db, file) == expected
    assert len(db.warnings) == 1 and f'"skip" to {len(above) + 1}' in db.warnings[0]
    assert any("skipped 1 row without any value" in notice for notice in db.notices)
    assert summary(db, file, skip=len(above) + 1, strict=True) == expected
    assert scan(db, file, "xlsx", "id int", keep_empty_rows=True) == [(1,), (None,), (2,), (3,)]


def test_merged_cells_have_their_value_once(db, file):
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:B1", "Staff")
        sheet.write_row("A2", ["team", "id"])
        sheet.merge_range("A3:A4", "red")
        sheet.write_column("B3", [1, 2])
    assert scan(db, file, "xlsx", "team text, id int") == [("red", 1), (None, 2)]


def test_names_are_those_of_csv(db, folder, file):
    (folder / "f.csv").write_text("a,, a ,A,2024\n1,2,3,4,5\n")
    by_openpyxl(file, [["a", None, " a ", "A", 2024], [1, 2, 3, 4, 5]])
    assert measure(db, file, header=True) == measure(db, folder / "f.csv", header=True)


def test_without_a_header(db, file):
    by_openpyxl(file, PEOPLE[1:])
    assert list(measure(db, file)) == ["column1", "column2"]
    assert scan(db, file, "xlsx", "a int, b text") == [tuple(row) for row in PEOPLE[1:]]
    assert summary(db, by_openpyxl(file, PEOPLE), header=False)["column1"] == ("string", 0, 4)


def test_a_late_cell_beside_the_table_is_not_lost(db, file):
    by_openpyxl(file, [[None, "id"], *([None, n] for n in range(300)), ["left", 300, None, "right"]])
    assert list(measure(db, file)) == ["id", "column_a", "column3"]
    assert scan(db, file, "xlsx", "id int, column_a text, column3 text")[-2:] == [
        (299, None, None),
        (300, "left", "right"),
    ]


def test_error_cells_and_formulas(db, file):
    by_openpyxl(file, [["a", "b"], [1, 2], ["#N/A", "=A2+1"], ["#DIV/0!", 4]])
    for read in (lambda **o: summary(db, file, **o), lambda **o: scan(db, file, "xlsx", "a int, b int", **o)):
        assert read() in ({"a": ("int32", 2, 3), "b": ("int32", 1, 3)}, [(1, 2), (None, None), (None, 4)])
        errors, formulas = db.warnings
        assert "cell A3" in errors and "#N/A" in errors and "1 more" in errors and "cell B3" in formulas
        read(null=["#N/A", "#DIV/0!"])
        assert db.warnings == [formulas]


def test_stored_results_of_formulas_are_read(db, file):
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["n", "t"])
        sheet.write_formula("A2", "=1+1", None, 2)
        sheet.write_formula("B2", '="a"&"b"', None, "ab")
    assert (scan(db, file, "xlsx", "n int, t text"), db.warnings) == ([(2, "ab")], [])


@pytest.mark.parametrize(("stray", "hint"), [("n/a", 'option "null"'), ("4", "stored as text")])
def test_a_text_cell_among_numbers_is_told(db, file, stray, hint):
    by_openpyxl(file, [["n"], [1], [2], [3], [stray]])
    assert summary(db, file) == {"n": ("string", 0, 4)}
    assert "line 5" in db.warnings[0] and hint in db.warnings[0]
    assert summary(db, file, null=stray) == {"n": ("int32", 1, 4)}


def test_dates_that_are_text(db, file):
    by_openpyxl(file, [["d"], [date(2024, 1, 2)], ["03/04/1850"]])
    assert '"date_order"' in refusal(db, file)
    db.execute("SELECT load_profile(save_profile('t', %s, options => %s), 't')", file, {"date_order": "dmy"})
    assert db.column("TABLE t") == [date(2024, 1, 2), date(1850, 4, 3)]
    by_openpyxl(file, [["d"], ["n/a"], [date(2024, 1, 2)], [date(2024, 1, 3)]])
    assert summary(db, file) == {"d": ("string", 0, 3)} and "line 2" in db.warnings[0]


def test_an_encrypted_workbook(db, folder, file):
    with by_openpyxl(folder / "plain", PEOPLE).open("rb") as plain, file.open("wb") as out:
        OOXMLFile(plain).encrypt("password", out)
    assert "0A000" in (told := refusal(db, file)) and "is encrypted" in told


def test_a_row_of_totals_is_told(db, file):
    assert summary(db, by_openpyxl(file, [*PEOPLE, [6, "Total"]]))["id"] == ("int32", 0, 4)
    assert "row 5" in db.warnings[0]


def test_sheets(db, file):
    book = openpyxl.Workbook()
    book.active["C3"].number_format = "0.00"
    people = book.create_sheet("People")
    for row in PEOPLE:
        people.append(row)
    book.save(file)
    assert summary(db, file) == PEOPLE_FIGURES
    book.create_sheet("Notes").append(["note"])
    book.save(file)
    assert "22023" in (told := refusal(db, file)) and '"People", "Notes"' in told
    assert summary(db, file, sheet="people") == PEOPLE_FIGURES
    assert '"Sheet", "People", "Notes"' in refusal(db, file, sheet="Other")
    assert "has no columns" in refusal(db, file, sheet="Sheet")


def test_a_folder_of_workbooks(db, folder):
    by_openpyxl(folder / "a.xlsx", PEOPLE)
    by_xlsxwriter(folder / "b.xlsx", [["ID", "at"], [0.5, time(8)], ["#N/A", time(9)]])
    (folder / "~$a.xlsx").write_bytes(b"\x03Ann" + b" " * 161)
    db.execute("SELECT save_profile('t', %s)", folder)
    by_openpyxl(folder / "c.xlsx", [["id", "at"], [100, timedelta(days=2)]])
    assert figures(measure(db, folder), "logical_type") == {"id": "string", "name": "string", "at": "duration(us)"}
    assert db.value("SELECT load_profile(refresh_profile(find_profile('t')), 't')") == 6
    assert db.value("SELECT sum(at) FROM t") == timedelta(days=2, hours=17)
    assert db.value("SELECT profile_type FROM v_sql_profile_table") == "XLSX"


def test_other_files_are_told_apart(db, file):
    file.write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(1000))
    assert "0A000" in (told := refusal(db, file)) and ".xls)" in told
    file.write_text("a,b\n")
    assert "not an Excel workbook" in refusal(db, file)
    for parts, cause in (
        (["a.csv"], "ZIP archive"),
        (["xl/workbook.bin"], ".xlsb"),
        (["mimetype", "content.xml"], "OpenDoc"),
    ):
        with zipfile.ZipFile(file, "w") as archive:
            for part in parts:
                archive.writestr(part, "a")
        assert cause in refusal(db, file)


def test_damage_never_changes_the_rows(db, file):
    whole = rewrite(by_xlsxwriter(file, PEOPLE), None, None, zipfile.ZIP_STORED).read_bytes()
    changed = [whole.replace(b"<v>3</v>", b"<v>4</v>"), whole.replace(b"Ann", b"Anm")]
    for damaged in changed + [whole[:length] for length in range(0, len(whole) - 22, 997)]:
        file.write_bytes(damaged)
        assert refusal(db, file).startswith("22P04")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (b"</sheetData>", b"", "22P04"),
        (b'r="A4"', b'r="A1"', "out of order"),
        (b'r="B4"', b'r="A4"', "occurs twice"),
        (b'r="B4"', b'r="B99999999"', "row"),
        (b'r="B4"', b'r="ZZZZ4"', "column"),
    ],
)
def test_malformed_sheets(db, file, old, new, told):
    assert told in refusal(db, rewrite(by_xlsxwriter(file, PEOPLE), SHEET, lambda xml: xml.replace(old, new)))


def test_claimed_dimensions_cost_nothing(db, file):
    rewrite(by_xlsxwriter(file, PEOPLE), SHEET, lambda xml: xml.replace(b"A1:B4", b"A1:XFD1048576"))
    assert summary(db, file) == PEOPLE_FIGURES


def test_limits(db, file):
    rewrite(by_xlsxwriter(file, PEOPLE), SHEET, lambda xml: xml + b" " * (160 << 20))
    assert "54000" in (told := refusal(db, file)) and "200 times" in told
    db.execute("SET schema_profile.memory_limit = '16MB'")
    rewrite(by_xlsxwriter(file, PEOPLE), SHEET, lambda xml: xml.replace(b"<v>3", b"<v>" + b"3" * (5 << 20)))
    assert "a cell" in refusal(db, file)
    by_xlsxwriter(file, [[f"{n}" + "x" * 30_000] for n in range(600)])
    assert "54000 the texts" in refusal(db, file)
