CREATE FUNCTION _profile_run_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, profile_name text, run bigint, run_at timestamptz, version integer, files_read bigint,
    files_removed bigint, rows_read bigint, row_count bigint, batch_run_num bigint, error text
) STABLE LANGUAGE sql AS $$
    SELECT r.profile_id, @extschema@._profile_decode(t.profile_name::pg_catalog.text), r.run, r.run_at, r.version,
           r.files_read, r.files_removed, r.rows_read, r.row_count, r.batch_run_num, r.error
      FROM @extschema@.t_sql_profile_run r
      JOIN @extschema@.t_sql_profile_table t ON t.profile_id OPERATOR(pg_catalog.=) r.profile_id
$$;
COMMENT ON FUNCTION _profile_run_rows(boolean) IS 'Internal: the rows of v_sql_profile_run.';

CREATE VIEW v_sql_profile_run AS
SELECT * FROM @extschema@._profile_run_rows(@extschema@._profile_require_table('t_sql_profile_run'));
COMMENT ON VIEW v_sql_profile_run IS 'Each save, refresh and sync of each profile, and what was new in it.';

CREATE FUNCTION _profile_alert_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, profile_name text, run bigint, run_at timestamptz, column_name text, alert text, detail text,
    severity text, first_file text
) STABLE LANGUAGE sql AS $$
    SELECT a.profile_id, @extschema@._profile_decode(t.profile_name::pg_catalog.text), a.run, r.run_at, a.column_name,
           a.alert, a.detail, a.severity, a.first_file
      FROM @extschema@.t_sql_profile_alert a
      JOIN @extschema@.t_sql_profile_run r
        ON r.profile_id OPERATOR(pg_catalog.=) a.profile_id AND r.run OPERATOR(pg_catalog.=) a.run
      JOIN @extschema@.t_sql_profile_table t ON t.profile_id OPERATOR(pg_catalog.=) a.profile_id
$$;
COMMENT ON FUNCTION _profile_alert_rows(boolean) IS 'Internal: the rows of v_sql_profile_alert.';

CREATE VIEW v_sql_profile_alert AS
SELECT * FROM @extschema@._profile_alert_rows(@extschema@._profile_require_table('t_sql_profile_alert'));
COMMENT ON VIEW v_sql_profile_alert IS 'What was unusual about the new files of each run.';

GRANT SELECT ON v_sql_profile_run, v_sql_profile_alert TO PUBLIC;

CREATE FUNCTION _profile_try_refresh(profile_id bigint, options jsonb) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'try_refresh_wrapper';
COMMENT ON FUNCTION _profile_try_refresh(bigint, jsonb) IS
    'Internal: refreshes a profile of files. A failure is a warning, and a row of the run log.';

-- A procedure that commits can have no SET clause, so every name is qualified.
CREATE PROCEDURE refresh_profiles(name_pattern text DEFAULT '%', options jsonb DEFAULT '{}')
LANGUAGE plpgsql AS $$
DECLARE
    id bigint;
BEGIN
    IF name_pattern IS NULL THEN
        RAISE EXCEPTION 'argument "name_pattern" must not be null'
              USING ERRCODE = '22004', HINT = 'Leave it out to refresh every profile.';
    END IF;
    -- Inside a transaction block this fails, before any work is done.
    COMMIT;
    FOREACH id IN ARRAY ARRAY(SELECT t.profile_id FROM @extschema@.v_sql_profile_table t
                               WHERE t.profile_name OPERATOR(pg_catalog.~~) name_pattern ORDER BY t.profile_id) LOOP
        PERFORM @extschema@._profile_try_refresh(id, options);
        COMMIT;
    END LOOP;
END $$;
COMMENT ON PROCEDURE refresh_profiles(text, jsonb) IS
    'Refreshes each profile of files whose name is LIKE the pattern, and commits after each. A failure stops no other.';
