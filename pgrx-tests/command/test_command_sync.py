"""`schema-profile sync`, as an ordinary role, into a database without the extension."""

import shutil
from datetime import timedelta

import pyarrow as pa
import pytest

from harness.process import wait_until
from remote import Remote
from scanning import FORMATS, write_as
from sync import test_sync_modes as modes
from sync import test_sync_tables as tables
from syncing import dated, sync, table

SCENARIOS = [
    modes.test_a_changed_file_is_an_error_unless_it_is_skipped,
    modes.test_a_mirror_follows_a_lake_tables_schema,
    modes.test_a_delta_table_is_mirrored,
    modes.test_the_later_file_and_the_later_row_win,
    modes.test_a_row_that_wins_has_no_value_of_the_one_before,
    tables.test_a_new_table_takes_longer_values_under_a_view,
    tables.test_rows_that_the_record_does_not_explain_are_warned_of,
]
WAITING = "SELECT count(*) FROM pg_locks WHERE NOT granted"


@pytest.fixture
def db(cluster, empty_db, folder):
    with Remote(cluster, empty_db.name, folder) as remote:
        yield remote


def put(folder, name, **columns):
    return dated(write_as("csv", folder, name, **columns), 1000)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.__name__)
def test_the_functions_scenarios_hold(db, folder, scenario):
    scenario(db, folder, *([[2]] if scenario is SCENARIOS[0] else []))


@pytest.mark.parametrize("mode", tables.MODES)
def test_the_tables_own_features_work(db, folder, mode):
    tables.test_the_tables_partitions_triggers_and_defaults_work(db, folder, mode)


@pytest.mark.parametrize("format", FORMATS)
def test_a_night_reads_only_new_files(db, folder, format):
    old = dated(write_as(format, folder, "a", id=[1], note=["é"]), 1000)
    sync(db)
    # Under its old size and time, so that only a second read could tell.
    old.write_bytes(b"\xff" * old.stat().st_size), dated(old, 1000)
    write_as(format, folder, "b", id=[2**40], note=["b"], more=[1])
    assert db.finish(db.start()) == [{"files": 1, "rows_added": 1, "rows_removed": 0, "rows_rejected": 0, "version": 2}]
    assert table(db) == [(1, "é", None), (2**40, "b", 1)]


def test_a_file_is_known_however_its_source_is_spelled(db, folder):
    put(folder / "d", "a", id=[1])
    shutil.copytree(folder / "d", folder / "copy")
    for db.source, cwd, files in ("d", folder, 1), (".", folder / "d", 0), ("d/*.csv", folder, 0), ("copy", folder, 0):
        assert db.finish(db.start('public."t"' if files else "T", cwd))[0]["files"] == files
    assert "profile_name" in db.notices[0]
    assert db.finish(db.start(cwd=folder, profile_name="other"))[0]["files"] == 1


def test_the_reading_the_options_and_the_gate_are_kept(db, folder):
    (folder / "a.csv").write_text("id;day\n1;25/03/2024\n")
    assert (sync(db, min_age="1 hour"), db.value("SELECT to_regclass('t')")) == ((0, 0, 0, 0), None)
    sync(db, refuse="breaking", null="?")
    (folder / "a.csv").unlink()
    assert sync(db) == (0, 0, 0, 0)
    (folder / "b.csv").write_text("id;day\n?;01/02/2024\n")
    sync(db, refuse=None)
    assert table(db, "id, day::text") == [(1, "2024-03-25"), (None, "2024-02-01")]
    (folder / "c.csv").write_text("id;day\nx;01/02/2024\n")
    assert "type_changed" in db.refusal()
    assert "profile_name" in db.refusal(mod="mirror")


def test_new_files_are_judged_by_themselves(db, folder):
    put(folder, "a", id=[1, 2], note=["a", "b"])
    sync(db, refuse="breaking", expect={"min_rows": 2})
    put(folder, "b", id=[3], note=["c"])
    assert "min_rows" in db.refusal()
    put(folder, "b", id=[3, 4])
    assert ("note" in db.refusal(), len(table(db))) == (True, 2)
    assert sync(db, refuse=None)[1] == 2 and "column_missing" in db.warnings[0]


def test_the_record_follows_the_table_and_leaves_room_for_the_extension(cluster, db, empty_db, folder):
    put(folder, "a", id=[1])
    sync(db)
    empty_db.execute(f'CREATE SCHEMA "a==b" AUTHORIZATION {db.role}; CREATE EXTENSION schema_profile')
    empty_db.execute("SELECT setup_profile_storage()")
    db.execute('ALTER TABLE t RENAME TO u; ALTER TABLE u SET SCHEMA "a==b"')
    assert [db.finish(db.start(name))[0]["files"] for name in ('"a==b".u', '"a==b".v', "t")] == [0, 1, 1]
    db.execute("DROP TABLE t")
    assert (sync(db)[0], db.value("SELECT count(*) FROM schema_profile_loaded_file")) == (1, 2)
    with cluster.connect(cluster.create_database()) as restored:
        cluster.run("psql", restored.name, input=cluster.run("pg_dump", db.name).stdout)
        db.into += f" dbname={restored.name}"
        put(folder, "b", id=[2])
        assert (sync(db)[0], table(restored)) == (1, [(1,), (2,)])


