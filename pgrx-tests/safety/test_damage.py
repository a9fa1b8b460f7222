"""Damaged copies of sound files give a result, or an error that names the file."""

import gzip
import random
from collections import Counter

import psycopg
import pyarrow as pa

from calls import wording
from samples.every_type import write_every_type
from samples.files import write
from samples.writers import duckdb_query

COPIES = 2000
CSV = "id;name;price;day;ok\n" + "".join(f'{n};"Zoë ""{n}""\nB";{n},50;{n + 1}.3.2025;true\n' for n in range(30))
NDJSON = '{"id": 1, "name": "Zo\\u00eb", "tags": ["a", null], "at": {"day": "2025-03-01", "n": [1.5e3]}}\n' * 10
NESTED = """SELECT range AS id, [{'a': range, 'b': ['x', NULL]}] AS name, MAP {'k': range::DECIMAL(20, 2)} AS m
              FROM range(50)"""
ENCODINGS = {"id": "DELTA_BINARY_PACKED", "name": "DELTA_BYTE_ARRAY", "note": "DELTA_LENGTH_BYTE_ARRAY"}
# Damage, limits and unsupported features.
ABOUT_THE_FILE = {"22P04", "54000", "0A000"}
# In text, and in rows that are read, damage can also make a value or name ambiguous or unfit for its column.
ABOUT_A_VALUE = {"22021", "22023", "22P02", "22003"}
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


def test_two_thousand_damaged_copies(db, folder):
    sound, dice, file = sound_files(folder), random.Random(9), folder / "copy"
    db.execute("SET statement_timeout = '20s'")
    outcomes, surprises = Counter(), []
    for number in range(COPIES):
        file_format, content = sound[number % len(sound)]
        file.write_bytes(damaged(content, dice))
        for call in MEASURE, READ:
            expected = ABOUT_THE_FILE if (call, file_format) == (MEASURE, "parquet") else ABOUT_THE_FILE | ABOUT_A_VALUE
            try:
                db.execute(call, file, file_format)
                outcomes["result"] += 1
            except psycopg.DatabaseError as error:
                outcomes["error"] += 1
                if error.sqlstate not in expected or str(file) not in wording(error.diag):
                    surprises.append((number, call, error.sqlstate, str(error)))
    assert surprises == []
    assert min(outcomes["result"], outcomes["error"]) > COPIES / 4
