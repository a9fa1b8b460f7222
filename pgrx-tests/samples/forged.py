"""Parquet files written byte by byte, so that they can claim what no writer would."""

from dataclasses import dataclass
from pathlib import Path

_I32, _I64, _BINARY, _LIST, _STRUCT = 5, 6, 8, 9, 12
_BYTE_ARRAY, _REQUIRED, _OPTIONAL, _REPEATED = 6, 0, 1, 2
_DATA_PAGE, _DICTIONARY_PAGE, _RLE, _RLE_DICTIONARY = 0, 2, 3, 8
CODECS = {"none": 0, "snappy": 1, "gzip": 2, "brotli": 4, "zstd": 6, "lz4": 7}

# A value in Thrift's compact protocol: its kind and its bytes.
Value = tuple[int, bytes]


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def i32(number: int) -> Value:
    return _I32, varint(2 * number)


def i64(number: int) -> Value:
    return _I64, varint(2 * number)


def binary(content: bytes, claimed: int | None = None) -> Value:
    return _BINARY, varint(claimed or len(content)) + content


def struct(fields: dict[int, Value]) -> Value:
    return _STRUCT, b"".join(bytes([kind]) + varint(2 * id_) + body for id_, (kind, body) in fields.items()) + b"\0"


def structs(items: list[Value], claimed: int | None = None) -> Value:
    return _LIST, bytes([0xF0 | _STRUCT]) + varint(claimed or len(items)) + b"".join(body for _, body in items)


def group(children: int) -> Value:
    return struct({3: i32(_OPTIONAL), 4: binary(b"g"), 5: i32(children)})


def leaf(name: bytes = b"v", repeated: bool = False) -> Value:
    return struct({1: i32(_BYTE_ARRAY), 3: i32(_REPEATED if repeated else _REQUIRED), 4: binary(name)})


def with_footer(fields: dict[int, Value], pages: bytes = b"") -> bytes:
    _, footer = struct(fields)
    return b"PAR1" + pages + footer + len(footer).to_bytes(4, "little") + b"PAR1"


def with_schema(elements: list[Value], claimed: int | None = None) -> bytes:
    return with_footer({1: i32(1), 2: structs(elements, claimed), 3: i64(0), 4: structs([])})


@dataclass
class Claims:
    """One column with the value "a". As it stands, the file is sound."""

    codec: str = "none"
    rows: int = 1
    values: int = 1
    body: bytes = b"\x01\0\0\0a"
    encoding: int = 0
    stored: int | None = None
    expanded: int | None = None
    dictionary_values: int | None = None
    repeated: bool = False

    def content(self) -> bytes:
        body, encoding, pages = self.body, self.encoding, b""
        if self.dictionary_values:
            details = struct({1: i32(self.dictionary_values), 2: i32(0)})
            pages = struct({1: i32(_DICTIONARY_PAGE), 2: i32(len(body)), 3: i32(len(body)), 7: details})[1] + body
            body, encoding = b"\x01\x02\0", _RLE_DICTIONARY
        details = struct({1: i32(self.values), 2: i32(encoding), 3: i32(_RLE), 4: i32(_RLE)})
        sizes = {2: i32(self.expanded or len(body)), 3: i32(self.stored or len(body))}
        pages += struct({1: i32(_DATA_PAGE), **sizes, 5: details})[1] + body
        values = max(self.rows, self.values) if self.repeated else self.rows
        chunk = struct({4: i32(CODECS[self.codec]), 5: i64(values), 7: i64(len(pages)), 9: i64(4)})
        row_group = struct({1: structs([struct({3: chunk})]), 3: i64(self.rows)})
        schema = structs([group(1), leaf(repeated=self.repeated)])
        return with_footer({1: i32(1), 2: schema, 3: i64(self.rows), 4: structs([row_group])}, pages)


def write_sparse(file: Path, size: int, start: bytes, end: bytes = b"") -> None:
    """Zeros between `start` and `end`, which take no room on the disk."""
    with file.open("wb") as output:
        output.write(start)
        output.truncate(size - len(end))
        output.seek(0, 2)
        output.write(end)
