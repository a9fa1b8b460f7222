"""`column_length` is the figure that the engine gets from Spark, on both sides of each boundary."""

import random
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from calls import figures, profile
from engines import spark
from samples.files import write
from samples.writers import spark_query

pytestmark = pytest.mark.foreign_engine


def decimal(text, precision, scale):
    return pa.scalar(Decimal(text), pa.decimal128(precision, scale))


# A value, and the length at which it is meant to print. Spark confirms the lengths, so no case can miss its boundary.
BOUNDARIES = [
    (pa.scalar(False), 5),
    (pa.scalar(-(2**31), pa.int32()), 11),
    (pa.scalar(2**32 - 1, pa.uint32()), 10),
    (pa.scalar(10**16 - 1), 16),
    (pa.scalar(10**16), 17),
    (pa.scalar(1 - 10**15), 16),
    (pa.scalar(-(10**15)), 17),
    (pa.scalar(-(2**63)), 20),
    (pa.scalar(10**16 - 1, pa.uint64()), 16),
    (pa.scalar(10**16, pa.uint64()), 17),
    (pa.scalar(2**64 - 1, pa.uint64()), 20),
    (decimal("9999999999999.99", 18, 2), 16),
    (decimal("10000000000000", 18, 2), 17),
    (decimal("-999999999999.99", 18, 2), 16),
    (decimal("-1000000000000", 18, 2), 17),
    (decimal("0", 14, 14), 16),
    (decimal("-1e-14", 14, 14), 17),
    (decimal("0", 15, 15), 17),
    (decimal("9" * 32, 38, 0), 32),
    (decimal("1e32", 38, 0), 33),
    (decimal("-" + "9" * 20, 38, 10), 32),
    (decimal("-1e20", 38, 10), 33),
    (decimal("0", 38, 30), 32),
    (decimal("0", 38, 31), 33),
    (pa.scalar(-1.17549435e-38, pa.float32()), 15),
    (pa.scalar(0.12345678901234), 16),
    (pa.scalar(0.123456789012345), 17),
    (pa.scalar(-0.1234567890123), 16),
    (pa.scalar(-0.12345678901234), 17),
    (pa.scalar(0.00123456789012), 16),
    (pa.scalar(0.001234567890123), 17),
    (pa.scalar(1.23456789012e-4), 16),
    (pa.scalar(1.234567890123e-4), 17),
    (pa.scalar(999999.123456789), 16),
    (pa.scalar(9999999.123456787), 17),
    (pa.scalar(10000000.12345), 16),
    (pa.scalar(10000000.123456), 17),
    (pa.scalar(123456789012.0), 16),
    (pa.scalar(1234567890123.0), 17),
    (pa.scalar(1.234567891e-100), 16),
    (pa.scalar(1.2345678912e-100), 17),
    (pa.scalar(1e21), 6),
    (pa.scalar(5e-324), 8),
    (pa.scalar(float("-inf")), 9),
    (pa.scalar(float("nan")), 3),
    (pa.scalar(date.max), 10),
    (pa.scalar(2**31 - 1, pa.date32()), 14),
    (pa.scalar(datetime(2024, 1, 5), pa.timestamp("ms")), 19),
    (pa.scalar(datetime.max, pa.timestamp("us", "UTC")), 26),
    (pa.scalar("é" * 8), 16),
    (pa.scalar("é" * 8 + " "), 17),
    (pa.scalar(b"\xff" * 16), 16),
    (pa.scalar(b"\xff" * 17), 17),
    (pa.scalar(b"\0" * 32, pa.binary(32)), 32),
    (pa.scalar(b"\0" * 33, pa.binary(33)), 33),
    *((pa.scalar("x" * length), length) for power in range(5, 17) for length in (2**power, 2**power + 1)),
    (pa.scalar("x" * 65532), 65532),
    (pa.scalar(None, pa.timestamp("us")), None),
]


def spark_lengths(source):
    frame = spark.session().read.parquet(str(source))
    lengths = (f"max(octet_length(cast({name} AS string))) AS {name}" for name in frame.columns)
    return frame.selectExpr(*lengths).collect()[0].asDict()


def standardized(lengths):
    return {name: min(65532, max(16, 1 << ((length or 1) - 1).bit_length())) for name, length in lengths.items()}


def boundary_table():
    return pa.table({f"c{n}": pa.array([value, None], value.type) for n, (value, _) in enumerate(BOUNDARIES)})


def test_both_sides_of_each_boundary(db, folder):
    rows = boundary_table()
    with_statistics = write(folder / "statistics.parquet", rows)
    lengths = spark_lengths(with_statistics)
    assert list(lengths.values()) == [length for _, length in BOUNDARIES]

    sources = [
        with_statistics,
        write(folder / "plain.parquet", rows, write_statistics=False, use_dictionary=False),
        write(folder / "dictionary.parquet", rows, write_statistics=False, store_decimal_as_integer=True),
        spark_query(folder / "spark", f"SELECT * FROM parquet.`{with_statistics}`"),
    ]
    for source in sources:
        assert figures(profile(db, source), "column_length") == standardized(lengths), source.name


@pytest.mark.parametrize("exponents", [range(-6, 0), range(15)], ids=["small", "large"])
def test_doubles_near_the_boundary(db, folder, exponents):
    # Above 1e15 Java 17 prints some doubles with more digits than they need, and later versions do not.
    dice = random.Random(2)

    def double():
        digits = dice.randint(11, 15)
        return float(f"{dice.choice('+-')}0.{dice.randrange(10 ** (digits - 1), 10**digits)}e{dice.choice(exponents)}")

    file = write(folder / "f.parquet", {f"c{n}": [-1e21, double(), 1e21] for n in range(90)})
    expected = standardized(spark_lengths(file))
    assert set(expected.values()) == {16, 32}
    assert figures(profile(db, file), "column_length") == expected
