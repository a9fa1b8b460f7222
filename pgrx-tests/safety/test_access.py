"""Who may read which files."""

import re
from itertools import product

import pyarrow as pa
import pytest

from calls import figures, profile, refusal, save, wording
from samples.files import write
from samples.lakes import iceberg_table


@pytest.fixture
def files(folder):
    """`open` is the folder to be allowed. The rest hold a column that must not be seen."""
    write(folder / "open/f.parquet", {"v": [1]})
    write(folder / "open/sub/g.parquet", {"v": [1, 2]})
    for name in ("closed/hidden_name.parquet", "open_not/f.parquet"):
        write(folder / name, {"hidden_column": [1]})
    (folder / "closed/notes.txt").write_text("not Parquet")
    return folder


@pytest.fixture
def role(db):
    """A plain role that may use the storage."""
    name = f"analyst_{db.name}"
    db.execute(f"CREATE ROLE {name} LOGIN")
    db.execute(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {name}")
    db.execute(f"GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO {name}")
    return name


def become(db, role, allowed_paths):
    db.execute("SET schema_profile.allowed_paths = %s", allowed_paths)
    db.execute(f"SET ROLE {role}")


def test_a_plain_role_is_refused_and_told_both_remedies(db, files, role):
    profile_id = save(db, files / "open")
    db.execute(f"SET ROLE {role}")
    errors = [
        refusal(db, files / "open"),
        db.fails("SELECT * FROM profile_source(%s)", files / "open"),
        db.fails("SELECT save_profile('mine', %s)", files / "open"),
        db.fails("SELECT refresh_profile(%s)", profile_id),
    ]
    for error in errors:
        assert error.sqlstate == "42501"
        assert "pg_read_server_files" in wording(error) and "schema_profile.allowed_paths" in wording(error)
    assert db.column("SELECT profile_name FROM v_sql_profile_table") == ["t"]


def test_pg_read_server_files_reads_anywhere_but_only_if_inherited(db, files, role):
    db.execute(f"GRANT pg_read_server_files TO {role}")
    become(db, role, files / "open")
    assert list(profile(db, files / "open_not")) == ["hidden_column"]

    db.execute(f"RESET ROLE; REVOKE pg_read_server_files FROM {role}")
    db.execute(f"ALTER ROLE {role} NOINHERIT; GRANT pg_read_server_files TO {role}; SET ROLE {role}")
    assert refusal(db, files / "open_not").sqlstate == "42501"


@pytest.mark.parametrize("setting", ["{0}/open", "{0}/open/", "{0}/absent, {0}/open", "{0}/alias"])
def test_paths_under_an_entry_are_read(db, files, role, setting):
    (files / "alias").symlink_to(files / "open")
    become(db, role, setting.format(files))
    rows = {"open": 3, "open/f.parquet": 1, "open/*/*.parquet": 2, "open/sub/../f.parquet": 1, "alias/sub": 2}
    assert {source: profile(db, files / source)["v"]["row_count"] for source in rows} == rows
    assert refusal(db, files / "open/absent.parquet").sqlstate == "58P01"


@pytest.mark.parametrize("setting", ["", ",", " , ", "{0}/ope", "{0}/open/sub", "{0}/op*"])
def test_an_entry_allows_whole_segments_below_it_and_no_more(db, files, role, setting):
    become(db, role, setting.format(files))
    assert refusal(db, files / "open/f.parquet").sqlstate == "42501"


# Whoever may write a profile may also change its recorded source.
RECORD = "UPDATE t_sql_profile_table SET agent_arg_data = 'fileFormat=Parquet;source=' || %s;"
READERS = {
    "profile_parquet": "SELECT profile_parquet(%s)",
    "profile_source": "SELECT profile_source(%s, 'csv')",
    "save_profile": "SELECT save_profile('t', %s, 'ndjson')",
    "diff_source": "SELECT diff_source(ID, %s)",
    "diff_files": "SELECT diff_files(%s)",
    "scan_source": "SELECT * FROM scan_source(%s, 'csv') AS t (v text)",
    "scan_source_as": "SELECT scan_source_as(NULL::target, %s)",
    "load_profile": "SELECT load_profile(ID, 'target', %s)",
    "load_profile, recorded": f"{RECORD} SELECT load_profile(ID, 'target')",
    "refresh_profile": f"{RECORD} SELECT refresh_profile(ID)",
    "sync_profile": f"{RECORD} SELECT sync_profile(ID, 'target')",
}
OUTSIDE = [
    "",
    "closed",
    "closed/hidden_name.parquet",
    "closed/notes.txt",
    "closed/absent.parquet",
    "closed/notes.txt/below",
    "closed/*.parquet",
    "closed/*.absent",
    "absent/f.parquet",
    "open_not/f.parquet",
    "open*/f.parquet",
    "*/*.parquet",
    "open/..",
    "open/../closed/hidden_name.parquet",
    "open/../closed/absent.parquet",
    "open/../closed/*",
    "open/to_file",
    "open/to_nothing",
    "open/to_folder",
    "open/to_folder/notes.txt",
    "open/to_folder/absent.parquet",
    "open/to_folder/*.parquet",
    "open/to_folder/../open_not",
]


@pytest.mark.parametrize("reader", READERS)
def test_every_path_outside_gets_the_same_refusal(db, files, role, reader):
    profile_id = save(db, files / "open")
    db.execute(f"CREATE TABLE target (v bigint); ALTER TABLE target OWNER TO {role}")
    (files / "open/to_file").symlink_to(files / "closed/hidden_name.parquet")
    (files / "open/to_nothing").symlink_to(files / "closed/absent.parquet")
    (files / "open/to_folder").symlink_to(files / "closed")
    become(db, role, files / "open")

    def answer(source):
        error = db.fails(READERS[reader].replace("ID", str(profile_id)), f"{files}/{source}")
        return error.sqlstate, wording(error).replace(f"{files}/{source}", "SOURCE")

    expected = answer("closed")
    assert expected[0] == "42501" and "allowed_paths" in expected[1]
    assert {source: answer(source) for source in OUTSIDE} == dict.fromkeys(OUTSIDE, expected)


def test_every_format_gets_the_same_refusal(db, files, role):
    formats = re.findall(r"\w+", db.fails("SELECT profile_source('/', 'none')").message_hint.partition(":")[2])
    of_files = set(formats) - {"table", "query", "columns"}
    assert {"xlsx", "iceberg"} < of_files
    become(db, role, files / "open")
    for format, source in product(of_files, ["closed", "absent", "closed/metadata/v1.metadata.json"]):
        assert db.fails("SELECT profile_source(%s, %s)", files / source, format).sqlstate == "42501", format


def test_a_file_that_an_iceberg_table_names_needs_the_right(db, files, role):
    table = iceberg_table(files / "open/t", pa.schema({"hidden_column": pa.int64()}))
    table.add_files([(files / "closed/hidden_name.parquet").as_uri()])
    become(db, role, files / "open")
    assert db.fails("SELECT profile_source(%s)", files / "open/t").sqlstate == "42501"


def test_refreshing_all_profiles_reads_only_what_the_caller_may(db, files, role):
    save(db, files / "open_not")
    become(db, role, files / "open")
    db.execute("CALL refresh_profiles()")
    assert "permission denied" in db.value("SELECT error FROM v_sql_profile_run ORDER BY run DESC LIMIT 1")


def test_no_function_with_a_source_is_left_out(db):
    functions = db.column("""SELECT proname FROM pg_proc WHERE probin LIKE '%schema_profile'
                                AND proargnames[:pronargs] && ARRAY['source', 'path', 'root']""")
    # The engine's header only records a path. Discovery has notes in place of errors, and a test of its own.
    assert set(functions) - set(READERS) == {"upsert_t_sql_profile_table", "discover_sources"}


def test_discovery_tells_nothing_of_what_is_outside(db, files, role):
    links = {"to_file": "closed/hidden_name.parquet", "to_nothing": "closed/absent.parquet", "to_folder": "closed"}
    for name, target in links.items():
        (files / "open" / name).symlink_to(files / target)
    become(db, role, files / "open")
    discover, roots = "SELECT * FROM discover_sources(%s)", [*OUTSIDE, "open/to_file", "open/to_nothing"]
    assert {db.fails(discover, f"{files}/{root}").sqlstate for root in roots} == {"42501"}
    found = db.rows(discover, files / "open")
    assert {row["name"] for row in found if "permission denied" in (row["note"] or "")} == set(links)
    assert "hidden" not in str(found) and "closed" not in str(found)


def test_a_detour_does_not_tell_whether_an_outside_folder_exists(db, files, role):
    become(db, role, files / "open")

    def outcome(detour):
        db.execute(
            """CREATE OR REPLACE FUNCTION pg_temp.outcome(path text) RETURNS text LANGUAGE plpgsql AS $$
               BEGIN PERFORM profile_parquet(path); RETURN 'read'; EXCEPTION WHEN OTHERS THEN RETURN SQLSTATE; END $$"""
        )
        return db.value("SELECT pg_temp.outcome(%s)", f"{files}/{detour}/../open/f.parquet")

    assert outcome("open") == "read"
    assert outcome("closed") == outcome("absent")


@pytest.mark.parametrize("target", ["closed/hidden_name.parquet", "closed"])
def test_a_link_found_while_listing_cannot_lead_outside(db, files, role, target):
    profile_id = save(db, files / "open")
    db.execute(f"CREATE TABLE target (v bigint); ALTER TABLE target OWNER TO {role}")
    (files / "open/link.parquet").symlink_to(files / target)
    become(db, role, files / "open")
    for call, source in product(READERS.values(), ["open", "open/*", "open/**/*.parquet"]):
        error = db.fails(call.replace("ID", str(profile_id)), files / source)
        assert error.sqlstate == "42501", call
        assert "hidden" not in wording(error) and "closed" not in wording(error)


def test_a_link_that_stays_inside_is_followed(db, files, role):
    (files / "open/sub/link.parquet").symlink_to("../f.parquet")
    become(db, role, files / "open")
    assert figures(profile(db, files / "open/sub"), "row_count") == {"v": 3}


def test_a_role_gets_its_own_paths_and_cannot_change_the_settings(cluster, db, files, role):
    db.execute(f"ALTER ROLE {role} SET schema_profile.allowed_paths = %s", files / "open")
    with cluster.connect(db.name, user=role) as analyst:
        assert list(profile(analyst, files / "open")) == ["v"]
        for setting, value in {"allowed_paths": files, "memory_limit": "2GB", "max_threads": "2"}.items():
            assert analyst.fails(f"SET schema_profile.{setting} = %s", value).sqlstate == "42501"


def test_a_value_set_before_the_library_loads_grants_nothing(cluster, db, files, role):
    with cluster.connect(db.name, user=role) as analyst:
        analyst.execute("SET schema_profile.allowed_paths = %s", files)
        assert refusal(analyst, files / "open").sqlstate == "42501"
