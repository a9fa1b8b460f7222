"""Columns of lake tables keep their identity, whatever they are called."""

import shutil

import duckdb
import pyarrow as pa
import pytest

import lake_tables as log
from calls import alter_steps, ddl, decisions
from harness import command
from samples.files import write
from samples.lakes import iceberg_table

LONG = "x" * 100
ID = {"id": 1}
FIRST = ID | {"a": 2, "b": 3}
ROW = {1: 1, 2: "from a", 3: "from b"}
# For each history: the schemas after FIRST, and then the table's first row and the row that the lake now has.
HISTORIES = {
    "rename": ([ID | {"c": 2, "b": 3}], {"c": "from a", "b": "from b"}, {}),
    "twice": ([ID | {"c": 2, "b": 3}, ID | {"d": 2, "b": 3}], {"d": "from a", "b": "from b"}, {}),
    "swap": ([ID | {"b": 2, "a": 3}], {"b": "from a", "a": "from b"}, {}),
    "chain": ([ID | {"b": 2, "c": 3}], {"b": "from a", "c": "from b"}, {}),
    "back": ([ID | {"b": 2, "a": 3}, FIRST], {"a": "from a", "b": "from b"}, {}),
    "name reused": ([ID | {"c": 2, "b": 3, "a": 4}], {"c": "from a", "b": "from b", "a": None}, {}),
    "name taken": ([ID | {"b": 2}], {"b": "from a", "b_dropped": "from b"}, {"b_dropped": None}),
    "name taken later": (
        [ID | {"a": 2}, ID | {"b": 2}],
        {"b": "from a", "b_dropped": "from b"},
        {"b_dropped": None},
    ),
    "added again": ([ID | {"b": 3, "a": 4}], {"a_dropped": "from a", "b": "from b", "a": None}, {"a_dropped": None}),
}


def set_schema(table, ids, table_id="t"):
    schema = log.mapped_schema(*(log.field(name, "long" if id == 1 else "string", id) for name, id in ids.items()))
    schema["metaData"]["id"] = table_id
    log.commit(table, log.protocol("columnMapping"), schema)


def mapped_table(table, ids=FIRST, row=ROW, table_id="t"):
    set_schema(table, ids, table_id)
    log.commit(table, log.add(write(table / "0.parquet", pa.table({f"c{id}": [value] for id, value in row.items()}))))
    return table


def save(db, table, name="t"):
    return db.value("SELECT save_profile(%s, %s)", name, table)


def follow(db, table, *schemas):
    for ids in schemas:
        set_schema(table, ids)
        save(db, table)


def changes(db, call, *params):
    return [tuple(row) for row in db.execute(f"SELECT column_name, change, old_value FROM {call}", *params)]


def test_a_rename_is_one_change_and_keeps_the_bounds(db, folder):
    table = mapped_table(folder / "t", row=ROW | {2: LONG})
    id, renamed = save(db, table), [("c", "renamed", "a")]
    short = write(table / "1.parquet", pa.table({"c1": [2], "c2": ["short"]}))
    log.commit(table, {"remove": log.actions(table, "add")[0]}, log.add(short))
    set_schema(table, ID | {"c": 2, "b": 3})
    assert changes(db, "diff_source(%s, %s)", id, table) == renamed
    db.execute("SELECT refresh_profile(%s)", id)
    assert changes(db, "v_sql_profile_drift") == changes(db, "diff_versions(%s)", id) == renamed
    assert {row["target_name"]: row["target_type"] for row in decisions(db, id, "postgresql").values()} == {
        "id": "BIGINT",
        "c": "VARCHAR(128)",
        "b": "VARCHAR(16)",
    }
    follow(db, table, ID | {"d": 2, "b": 3})
    assert changes(db, "diff_versions(%s, 1, 3)", id) == [("d", "renamed", "a")]


def test_a_rename_shows_beside_a_new_deletion_vector(db, folder):
    table = mapped_table(folder / "t")
    id = save(db, table)
    log.delete_by_vector(table, log.actions(table, "add")[0], [0])
    follow(db, table, ID | {"c": 2, "b": 3})
    assert changes(db, "diff_versions(%s)", id) == [("c", "renamed", "a")]


@pytest.mark.parametrize("between", [[], [ID | {"a": 2}]])
def test_a_name_that_is_added_again_inherits_nothing(db, folder, between):
    table = mapped_table(folder / "t", row=ROW | {3: LONG})
    id = save(db, table)
    follow(db, table, *between, ID | {"a": 2, "b": 4})
    assert sorted(changes(db, "v_sql_profile_drift")) == [("b", "added", None), ("b", "dropped", "string")]
    column = decisions(db, id, "postgresql")["b"]
    assert (column["target_name"], column["target_type"]) == ("b", "VARCHAR(16)")


