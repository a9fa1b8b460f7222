"""The three dialects have no engine that the tests can run."""

import pytest
import sqlglot

from calls import ddl, save
from samples.every_type import SAMPLES, write_every_type
from samples.files import write


def test_exasol_ddl_parses(db, folder):
    [statement] = ddl(db, save(db, write_every_type(folder)), "exasol")
    columns = sqlglot.parse_one(statement, read="exasol").find_all(sqlglot.exp.ColumnDef)
    assert [column.name.lower() for column in columns] == ["id", *SAMPLES]


@pytest.mark.parametrize(
    ("dialect", "location", "options", "expected"),
    [
        ("greenplum", "s3://b/it's", {"pxf_server": "a&b"}, "('pxf://b/it''s/?PROFILE=s3:parquet&SERVER=a%26b')"),
        ("exasol", "it's", {"connection": "lake"}, "FROM PARQUET AT \"LAKE\" FILE 'it''s/*.parquet'"),
        ("firebolt", "s3://b/it's", {"iam_role": "r"}, "(URL => 's3://b/it''s/*.parquet', AWS_ROLE_ARN => 'r')"),
    ],
)
def test_loads_name_the_files_and_the_credential(db, folder, dialect, location, options, expected):
    write(folder / "f.parquet", {"v": [1]})
    statements = db.column(
        "SELECT * FROM render_load(%s, %s, %s, NULL, %s)", save(db, folder), dialect, location, options
    )
    assert expected in "\n".join(statements)
