"""Every writer makes versions, and is credited with them."""

import pytest

from calls import base64, save
from history import ID, NAME, NOTE, TXID, changes, drift, engine, engine_calls, versions
from legacy import flow
from samples.small import write

RUN = "batch_run_num, job_id, step_id"
GROW = f"UPDATE t_sql_profile_column SET column_length = 64 WHERE column_name = '{base64('name')}'"


def set_run(db, *values):
    for name, value in zip(RUN.split(", "), values, strict=True):
        db.execute(f"SET schema_profile.{name} = %s", str(value))


@pytest.mark.parametrize("end", [[TXID], []], ids=["txid", "no_txid"])
@pytest.mark.parametrize("pattern", ["each call", "each run", "adds together", "all runs"])
def test_a_b_a_is_three_versions(db, pattern, end):
    if pattern == "all runs":
        db.execute("BEGIN")
    for run, columns in enumerate([[ID, NAME], [ID, NAME], [ID, NAME, NOTE], [ID, NAME]], 1):
        set_run(db, run, 2**40, 7)
        if pattern == "each run":
            db.execute("BEGIN")
        for call, _ in enumerate(engine_calls(db, columns + end), 1):
            if (pattern, call) == ("adds together", 2):
                db.execute("BEGIN")
        if pattern in ("each run", "adds together"):
            db.execute("COMMIT")
    db.execute("COMMIT")
    assert versions(db) == [(1, 2 + len(end)), (2, 3 + len(end)), (3, 2 + len(end))]
    assert versions(db, f"created_by, updated_by, {RUN}") == [("postgres", "engine", n, 2**40, 7) for n in (1, 3, 4)]
    assert drift(db, "from_version, to_version, is_latest, column_name, change") == [
        (1, 2, False, "note", "added"),
        (2, 3, True, "note", "dropped"),
    ]


@pytest.mark.parametrize("begin, undo", [("BEGIN", "ROLLBACK"), ("BEGIN; SAVEPOINT s", "ROLLBACK TO s")])
def test_a_rollback_takes_its_version_along(db, begin, undo):
    engine(db, ID, TXID)
    db.execute(begin)
    engine(db, NAME, TXID)
    db.execute(undo)
    engine(db, ID, NOTE, TXID)
    assert drift(db) == [(2, "note", "added")]


@pytest.mark.parametrize("recorder", ["function", "engine", "save"])
def test_plain_dml_shows_at_once_and_is_recorded_later(db, folder, recorder):
    set_run(db, 1, 2, 3)
    profile_id = engine(db, NAME, TXID)
    db.execute(GROW)
    assert versions(db, "version, created_at, created_by, updated_by, job_id")[1:] == [(2, None, None, None, None)]
    assert drift(db, "to_version, changed_at, is_latest") == [(2, None, True)]
    grew = [("name", "length_grew", "16", "64", "alter")]
    assert changes(db, "diff_versions(%s)", profile_id) == grew

    if recorder == "function":
        assert [db.value("SELECT record_profile_versions()") for _ in range(2)] == [1, 0]
    elif recorder == "engine":
        engine(db, ("name", "12|VARCHAR", 64, 0), TXID)
    else:
        save(db, write(folder, name=["a"], eltm_txid=[1]))
    assert versions(db, "version, created_at IS NOT NULL, created_by, job_id")[1:] == [(2, True, None, None)]
    assert changes(db, "v_sql_profile_drift") == grew


def test_rows_from_before_install_are_version_1(old_db):
    flow.adopt(old_db)
    assert (versions(old_db, "version, column_count, created_by"), drift(old_db)) == ([(1, 8, None), (1, 2, None)], [])
    engine(old_db, ("menu", "12|VARCHAR", 4096, 0), TXID, name="weekly.pg.crm.public.cafés")
    old_db.execute("DELETE FROM t_sql_profile_column WHERE column_name = %s", base64("Photo"))
    assert drift(old_db) == [(2, "Photo", "dropped"), (2, "menu", "length_grew")]
    assert drift(old_db, "profile_name")[1] == ("weekly.pg.crm.public.cafés",)


def test_who_when_and_which_run(cluster, db, folder):
    role = flow.engine_role(db)
    db.execute("SELECT setup_profile_storage()")
    times = [db.value("SELECT clock_timestamp()")]
    with cluster.connect(db.name, role) as other:
        set_run(other, 2**62, 5, 6)
        engine(other, ID, TXID)
    times.append(db.value("SELECT clock_timestamp()"))
    save(db, write(folder, id=[1], a=[1], eltm_txid=[1]))
    times.append(db.value("SELECT clock_timestamp()"))
    assert versions(db, f"created_by, updated_by, {RUN}") == [
        (role, "engine", 2**62, 5, 6),
        ("postgres", "postgres", None, None, None),
    ]
    (first,), (second,) = versions(db, "created_at")
    assert times[0] < first < times[1] < second < times[2]
    assert drift(db, "changed_at") == [(second,)]


def test_a_wrong_run_setting_costs_no_save(db, folder):
    set_run(db, "soon", "", 3)
    save(db, write(folder, a=[1]))
    assert ["schema_profile.batch_run_num" in warning for warning in db.warnings] == [True]
    assert versions(db, RUN) == [(None, None, 3)]


def test_the_same_data_again_makes_no_version_and_no_rows(db, folder):
    def sizes_after_saves(rows):
        save(db, write(folder, a=["x" * rows] * rows))
        engine(db, ID, TXID, name="marked")
        engine(db, ID, name="unmarked")
        # These two log each run, until it is pruned.
        logs = "t_sql_profile_run", "t_sql_profile_past_file"
        return {table: len(stored) for table, stored in flow.stored(db).items() if table not in logs}

    # A list without eltm_txid is recorded only by the run after it.
    sizes_after_saves(1)
    assert sizes_after_saves(1) == sizes_after_saves(1) == sizes_after_saves(2)
    assert (versions(db, "version"), drift(db)) == ([(1,)] * 3, [])
