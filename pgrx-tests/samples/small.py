"""One small Parquet file from columns given as keywords."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def write(folder: Path, file: str = "data.parquet", /, required: str = "", **columns: object) -> Path:
    """Writes or replaces the file, and returns the folder. `required` names the columns declared NOT NULL."""
    table = pa.table(columns)
    schema = pa.schema([field.with_nullable(field.name not in required.split()) for field in table.schema])
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table.cast(schema), folder / file)
    return folder
