"""What `mark_synced` records, and for which target."""

from calls import save, save_as_engine
from harness.standby import standby
from samples.files import write
from targeting import MARK, RENDER, behind, mark, steps

KEPT = """SELECT (SELECT count(*) FROM t_sql_profile_target), (SELECT count(*) FROM t_sql_profile_target_file),
                 (SELECT count(*) FROM t_sql_profile_past_file)"""


def deliver(db, folder, number):
    write(folder / f"{number}.parquet", {"id": [number]})
    save(db, folder)


def test_marks_only_move_forward(db, folder):
    deliver(db, folder, 1)
    deliver(db, folder, 2)
    mark(db, "duckdb", 2)
    marked = db.rows("TABLE v_sql_profile_target")
    mark(db, "duckdb", 2)
    mark(db, "duckdb", 1, reload=True)
    assert db.rows("TABLE v_sql_profile_target") == marked
    assert steps(db, "duckdb", folder) == []
    for run in 0, 3:
        assert db.fails(MARK, "duckdb", run, None, {}).message_primary == f'run {run} of profile "t" does not exist'


def test_one_target_under_each_of_its_names(db, folder):
    deliver(db, folder, 1)
    alias = db.value("SELECT aliases[1] FROM profile_dialects() WHERE dialect = 'postgresql'")
    for dialect, table in (alias, None), ("PostgreSQL", "T"), ("snowflake", None), ("snowflake", '"T"'):
        mark(db, dialect, 1, table)
    listed = db.execute("SELECT dialect, table_name FROM v_sql_profile_target ORDER BY 1").fetchall()
    assert listed == [("postgresql", "t"), ("snowflake", "t")]
    assert steps(db, "snowflake", "@stage", "t") == []
    assert steps(db, "snowflake", "@stage", "other")[0]["statement"].startswith('CREATE TABLE "OTHER"')


def test_options_are_reused_until_they_are_given_again(db, folder):
    deliver(db, folder, 1)
    mark(db, "redshift", 1, iam_role="loader", reload=True)
    deliver(db, folder, 2)

    def script(**options):
        return "\n".join(step["statement"] for step in steps(db, "redshift", "s3://b/t", **options))

    assert "IAM_ROLE 'loader'" in script() and "1.parquet" not in script()
    assert "IAM_ROLE default" in script(iam_role=None)
    assert db.fails(MARK, "redshift", 2, None, {"version": 1}).message_primary == 'unrecognized option "version"'


def test_a_standby_renders(cluster, db, folder):
    deliver(db, folder, 1)
    mark(db, "duckdb", 1)
    deliver(db, folder, 2)
    with standby(cluster, db.name) as replica:
        assert steps(replica, "duckdb", folder) == steps(db, "duckdb", folder) != []
        assert behind(replica) == [(0, 1)]


def test_pruning_and_dropping(db, folder):
    deliver(db, folder, 1)
    mark(db, "duckdb", 1)
    (folder / "1.parquet").unlink()
    deliver(db, folder, 2)
    save(db, folder)
    assert db.execute(KEPT).fetchone() == (1, 1, 1)
    db.execute("SELECT prune_profile_history('0')")
    assert db.execute(KEPT).fetchone() == (1, 1, 0)
    mark(db, "duckdb", 1)
    assert db.fails(MARK, "duckdb", 2, None, {}).sqlstate == "42704"
    db.execute("SELECT drop_profile(find_profile('t'))")
    assert db.execute(KEPT).fetchone() == (0, 0, 0)


def test_profiles_without_files(db):
    save_as_engine(db, [("id", "INTEGER", None, None)])
    assert db.fails(RENDER, "duckdb", "/x", None, {}).message_primary.startswith("no run has measured")
    db.execute("SELECT save_profile('t', 'id integer', 'columns')")
    assert [step["note"].split(".")[0] for step in steps(db, "duckdb", "/x")] == ["Creates the table"]
    assert db.warnings[0].startswith('profile "t" has no files, so the statements load no rows')
