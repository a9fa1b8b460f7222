"""What a table holds after a sync, in each mode."""

import shutil

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from pyiceberg.types import StringType

import lake_tables
from calls import save, wording
from samples.lakes import iceberg_table
from scanning import FORMATS, write_as
from syncing import SYNC, dated, sync, table

UPSERT = {"mode": "upsert", "key": ["id"]}


def put(folder, name, **columns):
    return write_as("parquet", folder, name, **columns)


@pytest.mark.parametrize("format", FORMATS)
def test_each_file_is_appended_once(db, folder, format):
    first = write_as(format, folder, "a", id=[1, 2], note=["a", "b"])
    save(db, folder)
    assert (sync(db), sync(db)) == ((1, 2, 0, 0), (0, 0, 0, 0))
    dated(write_as(format, folder / "k=7", "late", id=[3], note=["x" * 100], extra=[1.5]), 1000)
    dated(first, 5000)
    assert db.rows(SYNC, {}) == [{"files": 1, "rows_added": 1, "rows_removed": 0, "rows_rejected": 0, "version": 2}]
    content = first.read_bytes()
    first.unlink()
    assert sync(db) == (0, 0, 0, 0) and any("no longer has 1 file" in notice for notice in db.notices)
    first.write_bytes(content)
    assert sync(db) == (0, 0, 0, 0)
    assert table(db, "id, length(note), k") == [(1, 1, None), (2, 1, None), (3, 100, 7)]
    files = db.execute("SELECT table_name, file, bytes, row_count FROM v_sql_profile_loaded_file ORDER BY 2").fetchall()
    assert files[0] == ("t", f"a.{format}", len(content), 2) and files[1][1] == f"k=7/late.{format}"


@pytest.mark.parametrize("format", FORMATS)
def test_only_a_new_file_is_opened(db, folder, format):
    old = write_as(format, folder, "a", id=[1], note=["a"])
    save(db, folder)
    sync(db)
    old.chmod(0), write_as(format, folder, "b", id=[2], note=["b"])
    assert sync(db) == (1, 1, 0, 0)


def test_a_file_is_known_however_its_source_is_spelled(db, folder):
    put(folder / "d", "a", id=[1])
    (folder / "link").symlink_to("d")
    shutil.copytree(folder / "d", folder / "copy")
    for source, files in ("d", 1), ("d/", 0), ("link", 0), ("d/*.parquet", 0), ("copy", 0), ("d/a.parquet", 0):
        db.execute("SELECT save_profile('t', %s, options => '{\"case_sensitive\": true}')", f"{folder}/{source}")
        assert sync(db)[0] == files, source


@pytest.mark.parametrize("ids", [[2], [2, 3, 4]])
def test_a_changed_file_is_an_error_unless_it_is_skipped(db, folder, ids):
    put(folder, "a", id=[1])
    save(db, folder)
    sync(db)
    put(folder, "a", id=ids), put(folder, "b", id=[9])
    error = db.fails(SYNC, {})
    assert ("a.parquet" in error.message_primary, "changed_files" in error.message_hint) == (True, True)
    assert (sync(db, changed_files="skip"), table(db)) == ((1, 1, 0, 0), [(1,), (9,)])
    assert (sync(db, reload=True), table(db)) == ((2, len(ids) + 1, 2, 0), [(id,) for id in [*ids, 9]])


def test_an_emptied_inbox_is_a_quiet_night_and_a_young_file_waits(db, folder):
    file = put(folder, "a", id=[1])
    save(db, folder)
    assert (sync(db, min_age="1 hour"), table(db)) == ((0, 0, 0, 0), [])
    (folder / "half.parquet").write_bytes(b"PAR1")
    assert sync(db, min_age="1 hour") == (0, 0, 0, 0) and dated(file, 1000)
    assert sync(db, min_age="1 hour") == (1, 1, 0, 0)
    file.unlink(), (folder / "half.parquet").unlink()
    assert (sync(db), table(db)) == ((0, 0, 0, 0), [(1,)])


def test_a_later_csv_file_is_read_as_the_source_is(db, folder):
    (folder / "a.csv").write_text("name;day\nAnn;25/03/2024\n")
    db.execute("SELECT save_profile('t', %s, 'csv', '{\"header\": \"first\"}')", folder)
    sync(db, file_column="origin")
    (folder / "b.csv").write_text("Bo;01/02/2024\n")
    assert sync(db) == (1, 1, 0, 0)
    assert table(db, "name, day::text, origin") == [("Ann", "2024-03-25", "a.csv"), ("Bo", "2024-02-01", "b.csv")]


def test_a_mirror_holds_what_the_source_holds(db, folder):
    files = [put(folder / "d", name, id=[number, number]) for number, name in enumerate(["a", 'b "\\,{}', "c"])]
    save(db, folder / "d")
    assert sync(db, mode="mirror") == (3, 6, 0, 0)
    files[1].unlink(), put(folder / "d", "c", id=[7]), dated(files[0], 1000)
    assert sync(db, min_age="1 hour") == (0, 0, 2, 0)
    assert (sync(db), table(db)) == ((1, 1, 2, 0), [(0, "a.parquet"), (0, "a.parquet"), (7, "c.parquet")])
    shutil.rmtree(folder / "d")
    assert db.fails(SYNC, {}).sqlstate == "58P01"
    (folder / "d").mkdir()
    assert (db.fails(SYNC, {}).sqlstate, len(table(db))) == ("58P01", 3)


