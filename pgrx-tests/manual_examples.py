"""Runs the SQL and shell examples of a page from one psql session, on the files and the state that it assumes."""

import gzip
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import write_deltalake

import manual
from harness.cluster import CHECKOUT, Cluster
from harness.installed import private_dir

_INSTALLED = "CREATE EXTENSION schema_profile; SELECT setup_profile_storage();\n"
_SAVED = _INSTALLED + "SELECT save_profile('orders', '/data/orders/');\n"
_NEXT_DAY = "\\! cp -R '/data/next/order_date=2025-03-04' '/data/orders/'\n"
_DRIFTED = _SAVED + _NEXT_DAY + "SELECT refresh_profile(find_profile('orders'));\n"
_LEGACY = CHECKOUT / "pgrx-tests/legacy"
_MARK = "-- the example at line "
_INBOX = "/tmp/inbox"
# The shell lines, and the whole shell blocks, that are skipped. docs/architecture.md states this rule.
_BUILDS_OR_INSTALLS = re.compile(r"^(.*&& )?(make|cargo|sudo|scripts/cluster\.sh) .*\n", re.MULTILINE)
_NEEDS_A_SERVICE = re.compile(r"\bcron\.|\b(s3|az|abfss|gs)://")


@dataclass(frozen=True)
class Setting:
    before: str = _SAVED
    """psql's input before the first example."""
    next_day: int | None = None
    """The index of the SQL example before which another day's orders arrive."""
    warning: str | None = None
    """A pattern for the warnings that the page announces. Any other fails it."""
    is_transcript: bool = False
    """The page shows all that each example prints, messages and errors included."""


_SETTINGS = {
    "README": Setting("", next_day=1),
    "altering": Setting(
        _DRIFTED + "CREATE SCHEMA raw;\n"
        """SELECT render_ddl(find_profile('orders'), 'postgresql', 'raw.orders', '{"version": 1}') \\gexec\n"""
    ),
    "drift": Setting(_DRIFTED),
    "eltmaestro": Setting(
        "".join(f"\\i '{_LEGACY / name}.sql'\n" for name in ("initdb-integer", "views", "rows"))
        + "CREATE ROLE engine; CREATE TABLE t_step_status (batch_run_num bigint, job_id bigint, step_id integer);\n",
        warning="_legacy",
    ),
    "lake-tables": Setting(_INSTALLED),
    "loading-postgresql": Setting(_INSTALLED, next_day=1),
    "warehouses": Setting(next_day=1),
    "sync": Setting(_INSTALLED, next_day=1),
    "tutorial": Setting("", is_transcript=True),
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


def runnable(page: Path) -> list[manual.Example]:
    """The page's examples, without the shell lines and blocks that a test cannot run."""
    found = []
    for example in manual.examples(page):
        if example.language == "sh":
            example = replace(example, text=_BUILDS_OR_INSTALLS.sub("", example.text))
            if not example.text or _NEEDS_A_SERVICE.search(example.text):
                continue
        found.append(example)
    return found


def run_page(cluster: Cluster, database: str, page: Path, data: Path) -> None:
    """Fails if an example fails or warns unannounced, or prints something else than the page shows."""
    setting = _SETTINGS.get(page.stem, Setting())
    examples = runnable(page)
    statements = [example for example in examples if example.language == "sql"]
    next_day = None if setting.next_day is None else statements[setting.next_day]
    shutil.copytree(CHECKOUT / "examples", data / "examples")
    (data / "target").mkdir()
    shell = cluster.make_folder()

    script = f"\\cd '{data}'\n{setting.before}"
    for example in examples:
        script += _NEXT_DAY if example is next_day else ""
        script += f"\\echo '{_MARK}{example.line}'\n\\warn '{_MARK}{example.line}'\n"
        if example.language == "sql":
            script += _for_psql(page, example)
        else:
            path = shell / str(example.line)
            path.write_text(_for_bash(cluster, database, example, data))
            script += f"\\! bash '{path}' </dev/null >'{path}.out' 2>&1 && touch '{path}.ok'\n"

    arguments = "-q", "-v", "ON_ERROR_STOP=1", "-P", "footer=off", "-d", database
    done = cluster.run("psql", *arguments, input=_with_real_paths(script, data))
    assert done.returncode == 0, f"{page.name} fails:\n{done.stderr}"

    _, *outputs = re.split(rf"{_MARK}\d+\n", done.stdout)
    unshown, *messages = re.split(rf"{_MARK}\d+\n", done.stderr)
    for example, output, message in zip(examples, outputs, messages, strict=True):
        if example.language == "sh":
            output = (shell / f"{example.line}.out").read_text()
            assert (shell / f"{example.line}.ok").exists(), f"{page.name}:{example.line} fails:\n{output}"
        if setting.is_transcript:
            output = message + output
        else:
            unshown += message
        if example.output is not None or setting.is_transcript:
            output = output.replace(f"{data}/inbox", _INBOX).replace(str(data), "/data")
            printed, shown = _lines(output), _lines(example.output or "")
            compared = printed if setting.is_transcript else printed[-len(shown) :]
            assert compared == shown, f"{page.name}:{example.line} prints:\n{output}"

    warnings = re.findall("WARNING: .*", unshown)
    unexpected = [warning for warning in warnings if not (setting.warning and re.search(setting.warning, warning))]
    assert not unexpected, f"{page.name} warns:\n{done.stderr}"


def _for_psql(page: Path, example: manual.Example) -> str:
    assert re.search(r"(;|\\gexec|\\d \w+)\s*(--.*)?\s*\Z", example.text), (
        f"{page.name}:{example.line} lacks its last ;"
    )
    shown = example.output or ""
    # A table is shown as psql prints it, without the count of rows; anything else as with `psql -At`.
    is_table = re.search(r"^-+(\+-+)+$", shown, re.MULTILINE)
    layout = "\\pset format aligned \\t off" if is_table else "\\pset format unaligned \\t on"
    return f"{layout}\n\\set ON_ERROR_STOP {not shown.startswith('ERROR:')}\n{example.text}"


def _for_bash(cluster: Cluster, database: str, example: manual.Example, data: Path) -> str:
    """The cluster's own folder of programs has psql and the command."""
    text = _with_real_paths(example.text, data).replace("your_database", database)
    text = text.replace("$(pg_config --sharedir)", str(private_dir(cluster, "--sharedir")))
    programs = f"'{cluster.bin_dir}'"
    return f"set -eo pipefail\nexport PATH={programs}:$PATH PGDATABASE={database}\n{text}"


def _with_real_paths(text: str, data: Path) -> str:
    return re.sub(r"(?<=[', ])/data/", lambda _: f"{data}/", text).replace(_INBOX, f"{data}/inbox")


def _lines(text: str) -> list[str]:
    """Without a table's padding, which depends on the length of the real paths."""
    lines = [line.rstrip() for line in text.rstrip().splitlines()]
    return [re.sub(r"-+", "-", line) if "-+-" in line else re.sub(r" *\| *", "|", line) for line in lines]
