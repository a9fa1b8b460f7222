"""Each kind of change, and its severity."""

import pyarrow as pa

from calls import save
from history import ID, NAME, NOTE, TXID, changes, drift, engine
from samples.small import write


def test_changes_in_the_engines_rows(db):
    cases = [
        (("4|INTEGER", 16, 0), ("-5|BIGINT", 16, 0), "type_widened", "4|INTEGER", "-5|BIGINT", "alter"),
        (("-5|BIGINT", 16, 0), ("5|SMALLINT", 16, 0), "type_narrowed", "-5|BIGINT", "5|SMALLINT", "info"),
        (("12|VARCHAR", 16, 0), ("-9|NVARCHAR", 16, 0), "type_relabelled", "12|VARCHAR", "-9|NVARCHAR", "info"),
        (("4|INTEGER", 16, 0), ("12|VARCHAR", 16, 0), "type_changed", "4|INTEGER", "12|VARCHAR", "breaking"),
        (("12|VARCHAR", 16, 0), ("12|VARCHAR", 32, 0), "length_grew", "16", "32", "alter"),
        (("-3|VARBINARY", 16, 0), ("-3|VARBINARY", 32, 0), "length_grew", "16", "32", "alter"),
        (("12|VARCHAR", 32, 0), ("12|VARCHAR", 16, 0), "length_shrank", "32", "16", "info"),
    ]
    for side in 0, 1:
        profile_id = engine(db, *[(f"c{n}", *case[side]) for n, case in enumerate(cases)], TXID)
    expected = [(f"c{n}", *case[2:]) for n, case in enumerate(cases)]
    assert changes(db, "diff_versions(%s)", profile_id) == expected
    assert changes(db, "v_sql_profile_drift ORDER BY 1") == expected


def test_a_legacy_decimal_that_grew_is_wider(db):
    for length in 16, 32:
        engine(db, ("d", "3|DECIMAL", length, 2), TXID)
    assert drift(db, "change, severity") == [("type_widened", "alter")]


def test_known_against_unknown_is_no_change(db):
    engine(db, NAME, TXID)
    engine(db, ("name", "12|VARCHAR", None, None), TXID)
    assert drift(db) == []


def test_names_and_order(db):
    engine(db, ID, NAME, ("gone", "4|INTEGER", 16, 0), ("k", *ID[1:]), TXID)
    profile_id = engine(db, NOTE, ("k", *ID[1:]), ("ID", *ID[1:]), NAME, TXID)
    assert changes(db, "diff_versions(%s)", profile_id) == [
        ("note", "added", None, "12|VARCHAR", "alter"),
        ("k", "moved", "4", "2", "info"),
        ("ID", "case_changed", "id", "ID", "info"),
        ("gone", "dropped", "4|INTEGER", None, "breaking"),
    ]


def test_nullability(db, folder):
    save(db, write(folder, required="a", a=[1]))
    save(db, write(folder, a=[1, None]))
    save(db, write(folder, required="a", a=[1]))
    db.execute("SELECT save_profile('t', %s, 'parquet', %s)", folder, {"reset": True})
    assert drift(db, "to_version, change, old_value, new_value, severity") == [
        (2, "now_nullable", "required", "nullable", "alter"),
        (3, "now_required", "nullable", "required", "info"),
    ]


def test_nested_fields_are_named_by_path(db, folder):
    for number, extra in (pa.int32(), "old"), (pa.int64(), "new"):
        columns = {
            "s": pa.array([{"b": 1, extra: 1}], pa.struct({"b": number, extra: pa.int32()})),
            "l": pa.array([[1]], pa.list_(number)),
            "m": pa.array([[("k", 1)]], pa.map_(pa.string(), number)),
            "deep": pa.array([[{"x": 1}]], pa.list_(pa.struct({"x": number}))),
        }
        profile_id = save(db, write(folder, **columns))
    widened = ("type_widened", "int32", "int64", "alter")
    assert changes(db, "diff_versions(%s)", profile_id) == [
        ("s.b", *widened),
        ("s.new", "added", None, "int32", "alter"),
        *[(path, *widened) for path in ("l[]", "m{}", "deep[].x")],
    ]


def test_a_returning_column_is_compared_with_its_last_definition(db):
    for columns in [NAME], [], [NOTE], [NOTE, ("name", "12|VARCHAR", 64, 0)]:
        profile_id = engine(db, ID, *columns, TXID)
    assert changes(db, "diff_versions(%s)", profile_id) == [
        ("name", "added", None, "12|VARCHAR", "alter"),
        ("name", "length_grew", "16", "64", "alter"),
    ]
