"""Each standard's own tool, or its published schema, accepts what `render_schema` gives."""

import io
import json
import subprocess
from importlib.resources import files

import fastavro
import pyarrow as pa
import pytest
import yaml
from jsonschema import Draft202012Validator, validators
from open_data_contract_standard.model import OpenDataContractStandard
from pyspark.sql.types import StructType

from calls import decisions, save
from engines.programs import installed
from harness.command import error, output
from samples.every_type import SAMPLES, every_type, write_every_type
from samples.files import write

STANDARDS = ["dbt", "avro", "json_schema", "odcs", "spark"]
ODD = ["no", "1e3", "a b", "a_b", "a-b", "é", "x: [y", "{{ 1 / 0 }}", "{% if", 'q"\\', "a\nb\x85\u2028\x7f", "# c"]
COMMENT = "{{ env_var('NOT_SET') }} {# it's #}\r\n- a: b\n"
PLAIN = "null boolean uint64 float16 enum json bson fixed(3) int96 uuid interval duration(ns) duration(months) variant"
LEAVES = [*PLAIN.split(), "geometry", "geography", "decimal(76,20)", "time(ns,utc)", "timestamp(s)", "date", "int8"]


def schema(db, profile, standard, **options):
    return db.value("SELECT render_schema(%s, %s, %s)", profile, standard, options)


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


@pytest.fixture
def every(db, folder):
    return save(db, write_every_type(folder), "every")


@pytest.fixture
def table(db):
    db.execute(f"""
        CREATE TYPE mood AS ENUM ('ok', 'sad');
        CREATE TYPE odd AS ENUM ('it''s', 'no');
        CREATE TABLE people (id bigint PRIMARY KEY, email varchar(254) NOT NULL, mood mood, odds odd[][], n numeric,
                             {", ".join(f"{quoted(name)} text" for name in ODD)})""")
    db.execute("COMMENT ON COLUMN people.email IS %s", COMMENT)
    return db.value("SELECT save_profile('crm.people', 'people', 'table')")


@pytest.fixture
def nested(db):
    """Each logical type by itself, and in each kind of nested one."""
    shapes = ["{0}", "list<map<{0},struct<a:{0},A:list<{0}>>>>", 'map<string,struct<"1 x":{0}>>']
    kinds = [shape.format(leaf) for leaf in LEAVES for shape in shapes]
    columns = ", ".join(f"c{number} {kind}" for number, kind in enumerate(kinds) if kind != "null")
    return db.value("SELECT save_profile('nested', %s, 'columns')", columns)


def round_trip(text, rows):
    buffer = io.BytesIO()
    fastavro.writer(buffer, fastavro.parse_schema(json.loads(text)), rows, validator=True)
    buffer.seek(0)
    return list(fastavro.reader(buffer))


def test_avro_round_trips_every_type(db, every):
    source = every_type()
    # Python's own types have no nanoseconds.
    casts = {"timestamp_ns": pa.int64(), "instant_ns": pa.int64(), "time_ns": pa.string(), "float16": pa.float32()}
    casts |= {"uint64": pa.decimal128(20, 0)}
    columns = {name: source[name].cast(casts.get(name, source[name].type)) for name in source.column_names}
    rows = pa.table(columns).to_pylist(maps_as_pydicts="strict")
    for row in rows:
        row["struct"] = row["struct"] and {"a": row["struct"]["a"], "b_c": row["struct"]["b c"]}
    back = round_trip(schema(db, every, "avro"), rows)
    assert str(back[1].pop("double")) == str(rows[1].pop("double")) == "nan"
    assert back == rows


def test_avro_replaces_names_and_keeps_the_originals(db, table, nested):
    text = schema(db, table, "avro")
    fields = {field.get("original_name", field["name"]): field for field in json.loads(text)["fields"]}
    names = [fields[name]["name"] for name in ODD]
    assert len(set(names)) == len(ODD) and all(name.isascii() and name.isidentifier() for name in names)
    assert fields["a_b"]["name"] == "a_b"
    assert (fields["email"]["type"], fields["email"]["doc"]) == ("string", COMMENT)
    assert fields["mood"]["type"][1]["symbols"] == ["ok", "sad"]
    row = {"id": 1, "email": "e", "mood": "sad", "odds": [["it's"]], "n": None} | dict(zip(names, ODD, strict=True))
    assert round_trip(text, [row]) == [row]
    assert len(round_trip(schema(db, nested, "avro"), [{}])) == 1


def validator(db, profile):
    document = json.loads(schema(db, profile, "json_schema"))
    Draft202012Validator.check_schema(document)
    return Draft202012Validator(document)


def test_json_schema_takes_the_scanned_rows(db, every, folder):
    columns = decisions(db, every, "postgresql")
    exact = {"time_ns", "timestamp_ns", "instant_ns"}
    listed = ", ".join(f"{quoted(n)} {'text' if n in exact else row['target_type']}" for n, row in columns.items())
    rows = db.column(f"SELECT to_jsonb(s) FROM scan_source(%s) AS s({listed})", folder / "every_type.parquet")
    check = validator(db, every)
    assert len(rows) == 4
    for row in rows:
        check.validate(row)
    wrong = {"int8": 128, "uint8": -1, "double": "x", "string": "x" * 65, "deep": [{"tags": [1]}], "map": {"a": "b"}}
    assert [name for name, value in wrong.items() if check.is_valid(rows[0] | {name: value})] == []


