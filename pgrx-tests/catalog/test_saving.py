"""save_profile and refresh_profile: what is stored, and how it grows."""

from decimal import Decimal

import pyarrow as pa

from calls import ddl, decisions, figures, save, save_as_engine
from samples.small import write


def stored(db):
    rows = db.rows("SELECT * FROM v_sql_profile_column ORDER BY column_order")
    return [(row["column_name"], row["column_data_type"], row["column_length"]) for row in rows]


def types(db, profile_id, dialect="postgresql"):
    return figures(decisions(db, profile_id, dialect), "target_type")


def test_the_one_liner_sees_its_own_save(db, folder):
    write(folder, id=[1], name=["x" * 20])
    statement = db.value("SELECT render_ddl(save_profile('job.sales.orders', %s), 'redshift')", folder)
    assert statement == 'CREATE TABLE "orders" (\n    "id" BIGINT,\n    "name" VARCHAR(32)\n)'
    header = db.rows("SELECT * FROM v_sql_profile_table")[0]
    assert [header[key] for key in ("profile_type", "data_object_path", "data_object_name", "created_by")] == [
        "PARQUET",
        "sales.orders",
        "orders",
        "postgres",
    ]
    assert header["agent_arg_data"] == f"fileFormat=Parquet;compression=snappy;role=source;source={folder}"


def test_refresh_replays_the_source_and_its_options(db, folder):
    source = write(folder / "a;b=c%41", "k=1/data.parquet", raw=[b"x"])
    options = {"binary_as_string": True, "partitions": False, "object_name": "o", "role": "target", "threads": 1}
    profile_id = db.value("SELECT save_profile('p', %s, options => %s)", source, options)
    recorded = dict(pair.split("=") for pair in db.value("SELECT agent_arg_data FROM v_sql_profile_table").split(";"))
    assert recorded["source"].endswith("a%3Bb%3Dc%2541")
    assert recorded["role"] == "target"

    write(source, "k=1/data.parquet", raw=[b"x" * 40])
    assert db.value("SELECT refresh_profile(%s)", profile_id) == profile_id
    assert stored(db) == [("raw", "12|VARCHAR", 64)]
    assert db.value("SELECT data_object_name FROM v_sql_profile_table") == "o"
    db.execute("SELECT refresh_profile(%s, %s)", profile_id, {"partitions": True})
    assert [column[0] for column in stored(db)] == ["raw", "k"]


def test_the_engines_profile_has_no_source_to_refresh(db):
    error = db.fails("SELECT refresh_profile(%s)", save_as_engine(db, [("a", "4|INTEGER", 16, 0)]))
    assert (error.sqlstate, error.message_primary) == ("55000", 'profile "t" has no recorded source')


def test_lengths_and_types_only_grow_even_across_a_run_without_the_column(db, folder):
    save(db, write(folder, n=[2**40], note=["x" * 100], amount=[Decimal("1234.50")]))
    save(db, write(folder, other=[True], amount=pa.nulls(1)))
    assert stored(db) == [("other", "16|BOOLEAN", 16), ("amount", "3|DECIMAL", 16)]
    profile_id = save(db, write(folder, Note=["x"], n=pa.array([1], pa.int16()), amount=[Decimal("0.125")]))
    assert stored(db) == [("Note", "12|VARCHAR", 128), ("n", "-5|BIGINT", 16), ("amount", "3|DECIMAL", 16)]
    assert types(db, profile_id) == {"Note": "VARCHAR(128)", "n": "BIGINT", "amount": "NUMERIC(7,3)"}


def test_a_column_without_values_keeps_its_type_and_a_conflict_takes_the_new_one(db, folder):
    save(db, write(folder, a=["x"], b=["x"]))
    save(db, write(folder, a=pa.array([None], pa.int32()), b=[1.5]))
    assert stored(db) == [("a", "12|VARCHAR", 16), ("b", "8|DOUBLE", 16)]


def test_nullable_stays_nullable(db, folder):
    save(db, write(folder, required="a", a=[1], b=[1]))
    profile_id = save(db, write(folder, required="a b", a=[1], b=[1]))
    assert '"a" BIGINT NOT NULL,\n    "b" BIGINT\n' in ddl(db, profile_id, "postgresql", not_null=True)[0]


def test_a_save_grows_from_the_engines_rows(db, folder):
    rows = [("id", "-5|BIGINT", 32, 0), ("note", "12|VARCHAR", 65532, 0), ("eltm_txid", "-5|BIGINT", 16, 0)]
    profile_id = save_as_engine(db, rows)
    assert save(db, write(folder, id=pa.array([1], pa.int32()), note=["x"])) == profile_id
    assert stored(db) == [("id", "-5|BIGINT", 32), ("note", "12|VARCHAR", 65532)]
    assert types(db, profile_id)["note"] == "TEXT"


def test_a_rewritten_row_loses_its_details(db, folder):
    price = pa.array([Decimal("1.50")], pa.decimal128(10, 2))
    profile_id = save(db, write(folder, a=price, b=price))
    db.execute("UPDATE t_sql_profile_column SET column_length = 32 WHERE column_order = 2")
    assert types(db, profile_id) == {"a": "NUMERIC(10,2)", "b": "NUMERIC(32,2)"}
    db.execute("SELECT clear_t_sql_profile_columns(%s)", profile_id)
    save_as_engine(db, [("a", "3|DECIMAL", 16, 2)])
    assert types(db, profile_id) == {"a": "NUMERIC(16,2)"}


def test_a_reused_id_inherits_nothing(db, folder):
    first = save(db, write(folder, a=["x" * 100]))
    db.execute("TRUNCATE t_sql_profile_table, t_sql_profile_column; ALTER SEQUENCE seq_profile_id RESTART")
    assert save(db, write(folder, a=["x"]), "other") == first
    assert types(db, first) == {"a": "VARCHAR(16)"}


def test_a_failed_save_leaves_the_old_profile(db, folder):
    save(db, write(folder, a=["x"]))
    db.execute("ALTER TABLE t_sql_profile_column ADD CHECK (column_length < 64)")
    assert db.fails("SELECT save_profile('t', %s)", write(folder, b=[1], a=["x" * 100])).sqlstate == "23514"
    assert stored(db) == [("a", "12|VARCHAR", 16)]
