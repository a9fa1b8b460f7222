"""Spreadsheets, Avro, ORC, JSON and lake logs past a limit are refused with little memory and in little time."""

import gzip
import json
import sys
import zipfile
import zlib
from pathlib import Path

import fastavro
import pyarrow as pa
import pytest
import xlsxwriter

import lake_tables as log
from avro_orc import forge_avro, forge_orc, orc_field, orc_kind, record, varint, write_avro
from calls import wording
from harness.cluster import Cluster
from samples.forged import write_sparse
from samples.lakes import iceberg_table
from samples.small import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

DAMAGED, LIMIT = "22P04", "54000"
ORC_INT, ORC_LIST = 3, 10
MEGABYTE = 1 << 20


@pytest.fixture(scope="module")
def cluster():
    settings = {"statement_timeout": "10s", "schema_profile.max_threads": 2, "schema_profile.memory_limit": "128MB"}
    with Cluster(settings, memory_cap=500 * MEGABYTE) as capped:
        yield capped


def assert_refused(db, source, file_format, sqlstate, words):
    """`words` tell the stated limit from a worker that ran out of memory, which has the same SQLSTATE."""
    for call in "profile_source(%s, %s)", "scan_source(%s, %s) AS t (v text)":
        told = wording(error := db.fails(f"SELECT * FROM {call}", source, file_format))
        assert (error.sqlstate, str(source) in told, words in told) == (sqlstate, True, True), told
        assert error.message_hint


def workbook(file, part, start, filler, times):
    with xlsxwriter.Workbook(sound := file.with_name("sound.xlsx")) as book:
        book.add_worksheet().write_column(0, 0, ["v", "text"])
    with zipfile.ZipFile(sound) as original, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in original.namelist():
            with archive.open(name, "w") as out:
                out.writelines([start, *[filler] * times] if name.endswith(part) else [original.read(name)])
    return file


