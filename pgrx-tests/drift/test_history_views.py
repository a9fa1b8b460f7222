"""The history views wherever they are read, and the manual's queries on them."""

from pathlib import Path

import pytest

import legacy
import manual
from harness.standby import standby
from history import ID, NAME, NOTE, TXID, engine, tuples

READS = [
    "SELECT * FROM public.v_sql_profile_version ORDER BY 1, 3",
    "SELECT * FROM public.v_sql_profile_drift ORDER BY 1, 4, 7",
    "SELECT * FROM diff_versions(find_profile('t'), 1)",
    "SELECT * FROM diff_profiles(find_profile('t'), find_profile('dead'))",
    "SELECT * FROM diff_table(find_profile('t'), 'target')",
]


def answers_in_every_standing(db):
    """Writes recorded, pending and unfinished lists, and reads them."""
    engine(db, ID, TXID)
    engine(db, ID, NAME, TXID)
    db.execute("UPDATE t_sql_profile_column SET column_length = 64 WHERE column_order = 2; CREATE TABLE target ()")
    engine(db, ID, TXID, name="dead")
    engine(db, ID, name="dead")
    answers = [db.rows(read) for read in READS]
    assert [len(rows) for rows in answers] == [4, 2, 1, 1, 3]
    return answers


def test_on_a_standby(cluster, db):
    expected = answers_in_every_standing(db)
    with standby(cluster, db.name) as replica:
        assert [replica.rows(read) for read in READS] == expected
        for call in "record_profile_versions()", "prune_profile_history('0')":
            assert replica.fails(f"SELECT {call}").sqlstate == "25006"


@pytest.mark.parametrize("path", ["public", "pg_temp, public, pg_catalog"])
def test_decoys_capture_nothing(cluster, db, path):
    expected = answers_in_every_standing(db)
    # A new connection has no plans from before the decoys.
    with cluster.connect(db.name) as other:
        other.execute((Path(legacy.__file__).parent / "decoys.sql").read_text())
        other.execute(f"SET search_path = {path}")
        assert [other.rows(read) for read in READS] == expected
        assert other.value("SELECT record_profile_versions()") == 1
        engine(other, NOTE, TXID)
        assert other.value("SELECT prune_profile_history('0')") == 3


def test_the_manuals_queries(db):
    [last_night] = (example.text for example in manual.examples(manual.page("drift")))
    *_, settings, join, control = (e.text for e in manual.examples(manual.page("eltmaestro")) if e.language == "sql")
    db.execute("""
        CREATE TABLE t_step_status (batch_run_num bigint, job_id bigint, step_id integer);
        INSERT INTO t_step_status VALUES (4711, 12, 3), (4711, 12, 4), (4711, 13, 3), (4712, 12, 3)""")
    engine(db, ID, NOTE, TXID)
    engine(db, ID, TXID)
    db.execute(settings)
    engine(db, ID, NAME, TXID)
    assert tuples(db, join) == [("t", 3, 4711, 12, 3)]
    assert db.value(control) == 0
    engine(db, ID, TXID)
    assert db.value(control) == 1
    assert len(db.rows(last_night)) == 3
