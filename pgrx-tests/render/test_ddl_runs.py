"""The rendered DDL runs on real engines, and its table takes the measured data unchanged."""

import re
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from calls import ddl, decisions, figures, save, save_as_engine, warned
from engines import DIALECTS, open_engine
from engines.values import differences, rows_of
from samples.every_type import every_type
from samples.files import write
from samples.jdbc import JDBC_IDS
from samples.week import week_table, write_week


@pytest.fixture(params=DIALECTS)
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def create(db, engine, profile_id, table=None, **options):
    """Runs the DDL, and returns the decisions behind it."""
    for statement in ddl(db, profile_id, engine.dialect, table, **options):
        engine.execute(statement)
    return decisions(db, profile_id, engine.dialect, **options)


def changes(engine, columns, written, table="t"):
    """Where the table differs from `written`, whose rows are in the order of their `id`."""
    targets = figures(columns, "target_name")
    read = [{name: row[engine.kept_name(target)] for name, target in targets.items()} for row in engine.read(table)]
    return differences(rows_of(written), sorted(read, key=lambda row: row["id"]))


def round_trip(db, engine, folder, written):
    columns = create(db, engine, save(db, folder))
    assert engine.columns("t") == list(figures(columns, "target_name").values())
    engine.load("t", folder, figures(columns, "target_name"))
    return columns, changes(engine, columns, written)


# What each engine has no type for: nanoseconds, or on ClickHouse a NULL in place of a nested value.
LOSSY = {
    "postgresql": {"time_ns", "timestamp_ns", "instant_ns"},
    "clickhouse": {"list", "map", "struct", "deep"},
    "duckdb": set(),
    "mysql": {"time_ns", "timestamp_ns", "instant_ns"},
    "mariadb": {"time_ns", "timestamp_ns", "instant_ns"},
    "spark": {"timestamp_ns", "instant_ns"},
    "trino": {"time_ns", "timestamp_ns", "instant_ns"},
    "databend": {"timestamp_ns", "instant_ns"},
    "sqlite": set(),
}


def with_finite_floats(rows):
    for name in ("float", "double"):
        largest = pc.negate(rows[name][0])
        finite = pc.if_else(pc.is_finite(rows[name]), rows[name], largest)
        rows = rows.set_column(rows.column_names.index(name), name, finite)
    return rows


def test_every_type(db, engine, folder):
    rows = every_type() if engine.stores_nan else with_finite_floats(every_type())
    write(folder / "every_type.parquet", rows)
    columns, changed = round_trip(db, engine, folder, rows)
    if engine.dialect == "sqlite":
        assert all(read == str(written) for written, read in changed.pop("uint64"))
    assert set(changed) == LOSSY[engine.dialect], changed
    assert set(changed) - warned(columns) == set()
    for name, pairs in changed.items():
        for written, read in pairs:
            assert written is None or abs(written.nanoseconds - read.nanoseconds) < 1000, name


def test_the_week(db, engine, folder):
    columns, changed = round_trip(db, engine, write_week(folder), week_table())
    assert (changed, warned(columns)) == ({}, {"amount"} if engine.dialect == "sqlite" else set())


def test_text_at_the_edges_of_its_sizes(db, engine, folder):
    texts = {f"bytes_{size}": ["x" * size] for size in (16, 17, 65532, 65533, 70_000)}
    rows = pa.table({"id": [1], "wide": ["😀" * 20_000], "blob": [b"\xff" * 70_000], **texts})
    write(folder / "f.parquet", rows)
    columns, changed = round_trip(db, engine, folder, rows)
    assert (changed, warned(columns)) == ({}, set())


def test_merged_decimals_lose_no_digit(db, engine, folder):
    whole, quarter, tiny = Decimal("9" * 38), Decimal("0.25"), Decimal("1e-10")
    first = {"wide": pa.array([whole], pa.decimal128(38, 0)), "v": pa.array([quarter], pa.decimal128(12, 2))}
    second = {"wide": pa.array([quarter], pa.decimal128(38, 10)), "v": pa.array([tiny], pa.decimal128(20, 10))}
    write(folder / "a.parquet", {"id": [1], **first})
    write(folder / "b.parquet", {"id": [2], **second})
    columns, changed = round_trip(db, engine, folder, pa.table({"id": [1, 2], "v": [quarter, tiny]}))
    # As text, a decimal keeps the scale of its file.
    assert changed == ({"v": [(quarter, "0.25")]} if engine.dialect == "sqlite" else {})
    assert {Decimal(row["wide"]) for row in engine.read("t")} == {whole, quarter}
    as_text = {"duckdb": {"wide"}, "spark": {"wide"}, "trino": {"wide"}, "sqlite": {"wide", "v"}}
    assert warned(columns) == as_text.get(engine.dialect, set())


def test_first_and_last_dates(db, engine, folder):
    rows = pa.table({"id": [1, 2], "day": [date(1900, 1, 1), date(9999, 12, 31)]})
    write(folder / "f.parquet", rows)
    assert round_trip(db, engine, folder, rows)[1] == {}


