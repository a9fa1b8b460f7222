CREATE FUNCTION render_sync(
    profile_id bigint, dialect text, location text, table_name text DEFAULT NULL, options jsonb DEFAULT '{}'
) RETURNS TABLE (step integer, statement text, cost text, transactional boolean, note text, run bigint)
ROWS 5 LANGUAGE c AS 'MODULE_PATHNAME', 'render_sync_wrapper';
COMMENT ON FUNCTION render_sync(bigint, text, text, text, jsonb) IS
    'Gives the statements that a target still needs: its CREATE or ALTERs, and the load of the files that it has not had.';

CREATE FUNCTION mark_synced(
    profile_id bigint, dialect text, run bigint, table_name text DEFAULT NULL, options jsonb DEFAULT '{}'
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'mark_synced_wrapper';
COMMENT ON FUNCTION mark_synced(bigint, text, bigint, text, jsonb) IS
    'Records that a target has had the statements which render_sync gave for a run, and the options for later calls.';

CREATE FUNCTION _profile_target_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, profile_name text, dialect text, table_name text, version integer, versions_behind integer,
    files_behind bigint, synced_at timestamptz
) STABLE LANGUAGE sql AS $$
    SELECT g.profile_id, @extschema@._profile_decode(t.profile_name::pg_catalog.text), g.dialect, g.table_name, g.version,
           (SELECT pg_catalog.max(v.version) FROM @extschema@.t_sql_profile_version v
             WHERE v.profile_id OPERATOR(pg_catalog.=) g.profile_id) OPERATOR(pg_catalog.-) g.version,
           (SELECT pg_catalog.count(*)
              FROM (SELECT f.path, f.size, f.row_count FROM @extschema@.t_sql_profile_file f
                     WHERE f.profile_id OPERATOR(pg_catalog.=) g.profile_id
                    EXCEPT
                    SELECT h.path, h.size, h.row_count FROM @extschema@.t_sql_profile_target_file h
                     WHERE h.profile_id OPERATOR(pg_catalog.=) g.profile_id AND h.dialect OPERATOR(pg_catalog.=) g.dialect
                       AND h.quoted_name OPERATOR(pg_catalog.=) g.quoted_name) due),
           g.synced_at
      FROM @extschema@.t_sql_profile_target g
      JOIN @extschema@.t_sql_profile_table t ON t.profile_id OPERATOR(pg_catalog.=) g.profile_id
$$;
COMMENT ON FUNCTION _profile_target_rows(boolean) IS 'Internal: the rows of v_sql_profile_target.';

CREATE VIEW v_sql_profile_target AS
SELECT * FROM @extschema@._profile_target_rows(@extschema@._profile_require_table('t_sql_profile_target'));
COMMENT ON VIEW v_sql_profile_target IS 'Each table that mark_synced has recorded, and how far it is behind its profile.';

GRANT SELECT ON v_sql_profile_target TO PUBLIC;