SHEET_START = b"<worksheet><sheetData><row>"
WORKBOOKS = {
    "tags without end": ("sheet1.xml", SHEET_START, b"<c/>" * (MEGABYTE // 4), 200, "200 times"),
    "a cell without end": ("sheet1.xml", SHEET_START + b"<c><v>", b"1" * MEGABYTE, 60, "a cell"),
    "a row without end": ("sheet1.xml", SHEET_START, b"<c><v>1</v></c>" * 10_000, 100, "columns"),
    "rows without end": ("sheet1.xml", SHEET_START, b"<c><v>1</v></c></row><row>" * 10_000, 110, "rows"),
    "texts without end": ("sharedStrings.xml", b"<sst>", b"<si/>" * 100_000, 150, "memory_limit"),
    "styles without end": ("styles.xml", b"<styleSheet><cellXfs>", b"<xf/>" * 100_000, 20, "memory_limit"),
}


@pytest.mark.parametrize("case", WORKBOOKS)
def test_a_workbook(db, folder, case):
    *content, words = WORKBOOKS[case]
    assert_refused(db, workbook(folder / "f.xlsx", *content), "xlsx", LIMIT, words)


def test_a_part_that_understates_its_size(db, folder):
    file = workbook(folder / "f.xlsx", *WORKBOOKS["tags without end"][:-1])
    size = len(SHEET_START) + 200 * MEGABYTE
    file.write_bytes(file.read_bytes().replace(size.to_bytes(4, "little"), (1000).to_bytes(4, "little")))
    assert_refused(db, file, "xlsx", DAMAGED, "could not read")


def deflated_zeros(megabytes):
    deflater = zlib.compressobj(wbits=-15)
    return (deflater.compress(bytes(MEGABYTE)) + deflater.flush(zlib.Z_FULL_FLUSH)) * megabytes


AVRO = {
    "a block of 4 GB": (lambda: ("int", 1, deflated_zeros(4000), "deflate"), "memory_limit"),
    "a header of 20 MB": (lambda: (record(a="int") | {"doc": "x" * 20 * MEGABYTE}, 1, b"\0"), "its header"),
    "150,000 fields": (lambda: (record(**{f"c{n}": "int" for n in range(150_000)}), 0, b""), "types in its schema"),
    "a trillion nulls": (lambda: ({"type": "array", "items": "null"}, 1, varint(2**41) + b"\0"), ""),
}


@pytest.mark.parametrize("case", AVRO)
def test_an_avro_file(db, folder, case):
    content, words = AVRO[case]
    assert_refused(db, forge_avro(folder / "f.avro", *content()), "avro", LIMIT if words else DAMAGED, words)


def zlib_chunks(megabytes):
    chunk = zlib.compress(bytes(MEGABYTE // 4), wbits=-15)
    return ((len(chunk) << 1).to_bytes(3, "little") + chunk) * 4 * megabytes


ORC = {
    "a footer of 4 GB": (lambda: (zlib_chunks(4000), orc_field(2, 1)), "bytes in a footer"),
    "150,000 types": (lambda: (orc_kind(ORC_INT) * 150_000, b""), "types in its schema"),
    "50,000 levels": (lambda: (b"".join(orc_kind(ORC_LIST, n + 1) for n in range(50_000)), b""), "levels of nesting"),
}


@pytest.mark.parametrize("case", ORC)
def test_an_orc_file(db, folder, case):
    content, words = ORC[case]
    assert_refused(db, forge_orc(folder / "f.orc", *content()), "orc", LIMIT, words)


@pytest.mark.parametrize(("start", "filler"), [(b'[{"v": "', b"x"), (b'[{"v": [', b"1,\n"), (b'{"data": [', b"{},")])
def test_a_json_row_without_an_end(db, folder, start, filler):
    (folder / "f.gz").write_bytes(gzip.compress(start) + gzip.compress(filler * (1 << 22)) * 1000)
    assert_refused(db, folder / "f.gz", "json", LIMIT, "is longer than")


def test_deep_json(db, folder):
    (folder / "f").write_text(f'[{{"v": {"[" * 500_000}{"]" * 500_000}}}]')
    assert_refused(db, folder / "f", "json", LIMIT, "nest")


@pytest.fixture
def delta(folder):
    file = next(write(folder, "0.parquet", c1=[1]).glob("*.parquet"))
    schema = log.mapped_schema(log.field("v", "long", 1))
    log.commit(folder, log.protocol("columnMapping", "deletionVectors"), schema, log.add(file))
    return folder


def test_a_commit_of_10_gb(db, delta):
    write_sparse(delta / f"_delta_log/{1:020}.json", 10 << 30, b"{", b"}")
    assert_refused(db, delta, "delta", LIMIT, "memory_limit")


def test_a_deletion_vector_of_4_gb(db, delta):
    write_sparse(delta / "v.bin", 5 << 30, b"\1", b"\0")
    vector = {"storageType": "p", "pathOrInlineDv": "v.bin", "sizeInBytes": 2**32 - 1, "cardinality": 1}
    (added,) = log.actions(delta, "add")
    log.commit(delta, {"remove": added}, {"add": added | {"deletionVector": vector}})
    assert_refused(db, delta, "delta", LIMIT, "memory_limit")


def test_a_log_that_claims_a_trillion_commits(db, delta):
    log.commit(delta, {"commitInfo": {}}, version=10**12)
    assert_refused(db, delta, "delta", "58P01", f"{1:020}.json")


def test_a_deep_delta_schema(db, delta):
    schema = log.mapped_schema(log.field("v", "DEEP", 1))
    deep = '{"type": "array", "elementType": ' * 100_000 + '"long"' + "}" * 100_000
    schema["metaData"]["schemaString"] = schema["metaData"]["schemaString"].replace('"DEEP"', deep)
    log.commit(delta, schema)
    assert_refused(db, delta, "delta", LIMIT, "levels of nesting")


def test_a_wide_delta_schema(db, delta):
    log.commit(delta, log.mapped_schema(*(log.field(f"v{n}", "long", n) for n in range(100_001))))
    db.execute("SET schema_profile.memory_limit = '1GB'")
    assert_refused(db, delta, "delta", LIMIT, "100000 columns")


@pytest.fixture
def iceberg(folder):
    table = iceberg_table(folder / "t", pa.schema({"v": pa.int64()}))
    table.append(pa.table({"v": [1]}))
    return Path(table.metadata_location.removeprefix("file://"))


def test_metadata_that_unpacks_to_4_gb(db, iceberg):
    iceberg.write_bytes(gzip.compress(b" " * (4 * MEGABYTE)) * 1000)
    assert_refused(db, iceberg.parents[1], "iceberg", LIMIT, "memory_limit")


def test_a_deep_iceberg_schema(db, iceberg):
    deep = '{"type": "list", "element-id": 2, "element": ' * 100_000 + '"long"' + "}" * 100_000
    iceberg.write_text(iceberg.read_text().replace('"long"', deep))
    assert_refused(db, iceberg.parents[1], "iceberg", LIMIT, "levels of nesting")


def test_a_list_of_300_000_manifests(db, iceberg):
    listed = Path(json.loads(iceberg.read_text())["snapshots"][0]["manifest-list"].removeprefix("file://"))
    with listed.open("rb") as file:
        (manifest,) = fastavro.reader(file)
    schema = record(manifest_path="string", partition_spec_id="int")
    write_avro(listed, schema, [manifest] * 300_000, codec="deflate")
    assert_refused(db, iceberg.parents[1], "iceberg", LIMIT, "200000 manifests")
