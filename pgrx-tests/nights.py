"""Sources that change every night, each with the rows that a table synced from it should hold.

The expectations follow the manual, and use nothing of the product.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake
from pyiceberg.types import LongType, StringType

from samples.lakes import iceberg_table
from scanning import write_as
from syncing import dated

Row = dict[str, Any]
_KEYS = 40


@dataclass
class File:
    rows: list[Row]
    content: bytes
    time: int


class Files:
    """A folder of files, synced in one mode."""

    def __init__(self, root: Path, dice: Random, mode: str, format: str) -> None:
        self.root, self.dice, self.mode, self.format = root, dice, mode, format
        self.options: dict[str, object] = {"mode": mode, "changed_files": "skip", "file_column": "_source_file"}
        self.options |= {"key": ["id"]} if mode == "upsert" else {}
        self.present: dict[str, File] = {}
        self.removed: dict[str, File] = {}
        self.loaded: dict[str, File] = {}
        self.winners: dict[int, Row] = {}
        self.columns = ["id", "note", "amount", "day"]
        self.night = self.width = 0
        self._write("first", 0, least_rows=1)

    def expect(self) -> tuple[int, list[Row]]:
        """How many files tonight's sync loads, and the rows after it."""
        due = [name for name in self.present if name not in self.loaded]
        due += self.changed() if self.mode != "append" else []
        self.loaded |= {name: self.present[name] for name in due}
        if self.mode == "mirror":
            self.loaded = {name: self.loaded[name] for name in self.present}
        rows: dict[str, list[Row]] = {
            name: [row | {"_source_file": name} for row in file.rows] for name, file in self.loaded.items()
        }
        if self.mode != "upsert":
            return len(due), [row for own in rows.values() for row in own]
        by_time = sorted(self.present, key=lambda name: (self.loaded[name].time, name))
        latest = {row["id"]: row for name in by_time for row in rows[name]}
        self.winners |= {key: row for key, row in latest.items() if row["_source_file"] in due}
        return len(due), list(self.winners.values())

    def changed(self) -> list[str]:
        return [name for name, file in self.present.items() if self.loaded.get(name, file).content != file.content]

    def is_refused_without_skip(self) -> bool:
        return self.mode == "append" and bool(self.changed())

    def visible(self, row: Row) -> Row:
        return row

    def change(self) -> str:
        dice, self.night = self.dice, self.night + 1
        name = dice.choice(sorted(self.present))
        file, path, now = self.present[name], self.root / name, self.night * 100
        event = dice.choice(
            ["arrive"] * 3 + ["late", "touch", "copy", "rewrite", "remove", "remove", "return", "come", "go", "widen"]
        )
        if event in ("arrive", "late"):
            folder = dice.choice(["", "", "a/", "b c/"])
            self._write(f"{folder}{dice.getrandbits(32):x}", now if event == "arrive" else dice.randrange(0, now, 100))
        elif event in ("touch", "copy"):
            if event == "copy":
                path.unlink()
            self._put(name, File(file.rows, file.content, now))
        elif event == "rewrite":
            self._write(name.removesuffix(f".{self.format}"), now)
        elif event == "remove" and len(self.present) > 1:
            self.removed[name] = self.present.pop(name)
            path.unlink()
        elif event == "return" and self.removed:
            self._put(*self.removed.popitem())
        elif event == "come":
            self.columns.append(dice.choice([f"c{self.night}", "amount", "day", "note"]))
            self.columns = list(dict.fromkeys(self.columns))
        elif event == "go" and len(self.columns) > 2:
            self.columns.remove(dice.choice(self.columns[1:]))
        elif event == "widen":
            self.width += 1
        return event

    def _write(self, stem: str, time: int, least_rows: int = 0) -> None:
        rows = [{name: self._value(name) for name in self.columns} for _ in range(self.dice.randint(least_rows, 6))]
        columns: dict[str, Any] = {name: [row[name] for row in rows] for name in self.columns}
        if self.format == "parquet" and self.width == 0 and "amount" in columns:
            columns["amount"] = pa.array(columns["amount"], pa.int32())
        path = write_as(self.format, self.root, stem, **columns)
        self._put(str(path.relative_to(self.root)), File(rows, path.read_bytes(), time))

    def _put(self, name: str, file: File) -> None:
        (self.root / name).write_bytes(file.content)
        dated(self.root / name, 1_000_000 + file.time)
        self.present[name] = file

    def _value(self, column: str) -> object:
        number, width = self.dice.randrange(2, 1000), self.width
        if column == "id":
            return number % _KEYS
        if self.dice.random() < 0.2:
            return None
        if column == "amount":
            return [number, number << 33, Decimal(number).scaleb(-min(width, 9))][min(width, 2)]
        if column == "day":
            return (date(2024, 1, 1) if width < 2 else datetime(2024, 1, 1, 12, 30)) + timedelta(days=number)
        return f'é, "{number}"' + "x" * (20 * width) if column == "note" else number


