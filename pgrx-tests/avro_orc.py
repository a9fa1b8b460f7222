"""Writing Avro and ORC files, and reading them in the shapes that tests compare."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
from psycopg.errors import Diagnostic

from calls import Columns
from harness.database import Database

_PLAIN = {
    pa.bool_(): "boolean",
    pa.int32(): "int",
    pa.int64(): "long",
    pa.float32(): "float",
    pa.float64(): "double",
    pa.string(): "string",
    pa.binary(): "bytes",
}


def record(name: str = "row", /, **fields: object) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


def write_avro(file: Path, schema: Any, rows: Iterable[Any], **options: Any) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as out:
        fastavro.writer(out, schema, rows, **options)
    return file


def avro_type(kind: pa.DataType, name: str) -> Any:
    """The same type as Spark would write it, nullable at every depth."""
    own: Any
    if pa.types.is_struct(kind):
        own = record(name, **{field.name: avro_type(field.type, f"{name}_{field.name}") for field in kind})
    elif pa.types.is_map(kind):
        own = {"type": "map", "values": avro_type(kind.item_type, name)}
    elif pa.types.is_list(kind):
        own = {"type": "array", "items": avro_type(kind.value_type, name)}
    elif pa.types.is_decimal(kind):
        own = {"type": "bytes", "logicalType": "decimal", "precision": kind.precision, "scale": kind.scale}
    elif pa.types.is_date(kind):
        own = {"type": "int", "logicalType": "date"}
    elif pa.types.is_timestamp(kind):
        unit = {"ms": "millis", "us": "micros", "ns": "nanos"}[kind.unit]
        own = {"type": "long", "logicalType": f"{'' if kind.tz else 'local-'}timestamp-{unit}"}
    else:
        own = _PLAIN[kind]
    return ["null", own]


def write_table(file: Path, table: pa.Table, **options: Any) -> Path:
    """In the format of the file's extension."""
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.suffix == ".avro":
        schema = avro_type(pa.struct(table.schema), "row")[1]
        counted = [column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column for column in table]
        batches = pa.table(counted, names=table.column_names).to_batches(10_000)
        write_avro(file, schema, (row for it in batches for row in it.to_pylist(maps_as_pydicts="strict")), **options)
    elif file.suffix == ".orc":
        pyarrow.orc.write_table(table, file, **options)
    else:
        pq.write_table(table, file, **options)
    return file


def measure(db: Database, source: Path, **options: object) -> Columns:
    return {row["column_name"]: row for row in db.rows("SELECT * FROM profile_source(%s, 'auto', %s)", source, options)}


def saved_columns(db: Database, file: Path) -> Any:
    """With what `profile_source` does not show, such as the range of days."""
    return db.value("SELECT export_profile(save_profile(%s, %s, 'auto'))", file.suffix[1:], file)["columns"]


def texts(db: Database, source: Path, **options: object) -> list[tuple[Any, ...]]:
    """Every row, with each value as text."""
    columns = ", ".join(f'"{name}" text' for name in measure(db, source, **options))
    return db.execute(f"SELECT * FROM scan_source(%s, 'auto', %s) AS t({columns})", source, options).fetchall()


def refusal(db: Database, file: Path) -> Diagnostic:
    error = db.fails("SELECT * FROM profile_source(%s, %s)", file, file.suffix[1:])
    assert str(file) in (error.message_primary or "")
    return error


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def forge_avro(file: Path, schema: object, rows: int, block: bytes, codec: str = "null") -> Path:
    """A file of one block, which need not hold what it claims."""

    def sized(data: bytes) -> bytes:
        return varint(2 * len(data)) + data

    keys, marker = [b"avro.schema", json.dumps(schema).encode(), b"avro.codec", codec.encode()], bytes(range(16))
    header = b"Obj\1\4" + b"".join(map(sized, keys)) + b"\0" + marker
    file.write_bytes(header + varint(2 * rows) + sized(block) + marker)
    return file


def orc_field(number: int, value: int | bytes) -> bytes:
    """One field of a protobuf message."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def orc_kind(number: int, *parts: int) -> bytes:
    return orc_field(4, orc_field(1, number) + b"".join(orc_field(2, part) + orc_field(3, b"a") for part in parts))


def forge_orc(file: Path, footer: bytes, in_postscript: bytes) -> Path:
    postscript = orc_field(1, len(footer)) + in_postscript + orc_field(8000, b"ORC")
    file.write_bytes(b"ORC" + footer + postscript + bytes([len(postscript)]))
    return file
