"""A call of each function that can run for long, with input that makes it."""

import gzip
import json
from pathlib import Path

import pyarrow as pa
import xlsxwriter
from deltalake import convert_to_deltalake

import lake_tables
from avro_orc import write_table
from harness.database import Database
from samples.files import write

LINKS = 5000
_ROWS, _TEXT = 50_000, "x" * 1000
_CONVERSIONS = json.dumps([{"change": "convert", "column": "v", "type": "text"}] * 2000)
_ENDLESS_QUERY = "SELECT generate_series(1, 10000000000) AS v"

# {root} is the folder that `prepare` has filled.
CALLS = {
    "profile_parquet": "profile_parquet('{root}/parquet')",
    "profile_source, CSV": "profile_source('{root}/csv', 'csv')",
    "profile_source, NDJSON": "profile_source('{root}/ndjson', 'ndjson')",
    "profile_source, JSON": "profile_source('{root}/ndjson', 'json')",
    "profile_source, Avro": "profile_source('{root}/avro', 'avro')",
    "profile_source, ORC": "profile_source('{root}/orc', 'orc')",
    "profile_source, xlsx": "profile_source('{root}/xlsx', 'xlsx')",
    "profile_source, Delta": "profile_source('{root}/delta', 'delta')",
    "profile_source, a query": f"profile_source('{_ENDLESS_QUERY}', 'query')",
    "profile_source, a view": "profile_source('endless', 'table')",
    "save_profile": "save_profile('new', '{root}/parquet')",
    "refresh_profile": "refresh_profile(find_profile('small'))",
    "diff_source": "diff_source(find_profile('small'), '{root}/parquet')",
    "diff_files": "diff_files('{root}/parquet')",
    "scan_source": "scan_source('{root}/parquet') AS t (v text)",
    "scan_source_as, CSV": "scan_source_as(NULL::texts, '{root}/csv', 'csv')",
    "scan_source_as, NDJSON": "scan_source_as(NULL::texts, '{root}/ndjson', 'ndjson')",
    "load_profile": "load_profile(find_profile('small'), 'loaded')",
    "sync_profile": "sync_profile(find_profile('small'), 'loaded')",
    "discover_sources": "discover_sources('{root}/tree')",
    "validate_changes": "validate_changes('texts', (SELECT list FROM conversions))",
    "apply_changes": "apply_changes('texts', (SELECT list FROM conversions))",
    "render_report": "render_report(find_profile('wide'))",
}


def prepare(db: Database, root: Path, wide_columns: int) -> None:
    """Minutes of decompression in little space: many links to one small file of each format."""
    rows = {"v": [_TEXT] * _ROWS}
    first = write(root / "parquet/0.parquet", rows, use_dictionary=False, compression="brotli", compression_level=1)
    db.execute("SELECT save_profile('small', %s)", first.parent)
    _multiply(first)
    for name, head, line in ("csv", "v\n", f"{_TEXT}\n"), ("ndjson", "", f'{{"v": "{_TEXT}"}}\n'):
        (root / name).mkdir()
        (root / name / "0").write_bytes(gzip.compress((head + line * _ROWS).encode(), 1))
        _multiply(root / name / "0")
    _write_other_formats(root, first)
    # Discovery reads a header in each folder.
    for number in range(LINKS):
        (folder := root / f"tree/set {number}").mkdir(parents=True)
        for name, format in ("a.csv.gz", "csv"), ("b.json.gz", "ndjson"):
            (folder / name).hardlink_to(root / format / "0")
    db.execute(f"CREATE VIEW endless AS {_ENDLESS_QUERY}")
    db.execute("CREATE TABLE texts AS SELECT generate_series(1, 100000)::text AS v")
    db.execute("CREATE TABLE conversions AS SELECT %s::jsonb AS list", _CONVERSIONS)
    for length in 10, 2000:
        columns = ",".join(f"c{number} varchar({length + number % 90})" for number in range(wide_columns))
        db.execute("SELECT save_profile('wide', %s, 'columns')", columns)


def _write_other_formats(root: Path, parquet: Path) -> None:
    rows = pa.table({"v": [_TEXT] * (_ROWS // 2)})
    _multiply(write_table(root / "avro/0.avro", rows, codec="deflate"))
    _multiply(write_table(root / "orc/0.orc", rows, compression="zlib"))
    (root / "xlsx").mkdir()
    with xlsxwriter.Workbook(root / "xlsx/0.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["v", *range(_ROWS // 2)])
    _multiply(root / "xlsx/0.xlsx")
    (root / "delta").mkdir()
    (root / "delta/0.parquet").hardlink_to(parquet)
    convert_to_deltalake(root / "delta")
    _multiply(root / "delta/0.parquet")
    lake_tables.commit(root / "delta", *map(lake_tables.add, root.glob("delta/*.parquet")))


def _multiply(file: Path) -> None:
    for number in range(1, LINKS):
        file.with_stem(str(number)).hardlink_to(file)
