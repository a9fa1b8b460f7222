"""What only Avro can say, and Avro files that are refused."""

import struct
import zlib
from datetime import time
from decimal import Decimal
from uuid import UUID

import pytest

from avro_orc import forge_avro, measure, record, refusal, texts, varint, write_avro
from calls import figures, wording

ID = UUID("12345678-9abc-def0-1234-56789abcdef0")
WIDE = Decimal("-" + "9" * 80 + ".5")


def logical(kind, name, /, **more):
    return {"type": kind, "logicalType": name, **more}


def test_logical_types(db, folder):
    noon = "1970-01-01 12:00:00"
    cases = {
        "suit": ({"type": "enum", "name": "e", "symbols": ["A", "BCD"]}, "BCD", "enum", "BCD"),
        "again": (["e", "null"], "A", "enum", "A"),
        "id": (logical("string", "uuid"), ID, "uuid", str(ID)),
        "raw_id": (logical("fixed", "uuid", name="u", size=16), ID.bytes, "uuid", str(ID)),
        "price": (logical("fixed", "decimal", name="d", size=3, precision=5), Decimal(-7), "decimal(5,0)", "-7"),
        "wide": (logical("bytes", "decimal", precision=81, scale=1), WIDE, "decimal(81,1)", str(WIDE)),
        "ms": (logical("int", "time-millis"), time(1, 2, 3), "time(ms)", "01:02:03"),
        "us": (logical("long", "time-micros"), time(1, 2, 3), "time(us)", "01:02:03"),
        "local": (logical("long", "local-timestamp-millis"), 43_200_000, "timestamp(ms)", noon),
        "ice": (logical("long", "timestamp-micros", **{"adjust-to-utc": False}), 432 * 10**8, "timestamp(us)", noon),
        "span": (
            logical("fixed", "duration", name="s", size=12),
            struct.pack("<3I", 1, 2, 3),
            "interval",
            "P1M2DT0.003S",
        ),
        "unknown": (logical("int", "weekday"), 3, "int32", "3"),
        "nothing": ("null", None, "null", None),
        "empty": (record("none"), {}, "null", None),
        "nulls": ({"type": "array", "items": "null"}, [None], "list<null>", "[null]"),
        "by_number": (
            logical("array", "map", items=record("pair", key="int", value="string")),
            [{"key": 1, "value": "a"}],
            "map<int32,string>",
            '{"1":"a"}',
        ),
    }
    schema = record(**{name: case[0] for name, case in cases.items()})
    file = write_avro(folder / "f.avro", schema, [{name: case[1] for name, case in cases.items()}])
    columns = measure(db, file)
    assert figures(columns, "logical_type") == {name: case[2] for name, case in cases.items()}
    assert {name for name, column in columns.items() if column["nullable"]} == {"again", "nothing", "empty"}
    assert texts(db, file) == [tuple(case[3] for case in cases.values())]


def test_a_union_is_a_struct_of_its_branches(db, folder):
    inner = record("inner", u=["int", {"type": "enum", "name": "e", "symbols": ["X"]}], id=logical("string", "uuid"))
    schema = record(u=["long", "null", "string", "bytes"], one=["int"], inner=["null", inner])
    rows = [{"u": u, "one": 1, "inner": it} for u, it in [(5, None), (None, {"u": "X", "id": ID}), ("a", None)]]
    file = write_avro(folder / "f.avro", schema, rows)
    assert measure(db, file)["u"]["logical_type"] == "struct<member0:int64,member1:string,member2:binary>"
    assert texts(db, file) == [
        ('{"member0":5,"member1":null,"member2":null}', "1", None),
        (None, "1", f'{{"u":{{"member0":null,"member1":"X"}},"id":"{ID}"}}'),
        ('{"member0":null,"member1":"a","member2":null}', "1", None),
    ]


def test_values_that_are_not_records_are_one_column(db, folder):
    file = write_avro(folder / "f.avro", ["null", "string"], ["a", None])
    assert (list(measure(db, file)), texts(db, file)) == (["value"], [("a",), (None,)])


@pytest.mark.parametrize(("version", "day"), [("2.4.8", "1000-01-01"), ("3.5.0", "1000-01-06")])
def test_sparks_legacy_calendar(db, folder, version, day):
    schema, metadata = record(day=logical("int", "date")), {"org.apache.spark.version": version}
    assert texts(db, write_avro(folder / "f.avro", schema, [{"day": -354_280}], metadata=metadata)) == [(day,)]


def nested(depth):
    return {"type": "array", "items": nested(depth - 1)} if depth else "int"


def doubling(depth):
    return record(f"t{depth}", a=doubling(depth - 1), b=f"t{depth - 1}") if depth else record("t0", a="int")


REFUSED = {
    "recursive": (record(next=["null", "row"]), 1, b"\0", "0A000", "recursive schema"),
    "deep": (record(a=nested(110)), 1, b"\0", "54000", "levels of nesting"),
    "deeper": (record(a=nested(500)), 1, b"\0", "54000", "levels of nesting"),
    "exponential": (doubling(35), 1, b"\0", "54000", "types in its schema"),
    "huge fixed": (record(a=["null", {"type": "fixed", "name": "f", "size": 2**31 - 1}]), 1, b"\0", "54000", "memory"),
    "unknown type": (record(a="nope"), 1, b"\0", "22P04", "schema is not valid"),
    "more rows": (record(a="int"), 3, b"\2\2", "22P04", "malformed"),
    "fewer rows": (record(a="int"), 1, b"\2\2", "22P04", "more bytes than its rows"),
    "endless rows": (record(a="null"), 2**60, b"", "22P04", "more rows than it can hold"),
    "endless items": (record(a={"type": "array", "items": "null"}), 1, varint(2**26) + b"\0", "54000", "items"),
    "long text": (record(a="string"), 1, varint(2**60), "22P04", "malformed"),
    "no symbol": (record(a={"type": "enum", "name": "e", "symbols": ["A"]}), 1, b"\2", "22P04", "symbols"),
    "no uuid": (record(a=logical("string", "uuid")), 1, b"\0", "22P04", "UUID"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(db, folder, case):
    schema, rows, block, sqlstate, words = REFUSED[case]
    error = refusal(db, forge_avro(folder / "f.avro", schema, rows, block))
    assert (error.sqlstate, words in wording(error)) == (sqlstate, True), wording(error)


def test_fastavros_lz4_and_an_unknown_codec(db, folder):
    assert texts(db, forge_avro(folder / "f.avro", "int", 1, b"\1\0\0\0\x10\x0e", "lz4")) == [("7",)]
    assert refusal(db, forge_avro(folder / "f.avro", "int", 1, b"\0", "rot13")).sqlstate == "0A000"


def test_a_block_expands_only_within_the_memory_limit(db, folder):
    db.execute("SET schema_profile.memory_limit = '64MB'")
    file = forge_avro(folder / "f.avro", "int", 20 << 20, zlib.compress(bytes(20 << 20), wbits=-15), "deflate")
    assert "memory_limit" in wording(refusal(db, file))
