"""A save reads only new and changed files, and gives the result of a full scan."""

import base64
import os
import random
import time
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from calls import save
from samples.files import write, write_each

LONG_AGO = 1_600_000_000
VALUES = [
    [1, -(10**17)],
    [7, None],
    [Decimal("1.25"), Decimal("123456789012345.50")],
    [1.5e-30, 2.0],
    [date(2024, 1, 31), date(1500, 1, 1)],
    [datetime(2024, 1, 31, 8), None],
    ["café crème brûlée", "x"],
    [True, False],
    [None, None],
]
STATE = """
SELECT (SELECT measured::text FROM t_sql_profile_state WHERE profile_id = p),
       (SELECT agent_arg_data FROM t_sql_profile_table WHERE profile_id = p),
       ARRAY(SELECT (path, layout, row_count, figures)::text FROM t_sql_profile_file WHERE profile_id = p ORDER BY 1),
       ARRAY(SELECT definition::text FROM t_sql_profile_layout WHERE profile_id = p ORDER BY 1),
       ARRAY(SELECT (version, column_name, change, new_value, first_file)::text
               FROM t_sql_profile_change WHERE profile_id = p ORDER BY version, position)
  FROM find_profile(%s) p"""
ROW_VERSIONS = "SELECT (path, xmin)::text FROM t_sql_profile_file ORDER BY path"


def age(*files: Path) -> None:
    for file in files:
        os.utime(file, (LONG_AGO, LONG_AGO))


def write_any(choice: random.Random, file: Path, file_format: str) -> None:
    columns = {name: choice.choice(VALUES) for name in choice.sample("abc", choice.randint(2, 3))}
    if file_format == "parquet":
        write(file, columns, compression=choice.choice(["snappy", "zstd", "none"]))
    else:
        columns["day"] = choice.choice([["13/02/2024", "03/04/2024"], ["2024-01-02", None]])
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        text = "".join(",".join("" if value is None else str(value) for value in row) + "\n" for row in rows)
        title = choice.choice(["", "Daily report\n"])  # Gives a warning about this file alone.
        file.parent.mkdir(exist_ok=True)
        file.write_text(title + text, encoding=choice.choice(["utf-8", "cp1252"]))


@pytest.mark.parametrize("file_format", ["parquet", "csv"])
@pytest.mark.parametrize("seed", range(2))
def test_any_history_gives_the_result_of_a_full_scan(db, folder, file_format, seed):
    choice, warned = random.Random(seed), False
    for step in range(30):
        files = sorted(folder.glob("*/*"))
        if len(files) > 1 and choice.random() < 0.4:
            choice.choice(files).unlink()
        elif not files or choice.random() < 0.7:
            write_any(choice, folder / f"k={choice.randrange(2)}" / f"{choice.randrange(3)}.{file_format}", file_format)
        options = {"reset": choice.random() < 0.4, "partitions": step < 25}
        options |= {"header": True} if file_format == "csv" else {}
        seen = []
        for name, given in (("kept", options), ("full", options | {"rescan": True})):
            call = (name, folder, file_format, given)
            changes = step and db.rows("SELECT * FROM diff_source(find_profile(%s), %s, %s, %s)", *call)
            db.execute("SELECT save_profile(%s, %s, %s, %s)", *call)
            warnings = db.warnings
            seen.append((changes, warnings, db.execute(STATE, name).fetchone()))
        assert seen[0] == seen[1], step
        del options["reset"]
        db.execute("SELECT * FROM profile_source(%s, %s, %s)", folder, file_format, options)
        assert db.warnings == warnings
        warned |= bool(warnings)
    assert warned


def longest(db) -> int:
    return db.value("SELECT column_length FROM v_sql_profile_column")


def test_remembered_files_are_neither_read_nor_rewritten(db, folder):
    age(*write_each(folder, ["abc"]).iterdir())
    profile_id = save(db, folder)
    # Only a file that is not read again can keep a wrong length.
    true, wrong = (base64.b64encode(bytes([1, length, length, 0])).decode() for length in (3, 99))
    db.execute("UPDATE t_sql_profile_file SET figures = replace(figures::text, %s, %s)::json", true, wrong)
    before = db.column(ROW_VERSIONS)
    column_version = db.value("SELECT xmin::text FROM t_sql_profile_column")
    db.execute("SELECT refresh_profile(%s)", profile_id)
    assert (longest(db), db.column(ROW_VERSIONS)) == (16, before)
    assert db.value("SELECT xmin::text FROM t_sql_profile_column") == column_version
    db.execute("SELECT clear_t_sql_profile_columns(%s)", profile_id)
    db.execute("SELECT refresh_profile(%s)", profile_id)
    assert (db.warnings, longest(db)) == ([], 16)
    age(write(folder / "b.parquet", {"v": ["x"]}))
    db.execute("SELECT refresh_profile(%s)", profile_id)
    assert (longest(db), db.column(ROW_VERSIONS)[:1]) == (128, before)
    db.execute("SELECT refresh_profile(%s, %s)", profile_id, {"rescan": True, "reset": True})
    assert longest(db) == 16
    assert "rescan" not in db.value("SELECT agent_arg_data FROM t_sql_profile_table")


def test_a_file_whose_time_proves_nothing_is_not_remembered(db, folder):
    for name, second in (("a", 2**32), ("b", int(time.time()) + 1)):
        os.utime(write(folder / f"{name}.parquet", {"v": ["abc"]}), (second, second))
    write(folder / "c.parquet", {"v": ["abc"]})
    save(db, folder)
    assert db.column("SELECT figures IS NOT NULL FROM t_sql_profile_file ORDER BY path") == [False, False, True]
    assert db.value("SELECT summary FROM t_sql_profile_state") is None


def test_a_change_that_keeps_size_and_time_takes_a_rescan(db, folder):
    short, long = "v\n" + "x\n" * 20, "v\n" + "x" * 39 + "\n"
    for text, rescan, length in ((short, False, 16), (long, False, 16), (long, True, 64)):
        (folder / "a.csv").write_text(text)
        age(folder / "a.csv")
        db.execute("SELECT save_profile('t', %s, 'csv', %s)", folder, {"header": True, "rescan": rescan})
        assert longest(db) == length


@pytest.mark.parametrize(
    "figures", ['"x"', '{"columns": "", "details": {"codecs": ""}}', '{"columns": "AQ==", "details": {"codecs": ""}}']
)
def test_damaged_records_are_read_again(db, folder, figures):
    age(*write_each(folder, ["x" * 20]).iterdir())
    profile_id = save(db, folder)
    db.execute("UPDATE t_sql_profile_file SET figures = %s; UPDATE t_sql_profile_state SET summary = '1'", figures)
    db.execute("SELECT refresh_profile(%s, %s)", profile_id, {"reset": True})
    assert longest(db) == 32


def test_remembered_files_need_the_same_rights_and_obey_strict(db, folder):
    age(*write_each(folder, [1], [True]).iterdir())
    profile_id = save(db, folder)
    assert "only text" in db.fails("SELECT refresh_profile(%s, %s)", profile_id, {"strict": True}).message_primary
    role = f"writer_{db.name}"
    db.execute(f"CREATE ROLE {role}; GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}; SET ROLE {role}")
    assert "permission denied to read" in db.fails("SELECT refresh_profile(%s)", profile_id).message_primary
