"""The rendered load runs on real engines, and every value arrives unchanged."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from test_ddl_runs import ODD_NAMES

from calls import save, save_as_engine
from engines import open_engine
from loading import Table, load
from samples.every_type import every_type
from samples.files import write


@pytest.fixture(params=["clickhouse", "duckdb", "spark"])
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def write_apart(folder, **columns):
    """A file for each position in the columns' lists of one-value arrays. Its `id` is that position."""
    for number, arrays in enumerate(zip(*columns.values(), strict=True)):
        write(folder / f"{number}.parquet", {"id": [number], **dict(zip(columns, arrays, strict=True))})
    return folder


UNREADABLE = {
    "clickhouse": set(),
    "duckdb": {"decimal_76_20"},
    "spark": {"decimal_76_20", "float16", "uuid", "time_ms", "time_us", "time_ns", "timestamp_ns", "instant_ns"},
}


def test_every_type(db, engine, folder):
    load(db, save(db, write(folder / "f.parquet", every_type()), "all"), engine.dialect, folder)
    assert {warning.split('"')[1] for warning in db.warnings} == UNREADABLE[engine.dialect]

    rows = every_type().drop_columns(list(UNREADABLE[engine.dialect]))
    table = Table(db, engine, write(folder / "f.parquet", rows)).load(folder)
    changed = table.changes(rows)
    # There a nested value cannot be NULL, as render_ddl warns.
    assert set(changed) == ({"list", "map", "struct", "deep"} if engine.dialect == "clickhouse" else set()), changed
    assert {written for pairs in changed.values() for written, _ in pairs} <= {None}
    assert table.warnings == []


def test_renamed_and_colliding_columns(db, engine, folder):
    unspeakable = {"clickhouse": [""], "duckdb": [], "spark": ["", "${x}", "TWIN", "Twin"]}[engine.dialect]
    for name in unspeakable:
        profile_id = save(db, write(folder / "f.parquet", {"twin": [1], name: [2]}), f"with {name}")
        error = db.fails("SELECT render_load(%s, %s, %s)", profile_id, engine.dialect, folder)
        assert error.message_primary == f'{engine.dialect} cannot refer to the files\' column "{name}"'

    names = ["id", "filename", "_source_file", "_file", *(name for name in ODD_NAMES if name not in unspeakable)]
    rows = {name: [number] for number, name in enumerate(names)}
    assert Table(db, engine, write(folder / "f.parquet", rows)).load(folder).changes(rows) == {}


def test_merged_types(db, engine, folder):
    noon = datetime(2024, 3, 31, 12, 0, 0, 123456)
    columns = {
        "counted": (pa.array([-(2**31)], pa.int32()), pa.array([0.5])),
        "whole": (pa.array([2**64 - 1], pa.uint64()), pa.array([-1], pa.int8())),
        "scaled": (pa.array([Decimal("0.25")], pa.decimal128(12, 2)), pa.array([Decimal("1e-10")])),
        "mixed": (pa.array([2**31 - 1], pa.int32()), pa.array([Decimal("0.5")])),
        "real": (pa.array([0.1], pa.float32()), pa.array([0.1])),
        "bytes": (pa.array(["é\\x41"]), pa.array([b"\xff"])),
        "clock": (pa.array([date(2024, 3, 31)]), pa.array([noon])),
        "empty": (pa.nulls(1), pa.array([date(2024, 1, 1)])),
        "as_pandas": (pa.array([None], pa.float64()), pa.array([date(2024, 1, 1)])),
        "no_list": (pa.nulls(1), pa.array([[1]])),
    }
    expected = {name: [array[0].as_py() for array in arrays] for name, arrays in columns.items()}
    expected |= {
        "counted": [-(2.0**31), 0.5],
        "whole": [Decimal(2**64 - 1), Decimal(-1)],
        "mixed": [Decimal(2**31 - 1), Decimal("0.5")],
        "clock": [datetime(2024, 3, 31), noon],
        "no_list": [[] if engine.dialect == "clickhouse" else None, [1]],
    }
    assert Table(db, engine, write_apart(folder, **columns)).load(folder).changes(expected) == {}


def test_conflicting_types_arrive_as_text(db, engine, folder):
    write_apart(folder, v=([2**53 + 1], [0.5], ["007"], [True], [date(2024, 1, 2)], [[1, 2]], [{"a": "é"}]))
    texts = ["9007199254740993", "0.5", "007", "true", "2024-01-02", "[1,2]", '{"a":"é"}']
    assert Table(db, engine, folder).load(folder).changes({"v": texts}) == {}


