"""Wide tables stay within a target's limits on the size of a row, when created and as they grow."""

import random

import pyarrow as pa
import pytest

from altering import Follower
from calls import alter_steps, decisions, figures, save, save_as_engine, warned, wording
from engines import open_engine
from samples.files import write


@pytest.fixture(params=["mysql", "mariadb"])
def engine(request, db, tmp_path):
    opened = open_engine(request.param, db.connection, tmp_path)
    yield opened
    opened.close()


def profile_of(db, widths, name="t"):
    return save_as_engine(db, [("id", "4|INTEGER", 16, 0), *((c, "12|VARCHAR", n, 0) for c, n in widths.items())], name)


def named(widths):
    return {f"c{number}": width for number, width in enumerate(widths)}


def full_row(number, widths):
    """As many bytes as each VARCHAR takes."""
    return pa.table({"id": [number], **{name: ["😀" * width] for name, width in widths.items()}})


def types(db, profile_id, dialect, **options):
    return list(figures(decisions(db, profile_id, dialect, **options), "target_type").values())[1:]


def test_the_widest_columns_become_unbounded(db):
    profile_id = profile_of(db, named([4096, 8192, 4096, 4096, 4096, 64]))
    bounded = "VARCHAR(4096)"
    assert types(db, profile_id, "mysql", strict=True) == [
        bounded,
        "LONGTEXT",
        bounded,
        bounded,
        "LONGTEXT",
        "VARCHAR(64)",
    ]
    chosen = types(db, profile_id, "mysql", column_types={"c1": "varchar(12000)"})
    assert chosen == [bounded, "varchar(12000)", "LONGTEXT", "LONGTEXT", "LONGTEXT", "VARCHAR(64)"]
    assert types(db, profile_of(db, named([16384] * 64), "other"), "db2", strict=True).count("CLOB(1G OCTETS)") == 1


@pytest.mark.parametrize(
    ("dialect", "fitting", "one_more"),
    [("netezza", [8192, 4096], 4096), ("yellowbrick", [32768, 16384], 16384), ("mysql", [64] * 196, 64)],
)
def test_a_row_that_cannot_fit_is_reported(db, dialect, fitting, one_more):
    profile_id = profile_of(db, named(fitting))
    types(db, profile_id, dialect, strict=True)
    profile_of(db, named([*fitting, one_more]))
    for function in ("render_ddl", "render_alter"):
        error = db.fails(f"SELECT * FROM {function}(%s, %s, options => %s)", profile_id, dialect, {"strict": True})
        assert f"bytes, and {dialect} allows" in wording(error)


@pytest.mark.parametrize(
    "widths",
    [[8192] * 2, [4096] * 4, [1024] * 16, [256] * 64, [128] * 128, [64] * 196, [32] * 63, [32] * 196, [16] * 196],
)
def test_full_rows_fit(db, engine, widths):
    table = Follower(db, engine, profile_of(db, named(widths)), strict=True)
    table.create()
    table.load(full_row(1, named(widths)))
    # The longest value that never leaves its page.
    table.load(full_row(2, named([10] * len(widths))))
    table.check()


def test_binary_columns_make_room_too(db, engine, folder):
    rows = pa.table({"id": [1], **{name: [b"\xff" * 30_000] for name in "abc"}})
    table = Follower(db, engine, save(db, write(folder / "f.parquet", rows)), strict=True)
    table.create()
    table.load(rows)
    table.check()
    assert list(engine.types("t").values())[1:] == ["varbinary(32768)", "longblob", "longblob"]


def test_room_is_made_before_it_is_taken(db):
    profile_id = profile_of(db, {"a": 2048, "b": 4096, "c": 8192})
    profile_of(db, {"a": 4096, "b": 4096, "c": 8192})
    assert [step["statement"] for step in alter_steps(db, profile_id, "mysql")] == [
        "ALTER TABLE `t` MODIFY COLUMN `c` LONGTEXT",
        "ALTER TABLE `t` MODIFY COLUMN `a` VARCHAR(4096)",
    ]


@pytest.mark.parametrize("drop_columns", [False, True])
@pytest.mark.parametrize(("count", "sizes"), [(6, [1024, 2048, 4096, 8192]), (70, [16, 32, 32, 32, 64])])
def test_a_growing_table_fits_and_never_narrows(db, engine, count, sizes, drop_columns):
    chance = random.Random(count)
    widths = named(chance.choices(sizes[:-1], k=count))
    table = Follower(db, engine, profile_of(db, widths))
    table.create()
    for step in range(12):
        before = engine.types("t")
        for name in chance.sample(list(widths), count // 3):
            widths[name] = max(widths[name], chance.choice(sizes))
        if step % 3 == 2:
            del widths[chance.choice(list(widths))]
        widths[f"new{step}"] = chance.choice(sizes)
        profile_of(db, widths)
        table.alter(drop_columns=drop_columns)
        after = engine.types("t")
        assert {after.get(name, kind) for name, kind in before.items() if kind == "longtext"} <= {"longtext"}
        table.forget_all_but(list(after))
        table.load(full_row(step, widths))
    table.check()


def test_comments_lose_only_what_cannot_be_stored(db, engine):
    profile_id = profile_of(db, {"long": 16, "emoji": 16})
    comments = {"id": "é" * 1024, "long": "é" * 1025, "emoji": "a😀"}
    Follower(db, engine, profile_id).create(comments=comments)
    assert engine.comments("t") == {"id": "é" * 1024, "long": "é" * 1024, "emoji": "a\ufffd"}
    assert warned(decisions(db, profile_id, engine.dialect, comments=comments)) == {"long", "emoji"}


def test_a_real_table_spills_only_what_it_must(db):
    real = profile_of(db, {"a": 8000, "b": 4096, "c": 2048}, "real")
    profile_id = profile_of(db, {"a": 4096, "b": 4096, "c": 4096, "d": 1024})
    assert [step["statement"] for step in alter_steps(db, profile_id, "mysql", from_profile=real)] == [
        "ALTER TABLE `t` MODIFY COLUMN `a` LONGTEXT",
        "ALTER TABLE `t` MODIFY COLUMN `c` VARCHAR(4096)",
        "ALTER TABLE `t` ADD COLUMN `d` VARCHAR(1024)",
    ]
