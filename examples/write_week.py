"""Writes examples/week, the made-up drifting feeds on the page of `make demo`. Run it with target/venv/bin/python."""

from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = range(40)


def texts(*values: str | None) -> object:
    return pa.array([values[row % len(values)] for row in ROWS], pa.string())


def payments(day: int) -> dict[str, object]:
    columns = {
        "payment_id": pa.array(ROWS, pa.int32() if day < 3 else pa.int64()),
        "merchant": texts("Corner Books", "Harbour Street Coffee Roasters" if day >= 2 else "Bike Barn"),
        "amount": pa.array([Decimal(row) for row in ROWS], pa.decimal128(9 if day < 5 else 12, 2)),
        "currency": texts("EUR", "USD"),
        "status": texts("settled", "refunded"),
        "reference": texts("Invoice 2025-0311", None, "Invoice 2025-0312, second instalment" if day >= 6 else None),
        "paid_at": pa.array([datetime(2025, 3, day, tzinfo=UTC) for _ in ROWS]),
    }
    if day < 7:
        columns["terminal"] = texts("T-100", "T-205")
    if day >= 7:
        columns["channel"] = texts("shop", "web")
    if day >= 4:
        columns["wallet"] = texts(None, "phone", "watch")
    return columns


def customers(day: int) -> dict[str, object]:
    columns = {
        "customer_id": pa.array(ROWS, pa.int64()),
        "name": texts("Ada Okafor", "María-José Fernández de la Vega" if day >= 4 else "佐藤 美咲"),
        "email": texts("ada@example.com", None),
    }
    return columns | ({"loyalty_tier": texts("gold", None)} if day >= 6 else {})


def shipments(day: int) -> dict[str, object]:
    return {"shipment_id": pa.array([day * 100 + row for row in ROWS]), "carrier": texts("Post", "Courier")}


def main() -> None:
    for feed in (payments, customers, shipments):
        folder = Path(__file__).parent / "week" / f"daily_{feed.__name__}"
        folder.mkdir(parents=True, exist_ok=True)
        for day in range(1, 8):
            pq.write_table(pa.table(feed(day)), folder / f"2025-03-0{day}.parquet", store_schema=False)


if __name__ == "__main__":
    main()
