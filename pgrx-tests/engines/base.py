"""What every engine offers. Names are passed unquoted, exactly as the engine keeps them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from engines.values import Row, as_text, from_arrow


class Engine(ABC):
    dialect: ClassVar[str]
    stores_nan: ClassVar[bool] = True

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch

    @abstractmethod
    def execute(self, statement: str) -> None: ...

    @abstractmethod
    def load_file(self, table: str, file: Path, columns: Mapping[str, str], constants: Mapping[str, str]) -> None:
        """`columns` maps the file's columns to the table's; `constants` gives other table columns a value."""

    @abstractmethod
    def read(self, table: str) -> list[Row]:
        """Every row, in no particular order, in the forms of `engines.values`."""

    @abstractmethod
    def comments(self, table: str) -> dict[str, str]:
        """Every column in order, with its comment or an empty string."""

    @abstractmethod
    def close(self) -> None:
        """Drops what the test created."""

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def literal(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def kept_name(self, name: str) -> str:
        """How the engine reports a column that was created under `name`."""
        return name

    def columns(self, table: str) -> list[str]:
        return list(self.comments(table))

    def load(self, table: str, folder: Path, target_names: Mapping[str, str]) -> None:
        """Loads each Parquet file below `folder` by name, ignoring case, with the values of its `key=value` folders."""
        targets = {name.lower(): target for name, target in target_names.items()}
        for file in sorted(folder.rglob("[!_.]*.parquet")):
            partitions = (part.split("=", 1) for part in file.parent.relative_to(folder).parts if "=" in part)
            columns = {name: targets[name.lower()] for name in pq.read_schema(file).names}
            self.load_file(table, file, columns, {targets[key.lower()]: value for key, value in partitions})

    def insert(self, table: str, rows: pa.Table) -> None:
        """Inserts rows whose columns bear the table's names, however odd those are."""
        columns = {f"c{position}": name for position, name in enumerate(rows.column_names)}
        self.load_file(table, self.stage(rows.rename_columns(list(columns))), columns, {})

    def stage(self, rows: pa.Table) -> Path:
        file = self.scratch / f"{uuid4().hex}.parquet"
        pq.write_table(rows, file)
        return file

    def stage_as_text(self, file: Path, names: list[str]) -> Path:
        """A copy of `file` with the named columns as text, for types that the engine cannot read exactly."""
        if not names:
            return file
        rows = pq.ParquetFile(file).read()
        for name in names:
            texts = [as_text(from_arrow(value)) if value.is_valid else None for value in rows[name]]
            rows = rows.set_column(rows.column_names.index(name), name, pa.array(texts, pa.string()))
        return self.stage(rows)

    def insert_select(self, table: str, expressions: Mapping[str, str], source: str) -> str:
        targets = ", ".join(map(self.quote, expressions))
        return f"INSERT INTO {self.quote(table)} ({targets}) SELECT {', '.join(expressions.values())} FROM {source}"

    def expressions(self, columns: Mapping[str, str], constants: Mapping[str, str]) -> dict[str, str]:
        from_file = {target: self.quote(source) for source, target in columns.items()}
        return from_file | {target: self.literal(value) for target, value in constants.items()}