def test_json_schema_of_a_table(db, table, nested):
    validator(db, nested)
    check, row = validator(db, table), {"id": 1, "email": "😀" * 254, "mood": None, "odds": [["no"]], "n": 1e300}
    check.validate(row)
    wrong = [{"email": "x" * 255}, {"email": None}, {"mood": "glad"}, {"odds": [["yes"]]}, {"odds": ["no"]}]
    assert [change for change in wrong if check.is_valid(row | change)] == []
    assert not check.is_valid({"id": 1})
    assert list(check.schema["properties"])[5:] == ODD


def test_spark_reads_the_types_of_its_dialect(db, every, table, nested):
    def read(profile):
        return StructType.fromJson(json.loads(schema(db, profile, "spark")))

    assert len(read(nested)) == 3 * len(LEAVES) - 1
    rendered = {name: row["target_type"].lower() for name, row in decisions(db, every, "spark").items()}
    plain = {name: kind.translate(str.maketrans("", "", " `")) for name, kind in rendered.items()}
    assert {field.name: field.dataType.simpleString().replace(" ", "") for field in read(every)} == plain
    people = read(table)
    assert (people["email"].nullable, people["email"].metadata) == (False, {"comment": COMMENT})
    assert people.names[5:] == ODD


def contract(db, profile, **options):
    text = schema(db, profile, "odcs", **options)
    published = json.loads((files("open_data_contract_standard") / "schema.json").read_text("utf-8"))
    validators.validator_for(published)(published).validate(yaml.safe_load(text))
    [table] = OpenDataContractStandard.from_string(text).schema_
    return {column.name: column for column in table.properties}


def test_odcs_follows_the_published_schema(db, every, table):
    assert list(contract(db, every)) == ["id", *SAMPLES]
    people = contract(db, table, dialect="redshift")
    assert list(people)[5:] == ODD
    assert (people["id"].primaryKey, people["id"].primaryKeyPosition, people["mood"].required) == (True, 1, False)
    email = people["email"]
    assert (email.physicalType, email.logicalTypeOptions) == ("VARCHAR(1016)", {"maxLength": 254})
    assert (email.required, email.description) == (True, COMMENT)
    leaves = ", ".join(f"c{number} list<{leaf}>" for number, leaf in enumerate(LEAVES))
    assert len(contract(db, db.value("SELECT save_profile('leaves', %s, 'columns')", leaves))) == len(LEAVES)


def test_dbt_has_the_names_and_types_of_the_dialect(db, table):
    [source] = yaml.safe_load(schema(db, table, "dbt", dialect="snowflake"))["sources"]
    [people] = source["tables"]
    assert (source["name"], people["name"], people["identifier"]) == ("crm", "people", "PEOPLE")
    key, email = people["columns"][:2]
    assert (key["name"], key["data_tests"]) == ("ID", ["not_null", "unique"])
    assert (email["data_type"], email["data_tests"]) == ("VARCHAR(254)", ["not_null"])


@pytest.mark.server_engine
def test_dbt_parses_sources_and_models(db, table, every, tmp_path):
    target = {"target": "t", "outputs": {"t": {"type": "duckdb", "path": ":memory:"}}}
    project = {
        "dbt_project.yml": "name: p\nprofile: p\nflags: {send_anonymous_usage_stats: false}",
        "profiles.yml": json.dumps({"p": target}),
        "models/people.sql": "SELECT 1",
        "models/source.yml": schema(db, table, "dbt", dialect="duckdb"),
        "models/every.yml": schema(db, every, "dbt", dialect="duckdb"),
        "models/model.yml": schema(db, table, "dbt", dialect="duckdb", resource="model"),
    }
    (tmp_path / "models").mkdir()
    for name, text in project.items():
        (tmp_path / name).write_text(text, "utf-8")
    subprocess.run([installed("dbt") / "bin/dbt", "parse", "--warn-error"], cwd=tmp_path, check=True)
    manifest = json.loads((tmp_path / "target/manifest.json").read_text("utf-8"))
    source, model = manifest["sources"]["source.p.crm.people"], manifest["nodes"]["model.p.people"]
    for columns in (source["columns"], model["columns"]):
        assert list(columns)[5:] == ODD
        assert columns["email"]["description"] == COMMENT
    assert model["primary_key"] == ["id"]
    assert list(manifest["sources"]["source.p.raw.every"]["columns"]) == ["id", *SAMPLES]


@pytest.mark.parametrize("standard", STANDARDS)
def test_the_command_answers_as_the_function_does(db, folder, standard):
    source = write(folder / "orders.parquet", {"id": [1], "tags": [["a"]]})
    assert output("schema", source, "--standard", standard) == schema(db, save(db, source, "orders"), standard)


def test_mistakes_are_named(db, every):
    call = "SELECT render_schema(%s, %s, %s)"
    assert "json_schema" in db.fails(call, every, "xsd", {}).message_hint
    assert "only for" in db.fails(call, every, "avro", {"dialect": "duckdb"}).message_primary
    assert "decimal_76_20" in db.fails(call, every, "spark", {"strict": True}).message_primary
    assert "unrecognized standard" in error("schema", "missing/", "--standard", "xsd")
