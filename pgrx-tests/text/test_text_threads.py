"""One file on several threads gives the rows and the messages of one thread."""

import json

import pytest

from scanning import query, scan

ROWS = 120_000
every_shape = pytest.mark.parametrize(
    ("format", "end"), [(format, end) for format in ("csv", "ndjson") for end in ("\n", "\r\n", "\r")]
)


def write(folder, format, end, changed):
    """Each row takes two lines, so row n begins on line 2n."""
    rows = ((changed.get(n, n), f'é{end}"{n}') for n in range(1, ROWS + 1))
    if format == "csv":
        lines = ["n,t", *('{},"{}"'.format(n, text.replace('"', '""')) for n, text in rows)]
    else:
        lines = [end + json.dumps({"n": n, "t": text}) for n, text in rows]
    (folder / "a").write_bytes(end.join(lines).encode())
    return folder / "a"


@every_shape
def test_rows_keep_their_order(db, folder, format, end):
    rows = scan(db, write(folder, format, end, {}), format, "n int, t text", threads=4)
    assert rows == [(n, f'é{end}"{n}') for n in range(1, ROWS + 1)]


@every_shape
def test_the_earliest_error_wins(db, folder, format, end):
    file = write(folder, format, end, dict.fromkeys(range(90_001, ROWS, 5000), "x"))
    for threads in (1, 4):
        error = db.fails(query("n int"), file, format, {"threads": threads})
        assert "in row 90001 (line 180002)" in error.message_primary


def test_a_warning_is_given_once_with_its_row(db, folder):
    stamps = (f"2024-01-01 00:00:00.{'000000001' if n >= 70_000 else '5'}\n" for n in range(1, ROWS + 1))
    (folder / "a").write_text("at\n" + "".join(stamps))
    assert len(scan(db, folder / "a", "csv", "at timestamp", threads=4)) == ROWS
    assert len(db.warnings) == 1 and "row 70000 (line 70001)" in db.warnings[0]


def test_rows_that_grow_a_hundredfold(db, folder):
    (folder / f"k={'v' * 200}").mkdir()
    (folder / f"k={'v' * 200}" / "a.csv").write_text("n\n" + "1\n2\n" * 200_000)
    totals = f"SELECT sum(n), sum(length(k)) FROM ({query('n int, k text')}) t"
    assert db.execute(totals, folder, "csv", {"threads": 4}).fetchall() == [(600_000, 200 * 400_000)]
