"""One form for values, whichever engine or file they come from, with no digit lost on the way."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import pyarrow as pa

Row = dict[str, Any]

EPOCH = datetime(1970, 1, 1)
NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


@dataclass(frozen=True)
class Moment:
    """A timestamp, as nanoseconds since 1970 in UTC."""

    nanoseconds: int

    def __str__(self) -> str:
        seconds, fraction = divmod(self.nanoseconds, 10**9)
        return f"{EPOCH + timedelta(seconds=seconds)}.{fraction:09}"


@dataclass(frozen=True)
class Clock:
    """A time of day, as nanoseconds since midnight."""

    nanoseconds: int

    def __str__(self) -> str:
        return str(Moment(self.nanoseconds)).split()[1]


def rows_of(table: pa.Table) -> list[Row]:
    columns = [[from_arrow(scalar) for scalar in column] for column in table.columns]
    return [dict(zip(table.column_names, row, strict=True)) for row in zip(*columns, strict=True)]


def from_arrow(scalar: pa.Scalar) -> Any:
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if pa.types.is_timestamp(kind):
        return Moment(scalar.value * NANOSECONDS[kind.unit])
    if pa.types.is_time(kind):
        return Clock(scalar.value * NANOSECONDS[kind.unit])
    if pa.types.is_map(kind):
        return {from_arrow(entry[0]): from_arrow(entry[1]) for entry in scalar.values}
    if pa.types.is_struct(kind):
        return {name: from_arrow(field) for name, field in scalar.items()}
    if pa.types.is_nested(kind):
        return [from_arrow(element) for element in scalar.values]
    return scalar.as_py()


def from_python(value: Any) -> Any:
    if isinstance(value, datetime):
        zoneless = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        return Moment((zoneless - EPOCH) // timedelta(microseconds=1) * 1000)
    if isinstance(value, time):
        return Clock(from_python(datetime.combine(EPOCH, value)).nanoseconds)
    return value


def as_text(value: Any) -> str:
    return format(value, "f") if isinstance(value, Decimal) else str(value)


def same(written: Any, read: Any) -> bool:
    """Whether `read` is the value `written`, in its own type or in a lossless stand-in such as its text."""
    if written is None or read is None:
        return written is read
    if isinstance(written, list):
        return isinstance(read, list) and len(written) == len(read) and all(map(same, written, read))
    if isinstance(written, dict):
        return isinstance(read, dict) and same(sorted(map(list, written.items())), sorted(map(list, read.items())))
    if isinstance(written, float):
        return isinstance(read, float) and (written == read or (math.isnan(written) and math.isnan(read)))
    if isinstance(read, bytes) and not isinstance(written, bytes):
        return read == as_text(written).encode() or (isinstance(written, UUID) and read == written.bytes)
    if isinstance(read, str) and isinstance(written, Decimal | UUID | Clock | Moment | date):
        return read == as_text(written)
    return bool(written == read)


def differences(written: list[Row], read: list[Row]) -> dict[str, list[tuple[Any, Any]]]:
    """The (written, read) pairs that are not the same, by column. Both lists are in the same row order."""
    found: dict[str, list[tuple[Any, Any]]] = {}
    for before, after in zip(written, read, strict=True):
        for name, value in before.items():
            if not same(value, after[name]):
                found.setdefault(name, []).append((value, after[name]))
    return found
