"""Tables from other writers, each with the answer that its own engines give."""

import json
import tarfile

import pytest

from calls import figures
from harness.cluster import CHECKOUT
from lake_tables import measure

PUBLIC = CHECKOUT.parent / "shared" / "lake"
EXPECTED = json.loads((PUBLIC / "expected.json").read_text()) if PUBLIC.is_dir() else {}


@pytest.mark.parametrize("format", ["delta", "iceberg"])
def test_public_tables(db, folder, format, subtests):
    if not EXPECTED:
        pytest.skip(f"the public lake tables are not at {PUBLIC}")
    with tarfile.open(PUBLIC / f"{format}.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    for name, expected in EXPECTED[format].items():
        with subtests.test(name):
            check(db, folder / name, expected)


def check(db, table, expected):
    columns = measure(db, table)
    assert list(columns) == expected["columns"]
    assert figures(columns, "row_count", "null_count") == {
        name: (expected["rows"], nulls) for name, nulls in expected["nulls"].items()
    }
    assert {name: columns[name]["max_length"] for name in expected["max_bytes"]} == expected["max_bytes"]

    db.execute("DROP TABLE IF EXISTS t")
    profile = db.value("SELECT save_profile(%s, %s)", table.name, table)
    assert db.value("SELECT load_profile(%s, 't', NULL, '{\"nul\": \"replace\"}')", profile) == expected["rows"]
    names = db.column("SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0")
    loaded = dict(zip(columns, names, strict=True))
    for name, nulls in expected["nulls"].items():
        assert db.value(f"SELECT count(*) - count({loaded[name]}) FROM t") == nulls, name
    for name, total in expected["sums"].items():
        assert db.value(f"SELECT sum({loaded[name]})::text FROM t") == total, name
