"""The rows of some Parquet files, written again as one file of another format, or taken into a lake table."""

from collections.abc import Callable, Sequence
from pathlib import Path

import chdb
import duckdb
import pyarrow.orc
import pyarrow.parquet as pq
import xlsxwriter
from deltalake import convert_to_deltalake

from samples.lakes import iceberg_table


def _literal(text: object) -> str:
    return "'" + str(text).replace("\\", "\\\\").replace("'", "\\'") + "'"


def write_avro(originals: Sequence[Path], file: Path) -> None:
    rows = " UNION ALL ".join(f"SELECT * FROM file({_literal(original)})" for original in originals)
    chdb.query(
        f"INSERT INTO FUNCTION file({_literal(file)}, Avro) SELECT * FROM ({rows}) "
        "SETTINGS output_format_avro_codec = 'snappy', output_format_avro_string_column_pattern = '.'"
    )


def write_orc(originals: Sequence[Path], file: Path) -> None:
    # As Hive and Spark do, it keeps a dictionary where values repeat.
    with pyarrow.orc.ORCWriter(file, compression="zstd", dictionary_key_size_threshold=0.8) as writer:
        for original in originals:
            writer.write(pq.read_table(original))


def write_by_duckdb(originals: Sequence[Path], file: Path) -> None:
    """In the format of the file's ending."""
    options = {".json": "(FORMAT json, ARRAY true)", ".ndjson": "(FORMAT json)"}.get(file.suffix, "")
    with duckdb.connect() as connection:
        connection.read_parquet([str(original) for original in originals]).create_view("rows")
        connection.execute(f"COPY rows TO ? {options}", [str(file)])


def write_xlsx(originals: Sequence[Path], file: Path) -> None:
    """With shared texts, as Excel writes them."""
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        table, sheet = pq.read_table(list(originals)), book.add_worksheet()
        for number, name in enumerate(table.column_names):
            sheet.write_column(0, number, [name, *table[name].to_pylist()])


WRITERS: dict[str, Callable[[Sequence[Path], Path], None]] = {
    **dict.fromkeys(["parquet", "csv", "ndjson", "json"], write_by_duckdb),
    "avro": write_avro,
    "orc": write_orc,
    "xlsx": write_xlsx,
}


def make_table(folder: Path, format: str) -> None:
    """Gives the folder's Parquet files a log."""
    paths = sorted(folder.rglob("*.parquet"))
    if format == "delta":
        convert_to_deltalake(folder)
    else:
        iceberg_table(folder, pq.read_schema(paths[0])).add_files([path.as_uri() for path in paths])
