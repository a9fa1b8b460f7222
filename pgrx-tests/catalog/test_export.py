"""A profile goes out as JSON and comes back the same."""

from calls import ddl, save, save_as_engine
from dialects import listed
from dialects.story import save_orders
from samples.every_type import write_every_type
from samples.files import write

COLUMN = {"name": "né", "type": "12|VARCHAR", "length": 32, "scale": 0}
PLAIN = {"profile_name": "sales.orders", "columns": [COLUMN]}


def export(db, profile_id, **options):
    return db.value("SELECT export_profile(%s, %s)", profile_id, options)


def store(db, document, **options):
    return db.value("SELECT import_profile(%s, %s)", document, options)


def test_round_trips(db, folder):
    save(db, write(folder / "a.parquet", {"a b": ["x" * 99], "v": [1]}), "shrunk")
    save_as_engine(db, [("a", "12|VARCHAR", 256, 0), ("n", "3|DECIMAL", 32, 2)], "engine")
    originals = [
        save_orders(db, folder / "orders"),
        save(db, write_every_type(folder), "types"),
        save(db, write(folder / "a.parquet", {"A B": ["x"]}), "shrunk"),
        save_as_engine(db, [("a", "12|VARCHAR", 16, 0), ("n", "3|DECIMAL", 16, 2), ("x", "?", None, None)], "engine"),
        db.value("SELECT save_profile('listed', 'id bigint not null, name varchar(40)', 'columns')"),
    ]
    for original in originals:
        document, name = export(db, original), f"copy{original}"
        copy = store(db, document, profile_name=name)
        assert export(db, copy) == {**document, "profile_name": name}
        for dialect in listed(db):
            assert ddl(db, copy, dialect, not_null=True) == ddl(db, original, dialect, not_null=True)


def test_versions_refuse_and_reset(db):
    profile_id = store(db, PLAIN)
    changed = {**PLAIN, "columns": [{**COLUMN, "length": 16}, {**COLUMN, "name": "new"}]}
    assert "refuse" in db.fails("SELECT import_profile(%s, %s)", changed, {"refuse": "alter"}).message_primary
    assert store(db, changed) == profile_id
    assert export(db, profile_id, version=1)["columns"] == [COLUMN]
    assert "VARCHAR(16)" not in ddl(db, profile_id, "redshift")[0]
    store(db, changed, reset=True)
    assert "VARCHAR(16)" in ddl(db, profile_id, "redshift")[0]


def test_before_setup(old_db):
    old_db.execute("CREATE EXTENSION schema_profile")
    profile_id = store(old_db, PLAIN)
    assert store(old_db, PLAIN) == profile_id
    assert export(old_db, profile_id)["columns"] == [COLUMN]


def test_bad_profiles(db):
    cases = [
        ([], "must be a JSON object"),
        ({**PLAIN, "format_version": 2, "novelty": 1}, "format version 2"),
        ({**PLAIN, "profile_name": ""}, "no name"),
        ({**PLAIN, "columns": []}, "no columns"),
        ({**PLAIN, "columns": [COLUMN, COLUMN]}, "twice"),
    ]
    cases += [
        ({**PLAIN, "columns": [{**COLUMN, **change}]}, message)
        for change, message in [
            ({"name": 1}, '"name"'),
            ({"type": None}, '"type" is missing'),
            ({"length": 1.5}, '"length"'),
            ({"scale": 10**6}, '"scale"'),
            ({"size": 1}, "unrecognized key"),
            ({"measured": {"logical_type": "decimal(1,2)"}}, '"logical_type"'),
            ({"measured": {"logical_type": "int64"}}, '"type" must be'),
            ({"measured": {"logical_type": "string", "max_length": 99}}, "at least 99"),
            ({"measured": {"logical_type": "string", "null_count": 1}}, '"null_count"'),
        ]
    ]
    for document, message in cases:
        error = db.fails("SELECT import_profile(%s)", document)
        assert message in error.message_primary and error.message_hint, document
    assert db.value("SELECT count(*) FROM t_sql_profile_table") == 0
