CREATE FUNCTION _profile_standing(profile_id bigint) RETURNS text
STABLE STRICT COST 50 LANGUAGE c AS 'MODULE_PATHNAME', 'profile_standing_wrapper';
COMMENT ON FUNCTION _profile_standing(bigint) IS
    'Internal: whether a profile''s live rows are recorded, pending or unfinished.';

CREATE FUNCTION _profile_pending_changes(profile_id bigint)
RETURNS TABLE (column_name text, change text, old_value text, new_value text, severity text, first_file text)
STABLE STRICT COST 50 ROWS 1 LANGUAGE c AS 'MODULE_PATHNAME', 'pending_changes_wrapper';
COMMENT ON FUNCTION _profile_pending_changes(bigint) IS
    'Internal: the changes in live rows that no call has recorded yet.';

-- Each view is the recorded versions, and then the live rows where they are a version that nobody has recorded: those
-- of plain DML, and of an engine run without eltm_txid. Only the latter has a time, so a filter on time needs to look
-- only at the few profiles with an open rewrite.
CREATE FUNCTION _profile_version_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, profile_name text, version integer, created_at timestamptz, created_by text, updated_by text,
    batch_run_num bigint, job_id bigint, step_id integer, column_count integer, unfinished boolean
) STABLE LANGUAGE sql AS $$
    SELECT v.profile_id, @extschema@._profile_decode(t.profile_name::pg_catalog.text), v.version, v.created_at,
           v.created_by, v.updated_by, v.batch_run_num, v.job_id, v.step_id, v.column_count,
           CASE WHEN v.version OPERATOR(pg_catalog.=) (SELECT pg_catalog.max(n.version)
                                                         FROM @extschema@.t_sql_profile_version n
                                                        WHERE n.profile_id OPERATOR(pg_catalog.=) v.profile_id)
                THEN @extschema@._profile_standing(v.profile_id) OPERATOR(pg_catalog.=) 'unfinished' ELSE false END
      FROM @extschema@.t_sql_profile_version v
      JOIN @extschema@.t_sql_profile_table t ON t.profile_id OPERATOR(pg_catalog.=) v.profile_id
    UNION ALL
    SELECT t.profile_id::bigint, @extschema@._profile_decode(t.profile_name::pg_catalog.text),
           (SELECT coalesce(pg_catalog.max(n.version), 0) OPERATOR(pg_catalog.+) 1
              FROM @extschema@.t_sql_profile_version n WHERE n.profile_id OPERATOR(pg_catalog.=) t.profile_id),
           s.opened_at, s.opened_by, s.updated_by, s.batch_run_num, s.job_id, s.step_id,
           (SELECT pg_catalog.count(*)::integer
              FROM @extschema@.t_sql_profile_column c WHERE c.profile_id OPERATOR(pg_catalog.=) t.profile_id),
           false
      FROM @extschema@.t_sql_profile_table t
      LEFT JOIN @extschema@.t_sql_profile_state s
        ON s.profile_id OPERATOR(pg_catalog.=) t.profile_id AND s.opened_at IS NOT NULL
     -- Naming s makes the planner apply this after the join, and so after any filter on s.
     WHERE @extschema@._profile_standing(coalesce(s.profile_id, t.profile_id)) OPERATOR(pg_catalog.=) 'pending'
$$;
COMMENT ON FUNCTION _profile_version_rows(boolean) IS 'Internal: the rows of v_sql_profile_version.';

CREATE VIEW v_sql_profile_version AS
SELECT * FROM @extschema@._profile_version_rows(@extschema@._profile_require_storage(true));
COMMENT ON VIEW v_sql_profile_version IS 'Each version of each profile: when, by whom and in which run it was written.';

CREATE FUNCTION _profile_drift_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, profile_name text, from_version integer, to_version integer, changed_at timestamptz,
    is_latest boolean, column_name text, change text, old_value text, new_value text, severity text, first_file text
) STABLE LANGUAGE sql AS $$
    SELECT c.profile_id, @extschema@._profile_decode(t.profile_name::pg_catalog.text),
           c.version OPERATOR(pg_catalog.-) 1, c.version, c.changed_at,
           CASE WHEN c.version OPERATOR(pg_catalog.=) (SELECT pg_catalog.max(n.version)
                                                         FROM @extschema@.t_sql_profile_version n
                                                        WHERE n.profile_id OPERATOR(pg_catalog.=) c.profile_id)
                THEN @extschema@._profile_standing(c.profile_id) OPERATOR(pg_catalog.<>) 'pending' ELSE false END,
           c.column_name, c.change, c.old_value, c.new_value, c.severity, c.first_file
      FROM @extschema@.t_sql_profile_change c
      JOIN @extschema@.t_sql_profile_table t ON t.profile_id OPERATOR(pg_catalog.=) c.profile_id
    UNION ALL
    SELECT t.profile_id::bigint, @extschema@._profile_decode(t.profile_name::pg_catalog.text),
           (SELECT pg_catalog.max(n.version)
              FROM @extschema@.t_sql_profile_version n WHERE n.profile_id OPERATOR(pg_catalog.=) t.profile_id),
           (SELECT pg_catalog.max(n.version) OPERATOR(pg_catalog.+) 1
              FROM @extschema@.t_sql_profile_version n WHERE n.profile_id OPERATOR(pg_catalog.=) t.profile_id),
           s.opened_at, true, c.column_name, c.change, c.old_value, c.new_value, c.severity, c.first_file
      FROM @extschema@.t_sql_profile_table t
      LEFT JOIN @extschema@.t_sql_profile_state s
        ON s.profile_id OPERATOR(pg_catalog.=) t.profile_id AND s.opened_at IS NOT NULL
     CROSS JOIN LATERAL @extschema@._profile_pending_changes(coalesce(s.profile_id, t.profile_id)) c
$$;
COMMENT ON FUNCTION _profile_drift_rows(boolean) IS 'Internal: the rows of v_sql_profile_drift.';

CREATE VIEW v_sql_profile_drift AS
SELECT * FROM @extschema@._profile_drift_rows(@extschema@._profile_require_storage(true));
COMMENT ON VIEW v_sql_profile_drift IS 'Each change from one version of a profile to the next, and its severity.';

GRANT SELECT ON v_sql_profile_version, v_sql_profile_drift TO PUBLIC;

CREATE FUNCTION record_profile_versions() RETURNS bigint
LANGUAGE c AS 'MODULE_PATHNAME', 'record_profile_versions_wrapper';
COMMENT ON FUNCTION record_profile_versions() IS
    'Records the versions that plain DML has made, and returns their number.';

CREATE FUNCTION prune_profile_history(older_than interval) RETURNS bigint
LANGUAGE c AS 'MODULE_PATHNAME', 'prune_profile_history_wrapper';
COMMENT ON FUNCTION prune_profile_history(interval) IS
    'Drops old versions, but never a profile''s newest, and returns their number.';

