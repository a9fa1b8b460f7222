"""Several files with different schemas make one profile, whatever their order."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

from calls import figures, profile, refusal, wording
from samples.files import write, write_each
from samples.week import write_week


def one(value, kind=None):
    return pa.array([value], pa.type_for_alias(kind) if isinstance(kind, str) else kind)


def decimal(text, precision, scale):
    return one(Decimal(text), pa.decimal128(precision, scale))


INSTANT = one(0, pa.timestamp("us", "UTC"))

# The files' columns, then the merged logical_type, column_length and max_length.
LOSSLESS = {
    "integers": ([one(1, "int8"), one(3_000_000_000)], "int64", 16, None),
    "signs": ([one(-1, "int32"), one(2**32 - 1, "uint32")], "int64", 16, None),
    "uint64": ([one(-1, "int8"), one(2**64 - 1, "uint64")], "decimal(20,0)", 32, None),
    "integer gains a scale": ([one(-(2**31), "int32"), decimal("0.5", 6, 5)], "decimal(15,5)", 32, None),
    "decimal gains a scale": ([decimal("123456.78", 12, 2), decimal("1", 20, 10)], "decimal(20,10)", 32, None),
    "just fits its class": ([decimal("12345.67", 12, 2), decimal("1", 20, 10)], "decimal(20,10)", 16, None),
    "past 38 digits": ([decimal("9" * 38, 38, 0), decimal("0.25", 38, 10)], "decimal(48,10)", 64, None),
    "float prints longer as a double": ([one(0.1, "float"), one(0.5)], "double", 32, None),
    "int32 with double": ([one(7, "int32"), one(0.5)], "double", 16, None),
    "three at once": ([one(1, "uint32"), one(1, "int32"), one(0.5, "float")], "double", 16, None),
    "date with timestamp": ([one(date(2024, 1, 1)), one(0, "timestamp[ms]")], "timestamp(ms)", 32, None),
    "timestamp units": ([one(0, "timestamp[ms]"), one(0, "timestamp[ns]")], "timestamp(ns)", 32, None),
    "time units": ([one(1, "time32[ms]"), one(1000, "time64[us]")], "time(us)", 16, None),
    "null type": ([pa.nulls(1), one(1, "int16")], "int16", 16, None),
    "all null": ([one(None, "string"), one(1, "int16")], "int16", 16, None),
    "no rows": ([pa.array([], pa.float64()), one(1)], "int64", 16, None),
    "string with binary": ([one("é" * 9), one(b"\xff")], "binary", 32, 18),
    "list elements": ([one([1, 2], pa.list_(pa.int8())), one([0.5])], "list<double>", 16, len("[1.0,2.0]")),
    "struct fields": (
        [one({"a": 1234}, pa.struct({"a": pa.int16()})), one({"a": 1, "b": ""})],
        "struct<a:int64,b:string>",
        32,
        len('{"a":1234,"b":null}'),
    ),
}

# The files' columns, their two types, and the longest value as it prints.
CONFLICTS = {
    "int64 with double": ([one(2**53 + 1), one(0.5)], ("int64", "double"), "9007199254740993"),
    "decimal with double": ([decimal("1.5", 4, 2), one(1e-10)], ("decimal(4,2)", "double"), "1.0E-10"),
    "number with text": ([one(-(2**31), "int32"), one("é")], ("int32", "string"), "-2147483648"),
    "boolean with number": ([one(False), one(1)], ("boolean", "int64"), "false"),
    "zones": (
        [INSTANT, one(120_000, "timestamp[us]")],
        ("timestamp(us,utc)", "timestamp(us)"),
        "1970-01-01 00:00:00.12",
    ),
    "inside a list": ([one([1, 22]), one(["a", "b"])], ("list<int64>", "list<string>"), '["a","b"]'),
    "list with number": ([one([1, 22]), one(3)], ("list<int64>", "int64"), "[1,22]"),
}


def both_orders(folder, arrays):
    return [write_each(folder / "forward", *arrays), write_each(folder / "backward", *reversed(arrays))]


@pytest.mark.parametrize("case", LOSSLESS)
def test_types_widen_without_loss(db, folder, case):
    arrays, *expected = LOSSLESS[case]
    for source in both_orders(folder, arrays):
        columns = profile(db, source, strict=True)
        assert figures(columns, "logical_type", "column_length", "max_length") == {"v": tuple(expected)}
        assert db.warnings == []


@pytest.mark.parametrize("case", CONFLICTS)
def test_a_conflict_becomes_text_with_one_warning(db, folder, case):
    arrays, types, longest = CONFLICTS[case]
    for source in both_orders(folder, arrays):
        found = figures(profile(db, source), "logical_type", "column_data_type", "max_length", "max_chars")
        assert found == {"v": ("string", "12|VARCHAR", len(longest), len(longest))}
        [warning] = db.warnings
        error = refusal(db, source, strict=True)
        assert error.sqlstate == "42804"
        for text in (warning, wording(error)):
            assert [word for word in ('"v"', *types, "a.parquet", "b.parquet") if word not in text] == []


def test_many_conflicting_files_still_give_one_warning(db, folder):
    profile(db, write_each(folder, *[one(1), one("x"), one(0.5)] * 4))
    assert len(db.warnings) == 1


@pytest.mark.parametrize(
    ("other", "merged"), [(INSTANT, "timestamp(us,utc)"), (one(0, "timestamp[us]"), "timestamp(us)")]
)
def test_int96_takes_the_zone_of_the_others(db, folder, other, merged):
    write(folder / "a.parquet", {"v": one(0, "timestamp[us]")}, use_deprecated_int96_timestamps=True)
    write(folder / "b.parquet", {"v": other})
    assert figures(profile(db, folder, strict=True), "logical_type") == {"v": merged}


@pytest.mark.parametrize(
    ("layouts", "order", "odd"), [(("abc", "ab"), "abc", "c"), (("ac", "abc"), "acb", "b"), (("ab", "cba"), "abc", "c")]
)
def test_a_column_that_some_file_lacks_is_nullable(db, folder, layouts, order, odd):
    for number, names in enumerate(layouts):
        schema = pa.schema([pa.field(name, pa.int64(), nullable=False) for name in names])
        write(folder / f"{number}.parquet", pa.table([[1, 2]] * len(names), schema=schema))
    found = figures(profile(db, folder), "column_order", "nullable", "null_count", "row_count")
    assert found == {name: (place, name == odd, 2 * (name == odd), 4) for place, name in enumerate(order, 1)}


def test_one_optional_declaration_makes_a_column_nullable(db, folder):
    write(folder / "a.parquet", pa.table([[1]], schema=pa.schema([pa.field("v", pa.int64(), nullable=False)])))
    write(folder / "b.parquet", {"v": [1]})
    assert figures(profile(db, folder), "nullable", "null_count") == {"v": (True, 0)}


def test_names_match_ignoring_case_and_keep_the_first_spelling(db, folder):
    write(folder / "b.parquet", {"name": ["longer"]})
    write(folder / "a.parquet", {"Name": ["x"]})
    assert figures(profile(db, folder), "max_length", "null_count") == {"Name": (6, 0)}
    apart = profile(db, folder, case_sensitive=True)
    assert figures(apart, "max_length", "null_count") == {"Name": (1, 1), "name": (6, 1)}


def test_spellings_stay_apart_once_any_file_holds_both(db, folder):
    write(folder / "a.parquet", {"Name": ["x"]})
    write(folder / "b.parquet", {"name": ["longer"]})
    write(folder / "c.parquet", {"name": ["yy"], "Name": ["zzz"]})
    assert figures(profile(db, folder), "max_length", "null_count") == {"Name": (3, 1), "name": (6, 1)}


def test_the_week(db, folder):
    columns = profile(db, write_week(folder))
    assert db.warnings == []
    keys = ("column_order", "logical_type", "column_length", "max_length", "max_chars", "null_count", "row_count")
    assert figures(columns, *keys) == {
        "id": (1, "int64", 16, None, None, 0, 14),
        "name": (2, "string", 32, 18, 6, 0, 14),
        "note": (3, "string", 64, 40, 40, 7, 14),
        "amount": (4, "decimal(10,2)", 16, None, None, 0, 14),
        "ts": (5, "timestamp(us,utc)", 32, None, None, 0, 14),
        "qty": (6, "int32", 16, None, None, 2, 14),
        "coupon": (7, "string", 16, 5, 5, 8, 14),
        "dt": (8, "date", 16, None, None, 0, 14),
    }
