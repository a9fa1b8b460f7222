"""Hundreds of seeded nights, many of them disturbed. After each, the table is what the model in `nights` says."""

import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, datetime
from random import Random

import psycopg
import pytest

from calls import save
from harness.cluster import Cluster
from harness.process import HAS_PROC, wait_until, workers
from nights import Files, Lake
from syncing import SYNC, sync

pytestmark = pytest.mark.skipif(not HAS_PROC, reason="workers are found in /proc")

FILES = [(mode, format) for mode in ("append", "mirror", "upsert") for format in ("parquet", "csv")]
SOURCES = [*FILES, ("mirror", "delta"), ("mirror", "iceberg")]
# Each run goes through these in a shuffled order, again and again.
ROUND = ["once"] * 9 + ["twice", "together", "cancel", "cancel_late", "kill_worker"] * 3 + ["kill_server"]
STORED = """SELECT (SELECT json_agg(f ORDER BY file) FROM v_sql_profile_loaded_file f),
                   (SELECT json_agg(v ORDER BY version) FROM v_sql_profile_version v)"""


@pytest.fixture(scope="module")
def cluster():
    """Of its own, since it is killed."""
    with Cluster() as own:
        yield own


def bag(rows):
    """Without NULLs, so a column that a row never had is equal to one that it has no value in."""

    def widest(value):
        return datetime(value.year, value.month, value.day) if type(value) is date else value

    return Counter(frozenset((name, widest(it)) for name, it in row.items() if it is not None) for row in rows)


class Night:
    """The ways to run a sync. Each gives the numbers of files that its calls loaded, or None if it cannot know."""

    def __init__(self, cluster, name, dice, source, pool):
        self.cluster, self.dice, self.source, self.pool = cluster, dice, source, pool
        self.db = cluster.connect(name)

    def rows(self):
        exists = self.db.value("SELECT to_regclass('t')")
        return bag(map(self.source.visible, self.db.rows("SELECT * FROM t") if exists else []))

    def state(self):
        return self.rows(), self.db.execute(STORED).fetchall()

    def once(self, db=None):
        return [sync(db or self.db, **self.source.options)[0]]

    def twice(self):
        first = self.once()
        assert sync(self.db, **self.source.options) == (0, 0, 0, 0)
        return first

    def together(self):
        with self.cluster.connect(self.db.name) as other:
            second = self.pool.submit(self.once, other)
            return self.once() + second.result()

    def cancel(self):
        return self._disturbed(lambda running: (self._pause(), self.db.connection.cancel_safe()), "57014")

    def cancel_late(self):
        """When the rows are in the table, and the record is still to be written."""
        with self._holding_the_record() as holder:

            def cancel(running):
                self._wait_for_block(holder, running)
                self.db.connection.cancel_safe()

            return self._disturbed(cancel, "57014")

    def kill_worker(self):
        """A sync starts several, one after another."""
        spared, seen = self.dice.randrange(3), set()

        def kill(running):
            while not running.done():
                for pid in set(workers(self.db)) - seen:
                    seen.add(pid)
                    if len(seen) > spared:
                        with suppress(ProcessLookupError):
                            os.kill(pid, signal.SIGKILL)

        return self._disturbed(kill, None)

    def kill_server(self):
        before, is_late = self.state(), self.dice.random() < 0.5
        holder = self._holding_the_record() if is_late else None
        running = self.pool.submit(self.once)
        self._wait_for_block(holder, running) if holder else self._pause()
        self.cluster.kill_and_restart()
        error = running.exception()
        assert error is None or isinstance(error, psycopg.OperationalError), error
        self.db.close(), holder and holder.close()
        self.db = self.cluster.connect(self.db.name)
        # It may have committed without being able to say so. Then nothing is left to do.
        if error is None or self.state() != before:
            assert sync(self.db, **self.source.options) == (0, 0, 0, 0)
            return None
        return self.once()

    def _disturbed(self, disturb, sqlstate):
        before, running = self.state(), self.pool.submit(self.once)
        disturb(running)
        error = running.exception()
        # A cancel that came too late for the sync must not meet the next statement.
        with suppress(psycopg.errors.QueryCanceled):
            self.db.execute("SELECT")
        if error is None:
            return running.result()
        assert isinstance(error, psycopg.Error) and error.sqlstate not in (None, "XX000"), error
        assert sqlstate in (None, error.sqlstate), error
        assert self.state() == before
        return []

    def _holding_the_record(self):
        holder = self.cluster.connect(self.db.name)
        holder.execute("BEGIN; LOCK t_sql_profile_loaded_file IN EXCLUSIVE MODE")
        return holder

    def _wait_for_block(self, holder, running):
        wait_until(lambda: running.done() or holder.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))

    def _pause(self):
        time.sleep(self.dice.random() * 0.04)


def play(cluster, folder, mode, format, seed, nights):
    # Two streams, so that the source's story does not depend on how a disturbance turns out.
    dice, story = Random(f"{seed} {mode} {format} ways"), Random(f"{seed} {mode} {format}")
    root, name = folder / "source", cluster.create_database()
    source = Files(root, story, mode, format) if (mode, format) in FILES else Lake(root, story, format)
    ways = [way for _ in range(nights // len(ROUND)) for way in dice.sample(ROUND, len(ROUND))]
    with ThreadPoolExecutor(1) as pool:
        night, interrupted = Night(cluster, name, dice, source, pool), 0
        night.db.execute("CREATE EXTENSION schema_profile; SELECT setup_profile_storage()")
        save(night.db, root)
        for number, way in enumerate(ways):
            events = [source.change() for _ in range(story.randrange(4) if number else 0)]
            where = f"night {number}: {events}, {way}"
            if source.is_refused_without_skip():
                assert "has changed" in night.db.fails(SYNC, {}).message_primary, where
            files, rows = source.expect()
            loaded = getattr(night, way)()
            if loaded == []:
                interrupted, loaded = interrupted + 1, night.once()
            assert night.rows() == bag(map(source.visible, rows)), where
            if files is not None:
                assert loaded is None or sum(loaded) == files, where
                recorded = night.db.execute("SELECT file, row_count FROM v_sql_profile_loaded_file").fetchall()
                assert dict(recorded) == {name: len(file.rows) for name, file in source.loaded.items()}, where
        night.db.close()
    assert interrupted > 0
    cluster.drop_database(name)


@pytest.mark.parametrize(("mode", "format"), SOURCES)
def test_some_nights(cluster, folder, mode, format):
    play(cluster, folder, mode, format, seed=0, nights=25)


@pytest.mark.server_engine
@pytest.mark.parametrize(("mode", "format"), SOURCES)
def test_hundreds_of_nights(cluster, folder, mode, format):
    play(cluster, folder, mode, format, seed=1, nights=300)
