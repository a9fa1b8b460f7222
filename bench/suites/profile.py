"""`profile_parquet` through SQL, beside engines that scan for the longest text form of each column."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bench import data
from bench.context import THREADS, Context
from bench.peers import PEERS, Column, Peer, Query
from bench.report import megabytes, milliseconds, peak_bytes, print_table

TEXT_TYPE = "12|VARCHAR"
NESTED_TYPES = ["2002|STRUCT", "2003|ARRAY"]


def run(context: Context) -> None:
    every_column, text_only = zip(*(_measure(context, name) for name in data.WRITERS), strict=True)
    print(", ".join(f"{peer.name} {peer.version}" for peer in PEERS))
    print("\nThe peers measure every column:\n")
    print_table(every_column)
    print("\nThe peers measure the text columns only; profile_parquet still measures every column:\n")
    print_table(text_only)


def _measure(context: Context, name: str) -> tuple[dict[str, str], dict[str, str]]:
    """One set's row in each of the two tables."""
    folder = context.data_set(name)
    with context.new_database() as database:
        measure = partial(database.rows, "SELECT * FROM profile_parquet(%s, %s)", folder, {"threads": THREADS})
        profile = measure()
        # A peer may take a partition's value for a number, so only the files' own text is compared.
        text_lengths = {
            row["column_name"]: row["max_length"]
            for row in profile
            if row["column_data_type"] == TEXT_TYPE and not row["is_partition"]
        }
        columns = [
            Column(row["column_name"], row["column_name"] in text_lengths, row["column_data_type"] in NESTED_TYPES)
            for row in profile
        ]

        def compare(asked: Sequence[Column]) -> dict[str, str]:
            forms = [(peer.name, query) for peer in PEERS for query in _checked(peer, folder, asked, text_lengths)]
            our_ms, *theirs = context.interleaved_ms([measure, *(query for _, query in forms)], 1, warm_up=0)
            timed = list(zip((peer for peer, _ in forms), theirs, strict=True))
            return {
                "Set": name,
                "profile_parquet": milliseconds(our_ms),
                **{peer.name: milliseconds(min(ms for own, ms in timed if own == peer.name)) for peer in PEERS},
                "Fastest peer / ours": f"{min(theirs) / our_ms:.2f}",
            }

        memory = {"Our peak memory": megabytes(peak_bytes(database, measure))}
        return compare(columns) | memory, compare([column for column in columns if column.is_text])


def _checked(peer: Peer, folder: Path, columns: Sequence[Column], text_lengths: dict[str, int | None]) -> list[Query]:
    """The peer's queries, each run once."""
    queries = peer.queries(folder, columns)
    for query in queries:
        theirs = {column.name: length for column, length in zip(columns, query(), strict=True) if column.is_text}
        if theirs != text_lengths:
            raise SystemExit(f"{peer.name} disagrees on {folder}: it has {theirs}, and we have {text_lengths}")
    return queries