def test_a_mirror_needs_each_rows_file_and_the_table_to_itself(db, folder):
    put(folder, "a", id=[1])
    save(db, folder)
    sync(db)
    assert "reload" in db.fails(SYNC, {"mode": "mirror"}).message_hint
    other = "SELECT * FROM sync_profile(save_profile('other', %s), 't', %s)"
    assert "another profile" in db.fails(other, folder, {"mode": "mirror"}).message_primary
    assert sync(db, mode="mirror", reload=True) == (1, 1, 1, 0)
    assert "is mirrored" in db.fails(other, folder, {}).message_primary


def test_a_delta_table_is_mirrored(db, folder):
    write_deltalake(folder, pa.table({"id": [1, 2, 3]}))
    write_deltalake(folder, pa.table({"id": [4]}), mode="append")
    save(db, folder)
    assert "mirror" in db.fails(SYNC, {"mode": "append"}).message_primary
    assert sync(db) == (2, 4, 0, 0)
    DeltaTable(folder).delete("id = 4")
    assert sync(db) == (0, 0, 1, 0)
    lake_tables.delete_by_vector(folder, lake_tables.actions(folder, "add")[0], [1])
    assert (sync(db), sync(db), table(db, "id")) == ((1, 2, 3, 0), (0, 0, 0, 0), [(1,), (3,)])


def test_a_mirror_follows_a_lake_tables_schema(db, folder):
    rows = pa.table({"a": ["a"], "b": ["b"], "c": ["c"], "s": [{"x": 1}]})
    lake = iceberg_table(folder / "t", rows.schema)
    lake.append(rows)
    save(db, folder / "t")
    sync(db)
    for old, new in ("a", "spare"), ("b", "a"), ("spare", "b"):
        lake.update_schema().rename_column(old, new).commit()
    lake.update_schema().delete_column("c").commit()
    lake.update_schema().add_column("c", StringType()).commit()
    assert (sync(db), table(db, "a, b, c")) == ((0, 0, 0, 0), [("b", "a", None)])
    lake.update_schema().add_column("d", StringType(), default_value="new").commit()
    assert (sync(db), table(db, "a, d")) == ((1, 1, 1, 0), [("b", "new")])
    lake.update_schema().rename_column("s.x", "y").commit()
    assert (sync(db), table(db, "s")) == ((1, 1, 1, 0), [({"y": 1},)])
    lake.delete()
    assert (sync(db), table(db)) == ((0, 0, 1, 0), [])


def test_the_later_file_and_the_later_row_win(db, folder):
    dated(put(folder, "z", id=[1, 2, 1], v=["z1", "z2", "z3"]), 1000)
    dated(put(folder, "a", id=[2, 3], v=["a1", "a2"]), 3000)
    save(db, folder)
    assert (sync(db, **UPSERT), table(db)) == ((2, 3, 0, 0), [(1, "z3"), (2, "a1"), (3, "a2")])
    dated(put(folder, "late", id=[1, 3, 4], v=["l1", "l2", "l3"]), 2000)
    dated(folder / "z.parquet", 9000)
    assert (sync(db), table(db)) == ((1, 2, 1, 0), [(1, "l1"), (2, "a1"), (3, "a2"), (4, "l3")])
    dated(put(folder, "late", id=[3], v=["again"]), 4000)
    (folder / "a.parquet").unlink()
    assert (sync(db), table(db, "v")) == ((1, 1, 1, 0), [("l1",), ("a1",), ("again",), ("l3",)])


def test_a_row_that_wins_has_no_value_of_the_one_before(db, folder):
    old = put(folder, "a", id=[1], note=["old"])
    save(db, folder)
    sync(db, **UPSERT)
    old.unlink(), put(folder, "b", id=[1])
    assert (sync(db), table(db)) == ((1, 1, 1, 0), [(1, None)])


def test_a_key_must_be_there(db, folder):
    put(folder, "a", id=[1, None], v=["a", "b"])
    save(db, folder)
    error = db.fails(SYNC, UPSERT)
    assert (error.sqlstate, "row 2 of file" in error.message_primary) == ("23502", True)
    assert db.fails(SYNC, UPSERT | {"key": ["nope"]}).sqlstate == "42703"
    assert "need each other" in wording(db.fails(SYNC, {"mode": "upsert"}))
    assert sync(db, **UPSERT, max_rejects=1) == (1, 1, 0, 1)


def test_an_upsert_does_not_scan_the_table(db, folder):
    put(folder, "a", id=list(range(50_000)), v=[0] * 50_000)
    save(db, folder)
    sync(db, **UPSERT)
    put(folder, "b", id=list(range(0, 50_000, 100)), v=[1] * 500)
    db.execute("ANALYZE t; BEGIN")
    scans = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relid = 't'::regclass"
    before = db.value(scans)
    assert (sync(db), db.value(scans)) == ((1, 500, 500, 0), before)


def test_an_upsert_is_not_compiled_and_leaves_the_setting_as_it_was(db, folder):
    put(folder, "a", id=[1], v=["a"])
    save(db, folder)
    db.execute("CREATE TABLE t (id bigint, v text, jit text DEFAULT current_setting('jit')); BEGIN; SET LOCAL jit = on")
    sync(db, **UPSERT)
    assert (db.value("SELECT jit FROM t"), db.value("SHOW jit")) == ("off", "on")
