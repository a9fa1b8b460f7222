"""`discover_sources` and `schema-profile discover`."""

import hashlib

from harness import command
from samples import lakes
from samples.small import write
from scanning import write_as

DISCOVER = "SELECT * FROM discover_sources(%s)"
SAVE_ALL = "SELECT save_profile(name, source, format) FROM discover_sources(%s) WHERE note IS NULL"


def found(db, root):
    rows = db.rows(DISCOVER, root)
    assert all((row["format"] is None) != (row["note"] is None) for row in rows)
    assert len({row["name"] for row in rows}) == len(rows)
    return {row["name"]: (row["source"].removeprefix(f"{root}/"), row["format"], row["files"]) for row in rows}


def write_messy_lake(root):
    for kind in "Delta Lake", "Iceberg", "Hudi":
        lakes.WRITERS[kind](root / "tables" / kind.split()[0].lower())
    for day in range(3):
        write(root / "clicks", f"day={day}/part-0.parquet", id=[day])
        write_as("ndjson", root / f"logs/2024/0{day + 1}", at=[day], line=["a"])
        write_as("csv", root / "drop", f"sales_{day}", shop=["a"], total=[day], **{"tax": [1]} if day else {})
    (root / "clicks/_SUCCESS").touch()
    (root / "clicks/day=0/.part-0.parquet.crc").write_text("x")
    write_as("csv", root / "drop", "people", id=[1], name=["a"])
    write_as("csv", root / "drop", "products", id=[1], name=["a"], price=[2])
    write_as("parquet", root / "drop", "people", id=[1], name=["a"])
    (root / "drop/README.md").write_text("# Files, and more\n\nOne, two\n")
    for month in "jan", "feb":
        file = write_as("parquet", root / "odd [v1]", month, id=[1], total=[2])
        file.with_suffix(".parquet.md5").write_text(hashlib.md5(file.read_bytes()).hexdigest())
    (root / "cut").mkdir()
    (root / "cut/a.parquet").write_bytes(file.read_bytes()[:-9])
    (root / "locked").mkdir(0o000)
    (root / "tables/loop").symlink_to(root)
    (root / "tables/knot").symlink_to("knot")
    (root / "empty").mkdir()


def test_a_messy_lake(db, folder):
    write_messy_lake(folder)
    assert found(db, folder) == {
        "clicks": ("clicks/", "parquet", 3),
        "cut": ("cut/", None, 1),
        "drop.README": ("drop/README.md", None, 1),
        "drop.people_csv": ("drop/people.csv", "csv", 1),
        "drop.people_parquet": ("drop/people.parquet", "parquet", 1),
        "drop.products": ("drop/products.csv", "csv", 1),
        "drop.sales": ("drop/sales_*.csv", "csv", 3),
        "locked": ("locked/", None, 0),
        "logs": ("logs/", "ndjson", 3),
        "odd [v1]": ("odd [[]v1]/*.parquet", "parquet", 2),
        "tables.delta": ("tables/delta/", "delta", 1),
        "tables.hudi": ("tables/hudi/", None, 0),
        "tables.iceberg": ("tables/iceberg/", "iceberg", 1),
        "tables.knot": ("tables/knot", None, 0),
        "tables.loop": ("tables/loop/", None, 0),
    }
    readable = db.rows(f"{DISCOVER} WHERE note IS NULL", folder)
    for row, profile in zip(readable, db.column(SAVE_ALL, folder), strict=True):
        saved = "SELECT count(*), sum(size) FROM t_sql_profile_file WHERE profile_id = %s"
        assert db.execute(saved, profile).fetchone() == (row["files"], row["bytes"]), row
    assert [row for row in command.rows("discover", ".", cwd=folder) if not row["note"]] == readable


def test_a_partitioned_folder_with_other_things_in_it(db, folder):
    write(folder, "k=1/a.parquet", id=[1])
    write(folder, "k=2/j=1/b.parquet", id=[1])
    write_as("csv", folder / "k=2", id=[1])
    write_as("csv", folder / "lookup", code=["a"], n=[1])
    assert found(db, folder) == {
        f"{folder.name}_csv": ("*=*/**/*.csv", "csv", 1),
        f"{folder.name}_parquet": ("*=*/**/*.parquet", "parquet", 2),
        "lookup": ("lookup/", "csv", 1),
    }
    profile = db.column(SAVE_ALL, folder)[1]
    assert db.column("SELECT column_name FROM render_columns(%s, 'duckdb')", profile) == ["id", "k", "j"]


def test_numbered_files_may_be_unrelated(db, folder):
    for number in range(6):
        write_as("parquet", folder, f"table{number}", id=[1], **{f"c{number}": [1]})
    assert list(found(db, folder)) == [f"table{number}" for number in range(6)]


def test_only_a_few_of_many_files_are_opened(db, folder):
    files = [write_as("parquet", folder / "t", f"part-{number:02}", id=[1]) for number in range(11)]
    for file in set(files) - {files[0], files[5], files[10]}:
        file.chmod(0)
    assert found(db, folder) == {"t": ("t/", "parquet", 11)}


def test_the_root_itself(db, folder):
    assert found(db, folder) == {}
    file = write_as("csv", folder, "people", id=[1])
    assert [(row["name"], row["source"]) for row in db.rows(DISCOVER, file)] == [("people", str(file))]
    assert db.fails(DISCOVER, folder / "missing").sqlstate == "58P01"
    assert db.fails(DISCOVER, "relative").sqlstate == "22023"


def test_a_link_out_of_the_allowed_paths_is_a_note(db, folder):
    write(folder / "secret", id=[1])
    write(folder / "open/t", id=[1])
    (folder / "open/link").symlink_to(folder / "secret")
    assert found(db, folder / "open")["link"] == ("link/", "parquet", 1)
    db.execute("SET schema_profile.allowed_paths = %s; SET ROLE pg_monitor", folder / "open")
    assert found(db, folder / "open") == {"link": ("link", None, 0), "t": ("t/", "parquet", 1)}
    assert db.fails(DISCOVER, folder).sqlstate == "42501"
