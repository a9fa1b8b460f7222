"""sqlglot, an independent parser, reads what is rendered, and finds in it the text that was given."""

import re
from urllib.parse import unquote

import pyarrow as pa
import pytest
import sqlglot
from sqlglot import exp
from sqlglot.tokens import TokenType
from test_ddl_runs import ODD_COMMENTS, ODD_NAMES

import engines
from calls import decisions, figures, save
from dialects import listed
from dialects.checks import grammar
from dialects.story import CREDENTIALS, location, render, save_orders, tell
from samples.every_type import write_every_type
from samples.files import write

# These quote as a relative does. That is enough to check their text, and not to call them parsed.
RELATIVES = {"synapse": "tsql", "mariadb": "mysql", "greenplum": "postgres", "db2": "oracle", "netezza": "oracle"}

# The vendors' syntax for which sqlglot has no grammar; the rest of such a statement must still parse.
# docs/dialects.md lists those of the dialects that are never run.
GAPS = {
    "clickhouse": [r"`\w+` Nullable\(Time64\(\d\)\),"],
    "databricks": [r" WITH \(CREDENTIAL `\w+`\)"],
    "bigquery": [r"\nWITH CONNECTION `\w+`$"],
    "sqlserver": [r"\nFROM OPENROWSET\(BULK .*"],
    "oracle": [r"^ALTER TABLE \S+ MODIFY \(.*", r"^CALL DBMS_CLOUD\.COPY_DATA\(.*"],
    "exasol": [r"^ALTER TABLE \S+ MODIFY COLUMN .*", r"^ALTER SESSION SET .*", r"^IMPORT INTO .*"],
}


def parses(statement, dialect):
    """What sqlglot does not understand it keeps as a Command, which is no parse."""
    try:
        trees = sqlglot.parse(statement, read=grammar(dialect))
    except sqlglot.ParseError:
        return False
    return len(trees) == 1 and not trees[0].find(exp.Command)


def texts(statements, dialect):
    """The values of the literals and quoted names. Nothing outside them ends a statement or starts a comment."""
    is_hive = dialect == "athena" and not any(each.startswith(("SELECT", "INSERT")) for each in statements)
    tokenizer = sqlglot.Dialect.get_or_raise("hive" if is_hive else grammar(dialect) or RELATIVES[dialect])
    # After a word that starts a command, the tokenizer would take the rest as one string.
    tokens = [token for statement in statements for token in tokenizer.tokenize(f"x {statement}")]
    assert not [token for token in tokens if token.comments or token.token_type == TokenType.SEMICOLON], dialect
    quoted = (TokenType.STRING, TokenType.NATIONAL_STRING, TokenType.BYTE_STRING, TokenType.IDENTIFIER)
    return [token.text for token in tokens if token.token_type in quoted]


@pytest.fixture
def readable(db):
    return [dialect for dialect in listed(db) if grammar(dialect) or dialect in RELATIVES]


def test_verified_says_what_is_checked(db):
    for dialect, verified in db.execute("SELECT dialect, verified FROM profile_dialects()").fetchall():
        assert verified == ("run" if dialect in engines.DIALECTS else "parsed" if grammar(dialect) else "docs"), dialect


def test_statements_parse(db, folder):
    orders, every_type = save_orders(db, folder / "orders"), save(db, write_every_type(folder))
    required = pa.schema([pa.field(name, pa.int64(), nullable=False) for name in ("old", "gone", "relaxed")])
    save(db, write(folder / "e.parquet", pa.table([[1]] * 3, schema=required)), "edited")
    edited = save(db, write(folder / "e.parquet", {"new": [1], "relaxed": [1], "added": [1]}), "edited")
    edits = {"drop_columns": True, "renames": {"old": "new"}, "not_null": True}

    failures, used = [], set()
    for dialect in filter(grammar, listed(db)):
        rendered = [each for cases in tell(db, orders, dialect).values() for each in cases.values()]
        rendered.append(render(db, "ddl", every_type, dialect))
        rendered.append(render(db, "load", every_type, dialect, location(dialect)))
        rendered.append(render(db, "measure", every_type, dialect))
        rendered.append(render(db, "alter", edited, dialect, 1, None, edits))
        for statement in (statement for each in rendered for statement in each.statements):
            if parses(statement, dialect):
                continue
            rest = statement
            for gap in GAPS.get(dialect, []):
                rest, count = re.subn(gap, "", rest, flags=re.DOTALL)
                used |= {(dialect, gap)} if count else set()
            if rest and not parses(rest, dialect):
                failures.append(f"{dialect}: {statement}")
    assert not failures, "\n".join(failures)
    assert used == {(dialect, gap) for dialect, gaps in GAPS.items() for gap in gaps}


def test_odd_names_come_back(db, folder, readable):
    file = folder / "f.parquet"
    save(db, write(file, {"id": [1]}))
    profile_id = save(db, write(file, {name: [1] for name in ["id", *ODD_NAMES]}))
    for dialect in readable:
        targets = list(figures(decisions(db, profile_id, dialect), "target_name").values())
        created = render(db, "ddl", profile_id, dialect).statements
        assert texts(created, dialect)[1 : len(targets) + 1] == targets, dialect
        assert set(targets[1:]) <= set(texts(render(db, "alter", profile_id, dialect).statements, dialect)), dialect
        texts(render(db, "load", profile_id, dialect, location(dialect)).statements, dialect)
        assert set(targets) <= set(texts(render(db, "measure", profile_id, dialect).statements, dialect)), dialect
        if grammar(dialect):
            tree = sqlglot.parse_one(created[0], read=grammar(dialect))
            assert [column.name for column in tree.find_all(exp.ColumnDef)] == targets, dialect


def test_odd_comments_come_back(db, folder, readable):
    profile_id = save(db, write(folder / "f.parquet", {"v": [1]}))
    for dialect in readable:
        for text in ODD_COMMENTS:
            rendered = render(db, "ddl", profile_id, dialect, None, {"comments": {"v": text}})
            is_left_out = any("has no column comments" in warning for warning in rendered.warnings)
            is_changed = any("its comment loses" in warning for warning in rendered.warnings)
            kept = text.replace("😀", "\ufffd") if is_changed else text
            assert is_left_out or kept in texts(rendered.statements, dialect), (dialect, rendered)


def test_odd_locations_and_credentials_come_back(db, folder, readable):
    profile_id = save(db, write(folder / "f.parquet", {"v": [1]}))
    for dialect in readable:
        for text in ODD_COMMENTS:
            # A star would make the location a pattern.
            place = location(dialect, text.replace("*", ""))
            options = {CREDENTIALS[dialect]: text} if dialect in CREDENTIALS else {}
            rendered = render(db, "load", profile_id, dialect, place, None, options)
            found = texts(rendered.statements, dialect)
            if dialect == "greenplum":
                # Its location is a URL with parameters.
                found = [unquote(each) for each in found]
            if dialect == "spark":
                # Its path is a glob, in which a backslash makes a wildcard stand for itself.
                found = [re.sub(r"\\(.)", r"\1", each) for each in found]
            if dialect == "duckdb":
                # In its globs, square brackets do.
                found = [re.sub(r"\[([?[])]", r"\1", each) for each in found]
            assert rendered.refusal or any(place.split("//")[1].rstrip("/") in each for each in found), rendered
            assert not options or text in found, (dialect, rendered)
