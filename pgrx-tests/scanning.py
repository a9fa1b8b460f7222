"""Reading files into declared columns, in the shapes that tests compare."""

import csv
import json
from pathlib import Path
from typing import Any

from harness.database import Database
from samples.files import write

FORMATS = ["parquet", "csv", "ndjson"]


def write_as(format: str, folder: Path, name: str = "f", /, **columns: list[Any]) -> Path:
    file, rows = folder / f"{name}.{format}", list(zip(*columns.values(), strict=True))
    if format == "parquet":
        return write(file, columns)
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", encoding="utf-8", newline="") as out:
        if format == "csv":
            csv.writer(out).writerows([list(columns), *rows])
        else:
            out.writelines(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    return file


def query(columns: str) -> str:
    return f"SELECT * FROM scan_source(%s, %s, %s) AS t({columns})"


def scan(db: Database, source: Path, format: str, columns: str, **options: object) -> list[tuple[Any, ...]]:
    return db.execute(query(columns), source, format, options).fetchall()
