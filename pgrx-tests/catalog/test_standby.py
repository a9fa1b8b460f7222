"""What stores nothing works on a standby."""

import legacy
from calls import ddl, decisions, profile, save
from harness.standby import standby
from legacy import flow
from samples.small import write


def test_a_standby_answers_as_its_primary(cluster, empty_db, folder):
    write(folder, tags=[["a"]], note=["é" * 20])
    legacy.install(empty_db, "integer")
    flow.adopt(empty_db)
    save(empty_db, folder)

    def answers(db):
        ids = db.column("SELECT find_profile(profile_name) FROM v_sql_profile_table ORDER BY 1")
        rendered = [(ddl(db, each, "postgresql"), decisions(db, each, "redshift")) for each in ids]
        return flow.shown(db), rendered, profile(db, folder)

    with standby(cluster, empty_db.name) as replica:
        assert replica.value("SELECT pg_is_in_recovery()")
        assert answers(replica) == answers(empty_db)
        assert replica.fails("SELECT save_profile('t', %s)", folder).sqlstate == "25006"
        assert replica.fails("SELECT clear_t_sql_profile_columns(find_profile('t'))").sqlstate == "25006"
