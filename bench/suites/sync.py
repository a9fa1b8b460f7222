"""`sync_profile` on its first night, on a night with one new file, on a quiet one, and in an upsert."""

import itertools
import shutil
from collections.abc import Callable
from pathlib import Path

from bench.context import THREADS, Context
from bench.data import write_keyed
from bench.report import milliseconds, print_table
from harness.database import Database

FIRST_TARGET, NEXT_TARGET = 1.1, 2
UPSERT_ROWS = 2_000_000
OPTIONS = {"threads": THREADS}
SYNC = "SELECT * FROM sync_profile(find_profile('synced'), 'synced', %s)"
_ACTIVITY = """SELECT seq_scan, n_tup_ins + n_tup_upd + n_tup_del
                 FROM pg_stat_xact_user_tables WHERE relid = 'synced'::regclass"""


def run(context: Context) -> None:
    print_table([_first_night(context), _next_night(context)])
    print()
    _upsert(context)


def _first_night(context: Context) -> dict[str, str]:
    source = context.data_set("lineitem")
    with context.new_database() as db:
        counts = set()

        def first(call: str) -> Callable[[], None]:
            def work() -> None:
                db.execute("BEGIN")
                counts.add(db.value(call, source, OPTIONS, OPTIONS))
                db.execute("ROLLBACK")

            return work

        saved = "save_profile('t', %s, options => %s), 't'"
        calls = [f"SELECT rows_added FROM sync_profile({saved}, %s)", f"SELECT load_profile({saved}, NULL, %s)"]
        times = context.interleaved_ms([first(call) for call in calls], 1, warm_up=0)
    _require(len(counts) == 1, "the sync and the load gave different numbers of rows")
    return _compared("First: lineitem", times, FIRST_TARGET)


def _next_night(context: Context) -> dict[str, str]:
    daily, root = context.data_set("daily"), context.cluster.make_folder()
    model, numbers = next(daily.rglob("*.parquet")), itertools.count()
    synced, loaded = (Path(shutil.copytree(daily, root / name)) for name in ("synced", "loaded"))

    def deliver(source: Path) -> Path:
        # With the model's time, as a file has that was not written this very moment.
        return Path(shutil.copy2(model, source / model.parent.name / f"new-{next(numbers)}.parquet"))

    with context.new_database() as db:
        db.execute("SELECT save_profile('synced', %s)", synced)
        files = db.value(SYNC, OPTIONS)
        db.execute("SELECT load_profile(save_profile('loaded', %s), 'loaded')", loaded)

        def sync() -> None:
            deliver(synced)
            _require(db.value(SYNC, OPTIONS) == 1, "the sync did not load one file")

        def refresh_and_load() -> None:
            load = "SELECT load_profile(refresh_profile(find_profile('loaded'), %s), 'loaded', %s, %s)"
            db.execute(load, OPTIONS, deliver(loaded), OPTIONS)

        times = context.interleaved_ms([sync, refresh_and_load], 1)
        # The server is never root, so opening one of these would fail.
        for file in synced.rglob("*.parquet"):
            file.chmod(0)
        sync()
        _require(_activity(db)[1] == 0, "a quiet night wrote to the table")
    shutil.rmtree(root)
    return _compared(f"One new file among {files:,}", times, NEXT_TARGET)


def _upsert(context: Context) -> None:
    rows, folder, numbers = (
        max(100, round(UPSERT_ROWS * context.scale)),
        context.cluster.make_folder(),
        itertools.count(1),
    )
    with context.new_database() as db:
        write_keyed(folder, 0, range(rows))
        db.execute("SELECT save_profile('synced', %s)", folder)
        db.execute(SYNC, OPTIONS | {"mode": "upsert", "key": ["id"]})
        db.execute("ANALYZE synced")

        def night() -> None:
            write_keyed(folder, next(numbers), range(0, rows, 100))
            _require(_activity(db) == (0, len(range(0, rows, 100))), "the upsert scanned the table, or missed rows")

        taken, _ = context.median_ms(night)
    print(f"A quiet night writes nothing. An upsert of 1% of {rows:,} rows scans nothing: {milliseconds(taken)}.")


def _activity(db: Database) -> tuple[int, ...]:
    """Syncs, and gives the scans of the table and the rows written to it."""
    db.execute("BEGIN")
    before = db.execute(_ACTIVITY).fetchall()[0]
    db.execute(SYNC, OPTIONS)
    after = db.execute(_ACTIVITY).fetchall()[0]
    db.execute("COMMIT")
    return tuple(new - old for new, old in zip(after, before, strict=True))


def _compared(night: str, times: list[float], target: float) -> dict[str, str]:
    ours, theirs = times
    figures = {"sync_profile": milliseconds(ours), "Measure, then load_profile": milliseconds(theirs)}
    return {"Night": night} | figures | {"Ratio": f"{ours / theirs:.2f}", "Target": f"{target:.2f}"}


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise SystemExit(complaint)
