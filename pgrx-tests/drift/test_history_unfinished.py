"""Writers that die, overlap or take turns cause no false drift."""

import random
from itertools import islice

import pyarrow as pa
import pytest

from calls import base64, ddl, save
from history import ID, NAME, NOTE, TXID, changes, drift, engine, engine_calls, versions
from samples.small import write

OLD, NEW = [ID, NAME, TXID], [ID, NOTE, NAME, TXID]


@pytest.mark.parametrize("columns", [OLD, NEW], ids=["same", "changed"])
def test_an_engine_dies_after_each_of_its_calls(cluster, db, columns):
    for calls in range(1, len(columns) + 2):
        db.execute("SELECT drop_profile(profile_id) FROM t_sql_profile_table")
        profile_id = engine(db, *OLD)
        whole = ddl(db, profile_id, "postgresql")
        with cluster.connect(db.name) as dying:
            list(islice(engine_calls(dying, columns), calls))
        assert ddl(db, profile_id, "postgresql") == whole
        assert ["unfinished; using version 1" in warning for warning in db.warnings] == [True] * (calls > 1)
        assert db.value("SELECT record_profile_versions()") == 0
        assert (versions(db, "version, unfinished"), drift(db)) == ([(1, calls > 1)], [])
        assert changes(db, "diff_versions(%s)", profile_id) == []

        engine(db, *columns)
        assert drift(db) == [(2, "note", "added")] * (columns == NEW)
        assert set(versions(db, "unfinished")) == {(False,)}


def test_the_very_first_run_dies(db):
    for calls in range(1, len(OLD) + 2):
        list(islice(engine_calls(db, OLD, str(calls)), calls))
        engine(db, *OLD, name=str(calls))
        assert (versions(db), drift(db)) == ([(1, 3)] * calls, [])


@pytest.mark.parametrize("first", ["import", "plain DML", "an engine that died"])
def test_a_first_version_of_another_type_is_not_taken_for_a_run_that_died(db, first):
    wide = ("a", "-5|BIGINT", 16, 0)
    if first == "import":
        db.execute("SELECT import_profile(%s)", {"profile_name": "t", "columns": [{"name": "a", "type": wide[1]}]})
    elif first == "plain DML":
        row = (engine(db), base64("a"), base64(wide[1]))
        db.execute("DELETE FROM t_sql_profile_state; INSERT INTO t_sql_profile_column VALUES (%s, 1, %s, %s)", *row)
    else:
        engine(db, wide)
    profile_id = engine(db, ("a", "5|SMALLINT", 16, 0), TXID)
    assert drift(db) == [(2, "a", "type_narrowed"), (2, "eltm_txid", "added")]
    assert '"a" BIGINT' in ddl(db, profile_id, "postgresql")[0]


def test_an_imported_version_stays_even_if_the_engine_only_adds_to_it(db):
    db.execute("SELECT import_profile(%s)", {"profile_name": "t", "columns": [{"name": "id", "type": ID[1]}]})
    engine(db, ID, TXID)
    assert drift(db) == [(2, "eltm_txid", "added")]


def test_no_columns_and_no_version_cannot_be_rendered(db):
    assert db.fails("SELECT render_ddl(%s, 'postgresql')", engine(db)).sqlstate == "55000"
    assert versions(db) == []


def test_a_name_twice_is_unfinished(db):
    engine(db, *OLD)
    engine(db, ID, ID, TXID)
    assert (versions(db, "version, unfinished"), drift(db)) == ([(1, True)], [])


def test_an_engine_that_stops_writing_eltm_txid_is_believed_once_two_whole_rewrites_agree(db):
    engine(db, *OLD)
    engine(db, ID, NAME)
    assert (versions(db, "version, unfinished"), drift(db)) == ([(1, True)], [])
    engine(db, ID, NAME)
    assert (versions(db, "version, unfinished"), drift(db)) == ([(1, False), (2, False)], [(2, "eltm_txid", "dropped")])


@pytest.mark.parametrize("columns", [OLD, NEW], ids=["same", "changed"])
def test_two_engines_interleaved(cluster, db, columns):
    true_drift = [(2, "note", "added")] * (columns == NEW)
    with cluster.connect(db.name) as first, cluster.connect(db.name) as second:
        for seed in range(40):
            db.execute("SELECT drop_profile(profile_id) FROM t_sql_profile_table")
            profile_id = engine(db, *OLD)
            turns = [engine_calls(first, columns), engine_calls(second, columns)] * (len(columns) + 2)
            random.Random(seed).shuffle(turns)
            for turn in turns:
                next(turn)
                assert drift(db) in ([], true_drift), seed
                (statement,) = ddl(db, profile_id, "postgresql")
                assert all(f'"{name}"' in statement for name, *_ in OLD), seed
            assert drift(db) == true_drift, seed
            assert set(versions(db, "unfinished")) == {(False,)}, seed


@pytest.mark.parametrize("end", [{"eltm_txid": [1]}, {}], ids=["txid", "no_txid"])
@pytest.mark.parametrize("order", ["esesse", "seseess"])
def test_the_engine_and_save_profile_take_turns(db, folder, order, end):
    write(folder, required="id", id=[1], name=["a"], amount=pa.array([1], pa.decimal128(10, 2)), **end)
    for writer in order:
        if writer == "s":
            save(db, folder)
        else:
            engine(db, ID, NAME, ("amount", "3|DECIMAL", 16, 2), *[TXID] * len(end))
        assert (versions(db, "version, unfinished"), drift(db)) == ([(1, False)], [])
