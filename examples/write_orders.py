"""Writes examples/orders, the made-up data that `make demo` profiles. Run it with target/venv/bin/python."""

import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

DAYS = [date(2025, 3, 1), date(2025, 3, 2), date(2025, 3, 3)]
ORDERS_PER_DAY = 250
CUSTOMERS = ["Ada Okafor", "Björn Lindqvist", "María-José Fernández de la Vega", "佐藤 美咲", "Δημήτρης Παπαδόπουλος"]
NOTES = [
    "Leave at the door.",
    "Gift wrap, please, and no invoice in the parcel.",
    "The bell is broken: call on arrival, or hand the parcel to the bakery on the ground floor before six.",
]
SCHEMA = pa.schema(
    [
        pa.field("order_id", pa.int64(), nullable=False),
        ("customer", pa.string()),
        ("status", pa.string()),
        ("total", pa.decimal128(12, 2)),
        ("is_gift", pa.bool_()),
        ("placed_at", pa.timestamp("us", "UTC")),
        ("note", pa.string()),
        ("items", pa.list_(pa.struct([("sku", pa.string()), ("quantity", pa.int32())]))),
    ]
)


def make_order(rng: random.Random, order_id: int, day: date) -> dict[str, object]:
    return {
        "order_id": order_id,
        "customer": rng.choice(CUSTOMERS),
        "status": rng.choice(["placed", "paid", "shipped", "returned"]),
        "total": Decimal(rng.randrange(500, 250_000)).scaleb(-2),
        "is_gift": rng.random() < 0.1,
        "placed_at": datetime.combine(day, time(), UTC) + timedelta(days=rng.random()),
        "note": rng.choice(NOTES) if rng.random() < 0.15 else None,
        "items": [
            {"sku": f"SKU-{rng.randrange(100, 160)}", "quantity": rng.randint(1, 12)} for _ in range(rng.randint(1, 4))
        ],
    }


def main() -> None:
    rng = random.Random(1)
    for number, day in enumerate(DAYS):
        first_id = 100_001 + number * ORDERS_PER_DAY
        orders = [make_order(rng, first_id + offset, day) for offset in range(ORDERS_PER_DAY)]
        folder = Path(__file__).parent / "orders" / f"order_date={day}"
        folder.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.Table.from_pylist(orders, SCHEMA), folder / "part-0.parquet", compression="snappy")


if __name__ == "__main__":
    main()
