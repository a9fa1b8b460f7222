"""The diff functions, and the week of daily files."""

import pyarrow as pa

from calls import save
from history import ID, NAME, NOTE, TXID, changes, drift, engine, tuples, versions
from legacy import flow
from samples import week
from samples.small import write

RENAME = {"renames": {"name": "note"}}
RENAMED = [("note", "renamed", "name", "note", "alter"), ("note", "length_grew", "16", "32", "alter")]
FACTS = "column_name, change, old_value, new_value, substring(first_file FROM 'dt=2024-01-0(.)')::int"
WEEK = [
    ("coupon", "added", None, "string", 2),
    ("id", "type_widened", "int32", "int64", 3),
    ("note", "length_grew", "32", "64", 4),
    ("Name", "case_changed", "name", "Name", 7),
]


def assert_the_week(rows):
    assert [row for row in rows if row[1] != "moved"] == WEEK
    # Reversing seven columns moves six, and so does putting them back.
    assert [row[-1] for row in rows if row[1] == "moved"] == [6] * 6 + [7] * 6


def test_the_week_day_by_day(db, folder):
    for day in week.DAYS:
        save(db, week.write_day(folder, day))
    assert versions(db) == [(1, 6), *[(version, 7) for version in range(2, 7)]]
    assert_the_week(drift(db, FACTS))


def test_the_week_through_diff_files(db, folder):
    assert_the_week(tuples(db, f"SELECT {FACTS} FROM diff_files(%s)", week.write_week(folder)))
    assert versions(db) == []


def test_diff_versions(db):
    profile_id = engine(db, ID, NAME, TXID)
    assert changes(db, "diff_versions(%s)", profile_id) == []
    engine(db, ID, NOTE, TXID)
    engine(db, ID, NAME, TXID)
    forth = [("note", "added", None, "12|VARCHAR", "alter"), ("name", "dropped", "12|VARCHAR", None, "breaking")]
    for arguments in "1, 2", "NULL, 2", "3, 2":
        assert changes(db, f"diff_versions(%s, {arguments})", profile_id) == forth
    for arguments in "1", "1, 3", "2, 2":
        assert changes(db, f"diff_versions(%s, {arguments})", profile_id) == []
    assert changes(db, "diff_versions(%s, 1, 2, %s)", profile_id, RENAME) == RENAMED
    for arguments, code in [
        ((profile_id, 4, {}), "42704"),
        ((profile_id + 1, 1, {}), "42704"),
        ((None, 1, {}), "22004"),
        ((profile_id, 1, {"nope": 1}), "22023"),
        ((profile_id, 1, {"renames": {"nope": "name"}}), "22023"),
    ]:
        assert db.fails("SELECT diff_versions(%s, %s, NULL, %s)", *arguments).sqlstate == code


def test_diff_profiles(db):
    old, new = engine(db, ID, NAME, name="old"), engine(db, ID, NOTE, name="new")
    assert [row[:2] for row in changes(db, "diff_profiles(%s, %s)", old, new)] == [
        ("note", "added"),
        ("name", "dropped"),
    ]
    assert changes(db, "diff_profiles(%s, %s, %s)", old, new, RENAME) == RENAMED
    assert changes(db, "diff_profiles(%s, %s)", old, old) == []


def test_diff_source_foretells_the_save_and_stores_nothing(db, folder):
    profile_id = save(db, write(folder, id=[1], name=["a"]))
    write(folder, id=pa.array([1], pa.int32()), note=["a" * 20])
    before = flow.stored(db)
    foretold = db.rows("SELECT * FROM diff_source(%s, %s)", profile_id, folder)
    assert [(row["column_name"], row["change"]) for row in foretold] == [("note", "added"), ("name", "dropped")]
    assert changes(db, "diff_source(%s, %s, 'parquet', %s)", profile_id, folder, RENAME | {"reset": True}) == [
        ("id", "type_narrowed", "int64", "int32", "info"),
        *RENAMED,
    ]
    assert flow.stored(db) == before
    assert db.rows("SELECT * FROM diff_versions(%s)", save(db, folder)) == foretold


def test_diff_table_reports_only_what_the_table_lacks(db, folder):
    data = {"id": [1], "name": ["a" * 20], "n": [1], "flag": ["x"], "fresh": [1], "roomy": ["a"], "small": [1]}
    profile_id = save(db, write(folder, **data))
    db.execute("""
        CREATE TABLE target (roomy text, id integer, name varchar(8), n bigint NOT NULL, flag boolean, small numeric,
                             spare int, filled int NOT NULL DEFAULT 0, counted int GENERATED ALWAYS AS IDENTITY,
                             needed int NOT NULL)""")
    assert sorted(changes(db, "diff_table(%s, 'target')", profile_id)) == [
        ("flag", "type_changed", "BOOLEAN", "TEXT", "breaking"),
        ("fresh", "added", None, "BIGINT", "alter"),
        ("id", "type_widened", "INTEGER", "BIGINT", "alter"),
        ("n", "now_nullable", "required", "nullable", "alter"),
        ("name", "length_grew", "8", "32", "alter"),
        ("needed", "dropped", "INTEGER", None, "breaking"),
    ]


def test_a_rendered_table_lacks_nothing(db, folder):
    profile_id = save(db, week.write_week(folder))
    db.execute(db.value("SELECT render_ddl(%s, 'postgresql')", profile_id))
    assert changes(db, "diff_table(%s, 't')", profile_id) == []