@pytest.mark.parametrize("history", HISTORIES)
@pytest.mark.parametrize("stepwise", [False, True])
def test_alters_and_loads_follow(db, folder, history, stepwise):
    schemas, old_row, differences = HISTORIES[history]
    old_row = {"id": 1} | old_row
    table = mapped_table(folder / "t")
    id = save(db, table)
    duck = duckdb.connect()
    duck.execute(ddl(db, id, "duckdb", "t")[0] + "; INSERT INTO t VALUES (1, 'from a', 'from b')")
    db.execute("SELECT load_profile(%s, 'altered'), load_profile(%s, 'loaded')", id, id)

    def alter(start):
        for step in alter_steps(db, id, "postgresql", start, "altered"):
            assert step["cost"] == "metadata"
            db.execute(step["statement"])
        for step in alter_steps(db, id, "duckdb", start, "t"):
            duck.execute(step["statement"])

    for ids in schemas:
        follow(db, table, ids)
        if stepwise:
            alter(None)
            db.execute("SELECT load_profile(%s, 'loaded'); DELETE FROM loaded WHERE ctid <> '(0,1)'", id)
    if not stepwise:
        alter(1)
    assert db.rows("TABLE altered") == duck.sql("FROM t").to_arrow_table().to_pylist() == [old_row]
    for name in ["altered", "loaded"]:
        db.execute("SELECT load_profile(%s, %s) FROM generate_series(1, 2)", id, name)
        assert db.rows(f"TABLE {name}") == [old_row, old_row | differences, old_row | differences]
    db.execute("SELECT load_profile(%s, 'fresh') FROM generate_series(1, 2)", id)
    assert db.rows("TABLE fresh") == [{name: value for name, value in old_row.items() if name not in differences}] * 2


def test_a_rebuild_and_a_drop_free_the_name_too(db, folder):
    table = mapped_table(folder / "t")
    id = save(db, table)
    db.execute("SELECT load_profile(%s, 't')", id)
    follow(db, table, ID | {"b": 2})
    for step in alter_steps(db, id, "postgresql", drop_columns=True):
        db.execute(step["statement"])
    assert db.rows("TABLE t") == [{"id": 1, "b": "from a"}]
    copy = next(step["statement"] for step in alter_steps(db, id, "firebolt") if "INSERT" in step["statement"])
    assert '("id", "b", "b_dropped")\nSELECT "id", "a", "b"' in copy


def test_a_load_before_the_refresh_finds_columns_by_id(db, folder):
    table = mapped_table(folder / "t")
    id = save(db, table)
    set_schema(table, ID | {"b": 2, "a": 3})
    db.execute("SELECT load_profile(%s, 't')", id)
    assert (db.warnings, db.rows("TABLE t")) == ([], [{"id": 1, "a": "from a", "b": "from b"}])


def test_a_load_does_not_guess(db, folder):
    table = mapped_table(folder / "t")
    id = save(db, table)
    db.execute("SELECT load_profile(%s, 't')", id)
    follow(db, table, ID | {"a": 3, "b": 2})
    assert "follow_renames" in db.fails("SELECT load_profile(%s, 't')", id).message_hint
    for step in alter_steps(db, id, "postgresql"):
        db.execute(step["statement"])
    db.execute("SELECT load_profile(%s, 't', NULL, %s)", id, {"follow_renames": False})
    assert db.rows("TABLE t") == [{"id": 1, "b": "from a", "a": "from b"}] * 2


def test_the_ids_of_another_table_mean_nothing(db, folder):
    table = mapped_table(folder / "t")
    id = save(db, table)
    shutil.rmtree(table)
    mapped_table(table, ID | {"b": 2, "c": 3}, table_id="another")
    by_name = [("c", "added", None), ("a", "dropped", "string")]
    assert changes(db, "diff_profiles(%s, %s)", id, save(db, table, "other")) == by_name
    assert changes(db, "diff_versions(%s)", save(db, table)) == by_name


def test_a_rename_that_comes_with_column_mapping(db, folder):
    table, schema = folder / "t", log.mapped_schema(log.field("c1", "long", 1))
    log.commit(table, log.protocol(), {"metaData": schema["metaData"] | {"configuration": {}}})
    log.commit(table, log.add(write(table / "0.parquet", pa.table({"c1": [1]}))))
    id = save(db, table)
    follow(db, table, ID)
    assert changes(db, "diff_versions(%s)", id) == [("id", "renamed", "c1")]


def test_an_exported_profile_knows_its_fields(db, folder):
    table = mapped_table(folder / "t")
    copy = db.value("SELECT import_profile(export_profile(%s), %s)", save(db, table), {"profile_name": "copy"})
    set_schema(table, ID | {"c": 2, "b": 3})
    assert changes(db, "diff_source(%s, %s)", copy, table) == [("c", "renamed", "a")]


def test_iceberg_renames(db, folder):
    rows = pa.table({"id": [1], "a": ["from a"], "s": [{"x": 1}]})
    table = iceberg_table(folder / "t", rows.schema)
    table.append(rows)
    id = save(db, folder / "t")
    db.execute("SELECT load_profile(%s, 't')", id)
    with table.update_schema() as schema:
        schema.rename_column("a", "b").rename_column("s.x", "y")
    save(db, folder / "t")
    assert changes(db, "diff_versions(%s)", id) == [("b", "renamed", "a"), ("s.y", "added", None)]
    db.execute("SELECT load_profile(%s, 't')", id)
    assert db.column("SELECT b FROM t") == ["from a"] * 2


def test_the_command_sees_a_rename(folder):
    table, file = mapped_table(folder / "t"), folder / "t.profile.json"
    command.run("profile", table, "--save", file)
    set_schema(table, ID | {"c": 2, "b": 3})
    assert [(row["column_name"], row["change"]) for row in command.rows("diff", file, table)] == [("c", "renamed")]
