"""The options of render_alter, and histories that are short, reset or pruned."""

import pyarrow as pa
import pytest

from calls import alter_steps, ddl, save, save_as_engine, wording
from samples.files import write

ALTER = 'ALTER TABLE "t" '


def saved(db, folder, *versions):
    return [save(db, write(folder / "f.parquet", columns)) for columns in versions][-1]


def statements(db, profile_id, start=None, **options):
    steps = alter_steps(db, profile_id, "postgresql", start, **options)
    return [step["statement"].removeprefix(ALTER) for step in steps]


def refusal(db, profile_id, start=None, **options):
    return wording(db.fails("SELECT render_alter(%s, 'postgresql', %s, NULL, %s)", profile_id, start, options))


def run(db, profile_id, values, **options):
    """The rows of a table that was created at version 1, filled and altered."""
    db.execute(*ddl(db, profile_id, "postgresql", version=1))
    db.execute(f"INSERT INTO t VALUES {values}")
    for step in alter_steps(db, profile_id, "postgresql", 1, **options):
        db.execute(step["statement"])
    return db.rows("TABLE t")


def int32(value):
    return pa.array([value], pa.int32())


def test_a_single_version_needs_nothing(db, folder):
    profile_id = saved(db, folder, {"a": [1]})
    assert statements(db, profile_id) == statements(db, profile_id, 1) == db.warnings == []
    assert "version" in refusal(db, profile_id, 2)


def test_the_default_is_the_last_step(db, folder):
    profile_id = saved(db, folder, *({name: [1] for name in names} for names in ("a", "ab", "abc")))
    add_b, add_c = 'ADD COLUMN "b" BIGINT', 'ADD COLUMN "c" BIGINT'
    assert statements(db, profile_id) == [add_c]
    assert statements(db, profile_id, 1) == [add_b, add_c]
    assert statements(db, profile_id, version=2) == [add_b]
    assert "back to version 1" in refusal(db, profile_id, 2, version=1)


def test_a_column_is_dropped_only_on_request(db, folder):
    profile_id = saved(db, folder, {"a": [1]}, {"b": [1]})
    assert statements(db, profile_id) == ['ADD COLUMN "b" BIGINT']
    assert statements(db, profile_id, drop_columns=True) == ['ADD COLUMN "b" BIGINT', 'DROP COLUMN "a"']


def test_a_rename_keeps_the_values_and_widens(db, folder):
    profile_id = saved(db, folder, {"old": int32(1)}, {"new": [1]})
    assert run(db, profile_id, "(7)", renames={"old": "new"}) == [{"new": 7}]
    db.execute("INSERT INTO t VALUES (3000000000)")
    assert "missing" in refusal(db, profile_id, renames={"missing": "new"})


def test_a_changed_type_needs_allow_breaking(db, folder):
    profile_id = saved(db, folder, {"v": [-(2**63)]}, {"v": ["x"]})
    assert "allow_breaking" in refusal(db, profile_id)
    assert run(db, profile_id, "(-9223372036854775808)", allow_breaking=True) == [{"v": "-9223372036854775808"}]


@pytest.mark.parametrize("by", ["id", "name"])
def test_from_profile_counts_the_declared_widths(db, folder, by):
    real = [("id", "4|INTEGER", 16, 0), ("roomy", "12|VARCHAR", 200, 0), ("tight", "12|VARCHAR", 10, 0)]
    real_id = save_as_engine(db, [*real, ("extra", "4|INTEGER", 16, 0)], "real")
    profile_id = saved(db, folder, {"id": [1], "roomy": ["x" * 40], "tight": ["x" * 20], "new": [True]})
    start = real_id if by == "id" else "real"
    assert statements(db, profile_id, from_profile=start) == [
        'ALTER COLUMN "id" TYPE BIGINT',
        'ALTER COLUMN "tight" TYPE VARCHAR(32)',
        'ADD COLUMN "new" BOOLEAN',
    ]
    assert "both" in refusal(db, profile_id, 1, from_profile=start)


def test_a_reset_does_not_narrow_an_older_table(db, folder):
    profile_id = saved(db, folder, {"n": [1], "s": ["x" * 100]})
    file = write(folder / "f.parquet", {"n": int32(1), "s": ["x"], "new": [1]})
    db.execute("SELECT save_profile('t', %s, options => %s)", file, {"reset": True})
    assert statements(db, profile_id, 1) == ['ADD COLUMN "new" BIGINT']


def test_a_pruned_step_is_reported(db, folder):
    profile_id = saved(db, folder, {"a": [1]}, {"a": [1], "b": [1]})
    db.execute("SELECT prune_profile_history('0')")
    assert statements(db, profile_id) == []
    assert "pruned" in db.warnings[0]
    assert "version 1" in refusal(db, profile_id, 1)


def test_pruning_keeps_the_widest_type(db):
    for data_type in ("-5|BIGINT", "5|SMALLINT", "4|INTEGER"):
        profile_id = save_as_engine(db, [("v", data_type, 32, 0)])
    db.execute("SELECT prune_profile_history('0')")
    assert "version 1" in refusal(db, profile_id, 1)
    assert statements(db, profile_id) == ['ALTER COLUMN "v" TYPE BIGINT']
