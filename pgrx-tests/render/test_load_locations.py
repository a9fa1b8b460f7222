"""The rendered load takes each file at a location once, with the values of its folders."""

import shutil
from datetime import date

import pyarrow as pa
import pytest

from calls import alter_steps, save
from engines import open_engine
from engines.redshift import BUCKET, Redshift
from loading import MAY_MISS, Table
from samples.files import write
from samples.week import DAYS, week_table, write_day, write_week


@pytest.fixture(params=["clickhouse", "duckdb", "spark", "redshift"])
def engine(request, db, tmp_path):
    is_emulated = request.param == "redshift"
    opened = Redshift(tmp_path) if is_emulated else open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


@pytest.fixture
def at(engine):
    """A local path as the engine knows it."""
    return lambda path: f"{BUCKET}{path}" if engine.dialect == "redshift" else str(path)


def create(db, engine, source, **options):
    return Table(db, engine, source, partitions=True, **options)


def write_numbered(folder, *paths):
    for number, path in enumerate(paths):
        write(folder / path, {"id": [number]})
    return folder


def ids(table):
    return [row["id"] for row in table.rows()]


def test_the_week_as_one_folder(db, engine, folder, at):
    table = create(db, engine, write_week(folder)).load(at(folder))
    assert table.changes(week_table()) == {}
    assert [MAY_MISS in warning for warning in table.warnings] == [True]


def test_the_week_day_by_day(db, engine, folder, at):
    first = write_day(folder, 1)
    table = create(db, engine, folder).load(at(first))
    for day in DAYS[1:]:
        version = db.value("SELECT max(version) FROM v_sql_profile_version")
        partition = write_day(folder, day)
        save(db, folder)
        table.run(
            [step["statement"] for step in alter_steps(db, table.profile_id, engine.dialect, version, partitions=True)]
        )
        assert table.load(at(partition)).warnings == []
    assert table.changes(week_table()) == {}


ESCAPED = {"a%2Fb%3Dc": "a/b=c", "a+b c": "a+b c", "100%25": "100%", "%C3%A9日": "é日", "it's": "it's", "007": "007"}


@pytest.mark.parametrize("more", [{}, {"5%": "5%", "%FF": "%FF"}], ids=["well escaped", "badly escaped"])
def test_partition_values(db, engine, folder, at, more):
    values = ESCAPED | more | {"__HIVE_DEFAULT_PARTITION__": None, "": ""}
    numbers = ["__HIVE_DEFAULT_PARTITION__", *range(1, len(values))]
    root = folder / "k=outside"
    write_numbered(root, *(f"k={name}/n={n}/f.parquet" for name, n in zip(values, numbers, strict=True)))
    table = create(db, engine, root / "*").load(at(root))
    assert table.changes({"k": list(values.values()), "n": [None, *numbers[1:]]}) == {}
    assert bool(table.warnings) == (bool(more) or engine.dialect == "redshift")


def test_partitions_that_files_hold_too_or_lack(db, engine, folder, at):
    write(folder / "k=folder" / "f.parquet", {"id": [0], "k": ["file"]})
    assert create(db, engine, folder).load(at(folder)).changes({"k": ["file"]}) == {}

    engine.execute("DROP TABLE t")
    write(folder / "k=other" / "f.parquet", {"id": [1]})
    write(folder / "f.parquet", {"id": [2]})
    assert create(db, engine, folder).load(at(folder)).changes({"k": ["file", "other", None]}) == {}


def test_a_later_partition_is_loaded_or_warned_of(db, engine, folder, at):
    table = create(db, engine, write_numbered(folder, "dt=2024-01-01/f.parquet"))
    write(folder / "dt=2024-01-02" / "f.parquet", {"id": [1]})
    table.load(at(folder))
    if engine.dialect == "redshift":
        assert MAY_MISS in table.warnings[0] and ids(table) == [0]
        table.load(at(folder / "dt=2024-01-02"))
    assert (table.changes({"dt": [date(2024, 1, 1), date(2024, 1, 2)]}), table.warnings) == ({}, [])


def test_a_later_partition_of_another_type_is_an_error(db, engine, folder, at):
    table = create(db, engine, write_numbered(folder, "dt=2024-01-01/f.parquet"))
    write(folder / "dt=latest" / "f.parquet", {"id": [1]})
    with pytest.raises(Exception, match="(?i)latest|cannot parse|not a date|not in ISO form"):
        table.load(at(folder / "dt=latest" if engine.dialect == "redshift" else folder))


