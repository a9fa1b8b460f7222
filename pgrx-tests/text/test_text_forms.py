"""One decision for a source on each column's type and form, which measuring, scanning and loading share."""

import os
from datetime import date
from decimal import Decimal

import pytest

from calls import wording
from scanning import query, scan
from text_files import TextFiles

SAVE = "SELECT save_profile('t', %s, 'csv', %s)"
DMY, MDY, EITHER = (f"k,d\n{rows}1,01/02/2024\n" for rows in ("1,25/03/2024\n", "1,03/25/2024\n", ""))
FEBRUARY, JANUARY = date(2024, 2, 1), date(2024, 1, 2)


@pytest.fixture
def csv(db, folder):
    return TextFiles(db, folder, "csv")


def put(folder, **files):
    """Old enough to be cached."""
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
        os.utime(folder / f"{name}.csv", (1_600_000_000, 1_600_000_000))
    return folder


def scan_refusal(db, source, columns, **options):
    error = db.fails(query(columns), source, "csv", options)
    return f"{error.sqlstate} {wording(error)}"


def test_a_type_is_that_of_all_rows(csv):
    for values, expected in {
        ("1.5", "100"): "decimal(4,1)",
        ("1.5", "1e-05"): "double",
        ("5000000000", "NaN"): "double",
        ("1.234", "1.234,5"): "decimal(5,1)",
        ("2024-01-02", "2024-01-02 03:04:05"): "timestamp(us)",
        ("1-02-2024", "25-03-2024"): "date",
    }.items():
        for order in (values, values[::-1]):
            files = {f"{number}.csv": f"k;v\n1;{value}\n" for number, value in enumerate(order)}
            assert (csv.types(files)["v"], csv.db.warnings) == (expected, []), order


def test_any_file_settles_the_others(csv, db, folder):
    assert csv.types({"a.csv": EITHER, "b.csv": DMY})["d"] == "date"
    assert 'date_order "dmy" for column "d"' in db.notices[0]
    assert scan(db, put(folder / "1", a=DMY, b=EITHER), "csv", "d date")[-1] == (FEBRUARY,)
    assert scan(db, put(folder / "2", a=EITHER, b=DMY), "csv", "d date")[0] == (FEBRUARY,)
    assert scan(db, put(folder / "3", a=EITHER, b=MDY), "csv", "d date")[0] == (JANUARY,)
    assert "can be read in two ways" in csv.refusal("k,d\n1,1-02-2024\n")


@pytest.mark.parametrize(
    ("first", "second", "declared"), [(DMY, MDY, "date"), ("k;d\n1;1.5\n", "k;d\n1;2,5\n", "numeric")]
)
def test_files_that_contradict_are_both_named(csv, db, folder, first, second, declared):
    assert csv.types({"a.csv": first, "b.csv": second})["d"] == "string"
    assert len(db.warnings) == 1 and "a.csv" in db.warnings[0] and "b.csv" in db.warnings[0]
    refusal = scan_refusal(db, put(folder / "both", a=first, b=second), f"d {declared}")
    assert refusal.startswith("22P04") and "a.csv" in refusal and "b.csv" in refusal


def test_the_stored_form_settles_and_binds(db, folder):
    source = put(folder / "source", a=DMY)
    profile = db.value(SAVE, source, {})
    load = "SELECT load_profile(%s, 'target', %s, %s)"
    db.execute(load, profile, put(folder / "either", b=EITHER), {})
    other = put(folder / "other", c=MDY)
    for error in (db.fails(load, profile, other, {}), db.fails(SAVE, put(source, c=MDY), {})):
        assert error.sqlstate == "22P04" and "a.csv" in error.message_primary and "c.csv" in error.message_primary
        assert '"date_order" to "mdy"' in error.message_hint and '"reset"' in error.message_hint
    db.execute(load, profile, other, {"date_order": "mdy"})
    assert db.column("SELECT d FROM target ORDER BY d") == [JANUARY, FEBRUARY, date(2024, 3, 25)]
    (source / "a.csv").unlink()
    db.execute(SAVE, source, {"reset": True})
    assert any('date_order "mdy"' in notice for notice in db.notices)


def test_a_cached_file_gives_its_evidence_and_no_value(db, folder):
    db.execute(SAVE, put(folder, a="d,v,w\n25/03/2024,1.5,secret\n25/03/2024,2.5,1\n25/03/2024,2.5,2\n"), {})
    assert "secret" not in db.value("SELECT figures::text FROM t_sql_profile_file")
    # Of the same size and time, so that only reading it again would show the change.
    put(folder, a="d,v,w\n03/25/2024,xxx,secret\n03/25/2024,2.5,1\n03/25/2024,2.5,2\n", b="d,v,w\n01/02/2024,1e-05,3\n")
    profile = db.value(SAVE, folder, {})
    assert any('date_order "dmy"' in notice for notice in db.notices)
    assert "text only because of values such as the one at line 2" in db.warnings[0]
    types = db.column("SELECT target_type FROM render_columns(%s, 'postgresql')", profile)
    assert types[:2] == ["DATE", "DOUBLE PRECISION"]


