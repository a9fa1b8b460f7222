"""How each dialect is told exactly which files to load."""

import re
import shutil

import pytest
import sqlglot

from calls import save
from engines.redshift import Redshift
from samples.files import write
from targeting import RENDER, Target, mark, steps

LOCATIONS = {
    "bigquery": "gs://b/t",
    "databend": "s3://b/t",
    "databricks": "s3://b/t",
    "duckdb": "/t",
    "snowflake": "@stage/t",
}


def test_lists_are_exact_and_split(db, folder):
    model = write(folder / "old.parquet", {"id": [1]})
    save(db, folder)
    for dialect in LOCATIONS:
        mark(db, dialect, 1)
    names = sorted(shutil.copy(model, folder / f"new{number}.parquet").name for number in range(1001))
    save(db, folder)
    for dialect, location in LOCATIONS.items():
        statements = [step["statement"] for step in steps(db, dialect, location)]
        lists = [sorted(set(found)) for text in statements if (found := re.findall(r"\w+\.parquet", text))]
        assert [len(each) for each in lists] == ([1001] if dialect == "bigquery" else [1000, 1]), dialect
        assert sorted(name for each in lists for name in each) == names
        assert not any("PATTERN" in text for text in statements)
        if dialect == "snowflake":
            assert all("t/'" in text and sqlglot.parse_one(text, dialect).key == "copy" for text in statements[1:])


def test_every_dialect_loads_the_new_file_alone_or_says_why_not(db, folder):
    write(folder / "old.parquet", {"id": [1]})
    save(db, folder)
    write(folder / "new.parquet", {"id": [2]})
    save(db, folder)
    for dialect in db.column("SELECT dialect FROM profile_dialects() WHERE dialect <> 'postgresql'"):
        mark(db, dialect, 1)
        try:
            due = steps(db, dialect, "s3://b/t")
        except db.connection.NotSupportedError as error:
            assert "Parquet" in str(error) and error.diag.message_hint, dialect
            continue
        script = "\n".join(step["statement"] for step in due)
        assert "new.parquet" in script and "old.parquet" not in script, dialect
        assert any("double" in step["note"] for step in due), dialect


def test_a_reload_overcomes_the_memory_of_loaded_files(db, folder):
    save(db, write(folder / "a.parquet", {"id": [1]}).parent)
    for dialect in "snowflake", "databricks":
        mark(db, dialect, 1)
        assert steps(db, dialect, "s3://b/t", reload=True)[0]["statement"].startswith("TRUNCATE TABLE")
    copy = steps(db, "databricks", "s3://b/t", reload=True, terminator=True)[-1]["statement"]
    assert "'force' = 'true'" in copy.splitlines()[-1] and copy.endswith(");")
    assert "'ignoreMissingFiles' = 'false'" in copy


def test_the_notes_tell_the_transactions(db, folder):
    save(db, write(folder / "a.parquet", {"id": [1], "note": ["x"]}).parent)
    mark(db, "redshift", 1)
    save(db, write(folder / "b.parquet", {"id": [2], "note": ["x" * 500], "more": [1]}).parent)
    due = steps(db, "redshift", "s3://b/t")
    assert [step["transactional"] for step in due] == [False] + [True] * (len(due) - 1)
    assert "outside a transaction" in due[0]["note"]
    assert all(f"steps 2 to {len(due)} in one transaction" in step["note"] for step in due[1:])
    assert due[-1]["note"].endswith("mark_synced with run 2.")


def test_a_path_that_is_a_prefix(db, folder, tmp_path):
    target = Target(db, Redshift(tmp_path), folder)
    for number, name in enumerate(["a.parquet", "a.parquet.bak", "b.parquet.bak"]):
        write(folder / name, {"id": [number]})
    target.night()
    assert target.ids() == [0, 1, 2]
    write(folder / "b.parquet", {"id": [3]})
    target.refresh()
    error = db.fails(RENDER, "redshift", target.location, None, {})
    assert error.message_primary == 'redshift would load "b.parquet.bak" along with "b.parquet"'


@pytest.mark.parametrize("dialect", ["clickhouse", "bigquery"])
def test_a_name_that_is_a_pattern(db, folder, dialect):
    save(db, write(folder / "a*.parquet", {"id": [1]}).parent)
    assert db.fails(RENDER, dialect, "gs://b/t", None, {}).message_primary.endswith("for a pattern")


def test_a_copy_into_a_staging_table_is_not_called_safe_to_repeat(db, folder):
    (folder / "a.csv").write_text("id,v\n1,a\n")
    save(db, folder)
    [copy] = [step for step in steps(db, "snowflake", "@stage/t") if step["statement"].startswith("COPY")]
    assert copy["note"].startswith("A repeat would double rows.")
