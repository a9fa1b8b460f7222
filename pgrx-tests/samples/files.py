"""Small files from pyarrow."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq


def write(file: Path, columns: pa.Table | Mapping[str, Any], **writer_options: Any) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(columns if isinstance(columns, pa.Table) else pa.table(columns), file, **writer_options)
    return file


def write_each(folder: Path, *arrays: Any) -> Path:
    """Writes `a.parquet`, `b.parquet` and so on, each with one of `arrays` as its column `v`."""
    for position, array in enumerate(arrays):
        write(folder / f"{chr(ord('a') + position)}.parquet", {"v": array})
    return folder


def replace_once(file: Path, old: bytes, new: bytes) -> Path:
    content = file.read_bytes()
    assert content.count(old) == 1 and len(old) == len(new)
    file.write_bytes(content.replace(old, new))
    return file
