"""The statements of render_load run on Trino and Databend, and every value arrives or is warned of."""

import pyarrow as pa
import pytest

from calls import ddl, save
from engines import open_engine
from engines.values import differences, rows_of
from samples.every_type import every_type
from samples.files import write
from samples.week import week_table, write_week

SCHEMES = {"trino": "file://", "databend": "fs://"}
TIMES = {"time_ms", "time_us", "time_ns"}
UNREADABLE = {"trino": {"uint32", "uint64", "decimal_76_20", "float16", *TIMES}, "databend": {"float16", *TIMES}}


@pytest.fixture(params=SCHEMES)
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def render(db, engine, folder):
    """The profile's id, the statements and their warnings."""
    profile_id, warnings = save(db, folder), []

    def note(notice):
        warnings.append(notice.message_primary)

    db.connection.add_notice_handler(note)
    location = f"{SCHEMES[engine.dialect]}{folder}"
    call = "SELECT * FROM render_load(%s, %s, %s, NULL, %s)"
    statements = db.column(call, profile_id, engine.dialect, location, {"saved_files_only": True})
    db.connection.remove_notice_handler(note)
    return profile_id, statements, warnings


def load(db, engine, folder):
    profile_id, statements, warnings = render(db, engine, folder)
    assert warnings == []
    for statement in [*ddl(db, profile_id, engine.dialect), *statements]:
        engine.execute(statement)
    rows = [{name.lower(): value for name, value in row.items()} for row in engine.read("t")]
    return sorted(rows, key=lambda row: row["id"])


@pytest.mark.parametrize("subfolder", ["", "part=a"])
def test_every_readable_type(db, engine, folder, subfolder):
    rows = every_type().drop_columns(list(UNREADABLE[engine.dialect]))
    write(folder / subfolder / "f.parquet", rows)
    changed = differences(rows_of(rows), load(db, engine, folder))
    assert set(changed) == {"timestamp_ns", "instant_ns"}, changed


def test_unreadable_types_are_warned_of(db, engine, folder):
    write(folder / "f.parquet", every_type())
    assert {warning.split('"')[1] for warning in render(db, engine, folder)[2]} == UNREADABLE[engine.dialect]


def test_the_week(db, engine, folder):
    assert differences(rows_of(week_table()), load(db, engine, write_week(folder))) == {}


def test_files_that_differ_in_one_odd_folder(db, engine, folder):
    """Their structs differ too, in their fields and in the order of those."""
    odd = folder / "it's"
    write(odd / "a_1.parquet", {"id": pa.array([1], pa.int32()), "v": [{"a": 1, "b": 2}]})
    write(odd / "ax1.parquet", {"v": [{"b": 4, "a": 3, "c": 5}], "id": [2], 'x"y': ["z"]})
    assert load(db, engine, odd) == [
        {"id": 1, "v": {"a": 1, "b": 2, "c": None}, 'x"y': None},
        {"id": 2, "v": {"a": 3, "b": 4, "c": 5}, 'x"y': "z"},
    ]
