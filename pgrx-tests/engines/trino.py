"""Trino, in an Iceberg schema of its own. Its Hive connector cannot read every type, so rows arrive as literals."""

from base64 import b64decode
from collections.abc import Callable, Mapping
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy
import pyarrow.parquet as pq

from engines.base import Engine
from engines.trino_server import server
from engines.values import Row, as_text, from_python, rows_of

# A type signature of the client protocol.
Kind = dict[str, Any]

PARSERS: dict[str, Callable[[Any], Any]] = {
    "real": lambda value: float(numpy.float32(value)),
    "double": float,
    "decimal": Decimal,
    "varbinary": b64decode,
    "uuid": UUID,
    "date": date.fromisoformat,
    "time": lambda text: from_python(datetime.fromisoformat(f"1970-01-01 {text}").time()),
    "timestamp": lambda text: from_python(datetime.fromisoformat(text)),
    "timestamp with time zone": lambda text: from_python(datetime.fromisoformat(text.removesuffix(" UTC"))),
}
NOT_FINITE = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}


class Trino(Engine):
    dialect = "trino"

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self.session = {"Catalog": "iceberg", "Schema": "target"}
        self.execute("CREATE SCHEMA target")

    def kept_name(self, name: str) -> str:
        return name.lower()

    def query(self, statement: str) -> tuple[list[Any], list[list[Any]]]:
        return server().query(statement, self.session)

    def execute(self, statement: str) -> None:
        self.query(statement)

    def load_file(self, table: str, file: Path, columns: Mapping[str, str], constants: Mapping[str, str]) -> None:
        declared = {column["name"]: column for column in self.query(f"TABLE {self.quote(table)} LIMIT 0")[0]}
        targets = [declared[name.lower()] for name in [*columns.values(), *constants]]
        rows = []
        for row in rows_of(pq.ParquetFile(file).read()):
            pairs = zip([*(row[name] for name in columns), *constants.values()], targets, strict=True)
            rows.append(", ".join(self.spell(value, target["typeSignature"]) for value, target in pairs))
        names = ", ".join(self.quote(target["name"]) for target in targets)
        self.execute(f"INSERT INTO {self.quote(table)} ({names}) VALUES " + ", ".join(f"ROW({row})" for row in rows))

    def spell(self, value: Any, kind: Kind) -> str:
        name, inner = kind["rawType"], [argument["value"] for argument in kind["arguments"]]
        if value is None:
            return "NULL"
        if name == "array":
            return f"ARRAY[{', '.join(self.spell(element, inner[0]) for element in value)}]"
        if name == "map":
            keys = ", ".join(self.spell(key, inner[0]) for key in value)
            return f"MAP(ARRAY[{keys}], ARRAY[{', '.join(self.spell(item, inner[1]) for item in value.values())}])"
        if name == "row":
            names = [field["fieldName"]["name"] for field in inner]
            # Fields that were given other names keep their places.
            items = map(value.get, names) if set(value) <= set(names) else value.values()
            fields = (self.spell(item, field["typeSignature"]) for item, field in zip(items, inner, strict=True))
            return f"ROW({', '.join(fields)})"
        if name == "varbinary":
            return f"X'{value.hex()}'"
        text = NOT_FINITE.get(str(value), str(value)) if isinstance(value, float) else as_text(value)
        if name == "timestamp with time zone":
            return f"TIMESTAMP '{text} UTC'"
        return f"{name} {self.literal(text)}"

    def read(self, table: str) -> list[Row]:
        columns, rows = self.query(f"TABLE {self.quote(table)}")
        return [
            {column["name"]: parse(value, column["typeSignature"]) for column, value in zip(columns, row, strict=True)}
            for row in rows
        ]

    def comments(self, table: str) -> dict[str, str]:
        return {name: comment for name, _, _, comment in self.query(f"DESCRIBE {self.quote(table)}")[1]}

    def close(self) -> None:
        self.execute("DROP SCHEMA target CASCADE")


def parse(value: Any, kind: Kind) -> Any:
    name, inner = kind["rawType"], [argument["value"] for argument in kind["arguments"]]
    if value is None:
        return None
    if name == "array":
        return [parse(element, inner[0]) for element in value]
    if name == "map":
        return {parse(key, inner[0]): parse(item, inner[1]) for key, item in value.items()}
    if name == "row":
        pairs = zip(inner, value, strict=True)
        return {field["fieldName"]["name"]: parse(item, field["typeSignature"]) for field, item in pairs}
    return PARSERS[name](value) if name in PARSERS else value
