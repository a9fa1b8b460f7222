"""sqlfluff, a second independent parser, reads the statements of the dialects that are never run."""

import re

import pytest
from sqlfluff.core import FluffConfig, Linter

from dialects.checks import SQLFLUFF
from dialects.story import save_orders, tell

# A grammar takes a second or two to load, so the others are left to the full run.
ALWAYS = {"redshift", "snowflake"}

# The vendors' syntax for which sqlfluff has no grammar; the rest of such a statement must still parse.
# docs/dialects.md lists them.
GAPS = {
    "redshift": [" SERIALIZETOJSON$"],
    "snowflake": [r" NULL_IF = \(\)"],
    "databricks": ["^COPY INTO .*"],
    "oracle": [r"^CALL DBMS_CLOUD\..*"],
    "db2": ["^RENAME TABLE .*"],
    "exasol": [r"(?<=TIMESTAMP)\(\d\)", "^IMPORT INTO .*"],
}


def parses(linter, statement):
    return not linter.parse_string(f"{statement};\n").violations


@pytest.mark.parametrize(
    "dialect", [pytest.param(name, marks=[] if name in ALWAYS else [pytest.mark.server_engine]) for name in SQLFLUFF]
)
def test_statements_parse(db, folder, dialect):
    linter = Linter(FluffConfig(overrides={"dialect": SQLFLUFF[dialect], "templater": "raw"}))
    assert not parses(linter, "CREATE TABLE t (a INT,, b)")
    told = tell(db, save_orders(db, folder), dialect)
    statements = {statement for cases in told.values() for each in cases.values() for statement in each.statements}
    failures = []
    for statement in sorted(statements):
        rest = statement
        for gap in GAPS.get(dialect, []):
            rest = re.sub(gap, "", rest, flags=re.DOTALL)
        if rest and not parses(linter, rest):
            failures.append(statement)
    assert statements and not failures, "\n\n".join(failures)