@pytest.mark.parametrize("zone", [None, UTC])
def test_int96_does_not_move_with_the_zone_of_the_session(db, engine, folder, zone):
    moments = [datetime(2024, 11, 3, hour, 30, 0, 123456, zone) for hour in (6, 7)]
    write(folder / "a.parquet", {"id": [1], "v": moments[:1]}, use_deprecated_int96_timestamps=True)
    write(folder / "b.parquet", {"id": [2], "v": moments[1:]})
    table = Table(db, engine, folder)
    set_zone = "SET session_timezone = '{}'" if engine.dialect == "clickhouse" else "SET TIME ZONE '{}'"
    engine.execute(set_zone.format("America/New_York"))
    try:
        table.load(folder)
    finally:
        engine.execute(set_zone.format("UTC"))
    assert table.changes({"v": moments}) == {}


def test_growing_structs(db, engine, folder):
    moment = datetime(2024, 1, 2, 3, 4, 5, 123456)
    old, new = {"a": 1, "at": moment}, {"at": moment, "b": "x", "A": 2, "in": {"n": 3}}
    grown = [{**old, "b": None, "in": None}, {"a": 2, "at": moment, "b": "x", "in": {"n": 3}}]
    if engine.dialect == "clickhouse":
        grown[0]["in"] = {"n": None}

    def mapped(value):
        return pa.array([[(7, value)]], pa.map_(pa.int32(), pa.scalar(value).type))

    write_apart(folder, one=([old], [new]), many=([[old]], [[new]]), keyed=(mapped(old), mapped(new)))
    keyed = pa.array([[(7, value)] for value in grown], pa.map_(pa.int32(), pa.scalar(grown[1]).type))
    expected = {"one": grown, "many": [[value] for value in grown], "keyed": keyed}
    assert Table(db, engine, folder).load(folder).changes(expected) == {}


def test_types_that_the_caller_chose(db, engine, folder):
    write(folder / "f.parquet", {"id": [1], "day": ["2024-01-02"], "code": [7]})
    types = {"day": "Nullable(Date32)" if engine.dialect == "clickhouse" else "DATE", "code": "VARCHAR(5)"}
    table = Table(db, engine, folder, column_types=types).load(folder)
    assert table.changes({"day": [date(2024, 1, 2)], "code": ["7"]}) == {}


def test_the_rows_of_the_engine(db, engine, folder):
    rows = pa.table({"NAME": ["é", None], "amount": [Decimal("1.25"), None], "id": pa.array([1, 2], pa.int32())})
    write(folder / "part-0.parquet", rows[:1])
    write(folder / "part-1.parquet", rows[1:])
    (folder / "_SUCCESS").touch()
    columns = [("id", "-5|BIGINT", 32, 0), ("name", "12|VARCHAR", 16, 0), ("amount", "3|DECIMAL", 16, 2)]
    table = Table(db, engine, save_as_engine(db, columns)).load(folder)
    assert (table.changes(rows.rename_columns(["name", "amount", "id"])), table.warnings) == ({}, [])


MISSING = "(?i)not found|lacks a column|cannot be resolved"
OUTGROWN = "(?i)safely converted|out of range|overflow|mismatch|FAILED_READ_FILE"


@pytest.mark.parametrize(
    ("later", "error"),
    [({"id": [2]}, MISSING), ({"id": [2], "v": [3_000_000_000]}, OUTGROWN)],
    ids=["missing", "outgrown"],
)
@pytest.mark.parametrize("names", ["a", "ab", "ba"])
def test_a_later_file_that_does_not_fit_is_an_error(db, engine, folder, later, error, names):
    if engine.dialect == "spark" and error == MISSING and len(names) > 1:
        pytest.skip("Spark has no way to tell that only some files lack a column")
    write(folder / f"{names[0]}.parquet", {"id": [1], "v": pa.array([1], pa.int32())})
    table = Table(db, engine, folder)
    write(folder / f"{names[-1]}.parquet", later)
    with pytest.raises(Exception, match=error):
        table.load(folder)


def test_a_column_without_values_takes_those_of_a_later_file(db, engine, folder):
    write(folder / "b.parquet", {"id": [1], "v": pa.nulls(1)})
    table = Table(db, engine, folder)
    write(folder / "b.parquet", {"id": [1], "v": ["x"]})
    assert table.load(folder).changes({"v": ["x"]}) == {}
