"""Compressed CSV and NDJSON: whole, joined and damaged."""

import bz2
import gzip
import lzma
import struct
import zlib

import pyarrow as pa
import pytest

from engines import spark
from scanning import scan
from text_files import TextFiles

ROWS = 40_000
TEXT = b"".join(b"%d,name %d\n" % (n, n * n) for n in range(ROWS))


def hadoop(codec, data, block=200_000, part=200_000):
    stored = b""
    for start in range(0, len(data), block):
        whole = data[start : start + block]
        stored += struct.pack(">I", len(whole))
        for at in range(0, len(whole), part):
            packed = pa.compress(whole[at : at + part], codec, asbytes=True)
            stored += struct.pack(">I", len(packed)) + packed
    return stored


def snappy_frames(data):
    def checksum(chunk):
        crc = 0xFFFFFFFF
        for byte in chunk:
            crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8)
        crc ^= 0xFFFFFFFF
        return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF

    table = list(range(256))
    for _ in range(8):
        table = [entry >> 1 ^ (0x82F63B78 if entry & 1 else 0) for entry in table]
    stored = b"\xff\x06\x00\x00sNaPpY"
    for start in range(0, len(data), 65536):
        chunk = data[start : start + 65536]
        body = struct.pack("<I", checksum(chunk)) + pa.compress(chunk, "snappy", asbytes=True)
        stored += struct.pack("<I", len(body) << 8) + body
    return stored


CODECS = {
    "gzip": ("gzip", gzip.compress),
    "zstd": ("zstd", lambda data: pa.compress(data, "zstd", asbytes=True)),
    "zlib": ("deflate", zlib.compress),
    "fast zlib": ("deflate", lambda data: zlib.compress(data, 1)),
    "bzip2": ("bzip2", bz2.compress),
    "lz4 frames": ("lz4", lambda data: pa.compress(data, "lz4", asbytes=True)),
    "lz4 blocks": ("lz4", lambda data: hadoop("lz4_raw", data)),
    "lz4 parts": ("lz4", lambda data: hadoop("lz4_raw", data, part=70_000)),
    "snappy frames": ("snappy", snappy_frames),
    "snappy blocks": ("snappy", lambda data: hadoop("snappy", data)),
}


@pytest.fixture
def csv(db, folder):
    return TextFiles(db, folder, "csv")


@pytest.mark.parametrize("codec", CODECS)
def test_joined_streams_are_read_to_the_end(db, folder, codec):
    _, compress = CODECS[codec]
    (folder / "data").write_bytes(compress(TEXT[:300_001]) + compress(b"") + compress(TEXT[300_001:]))
    assert scan(db, folder / "data", "csv", "a int, b text") == [(n, f"name {n * n}") for n in range(ROWS)]


@pytest.mark.parametrize("codec", CODECS)
def test_damage_names_the_compression(csv, codec):
    name, compress = CODECS[codec]
    stored = compress(TEXT)
    for damaged in (stored[:-1], stored[:-4], stored[: len(stored) // 2], stored[:30], stored + b"\x7fmore text\n"):
        assert f'could not decompress file "data" as {name}' in csv.refusal(damaged), len(damaged)


def test_other_compressions_are_named(csv):
    for file, stored, name in (
        ("a.csv.xz", lzma.compress(TEXT[:999]), "xz"),
        ("a.csv.lzma", lzma.compress(TEXT[:999], lzma.FORMAT_ALONE), "LZMA"),
        ("a.csv.br", pa.compress(TEXT[:999], "brotli", asbytes=True), "Brotli"),
        ("a.csv.snappy", pa.compress(TEXT[:999], "snappy", asbytes=True), "Snappy"),
        ("a.csv.deflate", zlib.compress(TEXT[:999])[2:-4], "deflate"),
    ):
        assert f'file "{file}" is compressed with {name}' in csv.refusal({file: stored})


def test_text_that_only_looks_compressed(csv):
    assert csv.types("x^2,y\n1,2\n") == {"x^2": "int32", "y": "int32"}
    assert csv.types({"a.csv.snappy": "x,y\n1,2\n"}) == {"x": "int32", "y": "int32"}


@pytest.mark.foreign_engine
@pytest.mark.parametrize("codec", ["deflate", "bzip2", "lz4", "snappy"])
def test_files_that_spark_writes(db, folder, codec):
    # One row is longer than Hadoop's buffer, and the first file of an empty result has no rows.
    rows = spark.session().sql(f"SELECT id, repeat('é', if(id = 7, 400000, id % 9 + 1)) t FROM range(0, {ROWS}, 1, 2)")
    expected = [(n, "é" * (400_000 if n == 7 else n % 9 + 1)) for n in range(ROWS)]
    for format, written in (("csv", "csv"), ("ndjson", "json")):
        for part in (rows, rows.where("id < 0")):
            part.write.save(str(folder / format), written, "append", compression=codec, header=True)
        assert scan(db, folder / format, format, "id int, t text") == expected
        counts = db.column("SELECT row_count FROM profile_source(%s, %s)", folder / format, format)
        assert counts == [ROWS, ROWS]