def test_a_folder_that_the_save_has_not_seen(db, engine, folder, at):
    write(folder / "n=1" / "f.parquet", {"id": [0]})
    write(folder / "n=2" / "f.parquet", {"id": [1], "v": ["x"]})
    table = create(db, engine, folder)
    write(folder / "n=3" / "f.parquet", {"id": [2], "v": ["y"]})
    assert table.load(at(folder / "n=3")).rows()[0]["n"] == 3
    assert table.changes({"id": [2], "v": ["y"]}) == {}
    assert "the last save read no file" in table.warnings[0]


def test_a_moved_folder_and_single_files(db, engine, folder, at):
    table = create(db, engine, write_week(folder / "here"))
    moved = shutil.move(folder / "here", folder / "there")
    assert table.load(at(moved) + "/").changes(week_table()) == {}

    table.load(at(moved / "dt=2024-01-06" / "part-0.parquet"))
    assert [row["id"] for row in table.rows() if row["amount"] == -1.5 and row["dt"] == date(2024, 1, 6)] == [12, 12]
    assert table.warnings == []


@pytest.mark.parametrize("name", ["f.parquet", "000000_0"])
def test_a_source_that_is_one_file(db, engine, folder, at, name):
    table = create(db, engine, write_numbered(folder, name, "other.parquet") / name).load(at(folder / name))
    assert (ids(table), table.warnings) == ([0], [])


def test_a_subfolder_with_the_name_of_the_source(db, engine, folder, at):
    root = write_numbered(folder / "orders", "orders/f.parquet", "returns/f.parquet")
    assert ids(create(db, engine, root).load(at(root)).load(at(root / "orders"))) == [0, 0, 1]


@pytest.mark.parametrize("engine", ["clickhouse", "duckdb", "spark"], indirect=True)
def test_hidden_files_and_folders_stay_out(db, engine, folder, at):
    root = write_numbered(folder / ".lake", "x/f.parquet", "_temporary/f.parquet", "x/.f.parquet")
    (root / "x" / "_0.parquet").write_text("no Parquet")
    assert ids(create(db, engine, root).load(at(root))) == [0]


def test_a_pattern_takes_only_what_it_matches(db, engine, folder, at):
    write_numbered(folder, "a0.parquet", "b1.parquet")
    write(folder / "a2.parquet", {"id": [2], "v": [1]})
    table = create(db, engine, folder)
    if engine.dialect == "redshift":
        table.render(at(folder / "b*"))
        assert "takes no pattern" in table.warnings[0]
    else:
        assert ids(table.load(folder / "a*.parquet").load(folder / "b*")) == [0, 1, 2]


def test_a_location_without_files_is_an_error(db, engine, folder, at):
    table = create(db, engine, write_numbered(folder / "here", "f.parquet"))
    with pytest.raises(Exception, match="(?i)no files|does not exist|nowhere"):
        table.load(at(folder / "nowhere"))


HOSTILE = [
    'it\'s "a" `b`',
    "'); DROP TABLE t; --",
    "back\\slash'",
    "line\nbreak é",
    "a[1]",
    "%41 #",
    "${x}{path}",
    "a?",
]


def test_hostile_locations_stay_text(db, engine, folder, at):
    write_numbered(folder / "ab", "f.parquet", "decoy.parquet")
    table, loaded = create(db, engine, folder / "ab"), []
    for number, name in enumerate(HOSTILE):
        write(folder / name / "f.parquet", {"id": [number]})
        statements = table.render(at(folder / name))
        if table.warnings:
            assert (engine.dialect, name) in [("clickhouse", "${x}{path}"), ("clickhouse", "a?")]
            assert "for a pattern" in table.warnings[0]
        elif engine.dialect == "duckdb" and "\\" in name:
            # Its patterns take a backslash for a slash.
            with pytest.raises(Exception, match="No files found"):
                table.run(statements)
        else:
            table.run(statements)
            loaded.append(number)
    assert ids(table) == loaded


def test_a_file_with_nothing_but_empty_columns_keeps_its_rows(db, engine, folder, at):
    write(folder / "a.parquet", {"v": pa.nulls(2)})
    write(folder / "b.parquet", {"v": [1] if engine.dialect == "redshift" else [[1]]})
    create(db, engine, folder).load(at(folder))
    assert len(engine.read("t")) == 3