def test_addresses_are_text(csv, db, folder):
    for mark, rest in ((",", ""), (",", "10.0.0.1,2.500\n"), ("\t", "")):
        types = csv.types(f"ip{mark}price\n192.168.100.200{mark}1.250\n{rest}")
        assert (types, db.warnings) == ({"ip": "string", "price": "decimal(4,3)"}, [])
    put(folder / "ip", a="ip,price\n192.168.100.200,1.250\n")
    assert scan(db, folder / "ip", "csv", "ip text, price numeric") == [("192.168.100.200", Decimal("1.250"))]
    assert "192.168.100.200" in scan_refusal(db, folder / "ip", "ip bigint")
    assert csv.types("k;n\n1;1.200.100.150\n2;1.234.567\n")["n"] == "int32"


def test_between_commas_a_decimal_comma_may_be_a_list(csv, db):
    for value, as_number in (('"2,4"', "decimal(2,1)"), ("1.100.200", "int32")):
        text = f"id,days\n1,{value}\n2,3\n"
        assert csv.types(text)["days"] == "string" and '"decimal_separator"' in db.warnings[0]
        assert (csv.types(text, decimal_separator=",")["days"], db.warnings) == (as_number, [])
        assert (csv.types(text, decimal_separator=".")["days"], db.warnings) == ("string", [])
    assert (csv.types('id,n\n1,"2,4"\n2,"1.234,5"\n')["n"], db.warnings) == ("decimal(5,1)", [])


def test_a_reading_does_not_depend_on_the_columns_asked_for(csv, db, folder):
    for number, text in enumerate(('n,m\n1.234,"1,5"\n', 'n,m,d\n1.234,"1,5",01/02/2024\n')):
        source = put(folder / str(number), a=text)
        for refusal in (
            csv.refusal(text),
            scan_refusal(db, source, "n numeric"),
            scan_refusal(db, source, "m numeric, n numeric"),
        ):
            assert '"1.234"' in refusal and 'Set option "decimal_separator"' in refusal
        assert scan(db, source, "csv", "n numeric", decimal_separator=",") == [(1234,)]
        assert scan(db, source, "csv", "n numeric", decimal_separator=".") == [(Decimal("1.234"),)]
    assert scan(db, put(folder / "settled", a="n;m;d\n1.234;1,5;01/02/2024\n"), "csv", "n numeric") == [(1234,)]


def test_dates_and_numbers_say_nothing_about_each_other(csv):
    assert '"decimal_separator"' in csv.refusal("d;n\n25/03/2024;1.234\n")
    assert '"date_order"' in csv.refusal("d;n\n01/02/2024;1,5\n")


def test_columns_that_differ_settle_no_third(csv, db):
    assert csv.types("a,b,c\n25/03/2024,03/25/2024,01/02/2024\n") == {"a": "date", "b": "date", "c": "string"}
    assert '"01/02/2024" in column "c" can be read in two ways' in db.warnings[0]


@pytest.mark.parametrize(
    ("value", "declared", "option", "given"),
    [
        ("03/25/2024", "date", "date_order", "dmy"),
        ("25/03/2024 08:00", "timestamp", "date_order", "mdy"),
        ("1.5", "numeric", "decimal_separator", ","),
        ("1,5", "float8", "decimal_separator", "."),
        ("1,234,567", "int", "decimal_separator", ","),
    ],
)
def test_an_option_binds(csv, db, folder, value, declared, option, given):
    text, options = f"k;v\n1;\n2;{value}\n", {option: given}
    source = put(folder / "source", a=text)
    for refusal in (csv.refusal(text, **options), scan_refusal(db, source, f"v {declared}", **options)):
        assert refusal.startswith("22P04") and f'line 3: "{value}"' in refusal and f'"{option}"' in refusal
    assert scan(db, source, "csv", "v text", **options) == [(None,), (value,)]
    assert len(scan(db, source, "csv", f"v {declared}")) == 2


def test_namesakes_in_different_forms_can_be_saved_again(db, folder):
    put(folder, a="d,d\n25/03/2024,03/25/2024\n")
    profile = db.value(SAVE, folder, {})
    assert db.value(SAVE, put(folder, b="d,d\n26/03/2024,03/26/2024\n"), {}) == profile
    assert db.column("SELECT target_type FROM render_columns(%s, 'postgresql')", profile) == ["DATE", "DATE"]


def test_a_cached_file_is_read_again_when_its_dialect_changes(db, folder):
    profile = db.value(SAVE, put(folder, b="x,c\ny,d\n"), {})
    assert any('delimiter ","' in notice and "header true" in notice for notice in db.notices)
    db.execute(SAVE, put(folder, a="1,a\n2,b\n"), {"reset": True})
    assert db.column("SELECT row_count FROM t_sql_profile_file WHERE profile_id = %s", profile) == [2, 2]
