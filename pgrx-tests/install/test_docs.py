"""The manual: its examples run, its reference is the catalog's, and its links lead somewhere."""

import gzip
import re
import socket

import fastavro
import pytest
from pyarrow import orc

import manual
from harness.cluster import CHECKOUT, Cluster
from harness.s3 import HOST, s3_server
from manual import PAGES, code, follow, links, rows, sections, tables
from manual_examples import run_page, runnable, write_files
from samples import lakes

REFERENCE, ADMINISTRATION, S3 = map(manual.page, ("reference", "administration", "stores"))
FILE_FORMATS = ("parquet", "csv", "ndjson", "json", "avro", "orc", "xlsx", "delta", "iceberg")


@pytest.fixture(scope="module")
def cluster():
    """The examples create roles, so they have a cluster of their own. Its S3 is a port that refuses connections."""
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        endpoint = f"http://{HOST}:{closed.getsockname()[1]}"
        with Cluster({"schema_profile.s3_endpoint": endpoint}, {"NO_PROXY": HOST}) as running:
            yield running


@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page) and page != S3], ids=lambda p: p.stem)
def test_examples_run(cluster, empty_db, folder, page):
    write_files(folder)
    run_page(cluster, empty_db.name, page, folder)


@pytest.mark.server_engine
def test_s3_examples_run():
    with s3_server() as s3:
        s3.put_folder("lake/orders", CHECKOUT / "examples/orders")
        s3.put("lake/exports/2024-01/people.csv.gz", gzip.compress(b"id,name\n1,Ada\n"))
        with Cluster({"schema_profile.s3_endpoint": f"http://{HOST}:{s3.port}"}, s3.environment) as running:
            run_page(running, running.create_database(), S3, running.make_folder())


def test_no_block_escapes_by_its_language():
    """What is to be run is `sql` or `sh`. Output, another engine's SQL included, is `text`."""
    known = {"sql", "text", "sh", "json", "python"}
    assert {page.name: other for page in PAGES if (other := manual.languages(page) - known)} == {}


def public_functions(db):
    return db.rows("""
        SELECT proname AS name, pg_get_function_arguments(oid) AS arguments, pg_get_function_result(oid) AS result,
               proargnames[:pronargs] AS inputs, proargnames[pronargs + 1:] AS outputs, prokind
          FROM pg_proc WHERE pronamespace = 'public'::regnamespace AND NOT proname ^@ '_'""")


def test_reference_has_every_function(db):
    listed = rows(sections(REFERENCE)["functions"])
    results = {code(function)[0]: result for function, result, _ in listed}
    functions = {}
    for function in public_functions(db):
        arguments = re.sub(r" DEFAULT (.*?)::\w+", r" = \1", function["arguments"])
        arguments = arguments.replace("IN ", "").replace("options jsonb = '{}'", "options")
        functions[f"{function['name']}({arguments})"] = function
    assert sorted(code(row[0])[0] for row in listed) == sorted(functions)
    assert [function for function, _, does in listed if not links(does)] == []

    for signature, function in functions.items():
        if function["outputs"]:
            described = code(follow(REFERENCE, links(results[signature])[0]))
            assert set(function["outputs"]) <= set(described), signature
        else:
            assert code(results[signature]) == [function["result"] or "CALL"], signature


def test_reference_has_every_view(db):
    views = db.execute("""
        SELECT table_name::text, array_agg(column_name::text ORDER BY ordinal_position)
          FROM information_schema.columns JOIN information_schema.views USING (table_schema, table_name)
         WHERE table_schema = 'public' GROUP BY 1""")
    listed = {code(view)[0]: code(columns) for view, _, columns in rows(sections(REFERENCE)["views"])}
    assert listed == dict(views.fetchall())


