"""Rows travel in batches. Where a batch ends changes no value, no order and no error."""

from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scanning import FORMATS, write_as

MEGABYTE = 1 << 20


def scanning(source, file_format, columns):
    return f"scan_source('{source}', '{file_format}') AS s({columns})"


@pytest.fixture
def tight(db):
    db.execute("SET schema_profile.memory_limit = '32MB'")
    return db


def test_large_rows_among_many_small_ones_arrive_once_and_in_order(tight, folder):
    """By the footer's average, one batch would hold all the large rows."""
    lengths = [1] * 100_001 + [MEGABYTE] * 48 + [2] * 3000
    table = pa.table({"n": range(len(lengths)), "v": ["x" * length for length in lengths]})
    pq.write_table(table, folder / "f.parquet", use_dictionary=False, write_batch_size=1, data_page_size=1 << 16)
    rows = scanning(folder, "parquet", "n int, v text")
    assert tight.value(f"SELECT array[array_agg(n), array_agg(length(v))] FROM {rows}") == [
        list(range(len(lengths))),
        lengths,
    ]


def test_a_dictionary_may_stand_for_more_than_the_memory_limit(tight, folder):
    values = pa.DictionaryArray.from_arrays([0] * 100, ["x" * MEGABYTE])
    pq.write_table(pa.table({"v": values}), folder / "f.parquet", dictionary_pagesize_limit=2 * MEGABYTE)
    assert tight.value(f"SELECT sum(length(v)) FROM {scanning(folder, 'parquet', 'v text')}") == 100 * MEGABYTE


@pytest.mark.parametrize("format", FORMATS)
def test_a_misfit_in_a_later_batch_names_its_row(db, folder, format):
    source = write_as(format, folder, v=["1"] * 5000 + ["x"])
    error = db.fails(f"SELECT * FROM {scanning(source, format, 'v int')}")
    line = {"parquet": "", "csv": " (line 5002)", "ndjson": " (line 5001)"}[format]
    assert f'column "v" in row 5001{line} of file' in error.message_primary


def test_a_misfit_is_told_before_a_later_line_that_does_not_parse(db, folder):
    (folder / "f.ndjson").write_text('{"v": 1}\n{"v": "x"}\n{"v"\n')
    error = db.fails(f"SELECT * FROM {scanning(folder, 'ndjson', 'v int')}")
    assert (error.sqlstate, "row 2 (line 2)" in error.message_primary) == ("22P02", True)


def test_a_folder_fills_a_missing_key_but_not_a_null(db, folder):
    (folder / "p=7").mkdir()
    (folder / "p=7/f.ndjson").write_text('{"p": 1}\n{}\n{"q": 0, "p": null}\n{"q": 0}\n')
    assert db.column(f"SELECT p FROM {scanning(folder, 'ndjson', 'p int')}") == [1, 7, None, 7]


def test_days_on_both_sides_of_the_short_cuts(db, folder):
    stamps = [
        datetime(1, 1, 1),
        datetime(1599, 12, 31, 23, 59, 59, 999000),
        datetime(1600, 1, 1),
        datetime(9999, 12, 31),
    ]
    days = [date(stamp.year, stamp.month, stamp.day) for stamp in stamps]
    table = pa.table({"d": days, **{unit: pa.array(stamps, pa.timestamp(unit)) for unit in ("ms", "us")}})
    pq.write_table(table, folder / "f.parquet")
    rows = scanning(folder, "parquet", "d date, ms timestamp(3), us timestamp")
    assert [db.column(f"SELECT {name} FROM {rows}") for name in ("d", "ms", "us")] == [days, stamps, stamps]
