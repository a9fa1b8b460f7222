"""Any split of the same rows into files, in any order and on any number of threads, gives one profile and one load."""

import os
import random
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal

from scanning import scan

PROFILE = "SELECT * FROM profile_source(%s, 'csv', %s)"
SAVE = "SELECT save_profile(%s, %s, 'csv', %s)"
STORED = "SELECT measured::text FROM t_sql_profile_state WHERE profile_id = %s"
DECLARED = {"dmy": "date", "mdy": "date", "double": "float8", "text": "text", "strays": "text", "codes": "text"}


def cell(r, kind, is_proof):
    """The text and its value. Only a proof is sure to settle the column's form."""
    whole, thousandths = r.randint(1, 999), r.randrange(1000)
    match kind:
        case "dmy" | "mdy":
            day = date(2024, r.randint(1, 12), 25 if is_proof else r.randint(1, 12)) + timedelta(r.random() < 0.1)
            return day.strftime("%d/%m/%Y" if kind == "dmy" else "%m/%d/%Y"), day
        case "comma" if is_proof:
            return f"{whole},5", whole + Decimal("0.5")
        case "comma":
            return f"{whole}.{thousandths:03}", whole * 1000 + thousandths
        case "point":
            text = f"{whole}.5" if is_proof else f"{whole}.{thousandths:03}"
            return text, Decimal(text)
        case "double":
            text = "1.5e-05" if is_proof else r.choice([str(whole), f"{whole}.25", repr(r.random()), f"-{10**12 + 1}"])
            return text, float(text)
        case "exact":
            text = str(r.randint(-(10 ** r.randint(0, 20)), 10 ** r.randint(0, 12))) + r.choice(["", "", "", ".5"])
            return text, Decimal(text)
        case "strays":
            text = "N/A" if is_proof else str(whole)
        case "codes":
            text = "007" if is_proof else f"{whole}.25"
        case _:
            text = "x" + "".join(r.choices('xé ;"\n', k=r.randrange(9))) + "x"
            return '"' + text.replace('"', '""') + '"', text
    return text, text


def table(r, count):
    kinds = r.sample([*DECLARED, "comma", "point", "exact"], r.randint(2, 6))
    columns = []
    for kind in kinds:
        cells = [cell(r, kind, True), *(cell(r, kind, False) if r.random() < 0.9 else ("", None) for _ in range(count))]
        columns.append(r.sample(cells, len(cells)))
    rows = [[(str(number), number), *row] for number, row in enumerate(zip(*columns, strict=True))]
    lines = [";".join(text for text, _ in row) + "\n" for row in rows]
    return ["id", *kinds], lines, Counter(tuple(value for _, value in row) for row in rows)


def write(file, names, lines):
    file.parent.mkdir(exist_ok=True)
    file.write_text(";".join(names) + "\n" + "".join(lines))
    os.utime(file, (1_600_000_000, 1_600_000_000))
    return file


def test_any_split_gives_one_profile_and_the_same_rows(db, folder):
    for seed in range(30):
        r = random.Random(seed)
        # The first fills several chunks.
        names, lines, rows = table(r, r.randint(1, 30) if seed else 25_000)
        whole, split = write(folder / f"whole{seed}/a.csv", names, lines), folder / f"split{seed}"
        expected = db.rows(PROFILE, whole, {"threads": 1})
        assert db.rows(PROFILE, whole, {"threads": 4}) == expected, seed

        r.shuffle(lines)
        cuts = sorted(r.choices(range(len(lines) + 1), k=r.randint(1, 5)))
        for name, start, end in zip(r.sample(range(10), len(cuts) + 1), [0, *cuts], [*cuts, None], strict=True):
            write(split / f"{name}.csv", names, lines[start:end])
        assert db.rows(PROFILE, split, {"threads": r.randint(1, 4)}) == expected, seed
        declared = ", ".join(f'"{name}" {DECLARED.get(name, "numeric")}' for name in names)
        for source in (whole, split):
            assert Counter(scan(db, source, "csv", declared, threads=r.randint(1, 4))) == rows, seed

        # A refresh that has all files but one from its cache.
        saved = db.value(SAVE, f"split{seed}", split, {})
        os.utime(r.choice(sorted(split.iterdir())), (1_600_000_001, 1_600_000_001))
        db.execute("SELECT refresh_profile(%s)", saved)
        assert db.value(STORED, saved) == db.value(STORED, db.value(SAVE, f"whole{seed}", whole, {})), seed