def probes(db, data):
    """Each function that has options, with arguments that it accepts: once for each format or dialect that it takes."""
    db.execute("CREATE TABLE t (a integer)")
    with (data / "a.avro").open("wb") as out:
        fastavro.writer(out, {"type": "record", "name": "r", "fields": [{"name": "a", "type": "int"}]}, [{"a": 1}])
    orc.write_table(lakes.ROWS, data / "a.orc")
    lakes.iceberg(data / "iceberg")
    sources = {
        "parquet": data / "orders",
        "csv": data / "people.csv",
        "ndjson": data / "events",
        "json": data / "events",
        "avro": data / "a.avro",
        "orc": data / "a.orc",
        "xlsx": data / "staff.xlsx",
        "delta": data / "lake/orders",
        "iceberg": data / "iceberg",
        "table": "t",
        "query": "SELECT 1 AS a",
        "columns": "a integer",
    }
    ids = {name: db.value("SELECT save_profile(%s, %s, %s)", name, source, name) for name, source in sources.items()}
    orders = ids["parquet"]
    for name, source in sources.items():
        yield "profile_source", name, f"'{source}', '{name}'"
        yield "save_profile", name, f"'other', '{source}', '{name}'"
        yield "refresh_profile", name, ids[name]
        yield "diff_source", name, f"{orders}, '{source}', '{name}'"
        if name in FILE_FORMATS:
            yield "diff_files", name, f"'{source}', '{name}'"
            yield "scan_source", name, f"'{source}', '{name}'"
            yield "scan_source_as", name, f"NULL::t, '{source}', '{name}'"
            yield "sync_profile", name, f"{ids[name]}, 'synced'"
            yield "load_profile", name, f"{ids[name]}, 'loaded'"
    for dialect in db.column("SELECT dialect FROM profile_dialects()"):
        for function in ("render_ddl", "render_columns", "render_alter", "render_measure"):
            yield function, dialect, f"{orders}, '{dialect}'"
        yield "render_sync", dialect, f"{orders}, '{dialect}', '/orders/'"
        yield "mark_synced", dialect, f"{orders}, '{dialect}', 1"
        yield "render_load", dialect, f"{orders}, '{dialect}', '/orders/'"
    yield "profile_parquet", "parquet", f"'{sources['parquet']}'"
    yield "discover_sources", None, f"'{data}'"
    yield "diff_versions", None, orders
    yield "diff_profiles", None, f"{orders}, {orders}"
    yield "diff_table", None, f"{orders}, 't'"
    yield "export_profile", None, orders
    yield "import_profile", None, f"export_profile({orders})"
    yield "render_schema", None, f"{orders}, 'dbt'"
    yield "render_report", None, orders
    yield "validate_changes", None, "'t', '[]'"
    yield "apply_changes", None, "'t', '[]'"


def accepted_options(db, function, arguments):
    # Without allow_query, the refresh of a table or a query fails before it looks at the other keys.
    options = {"?": 1} | ({"allow_query": True} if function == "refresh_profile" else {})
    columns = " AS s(a integer)" if function == "scan_source" else ""
    error = db.fails(f"SELECT * FROM {function}({arguments}, options => %s){columns}", options)
    assert (error.sqlstate, error.message_primary) == ("22023", 'unrecognized option "?"'), function
    return re.findall(r"\w+", error.message_hint.partition("Valid options are:")[2])


def test_reference_has_every_option(db, folder):
    write_files(folder)
    accepted, probed = set(), set()
    for function, case, arguments in probes(db, folder):
        probed.add((function, case))
        accepted |= {(function, case, key) for key in accepted_options(db, function, arguments)}
    # The procedure hands its options to refresh_profile.
    callable_ones = [function for function in public_functions(db) if function["prokind"] == "f"]
    with_options = {function["name"] for function in callable_ones if "options" in (function["inputs"] or [])}
    assert {function for function, _ in probed} == with_options

    groups, options = tables(sections(REFERENCE)["options"])
    members = {group: code(functions) for group, functions in groups}
    listed = set()
    for keys, takers, only, _ in options:
        functions = {name for taker in takers.split(", ") for name in members.get(taker, code(taker))}
        cases = {(name, case) for name, case in probed if name in functions and (not only or case in code(only))}
        assert functions <= with_options and set(code(only)) <= {case for _, case in cases}, keys
        listed |= {(function, case, key) for function, case in cases for key in code(keys)}
    assert listed == accepted


def test_topic_pages_explain_the_options_that_the_reference_sends_there():
    sent = {}
    for keys, _, _, link in tables(sections(REFERENCE)["options"])[1]:
        sent.setdefault(links(link)[0], set()).update(code(keys))
    for link, keys in sent.items():
        assert {code(row[0])[0] for row in rows(follow(REFERENCE, link))} == keys, link


def test_every_setting_is_listed(db):
    section = sections(ADMINISTRATION)["settings"]
    listed = {f"schema_profile.{code(row[0])[0]}" for row in rows(section)}
    listed |= set(re.findall(r"schema_profile\.\w+", section))
    db.execute("LOAD 'schema_profile'")
    assert listed == set(db.column("SELECT name FROM pg_settings WHERE name ^@ 'schema_profile.'"))


def test_every_sqlstate_is_listed(db):
    known = db.value("SELECT pg_read_file(setting || '/errcodes.txt') FROM pg_config WHERE name = 'SHAREDIR'")
    states = {name: state for state, name in re.findall(r"^(\w{5}) +\w +(ERRCODE_\w+)", known, re.MULTILINE)}
    raised = re.findall(r"Code::\w+ => (ERRCODE_\w+)", (CHECKOUT / "src/pg/report.rs").read_text())
    listed = {state for row in rows(sections(ADMINISTRATION)["sqlstates"]) for state in code(row[0])}
    assert listed == {states[name] for name in raised} - {"00000"}  # A NOTICE is no error.


def test_links_resolve():
    broken = []
    for page in *PAGES, CHECKOUT / "CHANGELOG.md":
        for link in links(manual.prose(page)):
            try:
                follow(page, link)
            except (OSError, KeyError):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_readme_lists_every_page():
    readme, *pages = PAGES
    listed = {CHECKOUT / link for link in links(sections(readme)["manual"])}
    assert listed == {*pages, CHECKOUT / "CHANGELOG.md"}


def test_glossary_defines_each_word_once():
    words = [word.lower() for word, _ in rows(manual.prose(manual.page("glossary")))]
    assert words == sorted(set(words))
