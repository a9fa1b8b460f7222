"""Files that the parquet crate would refuse or misread as they stand."""

import pytest

from calls import figures, profile
from samples.forged import binary, group, i32, i64, struct, structs, with_footer

TRUE = (1, b"")
INT32, OPTIONAL, RLE, BIT_PACKED = 1, 1, 3, 4
SEVEN = (7).to_bytes(4, "little")


def seven_and_null(field, level_encoding=RLE, levels=b"\x02\0\0\0\x03\x01"):
    """An optional INT32 column. `field` adds to its schema element, by the numbers of parquet.thrift."""
    body = levels + SEVEN
    details = struct({1: i32(2), 2: i32(0), 3: i32(level_encoding), 4: i32(RLE)})
    page = struct({1: i32(0), 2: i32(len(body)), 3: i32(len(body)), 5: details})[1] + body
    chunk = struct({3: struct({4: i32(0), 5: i64(2), 7: i64(len(page)), 9: i64(4)})})
    schema = structs([group(1), struct({1: i32(INT32), 3: i32(OPTIONAL), 4: binary(b"v")} | field)])
    return with_footer({1: i32(1), 2: schema, 3: i64(2), 4: structs([struct({1: structs([chunk]), 3: i64(2)})])}, page)


ODDITIES = {
    "fastparquet's flag for the repetition": (seven_and_null({3: TRUE}), "int32", "7", 0),
    "levels with the highest bit first": (seven_and_null({}, BIT_PACKED, b"\x80"), "int32", "7", 0),
    "text annotation on an integer": (seven_and_null({6: i32(0)}), "int32", "7", 1),
    "a decimal with only the newer annotation": (
        seven_and_null({10: struct({5: struct({1: i32(2), 2: i32(4)})})}),
        "decimal(4,2)",
        "0.07",
        0,
    ),
    "annotations that disagree": (seven_and_null({6: i32(0), 10: struct({6: struct({})})}), "date", "1970-01-08", 0),
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_it_is_measured_and_read(db, folder, oddity):
    content, logical_type, text, warnings = ODDITIES[oddity]
    (folder / "f").write_bytes(content)
    assert figures(profile(db, folder / "f"), "logical_type", "null_count") == {"v": (logical_type, 1)}
    assert len(db.warnings) == warnings
    assert db.column("SELECT v FROM scan_source(%s, 'parquet') AS t (v text)", folder / "f") == [text, None]
