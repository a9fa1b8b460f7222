"""A stand-in for Redshift: DuckDB, with a COPY that is as strict as Redshift's is documented to be."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from engines.duckdb import DuckDB

BUCKET = "s3://bucket"
COPY = re.compile(rf"COPY (.+) FROM '{BUCKET}(.+)' IAM_ROLE default FORMAT AS PARQUET", re.DOTALL)


class Redshift(DuckDB):
    """`s3://bucket/x` stands for the local path `/x`."""

    dialect = "redshift"

    def execute(self, statement: str) -> None:
        copy = COPY.fullmatch(statement)
        if not copy:
            super().execute(statement)
            return
        table, prefix = copy[1], copy[2].replace("''", "'").replace("\\\\", "\\")
        below = Path(prefix.rpartition("/")[0]).rglob("[!_.]*")
        files = [file for file in below if file.is_file() and str(file).startswith(prefix)]
        if not files:
            raise FileNotFoundError(prefix)
        for file in files:
            self.copy(table, pq.ParquetFile(file).read())

    def copy(self, table: str, rows: pa.Table) -> None:
        """By position, and only into the very types of the file. The null type is stored as int32."""
        types = [pa.int32() if kind == pa.null() else kind for kind in rows.schema.types]
        declared = self.connection.sql(f"FROM {table} LIMIT 0").to_arrow_table().schema.types
        if types != declared:
            raise TypeError(f"incompatible Parquet schema: {types} for {declared}")
        numbered = rows.rename_columns([f"c{position}" for position in range(rows.num_columns)])
        self.connection.register("copied", numbered)
        super().execute(f"INSERT INTO {table} FROM copied")
