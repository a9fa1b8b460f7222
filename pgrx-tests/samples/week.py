"""A week of daily files, in which the schema drifts a little each day.

Day 2 adds `coupon`; on day 3 `id` becomes int64; on day 4 `note` reaches 40 bytes. On day 5 alone `qty` has the
null type, and on day 6 alone the columns are reversed. Day 7 spells `name` as `Name`.
"""

import zlib
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa

from samples.files import write

DAYS = range(1, 8)


def day_table(day: int) -> pa.Table:
    ids = [2 * day - 1, 3_000_000_000 if day == 3 else 2 * day]
    columns = {
        "id": pa.array(ids, pa.int64() if day >= 3 else pa.int32()),
        "Name" if day == 7 else "name": pa.array(["東京都港区芝", f"day {day}"]),
        "note": pa.array(["n" * (40 if day >= 4 else 20), None]),
        "amount": pa.array([Decimal("99999999.99"), Decimal(-day) / 4], pa.decimal128(10, 2)),
        "ts": pa.array(
            [datetime(2024, 1, day, hour, 4, 5, 123456, UTC) for hour in (0, 23)], pa.timestamp("us", "UTC")
        ),
        "qty": pa.nulls(2) if day == 5 else pa.array([day, -day], pa.int32()),
    }
    if day >= 2:
        columns["coupon"] = pa.array([f"SAVE{day}", None])
    return pa.table(dict(reversed(columns.items())) if day == 6 else columns)


def write_day(folder: Path, day: int) -> Path:
    """Writes one `dt=` folder, with the side files that Hadoop leaves, and returns it."""
    partition = folder / f"dt={date(2024, 1, day)}"
    write_checksums(write(partition / "part-0.parquet", day_table(day)))
    (partition / "_SUCCESS").touch()
    write_checksums(partition / "_SUCCESS")
    return partition


def write_checksums(file: Path) -> None:
    """Hadoop's side file, which Spark verifies: the block size, then a CRC-32 of each block."""
    content, block = file.read_bytes(), 512
    numbers = [block, *(zlib.crc32(content[start : start + block]) for start in range(0, len(content), block))]
    file.with_name(f".{file.name}.crc").write_bytes(b"crc\0" + b"".join(number.to_bytes(4) for number in numbers))


def write_week(folder: Path) -> Path:
    for day in DAYS:
        write_day(folder, day)
    return folder


def week_table() -> pa.Table:
    """The 14 rows that a table must hold once the week is loaded, ordered by `id`."""
    days = []
    for day in DAYS:
        rows = day_table(day).append_column("dt", pa.array([date(2024, 1, day)] * 2))
        days.append(rows.rename_columns([name.lower() for name in rows.column_names]))
    return pa.concat_tables(days, promote_options="permissive").sort_by("id")
