"""Rows that real writers put into CSV come back equal."""

import csv
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest

from engines import spark
from samples.files import write
from scanning import scan

DECLARED = "id int, amount numeric, ratio float8, day date, at timestamp, flag boolean, note text"
NAMES = [column.split()[0] for column in DECLARED.split(", ")]
TYPES = ["int32", "decimal(10,3)", "double", "date", "timestamp(us)", "string"]


def some_rows(r):
    def row(number):
        day = date(1950, 1, 1) + timedelta(r.randrange(40_000))
        values = [
            Decimal(r.randint(10**9, 10**10 - 1) * r.choice([1, -1])).scaleb(-3),
            r.uniform(1, 9) * 10.0 ** (r.randint(-20, 20) if number else -9),
            day,
            datetime(day.year, day.month, day.day) + timedelta(milliseconds=r.randrange(1, 86_400_000)),
            r.random() < 0.5,
            "x" + "".join(r.choices("xy ,;|\t\"'\\\n\ré€😀", k=r.randrange(12))) + "x",
        ]
        return (number, *(None if number and r.random() < 0.15 else value for value in values))

    return [row(number) for number in range(r.randint(5, 60))]


def as_parquet(folder, rows):
    types = [pa.int32(), pa.decimal128(10, 3), pa.float64(), pa.date32(), pa.timestamp("us"), pa.bool_(), pa.string()]
    return write(
        folder / "rows.parquet", pa.table(list(zip(*rows, strict=True)), pa.schema(zip(NAMES, types, strict=True)))
    )


def by_python(db, folder, rows):
    with (folder / "python.csv").open("w", newline="") as file:
        csv.writer(file).writerows([NAMES, *rows])
    return folder / "python.csv", {}


def by_copy(db, folder, rows, form):
    db.execute(f"DROP TABLE IF EXISTS written; CREATE TABLE written ({DECLARED})")
    for row in rows:
        db.execute("INSERT INTO written VALUES (%s, %s, %s, %s, %s, %s, %s)", *row)
    with db.connection.cursor().copy(f"COPY written TO STDOUT (FORMAT {form}, HEADER)") as copy:
        (folder / "copy").write_bytes(b"".join(copy))
    return folder / "copy", {"escape": "\\", "quote": ""} if form == "text" else {}


def by_duckdb(db, folder, rows):
    with duckdb.connect() as connection:
        connection.read_parquet(str(as_parquet(folder, rows))).write_csv(str(folder / "duckdb.csv"))
    return folder / "duckdb.csv", {}


def by_spark(db, folder, rows):
    frame = spark.session().read.parquet(str(as_parquet(folder, rows)))
    frame.repartition(2).write.csv(str(folder / "spark"), mode="overwrite", header=True)
    return folder / "spark", {}


WRITERS = {
    "python": by_python,
    "copy csv": lambda *arguments: by_copy(*arguments, "csv"),
    "copy text": lambda *arguments: by_copy(*arguments, "text"),
    "duckdb": by_duckdb,
    "spark": by_spark,
}


@pytest.mark.parametrize("writer", WRITERS)
def test_written_rows_come_back_equal(db, folder, writer):
    for seed in range(3 if writer == "spark" else 15):
        rows = some_rows(random.Random(seed))
        source, options = WRITERS[writer](db, folder, rows)
        scan(db, source, "csv", DECLARED, **options)
        # Where Spark had no quote to escape, its files are valid either way, and the warning's hint settles it.
        if writer == "spark" and any("doubled backslashes" in warning for warning in db.warnings):
            options = {"escape": "\\"}
        assert sorted(scan(db, source, "csv", DECLARED, **options)) == rows, seed
        # PostgreSQL's t and f are text until they are declared.
        measured = "SELECT logical_type FROM profile_source(%s, 'csv', %s) WHERE column_name <> 'flag'"
        assert db.column(measured, source, options) == TYPES, seed
