"""Damaged copies of sound files give a result, or an error that names the file."""

import gzip
import io
import json
import os
import random
import zipfile
from collections import Counter

import psycopg
import pyarrow as pa
import pytest
import xlsxwriter

from avro_orc import write_table
from calls import wording
from samples import damageable
from samples.every_type import write_every_type
from samples.files import write
from samples.writers import duckdb_query

COPIES, COPIES_OF_EACH = 2000, 400
CSV = "id;name;price;day;ok\n" + "".join(f'{n};"Zoë ""{n}""\nB";{n},50;{n + 1}.3.2025;true\n' for n in range(30))
NDJSON = '{"id": 1, "name": "Zo\\u00eb", "tags": ["a", null], "at": {"day": "2025-03-01", "n": [1.5e3]}}\n' * 10
NESTED = """SELECT range AS id, [{'a': range, 'b': ['x', NULL]}] AS name, MAP {'k': range::DECIMAL(20, 2)} AS m
              FROM range(50)"""
ENCODINGS = {"id": "DELTA_BINARY_PACKED", "name": "DELTA_BYTE_ARRAY", "note": "DELTA_LENGTH_BYTE_ARRAY"}
# Damage, limits and unsupported features.
ABOUT_THE_FILE = {"22P04", "54000", "0A000"}
# In text, and in rows that are read, damage can also make a value or name ambiguous or unfit for its column.
ABOUT_A_VALUE = {"22021", "22023", "22P02", "22003"}
# A log may come to name a file that is not there.
ABOUT_A_PATH = {"58P01", "58030"}
MEASURE = "SELECT * FROM profile_source(%s, %s)"
READ = "SELECT * FROM scan_source(%s, %s) AS t (id text, name text)"


def sound_files(folder):
    """Pairs of a format and a content."""
    texts = [f"text {n % 7} " * (n % 5) for n in range(300)]
    rows = pa.table({"id": range(300), "name": texts, "note": texts})
    plain = {"store_schema": False, "data_page_size": 500, "write_batch_size": 50}
    files = [
        write_every_type(folder, compression="none", store_schema=False),
        duckdb_query(folder / "nested", NESTED),
        write(folder / "delta", rows, compression="none", use_dictionary=False, column_encoding=ENCODINGS, **plain),
        write(folder / "v2", rows, data_page_version="2.0", use_dictionary=False, write_statistics=False, **plain),
        *(write(folder / name, rows, compression=name, **plain) for name in ("gzip", "brotli", "zstd", "lz4")),
    ]
    texts = [("csv", CSV.encode()), ("csv", CSV.encode("utf-16")), ("csv", gzip.compress(CSV.encode(), mtime=0))]
    return [*(("parquet", file.read_bytes()) for file in files), *texts, ("ndjson", NDJSON.encode())]


def damaged(sound, dice):
    content = bytearray(sound)
    for _ in range(dice.choice([1, 1, 1, 2, 8])):
        at, other, length = dice.randrange(len(content)), dice.randrange(len(sound)), dice.choice([1, 2, 4, 40])
        match dice.randrange(12):
            case 0:
                del content[at + 1 :]
            case 1:
                del content[at + 1 : at + 1 + length]
            case 2:
                content[at:at] = dice.randbytes(length)
            case 3 | 4:
                content[at : at + length] = sound[other : other + length]
            case 5 | 6 | 7:
                content[at : at + length] = bytes([dice.choice([0, 0x7F, 0xFF])]) * length
            case _:
                content[at] ^= 1 << dice.randrange(8)
    return content


def damaged_workbook(sound, dice):
    """Damage that a checksum does not show, as a faulty writer does it."""
    with zipfile.ZipFile(io.BytesIO(sound)) as original, zipfile.ZipFile(copy := io.BytesIO(), "w") as archive:
        chosen = dice.choice([name for name in original.namelist() if not name.startswith(("docProps", "xl/theme"))])
        for name in original.namelist():
            archive.writestr(name, damaged(original.read(name), dice) if name == chosen else original.read(name))
    return copy.getvalue()


