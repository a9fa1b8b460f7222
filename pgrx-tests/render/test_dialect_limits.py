"""Whatever the profile, what is rendered stays within each vendor's limits."""

import random
import re

import pyarrow as pa
import pytest

from calls import ddl, decisions, save, save_as_engine
from dialects import listed
from dialects.limits import LIMITS
from samples.files import write
from samples.jdbc import JDBC_IDS

LETTERS = ["a", "aA", "aB_9", "é", "日", "😀a", "a .$\"`]'\\"]
NAME_LENGTHS = [1, 2, 30, *(edge + step for edge in (63, 127, 255, 300) for step in (0, 1, 2))]
LENGTHS = [*(2**power for power in range(4, 16)), *(edge + 1 for edge in (2000, 4000, 8000, 16_000, 32_672, 64_000))]
LENGTHS += [None, -1, 0, 1, 65_532, 2**31 - 1]
SCALES = [None, -127, -2, 0, 0, 2, 6, 7, 9, 10, 13, 30, 31, 32, 37, 38, 39, 77, 2046]
# Few enough for every row limit.
COLUMNS = 40


def names(rng):
    drawn = ("".join(rng.choices(rng.choice(LETTERS), k=rng.choice(NAME_LENGTHS))) for _ in range(COLUMNS))
    return list(dict.fromkeys(drawn))


def engine_rows(db, rng, _folder):
    ids = [rng.choice([2, 3, 12, -3, 92, 93, 2014, rng.choice(JDBC_IDS)]) for _ in range(COLUMNS)]
    # The engine's names are short and distinct.
    rows = [
        (f"{number}{name}"[:45], f"{ids[number]}|NAME", rng.choice(LENGTHS), rng.choice(SCALES))
        for number, name in enumerate(names(rng))
    ]
    return save_as_engine(db, rows)


def random_values(rng):
    precision, size, unit = rng.randint(1, 76), rng.randint(1, 2 ** rng.randint(1, 17)), rng.choice(["ms", "us", "ns"])
    decimal = pa.array([None], pa.decimal256(precision, rng.randint(0, precision)))
    scalars = [pa.array(["x" * size]), pa.array([b"x" * size]), pa.array([b"x" * size], pa.binary(size))]
    scalars += [decimal, decimal, pa.array([1], pa.timestamp(unit, rng.choice([None, "UTC"])))]
    scalars += [pa.array([1], pa.time64("ns")), pa.array([1], pa.uint64())]
    values = rng.choice(scalars)
    return pa.ListArray.from_arrays([0, 1], values) if rng.random() < 0.15 else values


def measured(db, rng, folder):
    return save(db, write(folder / "f.parquet", {name: random_values(rng) for name in names(rng)}))


def test_every_dialect_has_limits(db):
    assert sorted(listed(db)) == sorted(LIMITS)


@pytest.mark.parametrize("source", [engine_rows, measured])
def test_sizes_and_names(db, folder, source):
    for seed in range(12):
        profile_id = source(db, random.Random(seed), folder)
        for dialect in listed(db):
            limits, rows = LIMITS[dialect], decisions(db, profile_id, dialect).values()
            assert len({row["target_name"] for row in rows}) == len(rows), (seed, dialect)
            for row in rows:
                name, context = row["target_name"], (seed, dialect, row)
                assert limits.broken_by(row["target_type"]) == [], context
                assert limits.name is None or limits.measure(name) <= limits.name, context
                assert not set(name) & set(limits.forbidden), context
                assert name.lower() == row["column_name"].lower() or row["warning"], context
        db.execute("DELETE FROM t_sql_profile_table")


def test_column_counts(db, folder):
    def profile_of(count):
        flag = pa.array([True])
        return save(db, write(folder / f"{count}.parquet", {f"c{n}": flag for n in range(count)}), str(count))

    # Higher limits take too long to reach.
    most = {dialect: LIMITS[dialect].columns for dialect in listed(db) if 0 < (LIMITS[dialect].columns or 0) <= 10_000}
    profiles = {count: profile_of(count) for count in {1000, *(limit + 1 for limit in most.values())}}
    for dialect, limit in most.items():
        assert ddl(db, profiles[1000], dialect)
        assert db.fails("SELECT render_ddl(%s, %s)", profiles[limit + 1], dialect).sqlstate == "54011", dialect


def test_every_jdbc_id_has_a_type_or_a_warning(db):
    # With NULL, ROWID, XML, JSON and the vendors' character types.
    text = {1, 12, -1, 2005, -15, -9, -16, 2011, 0, -8, 70, 2009, -152, -159, 999, 2016, -95, -96, -99, -350, -370}
    # A GUID loses nothing as CHAR(36).
    text |= {-11, -145}
    ids = [*JDBC_IDS, 424242]
    profile_id = save_as_engine(db, [(str(jdbc_id), f"{jdbc_id}|NAME", 16, 2) for jdbc_id in ids])
    for dialect in listed(db):
        columns = decisions(db, profile_id, dialect)
        assert list(columns) == list(map(str, ids))
        assert "unrecognized" in columns["424242"]["warning"]
        for jdbc_id in JDBC_IDS:
            row = columns[str(jdbc_id)]
            assert re.fullmatch(r"[A-Za-z][^{}]*", row["target_type"]), (dialect, row)
            assert "unrecognized" not in (row["warning"] or ""), (dialect, row)
            # ClickHouse has one type for text and bytes.
            is_text = re.search("CHAR|TEXT|CLOB|STRING", row["target_type"].upper())
            is_bytes = row["target_type"] == columns["-3"]["target_type"] and not columns["-3"]["warning"]
            # SQLite's own form of dates, times and UUIDs is text.
            is_text = is_text and dialect != "sqlite"
            assert not is_text or is_bytes or jdbc_id in text or row["warning"], (dialect, row)