ODD_NAMES = [
    *("user", "order", "select", "xmin", "ctid", "_row_exists", "_block_number", "1st", "MixedCase", "UPPER"),
    *("a b", " padded ", "a.b", "a,b;{}()=", "it's", 'a"b', "a`b", "a\\b", "ends\\", "line\nbreak", "tab\t"),
    *("${x}", "%s", "{0}", "?", "$1", "--", "/*", "日本語", "😀", "", "twin", "TWIN", "Twin"),
    *('x" int); DROP TABLE kept; --', "x` int); DROP TABLE kept; --", "é" * 200 + "1", "é" * 200 + "2"),
]
ODD_COMMENTS = [
    *("it's", "''", "back\\slash", "ends\\", "\\'", "\\n", "line\nbreak", "${x}", "${env:HOME}", "$$", "%s {0} ?"),
    *('"` -- /*', "日本語 😀", "'); DROP TABLE kept; --", "\\'); DROP TABLE kept; --"),
]


def test_odd_names_stay_names(db, engine, folder):
    rows = pa.table({"id": [1], **{name: [number] for number, name in enumerate(ODD_NAMES)}})
    columns = create(db, engine, save(db, write(folder / "f.parquet", rows)))
    targets = figures(columns, "target_name")
    assert list(targets) == rows.column_names
    assert engine.columns("t") == list(map(engine.kept_name, targets.values()))
    assert {name for name, target in targets.items() if name.lower() != target.lower()} - warned(columns) == set()
    assert [targets[name] for name in ("user", "order", "MixedCase", "a b")] == ["user", "order", "MixedCase", "a b"]

    engine.insert("t", rows.rename_columns(list(targets.values())))
    assert changes(engine, columns, rows) == {}


def test_odd_field_names_stay_names(db, engine, folder):
    fields = ["order", "a b", "it's", 'a"b', "a`b", "ends\\", "a:b>,", "日本語", "x int)); DROP TABLE kept; --"]
    rows = pa.table({"id": [1], "v": [{name: number for number, name in enumerate(fields)}]})
    write(folder / "f.parquet", rows)
    columns, changed = round_trip(db, engine, folder, rows)
    refused = {"databend": ["ends\\"], "trino": [*fields[2:7], fields[8]]}.get(engine.dialect)
    if refused:
        [(written, read)] = changed.pop("v")
        pattern = 'field "{}" has characters that are not allowed, and becomes "(.*?)"'
        renamed = {name: re.search(pattern.format(re.escape(name)), columns["v"]["warning"])[1] for name in refused}
        assert read == {renamed.get(name, name): value for name, value in written.items()}
    assert changed == {}


def test_odd_comments_stay_text(db, engine, folder):
    comments = {f"c{number}": text for number, text in enumerate(ODD_COMMENTS)}
    file = write(folder / "f.parquet", {name: [1] for name in ["bare", *comments]})
    columns = create(db, engine, save(db, file), comments=comments)
    if engine.dialect == "sqlite":
        assert set(engine.comments("t").values()) == {""}
        return
    stored = dict(comments)
    if engine.dialect in ("mysql", "mariadb"):
        stored = {name: text.replace("😀", "\ufffd") for name, text in comments.items()}
    assert engine.comments("t") == {"bare": "", **stored}
    assert warned(columns) == {name for name in comments if stored[name] != comments[name]}


def test_reserved_word_as_table_name_twice_under_if_not_exists(db, engine, folder):
    profile_id = save(db, write(folder / "f.parquet", {"v": [1]}), "order")
    create(db, engine, profile_id)
    create(db, engine, profile_id, if_not_exists=True)
    assert engine.columns("order") == ["v"]


@pytest.mark.parametrize(
    ("length", "scale"), [(16, 0), (65532, 9), (0, -127), (None, None), (2**31 - 1, 2046), (-1, 99)]
)
def test_every_jdbc_id_from_the_engine(db, engine, length, scale):
    rows = [(f"c{number}", f"{jdbc_id}|NAME", length, scale) for number, jdbc_id in enumerate([*JDBC_IDS, 424242])]
    columns = create(db, engine, save_as_engine(db, rows))
    assert engine.columns("t") == [name for name, *_ in rows]
    assert rows[-1][0] in warned(columns)


def test_engine_rows_take_what_their_sources_hold(db, engine):
    cases = {
        "id": ("-5|BIGINT", 32, 0, pa.array([-(2**63), 2**63 - 1])),
        "tiny": ("-6|TINYINT", 16, 0, pa.array([-128, 255], pa.int16())),
        "amount": ("3|DECIMAL", 16, 2, pa.array([Decimal("9999999999999.99"), Decimal("-0.01")])),
        "ratio": ("6|FLOAT", 32, 17, pa.array([0.1 + 0.2, 1e300])),
        "code": ("1|CHAR", 16, 0, pa.array(["ab", "x" * 16])),
        "capped": ("12|VARCHAR", 65532, 0, pa.array(["", "x" * 70_000])),
        "blanked": ("-3|VARBINARY", 0, 0, pa.array([b"", b"\xff" * 70_000])),
        "unpadded": ("-2|BINARY", 16, 0, pa.array([b"a", b"abc"])),
        "no_scale": ("93|TIMESTAMP", 32, None, pa.array([1, 123456], pa.timestamp("us"))),
        "zoned": ("-155|DATETIMEOFFSET", 32, 6, pa.array([1, 123456], pa.timestamp("us", "UTC"))),
    }
    columns = create(db, engine, save_as_engine(db, [(name, *case[:3]) for name, case in cases.items()]))
    rows = pa.table({name: case[3] for name, case in cases.items()})
    engine.insert("t", rows)
    assert changes(engine, columns, rows) == {}