class Trials:
    def __init__(self, db):
        self.db, self.outcomes, self.surprises = db, Counter(), []
        db.execute("SET statement_timeout = '20s'")

    def run(self, source, file_format, expected, names):
        for call in MEASURE, READ:
            try:
                self.db.execute(call, source, file_format)
                self.outcomes["result"] += 1
            except psycopg.DatabaseError as error:
                self.outcomes["error"] += 1
                allowed = ABOUT_THE_FILE if (call, file_format) == (MEASURE, "parquet") else expected
                if error.sqlstate not in allowed or not any(str(name) in wording(error.diag) for name in names):
                    self.surprises.append((self.outcomes.total(), call, error.sqlstate, str(error)))

    def assert_sound(self, least_share):
        assert self.surprises == []
        assert min(self.outcomes["result"], self.outcomes["error"]) > least_share * self.outcomes.total(), self.outcomes


def test_two_thousand_damaged_copies(db, folder):
    sound, dice, file, trials = sound_files(folder), random.Random(9), folder / "copy", Trials(db)
    for number in range(COPIES):
        file_format, content = sound[number % len(sound)]
        file.write_bytes(damaged(content, dice))
        # A file that was written just now would be waited for.
        os.utime(file, (number, number))
        trials.run(file, file_format, ABOUT_THE_FILE | ABOUT_A_VALUE, [file])
    trials.assert_sound(1 / 8)


def sound_copies(folder, file_format):
    rows = pa.concat_tables([damageable.ROWS] * 20).combine_chunks()
    if file_format == "json":
        return [json.dumps(rows.to_pylist()[:8], default=str, indent=indent).encode() for indent in (None, 1)]
    if file_format == "xlsx":
        with xlsxwriter.Workbook(folder / "f.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
            sheet = book.add_worksheet()
            for number, column in enumerate(["id", "name", "day"]):
                sheet.write_column(0, number, [column, *rows[column].to_pylist()])
        return [(folder / "f.xlsx").read_bytes()]
    variants = {
        "avro": [{"codec": codec, "sync_marker": bytes(range(16))} for codec in ("null", "null", "deflate", "bzip2")],
        "orc": [{}, {"dictionary_key_size_threshold": 1}, {"compression": "zlib"}, {"compression": "snappy"}],
    }
    return [write_table(folder / f"f.{file_format}", rows, **options).read_bytes() for options in variants[file_format]]


@pytest.mark.parametrize("file_format", ["avro", "orc", "json", "xlsx"])
def test_damaged_copies_of_other_formats(db, folder, file_format):
    sound, dice, file, trials = sound_copies(folder, file_format), random.Random(9), folder / "copy", Trials(db)
    for number in range(COPIES_OF_EACH):
        damage = damaged_workbook if file_format == "xlsx" and number % 4 else damaged
        file.write_bytes(damage(sound[number % len(sound)], dice))
        os.utime(file, (number, number))
        trials.run(file, file_format, ABOUT_THE_FILE | ABOUT_A_VALUE, [file])
    trials.assert_sound(1 / 40)


@pytest.mark.parametrize("table_format", ["delta", "iceberg"])
def test_damaged_logs_and_deletes(db, folder, table_format):
    """Damage that leaves a log readable shows where another file does not fit it, so the error may name that one."""
    getattr(damageable, table_format)(root := folder / "t")
    assert db.value("SELECT max(row_count) FROM profile_source(%s)", root) == {"delta": 4, "iceberg": 2}[table_format]
    all_files, dice, trials = sorted(root.rglob("*.*")), random.Random(9), Trials(db)
    files = [file for file in all_files if "day=" not in file.parent.name]
    for number in range(COPIES_OF_EACH):
        sound = (file := files[number % len(files)]).read_bytes()
        file.write_bytes(damaged(sound, dice))
        trials.run(root, table_format, ABOUT_THE_FILE | ABOUT_A_VALUE | ABOUT_A_PATH, all_files)
        file.write_bytes(sound)
    trials.assert_sound(1 / 8)
