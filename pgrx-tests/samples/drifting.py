"""Random histories of a source, in which every change is one that a table can follow without loss."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from random import Random
from typing import Any

import pyarrow as pa

EngineRow = tuple[str, str, int, int]


@dataclass(frozen=True)
class Shape:
    """A type, a value that needs all of it, and how the engine describes it, if it can."""

    kind: pa.DataType
    value: Any
    legacy: tuple[str, int, int] | None = None


def decimal(whole: int, scale: int, length: int) -> Shape:
    value = Decimal(f"{'9' * (whole + scale)}e-{scale}")
    return Shape(pa.decimal128(whole + scale, scale), value, ("3|DECIMAL", length, scale))


def text(size: int, length: int) -> Shape:
    return Shape(pa.string(), "x" * size, ("12|VARCHAR", length, 0))


def struct(**fields: Shape) -> Shape:
    kind = pa.struct([(name, field.kind) for name, field in fields.items()])
    return Shape(kind, {name: field.value for name, field in fields.items()})


NULL = Shape(pa.null(), None)
SMALLINT = Shape(pa.int16(), -(2**15), ("5|SMALLINT", 16, 0))
INT = Shape(pa.int32(), -(2**31), ("4|INTEGER", 16, 0))
BIGINT = Shape(pa.int64(), -(2**63), ("-5|BIGINT", 32, 0))
DATE = Shape(pa.date32(), date(2024, 2, 29), ("91|DATE", 16, 0))
MILLIS = Shape(pa.timestamp("ms"), datetime(2024, 1, 2, 3, 4, 5, 123000), ("93|TIMESTAMP", 32, 3))
MICROS = Shape(pa.timestamp("us"), datetime(2024, 1, 2, 3, 4, 5, 123456), ("93|TIMESTAMP", 32, 6))

SHAPES = {
    "whole": [SMALLINT, INT, BIGINT],
    "amount": [decimal(8, 2, 16), decimal(4, 6, 16), decimal(20, 2, 32), decimal(2, 4, 16), INT],
    "ratio": [Shape(pa.float32(), 0.1, ("7|REAL", 16, 0)), Shape(pa.float64(), 0.1 + 0.2, ("8|DOUBLE", 32, 0))],
    "seen": [DATE, MILLIS, MICROS],
    "note": [text(3, 16), text(30, 32), text(100, 128), text(70_000, 65532)],
    "point": [struct(a=INT), struct(a=BIGINT, b=text(3, 16)), struct(c=SMALLINT, a=INT)],
    "late": [NULL, NULL, INT, BIGINT],
    "late_day": [NULL, NULL, DATE, MICROS],
    "late_point": [NULL, NULL, struct(a=INT)],
}


@dataclass(frozen=True)
class Batch:
    """One row, keyed by `id`. With `engine_rows` the engine profiles it, and else `save_profile` does."""

    rows: pa.Table
    engine_rows: list[EngineRow] | None


def batch(number: int, shapes: dict[str, Shape], by_engine: bool, required: frozenset[str] = frozenset()) -> Batch:
    shapes = {"id": Shape(pa.int32(), number, INT.legacy), **shapes}
    if by_engine:
        shapes = {name: shape for name, shape in shapes.items() if shape.legacy}
    fields = [pa.field(name, shape.kind, shape is NULL or name not in required) for name, shape in shapes.items()]
    rows = pa.table([[shape.value] for shape in shapes.values()], schema=pa.schema(fields))
    engine_rows = [(name, *shape.legacy) for name, shape in shapes.items() if shape.legacy]
    return Batch(rows, engine_rows if by_engine else None)


def random_history(seed: int, length: int = 5) -> list[Batch]:
    """By `save_profile`, by the engine, or by both, according to the seed."""
    random, engine_share = Random(seed), (0, 1, 0.5)[seed % 3]
    names, history = random.sample(list(SHAPES), 5), []
    for number in range(length):
        present = [name for name in random.sample(names, len(names)) if random.random() < 0.8]
        shapes = {random.choice([name, name, name.title()]): random.choice(SHAPES[name]) for name in present}
        required = frozenset(name for name in shapes if random.random() < 0.7)
        history.append(batch(number, shapes, random.random() < engine_share, required))
    return history