class Lake:
    """A Delta or Iceberg table, whose mirror holds the rows that were appended and not deleted."""

    def __init__(self, root: Path, dice: Random, format: str) -> None:
        self.root, self.dice, self.night = root, dice, 0
        self.options: dict[str, object] = {}
        self.schema = pa.schema({"id": pa.int32(), "note": pa.string()})
        self.rows: list[Row] = []
        self.iceberg = iceberg_table(root, self.schema) if format == "iceberg" else None
        self._append()

    def expect(self) -> tuple[None, list[Row]]:
        return None, list(self.rows)

    def is_refused_without_skip(self) -> bool:
        return False

    def visible(self, row: Row) -> Row:
        """The mirror keeps a column that the lake table has dropped."""
        return {name: value for name, value in row.items() if name in self.schema.names}

    def change(self) -> str:
        self.night += 1
        event = self.dice.choice(["append"] * 4 + ["delete", "delete", "compact", "come", "go", "widen"])
        if event == "append":
            self._append()
        elif event == "delete":
            low = self.dice.randrange(_KEYS)
            (self.iceberg or DeltaTable(self.root)).delete(f"id >= {low} AND id < {low + 8}")
            self.rows = [row for row in self.rows if not low <= row["id"] < low + 8]
        elif event == "compact" and not self.iceberg:
            DeltaTable(self.root).optimize.compact()
        elif event == "compact" and self.iceberg and self.rows:
            self.iceberg.overwrite(pa.Table.from_pylist(self.rows, self.schema))
        elif event == "come":
            self.schema = self.schema.append(pa.field(name := f"c{self.night}", pa.string()))
            if self.iceberg:
                self.iceberg.update_schema().add_column(name, StringType()).commit()
            self._append()
        elif event == "go" and len(self.schema) > 2:
            name, self.schema = self.schema.names[2], self.schema.remove(2)
            self._reshape(lambda update: update.delete_column(name))
        elif event == "widen" and self.schema.field("id").type == pa.int32():
            self.schema = self.schema.set(0, pa.field("id", pa.int64()))
            self._reshape(lambda update: update.update_column("id", LongType()))
        return event

    def _reshape(self, change: Any) -> None:
        if self.iceberg:
            change(self.iceberg.update_schema()).commit()
        else:
            rows = pa.Table.from_pylist(self.rows, self.schema)
            write_deltalake(self.root, rows, mode="overwrite", schema_mode="overwrite")

    def _append(self) -> None:
        dice, is_wide = self.dice, self.schema.field("id").type == pa.int64()
        ids = [dice.randrange(_KEYS) + (2**40 * (is_wide and dice.random() < 0.1)) for _ in range(dice.randint(1, 6))]
        rows = [{name: f"{name} {dice.random()}" for name in self.schema.names} | {"id": id} for id in ids]
        self.rows += rows
        if self.iceberg:
            self.iceberg.append(pa.Table.from_pylist(rows, self.schema))
        else:
            write_deltalake(self.root, pa.Table.from_pylist(rows, self.schema), mode="append", schema_mode="merge")
