"""Runs a page's examples in one psql session, on the files and the earlier state that the page assumes."""

import gzip
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import write_deltalake

import manual
from harness.cluster import CHECKOUT, Cluster

_INSTALLED = "CREATE EXTENSION schema_profile; SELECT setup_profile_storage();\n"
_SAVED = _INSTALLED + "SELECT save_profile('orders', '/data/orders/');\n"
_NEXT_DAY = "\\! cp -R '/data/next/order_date=2025-03-04' '/data/orders/'\n"
_DRIFTED = _SAVED + _NEXT_DAY + "SELECT refresh_profile(find_profile('orders'));\n"
_LEGACY = CHECKOUT / "pgrx-tests/legacy"
_MARK = "-- the example at line "


@dataclass(frozen=True)
class Setting:
    before: str = _SAVED
    """psql's input before the first example."""
    next_day: int | None = None
    """The index of the example before which another day's orders arrive."""
    warning: str | None = None
    """A pattern for the warnings that the page announces. Any other fails it."""


_SETTINGS = {
    "README": Setting("", next_day=1),
    "altering": Setting(
        _DRIFTED + "CREATE SCHEMA raw;\n"
        """SELECT render_ddl(find_profile('orders'), 'postgresql', 'raw.orders', '{"version": 1}') \\gexec\n"""
    ),
    "drift": Setting(_DRIFTED + "CREATE TABLE t_step_status (batch_run_num bigint, job_id bigint, step_id integer);\n"),
    "eltmaestro": Setting(
        "".join(f"\\i '{_LEGACY / name}.sql'\n" for name in ("initdb-integer", "views", "rows"))
        + "CREATE ROLE engine;\n",
        warning="_legacy",
    ),
    "lake-tables": Setting(_INSTALLED),
    "loading-postgresql": Setting(_INSTALLED, next_day=1),
    "warehouses": Setting(next_day=1),
    "sync": Setting(_INSTALLED, next_day=1),
    "measuring": Setting(
        _INSTALLED + "CREATE SCHEMA sales;\n"
        "CREATE TABLE sales.orders AS SELECT id, 'note ' || id AS note FROM generate_series(1, 200) id;\n"
    ),
    "measuring-elsewhere": Setting(_SAVED + "SELECT load_profile(find_profile('orders'), 'orders');\n"),
    # Nothing connects to etl, so the endpoint that the page gives it is never used.
    "stores": Setting(_INSTALLED + "CREATE ROLE analyst; CREATE DATABASE etl;\n"),
}


def write_files(data: Path) -> None:
    """Writes what the pages find under /data."""
    shutil.copytree(CHECKOUT / "examples/orders", data / "orders")
    write_deltalake(data / "lake/orders", pq.read_table(data / "orders"))
    day = pq.ParquetFile(data / "orders/order_date=2025-03-03/part-0.parquet").read().slice(0, 100)
    day = day.set_column(day.schema.get_field_index("note"), "note", pa.array(["Ring twice. " * 15] * len(day)))
    day = day.append_column("coupon", pa.array(["SPRING25"] * len(day)))
    (data / "next/order_date=2025-03-04").mkdir(parents=True)
    pq.write_table(day, data / "next/order_date=2025-03-04/part-0.parquet")
    texts = {
        "people.csv": b"id;name;born\n1;Ada;1815-12-10\n2;Edgar;1923-08-19\n",
        "export/part-0": b"1|Ada\n2|\\N\n",
        "events/2025/03/01.json.gz": gzip.compress(b'{"id": 1, "tags": ["new"]}\n'),
    }
    for name, content in texts.items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_bytes(content)
    book = openpyxl.Workbook()
    sheet = book.create_sheet("People")
    for row in [], [], ["id", "name"], [1, "Ada"]:
        sheet.append(row)
    book.save(data / "staff.xlsx")


def run_page(cluster: Cluster, database: str, page: Path, data: Path) -> None:
    """Fails if an example fails, warns, or prints something else than the page shows."""
    setting = _SETTINGS.get(page.stem, Setting())
    examples = manual.examples(page)
    script = setting.before
    for index, example in enumerate(examples):
        # A table is shown as psql prints it, without the count of rows; anything else as with `psql -At`.
        is_table = re.search(r"^-+(\+-+)+$", example.output or "", re.MULTILINE)
        script += _NEXT_DAY if index == setting.next_day else ""
        script += "\\pset format aligned \\t off\n" if is_table else "\\pset format unaligned \\t on\n"
        script += f"\\echo '{_MARK}{example.line}'\n\\warn '{_MARK}{example.line}'\n{example.sql}"
        assert re.search(r"(;|\\gexec)\s*(--.*)?\s*\Z", example.sql), f"{page.name}:{example.line} lacks its last ;"

    script = re.sub(r"(?<=[',])/data/", lambda _: f"{data}/", script)
    done = cluster.run("psql", "-q", "-v", "ON_ERROR_STOP=1", "-P", "footer=off", "-d", database, input=script)
    assert done.returncode == 0, f"{page.name} fails:\n{done.stderr}"
    warnings = re.findall("WARNING: .*", done.stderr)
    unexpected = [warning for warning in warnings if not (setting.warning and re.search(setting.warning, warning))]
    assert not unexpected, f"{page.name} warns:\n{done.stderr}"

    outputs = re.split(rf"{_MARK}\d+\n", done.stdout.replace(str(data), "/data"))[1:]
    for example, output in zip(examples, outputs, strict=True):
        if example.output is not None:
            shown = _lines(example.output)
            assert _lines(output)[-len(shown) :] == shown, f"{page.name}:{example.line} prints:\n{output}"


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().splitlines()]
