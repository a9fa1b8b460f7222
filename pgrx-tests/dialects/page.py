"""The generated tables of docs/dialects.md."""

import re
from collections.abc import Iterable
from pathlib import Path

from calls import decisions, save
from dialects import listed
from dialects.checks import SQLFLUFF, ZETASQL, grammar
from dialects.story import location, render
from harness.database import Database
from samples.every_type import SAMPLES, write_every_type

DIALECTS_IN_A_TABLE = 7


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def overview(db: Database, profile_id: int) -> str:
    def describe(dialect: str, aliases: list[str], verified: str) -> list[str]:
        temporary = render(db, "ddl", profile_id, dialect, None, {"temporary": True})
        load = render(db, "load", profile_id, dialect, location(dialect))
        answers = ["No" if rendered.refusal else "Yes" for rendered in (temporary, load)]
        had = {
            "run": verified == "run",
            "ZetaSQL": dialect in ZETASQL,
            "sqlglot": grammar(dialect),
            "sqlfluff": dialect in SQLFLUFF,
        }
        checks = ", ".join(check for check in had if had[check]) or "None"
        return [code(dialect), ", ".join(map(code, aliases)), verified, checks, *answers]

    rows = db.execute("SELECT dialect, aliases, verified FROM profile_dialects()").fetchall()
    header = ["Dialect", "Aliases", "Verified", "Checks", "Temporary tables", "`render_load` of Parquet"]
    return table(header, [describe(*row) for row in rows])


def types(db: Database, profile_id: int) -> str:
    dialects = listed(db)
    chosen = {dialect: decisions(db, profile_id, dialect) for dialect in dialects}

    def cell(dialect: str, name: str) -> str:
        row = chosen[dialect][name]
        return code(row["target_type"]) + (" †" if row["warning"] else "")

    def of(group: list[str]) -> str:
        rows = [[code(sample.logical_type), *(cell(each, name) for each in group)] for name, sample in SAMPLES.items()]
        return table(["Logical type", *group], rows)

    starts = range(0, len(dialects), DIALECTS_IN_A_TABLE)
    return "\n\n".join(of(dialects[start : start + DIALECTS_IN_A_TABLE]) for start in starts)


def regenerated(page: str, db: Database, folder: Path) -> str:
    profile_id = save(db, write_every_type(folder))
    for make in (overview, types):
        start, end = f"<!-- generated: {make.__name__} -->\n", "<!-- end -->"
        before, _, after = re.split(f"({start}.*?{end})", page, maxsplit=1, flags=re.DOTALL)
        page = f"{before}{start}{make(db, profile_id)}\n{end}{after}"
    return page
