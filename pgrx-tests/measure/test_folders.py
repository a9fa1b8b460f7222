"""Which files of a folder count, and what their paths say."""

import pytest

from calls import figures, profile, refusal, save
from samples import lakes
from samples.small import write


@pytest.mark.parametrize("kind", lakes.WRITERS)
def test_a_lake_table_is_not_read_as_its_files(db, folder, kind):
    lakes.WRITERS[kind](folder / "t")
    is_readable = kind in ("Delta Lake", "Iceberg")
    for source in folder, folder / "*", *([] if is_readable else [folder / "t"]):
        error = refusal(db, source)
        assert (error.sqlstate, "raw_files" in error.message_hint) == ("0A000", True)
        assert f'"{folder}/t/" is a' in error.message_primary and kind in error.message_primary
    assert db.fails("SELECT * FROM scan_source(%s, 'csv') t (id bigint)", folder / "t").sqlstate == "0A000"
    if is_readable:
        assert (profile(db, folder / "t")["id"]["row_count"], db.warnings) == (3, [])
    assert (profile(db, folder / "t", raw_files=True)["id"]["row_count"], db.warnings) == (6, [])


@pytest.mark.parametrize(
    "kind, part",
    [("Delta Lake", "k=a"), ("Delta Lake", "**/*.parquet"), ("Iceberg", "data"), ("Iceberg", "data/*.parquet")],
)
def test_a_part_of_a_lake_table_is_warned_of(db, folder, kind, part):
    lakes.WRITERS[kind](folder / "t")
    for call in "profile_parquet(%s)", "scan_source(%s) t (id bigint)":
        db.execute(f"SELECT * FROM {call}", folder / "t" / part)
        assert [kind in warning for warning in db.warnings] == [True]


def test_ordinary_folders_with_the_names_of_markers_are_read(db, folder):
    names = ["metadata", "snapshot", "base_2024", "delta_20240101_20240131"]
    for name in names:
        write(folder / name, id=[1])
    assert (profile(db, folder)["id"]["row_count"], db.warnings) == (len(names), [])


def test_a_partition_key_may_start_with_an_underscore(db, folder):
    for path in "_src=a/0.parquet", "_src=b/0.parquet", "_temporary/_src=c/0.parquet", "_src=a/1.parquet._COPYING_":
        write(folder, path, id=[1])
    assert figures(profile(db, folder), "is_partition", "row_count") == {"id": (False, 2), "_src": (True, 2)}


def test_only_a_real_unload_manifest_is_skipped(db, folder):
    for name in "manifest", "venue_manifest":
        (folder / name).write_text('{\n  "entries": [\n    {"url":"s3://b/0000_part_00.parquet"}\n  ]\n}')
    write(folder, "0000_part_00.parquet", id=[1])
    write(folder, "shipping_manifest", id=[2])
    assert profile(db, folder)["id"]["row_count"] == 2


@pytest.mark.parametrize("saved", ["d", "d/*/*.parquet", "link", "/d//", "d/../d"])
@pytest.mark.parametrize("loaded", ["d/k=7", "link/k=7/0.parquet", "d/k=7/*.parquet", "today", "other/j=1/k=7"])
def test_one_partition_loaded_alone_keeps_its_value(db, folder, saved, loaded):
    for root in "d", "other/j=1":
        write(folder / root, "k=7/0.parquet", id=[1])
    write(folder / "d", "k=8/0.parquet", id=[2], j=[5])
    (folder / "link").symlink_to("d")
    (folder / "today").symlink_to("d/k=7")
    db.execute("SELECT load_profile(%s, 't', %s)", save(db, f"{folder}/{saved}"), folder / loaded)
    assert db.rows("SELECT * FROM t") == [{"id": 1, "j": None, "k": 7}]


def test_a_partition_value_that_cannot_be_known_is_an_error(db, folder):
    profile_id = save(db, write(folder / "d", "k=7/0.parquet", id=[1]))
    load = "SELECT load_profile(%s, 't', %s, %s)"
    error = db.fails(load, profile_id, write(folder / "new", id=[2]), {})
    assert (error.sqlstate, '"k"' in error.message_primary) == ("22023", True)
    db.execute(load, profile_id, write(folder / "own", id=[3], k=[9]), {})
    db.execute(load, profile_id, folder / "new", {"partitions": False})
    assert db.rows("SELECT * FROM t") == [{"id": 3, "k": 9}, {"id": 2, "k": None}]
