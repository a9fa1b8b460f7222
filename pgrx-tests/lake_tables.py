"""Calls on lake tables, and the parts of their logs that deltalake and pyiceberg cannot write."""

import json
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.table import Table
from pyiceberg.typedef import Record

from calls import Columns
from harness.database import Database
from samples.files import write

_VECTOR_MAGIC = 1681511377


def measure(db: Database, source: Path | str, format: str = "auto", **options: object) -> Columns:
    rows = db.rows("SELECT * FROM profile_source(%s, %s, %s)", source, format, options)
    return {row["column_name"]: row for row in rows}


def commits(table: Path) -> list[Path]:
    return sorted((table / "_delta_log").glob("*[0-9].json"))


def actions(table: Path, kind: str) -> list[dict[str, Any]]:
    lines = [json.loads(line) for commit in commits(table) for line in commit.read_text().splitlines()]
    return [line[kind] for line in lines if kind in line]


def commit(table: Path, *lines: dict[str, Any], version: int | None = None) -> None:
    (table / "_delta_log").mkdir(parents=True, exist_ok=True)
    if version is None:
        version = max((int(file.stem) for file in commits(table)), default=-1) + 1
    (table / f"_delta_log/{version:020}.json").write_text("".join(json.dumps(line) + "\n" for line in lines))


def protocol(*features: str) -> dict[str, Any]:
    listed = {"readerFeatures": features, "writerFeatures": features}
    return {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7} | listed}


def field(name: str, type: object, id: int) -> dict[str, Any]:
    """A column under column mapping, which files call `c` and its id."""
    mapping = {"delta.columnMapping.id": id, "delta.columnMapping.physicalName": f"c{id}"}
    return {"name": name, "type": type, "nullable": True, "metadata": mapping}


def mapped_schema(*fields: dict[str, Any]) -> dict[str, Any]:
    schema, mode = json.dumps({"type": "struct", "fields": fields}), {"delta.columnMapping.mode": "name"}
    return {"metaData": {"id": "t", "schemaString": schema, "partitionColumns": [], "configuration": mode}}


def add(file: Path, path: str | None = None) -> dict[str, Any]:
    return {"add": {"path": path or file.name, "partitionValues": {}, "size": file.stat().st_size, "dataChange": True}}


def vector(positions: Iterable[int]) -> bytes:
    """A deletion vector of up to 4,096 positions below 65,536, with its length and checksum."""
    rows = sorted(positions)
    bitmap = struct.pack(f"<IIHHI{len(rows)}H", 12346, 1, 0, len(rows) - 1, 16, *rows)
    data = struct.pack("<IQI", _VECTOR_MAGIC, 1, 0) + bitmap
    return struct.pack(">I", len(data)) + data + struct.pack(">I", zlib.crc32(data))


def delete_by_vector(table: Path, added: dict[str, Any], positions: list[int]) -> Path:
    """Commits a vector for the file of an `add` action, and gives the vector's own file."""
    file, framed = table / f"vector{len(commits(table))}.bin", vector(positions)
    file.write_bytes(b"\x01" + framed)
    place = {"storageType": "p", "pathOrInlineDv": file.as_uri(), "offset": 1, "sizeInBytes": len(framed) - 8}
    changed = added | {"deletionVector": place | {"cardinality": len(positions)}}
    commit(table, protocol("deletionVectors", "columnMapping", "timestampNtz"), {"remove": added}, {"add": changed})
    return file


def with_ids(rows: pa.Table, *ids: int) -> pa.Table:
    fields = [column.with_metadata({"PARQUET:field_id": str(id)}) for column, id in zip(rows.schema, ids, strict=True)]
    return rows.cast(pa.schema(fields))


def commit_file(table: Table, file: Path, rows: int, *partition: object, **described: Any) -> None:
    """Adds a data file or a delete file that was written by other means to an Iceberg table."""
    usual: dict[str, Any] = {"content": DataFileContent.DATA, "file_format": FileFormat(file.suffix[1:].upper())}
    entry = DataFile.from_args(
        file_path=file.as_uri(),
        partition=Record(*partition),
        record_count=rows,
        file_size_in_bytes=file.stat().st_size,
        **usual | described,
    )
    entry.spec_id = table.spec().spec_id
    with table.transaction() as transaction, transaction.update_snapshot().fast_append() as update:
        update.append_data_file(entry)


def _new_file(table: Table) -> Path:
    return Path(table.location().removeprefix("file://"), f"data/deletes{len(table.snapshots())}.parquet")


def delete_keys(table: Table, keys: pa.Table, *partition: object) -> None:
    ids = [table.schema().find_field(name).field_id for name in keys.column_names]
    file = write(_new_file(table), with_ids(keys, *ids))
    commit_file(table, file, len(keys), *partition, content=DataFileContent.EQUALITY_DELETES, equality_ids=ids)


def delete_positions(table: Table, data_file: str, positions: list[int], *partition: object) -> None:
    rows = pa.table({"file_path": [data_file] * len(positions), "pos": positions})
    file = write(_new_file(table), with_ids(rows, 2147483546, 2147483545))
    commit_file(table, file, len(rows), *partition, content=DataFileContent.POSITION_DELETES)