def test_commands_at_once_on_the_first_night_load_once(db, folder):
    put(folder, "a", id=list(range(1000)))
    started = [db.start(name) for name in ("t", "t", "u", "public.t", "u")]
    assert sum(db.finish(process)[0]["files"] for process in started) == 2
    assert len(table(db)) == len(table(db, name="u")) == 1000


def test_a_killed_command_leaves_nothing_and_blocks_no_reader(db, folder):
    put(folder, "a", id=[1])
    sync(db)
    put(folder, "b", id=[2, 3])
    db.execute("""
        CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
        CREATE TRIGGER pause AFTER INSERT ON schema_profile_loaded_file EXECUTE FUNCTION pause();
        SELECT pg_advisory_lock(1)""")
    first = db.start()
    wait_until(lambda: db.value(WAITING) == 1)
    second = db.start()
    wait_until(lambda: db.value(WAITING) == 2)
    first.kill(), first.communicate()
    assert table(db) == [(1,)]
    db.execute("SELECT pg_advisory_unlock(1)")
    assert db.finish(second)[0]["rows_added"] == 2 and "waiting for another sync" in db.notices[0]
    assert table(db) == [(1,), (2,), (3,)]


def test_users_types_are_loaded(db, folder):
    db.execute("""
        CREATE TYPE mood AS ENUM ('ok', 'sad'); CREATE DOMAIN small AS int CHECK (VALUE < 9);
        CREATE DOMAIN flags AS bit(2);
        CREATE TABLE t (m mood, s small, ms mood[], ss small[], wait interval, lag interval, net inet, r int4range,
                        b flags, z timetz, note varchar(2) COLLATE "POSIX")""")
    row = {"m": "ok", "s": 1, "ms": ["sad"], "ss": [2], "wait": timedelta(seconds=61.25), "lag": "1.5 days"}
    row |= {"net": "::1", "r": "[1, 5)", "b": "10", "z": "12:00:00+02:00", "note": "longer"}
    write_as("parquet", folder, "a", **{name: pa.array([value, None]) for name, value in row.items()})
    assert sync(db) == (1, 2, 0, 0)
    loaded = '(ok,1,{sad},{2},00:01:01.25,"1 day 12:00:00",::1,"[1,5)",10,12:00:00+02,longer)'
    assert db.column("SELECT t::text FROM t") == [loaded, "(,,,,,,,,,,)"]
    assert db.value("SELECT DISTINCT pg_collation_for(note) FROM t") == '"POSIX"'


@pytest.mark.parametrize(
    ("kind", "value", "words"),
    [
        ("interval", "1.05 years", "row 1 of file"),
        ("interval(0)", "1.5 seconds", "would make"),
        ("interval", "1,5 hours", "would make"),
        ("interval", ">1 day", "would make"),
        ("interval", "soon", "22007"),
        ("timetz", "now", "would make"),
        ("bit(2)", "B101", "22026"),
        ("money", "x", 'column "v" of type money'),
        ("interval[]", "x", "text[]"),
        ("text CHECK (v <> 'x')", "x", "That is row 1 of file"),
    ],
)
def test_what_a_type_would_change_is_refused(db, folder, kind, value, words):
    db.execute(f"CREATE TABLE t (v {kind})")
    write_as("parquet", folder, "a", v=[value])
    assert words in db.refusal()
    assert (table(db), db.value("SELECT to_regclass('schema_profile_sync')")) == ([], None)


def test_rejects_are_only_for_those_who_may_read_the_table(db, folder):
    db.execute("CREATE TABLE t (id int)")
    put(folder, "a", id=["secret", 1])
    assert sync(db, max_rejects=1) == (1, 1, 0, 1)
    db.execute(f"RESET ROLE; CREATE ROLE {db.name}; SET ROLE {db.name}")
    assert db.column("SELECT value FROM schema_profile_reject") == []
    db.execute(f"RESET ROLE; GRANT SELECT ON t TO {db.name}; SET ROLE {db.name}")
    assert db.column("SELECT value FROM schema_profile_reject") == ["secret"]


def test_mistakes_are_named(db, empty_db, folder):
    assert "no files" in db.refusal()
    put(folder, "a", id=[1])
    assert "no schema" in db.refusal("nowhere.t") and "as in SQL" in db.refusal("t; DROP TABLE t")
    empty_db.execute(f"REVOKE CREATE ON SCHEMA public FROM {db.role}")
    assert "(SQLSTATE 42501)" in db.refusal()
