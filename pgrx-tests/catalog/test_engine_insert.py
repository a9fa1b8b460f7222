"""Whatever a DBA does to the column table, the engine's add stores what a plain INSERT stores, or fails as it does."""

import psycopg
import pytest

from harness import audit
from legacy import flow

TABLE = "t_sql_profile_column"
ADD = "SELECT add_t_sql_profile_column(%s, %s, %s, 'eA==', NULL, 16, 0)"
INSERT = f"""INSERT INTO {TABLE} (profile_id, column_order, column_name, column_data_type, column_expression,
                                  column_length, column_decimal_digits) VALUES (%s, %s, %s, 'eA==', NULL, 16, 0)"""
MARK = """CREATE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN INSERT INTO seen VALUES (TG_WHEN); RETURN NEW; END $$;"""

CHANGES = {
    "a default": f"ALTER TABLE {TABLE} ADD site varchar(9) DEFAULT upper('north')",
    "a default for the role": f"ALTER TABLE {TABLE} ADD who text DEFAULT current_user; SET ROLE ENGINE",
    "a default that the role may not call": f"""ALTER TABLE {TABLE} ADD luck float8 DEFAULT random();
                                                REVOKE EXECUTE ON FUNCTION random() FROM PUBLIC; SET ROLE ENGINE""",
    "a user's default": f"""CREATE FUNCTION site() RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
                            ALTER TABLE {TABLE} ADD site text DEFAULT site()""",
    "a dropped column": f"ALTER TABLE {TABLE} ADD a int, ADD b int DEFAULT 7; ALTER TABLE {TABLE} DROP a",
    "a generated column": f"ALTER TABLE {TABLE} ADD twice bigint GENERATED ALWAYS AS (column_length * 2) STORED",
    "a domain": f"""CREATE DOMAIN few AS int CHECK (VALUE < 3); ALTER TABLE {TABLE} ADD n few;
                    ALTER TABLE {TABLE} ALTER n SET DEFAULT 5""",
    "a check": f"ALTER TABLE {TABLE} ADD CHECK (column_order < 4) NOT VALID",
    "not null": f"ALTER TABLE {TABLE} ADD n int NOT NULL DEFAULT 1; ALTER TABLE {TABLE} ALTER n DROP DEFAULT",
    "a unique index": f"""CREATE UNIQUE INDEX ON {TABLE} (profile_id, lower(column_name))
                          WHERE column_order > 2 AND profile_id >= FIRST""",
    "a foreign key": f"""CREATE TABLE known (n int PRIMARY KEY);
                         ALTER TABLE {TABLE} ADD FOREIGN KEY (column_order) REFERENCES known NOT VALID""",
    "a row trigger": f"{MARK} CREATE TRIGGER t BEFORE INSERT ON {TABLE} FOR EACH ROW EXECUTE FUNCTION mark()",
    "a statement trigger": f"{MARK} CREATE TRIGGER t AFTER INSERT ON {TABLE} EXECUTE FUNCTION mark()",
    "a rule": f"CREATE RULE r AS ON INSERT TO {TABLE} DO INSTEAD INSERT INTO seen VALUES ('rule')",
    "a policy": f"""ALTER TABLE {TABLE} ENABLE ROW LEVEL SECURITY;
                    CREATE POLICY p ON {TABLE} USING (column_order < 4); SET ROLE ENGINE""",
    "a revoked grant": f"REVOKE INSERT ON {TABLE} FROM ENGINE; SET ROLE ENGINE",
    "read only": "SET transaction_read_only = on",
}  # fmt: skip


@pytest.mark.parametrize("change", CHANGES)
def test_an_add_does_what_an_insert_does(old_db, change):
    db, role = old_db, flow.engine_role(old_db)
    flow.adopt(db)
    db.execute("CREATE TABLE seen (what text)")
    profile_id = flow.save(db, "t", ["a"])

    def outcome(statement):
        with db.connection.transaction(force_rollback=True):
            # What was prepared for this row must not outlast the change.
            db.execute(statement, profile_id, 2, "Yg==")
            db.execute(CHANGES[change].replace("ENGINE", role).replace("FIRST", str(profile_id)))
            try:
                for order in 3, 4:
                    db.execute(statement, profile_id, order, "Yw==")
            except psycopg.Error as error:
                return error.sqlstate
            db.execute("RESET ROLE; SET LOCAL enable_seqscan = off")
            rows = f"SELECT to_jsonb(t) - 'create_ts' - 'last_upd_ts' FROM {TABLE} t WHERE profile_id = %s ORDER BY 1"
            return db.column(rows, profile_id), db.column("SELECT what FROM seen")

    assert outcome(ADD) == outcome(INSERT)


def test_a_name_too_long_for_its_column_is_not_cut(db):
    profile_id = flow.save(db, "t", ["a"])
    db.execute(f"ALTER TABLE {TABLE} ALTER column_name TYPE varchar(8)")
    assert db.fails(ADD, profile_id, 2, "x" * 9).sqlstate == "22001"


def test_each_add_has_the_defaults_of_its_own_transaction(db):
    profile_id = flow.save(db, "t")
    assert db.value(f"SELECT count(DISTINCT create_ts) FROM {TABLE} WHERE profile_id = %s", profile_id) == 3


def test_a_revoked_default_stops_an_open_connection(cluster, db):
    role = flow.engine_role(db)
    db.execute("SELECT setup_profile_storage()")
    with cluster.connect(db.name, role) as own:
        profile_id = flow.save(own, "t", ["a"])
        db.execute("REVOKE EXECUTE ON FUNCTION now() FROM PUBLIC")
        assert own.fails(ADD, profile_id, 2, "Yg==").sqlstate == "42501"


def test_a_permission_hook_sees_the_lock_and_the_insert(cluster, db):
    profile_id = flow.save(db, "t", ["a"])
    audit.install(cluster, db)
    for order in 2, 3:
        db.execute(ADD, profile_id, order, "Yg==")
        assert "rw" in audit.seen(db, "t_sql_profile_table")
        assert any(check.startswith("a profile_id") for check in audit.seen(db, TABLE))
