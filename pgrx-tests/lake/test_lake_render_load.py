"""Loads of lake tables into other engines, and profiles that were saved from a table's bare files."""

from datetime import date

import duckdb
import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

import lake_tables as log
from calls import ddl, decisions, wording
from samples import lakes
from samples.files import write

LOAD = "SELECT * FROM render_load(%s, %s, %s, 't')"


def save(db, table, **options):
    return db.value("SELECT save_profile('t', %s, 'auto', %s)", table, options)


def loaded_by_duckdb(db, id, table):
    duck = duckdb.connect()
    for statement in ddl(db, id, "duckdb", "t") + db.column(LOAD, id, "duckdb", table):
        duck.execute(statement)
    return duck.sql("FROM t ORDER BY id").to_arrow_table().to_pylist()


@pytest.mark.parametrize("writer", [lakes.delta, lakes.iceberg])
def test_only_live_files_are_loaded(db, folder, writer):
    writer(folder / "t")
    id = save(db, folder / "t")
    assert loaded_by_duckdb(db, id, folder / "t") == lakes.ROWS.to_pylist()
    assert not db.warnings
    assert db.fails(LOAD, id, "duckdb", f"{folder}/t/*").sqlstate == "0A000"


def test_every_dialect_names_the_live_file(db, folder):
    lakes.delta(folder / "t")
    id, (live,) = save(db, folder / "t"), DeltaTable(folder / "t").file_uris()
    for dialect in ["snowflake", "redshift", "bigquery", "databricks", "spark", "clickhouse", "trino", "sqlserver"]:
        assert live.rsplit("/", 1)[1] in "".join(db.column(LOAD, id, dialect, "s3://bucket/t/")), dialect


def test_partition_values_and_added_columns(db, folder):
    rows = pa.table({"id": [1, 2, 3], "k": ["a b/c", None, "007"], "day": [date(2020, 1, 2)] * 3})
    write_deltalake(folder, rows, partition_by=["k", "day"])
    id = save(db, folder)
    added = rows.append_column("more", [[4, 5, 6]])
    write_deltalake(folder, added, mode="append", schema_mode="merge")
    DeltaTable(folder).delete("more = 4")
    assert "refresh_profile" in db.fails(LOAD, id, "duckdb", folder).message_hint
    save(db, folder)
    found = loaded_by_duckdb(db, id, folder)
    expected = rows.append_column("more", [[None] * 3]).to_pylist() + added.to_pylist()[1:]
    assert len(found) == len(expected) == 5
    assert all(row in found for row in expected)


def test_a_table_without_files_has_no_statements(db, folder):
    DeltaTable.create(folder, lakes.ROWS.schema)
    assert db.column(LOAD, save(db, folder), "duckdb", folder) == []


def with_deleted_row(table):
    write_deltalake(table, lakes.ROWS)
    log.delete_by_vector(table, log.actions(table, "add")[0], [1])


def with_mapped_names(table):
    log.commit(table, log.protocol("columnMapping"), log.mapped_schema(log.field("id", "long", 1)))
    log.commit(table, log.add(write(table / "0.parquet", pa.table({"c1": [1]}))))


def with_misleading_folder(table):
    lakes.delta(table)
    added = log.actions(table, "add")[-1]
    log.commit(table, {"add": added | {"partitionValues": {"k": "b"}}})


@pytest.mark.parametrize("writer", [with_deleted_row, with_mapped_names, with_misleading_folder])
def test_files_that_need_the_log_are_refused(db, folder, writer):
    writer(folder)
    id = save(db, folder)
    error = db.fails(LOAD, id, "duckdb", folder)
    assert (error.sqlstate, ".parquet" in wording(error), "load_profile" in wording(error)) == ("0A000", True, True)
    assert db.value(db.value(LOAD, id, "postgresql", folder)) == db.value("SELECT row_count FROM t_sql_profile_file")


def test_a_remembered_file_stops_being_plain_at_a_swap(db, folder):
    rows = pa.table({"id": [1], "n": [2]})
    table = lakes.iceberg_table(folder / "t", rows.schema)
    table.append(rows)
    assert loaded_by_duckdb(db, save(db, folder / "t"), folder / "t") == rows.to_pylist()
    for old, new in [("id", "x"), ("n", "id"), ("x", "n")]:
        table.update_schema().rename_column(old, new).commit()
    assert db.fails(LOAD, save(db, folder / "t"), "duckdb", folder / "t").sqlstate == "0A000"


@pytest.mark.parametrize("kind", ["AVRO", "ORC", "JSON", "XLSX"])
def test_no_other_format_is_loaded_as_parquet(db, folder, kind):
    id = save(db, write(folder / "0.parquet", lakes.ROWS))
    db.execute("UPDATE t_sql_profile_table SET profile_type = %s", kind)
    assert db.fails(LOAD, id, "duckdb", folder).message_primary == f"cannot render a load of {kind} files for duckdb"


@pytest.mark.parametrize("more", [{}, {"modified_after": "2001-01-01", "partitions": True}])
def test_a_profile_of_bare_files_becomes_the_tables(db, folder, more):
    write_deltalake(folder, pa.table({"id": [9], "k": ["x" * 100], "dead": [1]}))
    write_deltalake(folder, lakes.ROWS, mode="overwrite", schema_mode="overwrite")
    id = save(db, folder, raw_files=True, refuse="breaking", **more)
    # Release 0.1.0 read every file without being told to.
    for stored in ["t_sql_profile_table", "t_sql_profile_source"]:
        db.execute(f"UPDATE {stored} SET agent_arg_data = replace(agent_arg_data, %s, '')", '"raw_files":true,')
    assert "raw_files" not in db.value("SELECT agent_arg_data FROM t_sql_profile_table")
    assert "refresh_profile" in db.fails(LOAD, id, "duckdb", folder).message_hint
    assert db.value("SELECT load_profile(%s, 'early')", id) == 3

    db.execute("SELECT refresh_profile(%s)", id)
    assert db.notices == ['profile "t" now describes a table in format "delta"']
    types = {name: row["target_type"] for name, row in decisions(db, id, "postgresql").items()}
    assert types == {"id": "BIGINT", "k": "VARCHAR(16)"}
    assert loaded_by_duckdb(db, id, folder) == lakes.ROWS.to_pylist()
    db.execute("SELECT refresh_profile(%s)", id)
    assert not db.notices
    write_deltalake(folder, lakes.ROWS.select(["id"]), mode="overwrite", schema_mode="overwrite")
    assert "refuse" in db.fails("SELECT refresh_profile(%s)", id).message_primary


def test_the_other_functions_take_a_lake_profile(db, folder):
    lakes.delta(folder)
    id = save(db, folder)
    assert db.column("SELECT row_count FROM t_sql_profile_file") == [3]
    assert db.rows("SELECT * FROM diff_files(%s)", folder) == []
    assert "DELTA" in db.value("SELECT render_report(%s)", id).upper()
    db.execute("SELECT load_profile(%s, 't')", id)
    assert len(db.rows(db.value("SELECT render_measure(%s, 'postgresql', 't')", id))) == 1
