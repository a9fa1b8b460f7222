"""Refusing, resetting, pruning, older versions and notifications."""

import json
import os
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from calls import ddl, save
from history import ID, NAME, TXID, changes, drift, engine, engine_calls, versions
from legacy import flow
from samples.small import write

SAVE = "SELECT save_profile('t', %s, 'parquet', %s)"


def test_refuse(db, folder):
    db.execute(SAVE, write(folder, a=[1], b=[1]), {"refuse": "alter"})
    db.execute(SAVE, write(folder, A=[1], b=[1]), {"refuse": "alter"})
    before = flow.stored(db)
    write(folder, A=[1], c=[1])
    added, dropped = 'Column "c": added (int64).', 'Column "b": dropped (int64).'
    for severity, listed in ("alter", [added, dropped]), ("breaking", [dropped]):
        error = db.fails(SAVE, folder, {"refuse": severity})
        assert (error.sqlstate, error.message_detail.splitlines()) == ("23000", listed)
    assert db.fails("SELECT refresh_profile(find_profile('t'))").sqlstate == "23000"
    assert db.fails(SAVE, folder, {"refuse": "info"}).sqlstate == "22023"
    assert flow.stored(db) == before
    db.execute(SAVE, write(folder, A=[1], b=[1], c=[1]), {"refuse": "breaking"})
    assert drift(db) == [(2, "A", "case_changed"), (3, "c", "added")]


def test_reset_starts_a_baseline_and_older_versions_still_render(db, folder):
    profile_id = save(db, write(folder, n=[1], s=["a" * 40], gone=["a" * 40]))
    first = ddl(db, profile_id, "postgresql")
    small = {"n": pa.array([1], pa.int32()), "s": ["a"]}
    db.execute(SAVE, write(folder, **small), {"reset": True})
    save(db, write(folder, **small, gone=["a"]))
    assert drift(db) == [
        (2, "gone", "dropped"),
        (2, "n", "type_narrowed"),
        (2, "s", "length_shrank"),
        (3, "gone", "added"),
    ]
    start = 'CREATE TABLE "t" (\n    "n" INTEGER,\n    "s" VARCHAR(16)'
    assert [ddl(db, profile_id, "postgresql", version=version) for version in (1, 2, 3)] == [
        first,
        [start + "\n)"],
        [start + ',\n    "gone" VARCHAR(16)\n)'],
    ]
    assert db.fails("SELECT render_ddl(%s, 'postgresql', NULL, %s)", profile_id, {"version": 4}).sqlstate == "42704"


def test_pruning_keeps_the_newest_version_and_the_widest_columns(db, folder):
    save(db, write(folder, id=[1], n=[1], s=["a" * 40]))
    save(db, write(folder, id=[1]))
    profile_id = save(db, write(folder, id=[1], x=[1]))
    assert [db.value("SELECT prune_profile_history(%s)", age) for age in ("1 day", "0", "0")] == [0, 2, 0]
    assert (versions(db), drift(db)) == ([(3, 2)], [(3, "x", "added")])
    assert changes(db, "diff_versions(%s)", profile_id) == [("x", "added", None, "int64", "alter")]
    assert db.fails("SELECT diff_versions(%s, 1)", profile_id).sqlstate == "42704"
    save(db, write(folder, n=pa.array([1], pa.int32()), s=["a"]))
    assert ddl(db, profile_id, "postgresql") == ['CREATE TABLE "t" (\n    "n" BIGINT,\n    "s" VARCHAR(64)\n)']
    assert versions(db) == [(3, 2), (4, 2)]


def test_a_removed_profile_leaves_no_history(db):
    for name in "ab":
        engine(db, ID, TXID, name=name)
        engine(db, NAME, TXID, name=name)
    db.execute(
        "SELECT drop_profile(find_profile('a')); DELETE FROM t_sql_profile_column; DELETE FROM t_sql_profile_table"
    )
    assert (versions(db), drift(db)) == ([], [])
    assert db.value("SELECT prune_profile_history('1 year')") == 2
    assert {table for table, rows in flow.stored(db).items() if rows} == {"t_sql_profile_format", "seq_profile_id"}


def test_only_a_finished_change_notifies(db, folder):
    payloads = []
    db.connection.add_notify_handler(lambda note: payloads.append(json.loads(note.payload)))
    db.execute("LISTEN schema_profile_drift")
    for _ in range(2):
        profile_id = engine(db, ID, TXID)
    assert [len(payloads) for _ in engine_calls(db, [ID, NAME, TXID])] == [0, 0, 0, 0, 1]
    write(folder, id=[1], x=[1], eltm_txid=[1])
    db.execute(f"BEGIN; {SAVE}; ROLLBACK", folder, {})
    db.fails(SAVE, folder, {"refuse": "breaking"})
    for _ in range(2):
        save(db, folder)
    about = {"profile_id": profile_id, "profile_name": "t"}
    assert payloads == [
        about | {"version": 2, "changes": 1, "severity": "alter"},
        about | {"version": 3, "changes": 2, "severity": "breaking"},
    ]


@pytest.mark.parametrize(
    "call", ["refresh_profile(find_profile('t'), OPTIONS)", "save_profile('t', SOURCE, options => OPTIONS)"]
)
def test_null_lifts_refuse_for_one_call_and_none_removes_it(db, folder, call):
    call = "SELECT " + call.replace("SOURCE", f"'{folder}'").replace("OPTIONS", "%s")
    refresh = "SELECT refresh_profile(find_profile('t'))"
    db.execute(SAVE, write(folder, a=[1]), {"refuse": "alter"})
    write(folder, a=[1], b=[1])
    db.execute(call, {"refuse": None})
    write(folder, a=[1], b=[1], c=[1])
    assert db.fails(refresh).sqlstate == "23000"
    db.execute(call, {"refuse": "none"})
    write(folder, a=[1], b=[1], c=[1], d=[1])
    db.execute(refresh)
    assert drift(db) == [(2, "b", "added"), (3, "c", "added"), (4, "d", "added")]


@pytest.mark.parametrize("time", ["2024-01-02 10:00", "02/01/2024 10:00"])
def test_a_stored_time_is_one_instant_under_any_settings(db, folder, time):
    for name, hour in ("early", 8), ("late", 11):
        moment = datetime(2024, 1, 2, hour, tzinfo=UTC).timestamp()
        os.utime(write(folder, name, **{name: [1]}) / name, (moment, moment))
    db.execute("SET TimeZone = 'UTC'; SET DateStyle = 'ISO, DMY'")
    profile_id = db.value(SAVE, folder, {"modified_after": time})
    db.execute("SET TimeZone = 'Asia/Tokyo'; SET DateStyle = 'ISO, MDY'")
    db.execute("SELECT refresh_profile(%s)", profile_id)
    assert flow.names(db, profile_id) == ("late",)
