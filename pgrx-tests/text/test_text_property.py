"""A generated table has the same lengths as CSV, as NDJSON and as Parquet."""

import json
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from calls import figures, profile
from text_files import TextFiles

FIGURES = ("column_length", "max_length", "max_chars", "null_count", "row_count")
KINDS = [
    (pa.bool_(), lambda r: r.random() < 0.5),
    (pa.int64(), lambda r: r.randint(-(10 ** r.randint(0, 18)), 10 ** r.randint(0, 18))),
    (pa.decimal128(30, 4), lambda r: Decimal(r.randint(-(10 ** r.randint(0, 20)), 10**9)).scaleb(-4)),
    (pa.float64(), lambda r: round(r.uniform(-9, 9), r.randint(1, 16)) * 10.0 ** r.randint(-30, 30)),
    (pa.date32(), lambda r: date(1900, 1, 1) + timedelta(r.randrange(80_000))),
    (pa.timestamp("us"), lambda r: datetime(1960, 1, 1) + timedelta(microseconds=r.randrange(4 * 10**15))),
    (pa.string(), lambda r: "".join(r.choices("xy ,;|\t\"'\\\n\ré€😀", k=r.randrange(40)))),
]


def literal(value, null, quote):
    match value:
        case None:
            return null
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.16e}"
        case int() | Decimal():
            return str(value)
    return quote(str(value))


def test_the_formats_agree(db, folder):
    csv, ndjson = TextFiles(db, folder, "csv"), TextFiles(db, folder, "ndjson")
    for seed in range(60):
        r = random.Random(seed)
        count, delimiter, end = r.randint(1, 30), r.choice(",;|\t"), r.choice(["\n", "\r\n"])
        columns = {"id": pa.array(range(count))}
        for number, (kind, make) in enumerate(r.choices(KINDS, k=r.randint(1, 8))):
            values = [None if row and r.random() < 0.2 else make(r) for row in range(count)]
            columns[f"c{number}"] = pa.array(values, kind)
        table = pa.table(columns)
        pq.write_table(table, folder / "table.parquet")
        expected = figures(profile(db, folder / "table.parquet"), *FIGURES)

        lines, objects = [delimiter.join(columns)], []
        for row in table.to_pylist():
            fields = (literal(value, "", lambda text: '"' + text.replace('"', '""') + '"') for value in row.values())
            lines.append(delimiter.join(fields))
            members = (f'"{name}":{literal(value, "null", json.dumps)}' for name, value in row.items())
            objects.append("{" + ",".join(members) + "}")
        assert figures(csv.profile(end.join(lines)), *FIGURES) == expected, seed
        assert figures(ndjson.profile(end.join(objects)), *FIGURES) == expected, seed
