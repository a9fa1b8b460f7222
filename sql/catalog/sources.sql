-- Statements on who stored each source. src/catalog/statements.rs explains @schema@ and ==.

-- name: read_storer
SELECT agent_arg_data, stored_by::pg_catalog.text FROM @schema@.t_sql_profile_source WHERE profile_id == $1

-- name: write_storer
INSERT INTO @schema@.t_sql_profile_source (profile_id, agent_arg_data, stored_by)
VALUES ($1, $2, CURRENT_USER)
ON CONFLICT (profile_id) DO UPDATE
   SET agent_arg_data = excluded.agent_arg_data, stored_by = excluded.stored_by, last_upd_ts = DEFAULT, upd_by_user = DEFAULT

-- name: read_rights
-- The role's allowed_paths as at its login. Where it has none, the present value counts, unless that is the caller's own.
SELECT r.rolsuper, pg_catalog.pg_has_role(r.oid, 'pg_read_server_files', 'USAGE'),
       coalesce((SELECT pg_catalog.substring(c.setting, '=(.*)')
                   FROM pg_catalog.pg_db_role_setting s, pg_catalog.unnest(s.setconfig) c (setting)
                  WHERE (s.setrole == r.oid OR s.setrole == 0)
                    AND (s.setdatabase == 0 OR s.setdatabase == (SELECT oid FROM pg_catalog.pg_database
                                                                  WHERE datname == pg_catalog.current_database()))
                    AND pg_catalog.starts_with(pg_catalog.lower(c.setting), 'schema_profile.allowed_paths=')
                  ORDER BY s.setrole == 0, s.setdatabase == 0
                  LIMIT 1),
                (SELECT setting FROM pg_catalog.pg_settings
                  WHERE name == 'schema_profile.allowed_paths' AND NOT source == ANY ('{user,database user}')))
  FROM pg_catalog.pg_roles r
 WHERE r.rolname::pg_catalog.text == $1
