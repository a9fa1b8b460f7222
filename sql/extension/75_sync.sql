CREATE FUNCTION sync_profile(profile_id bigint, table_name text, options jsonb DEFAULT '{}')
RETURNS TABLE (files bigint, rows_added bigint, rows_removed bigint, rows_rejected bigint, version integer)
ROWS 1 LANGUAGE c AS 'MODULE_PATHNAME', 'sync_profile_wrapper';
COMMENT ON FUNCTION sync_profile(bigint, text, jsonb) IS
    'Refreshes a profile, creates or widens its table, and loads what the table has not had. Each row is loaded once.';

CREATE FUNCTION _profile_loaded_file_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, table_name text, file text, bytes bigint, row_count bigint, loaded_at timestamptz,
    batch_run_num bigint
) STABLE LANGUAGE sql AS $$
    SELECT f.profile_id, f.target::pg_catalog.text, f.file, f.bytes, f.row_count, f.loaded_at, f.batch_run_num
      FROM @extschema@.t_sql_profile_loaded_file f
     WHERE EXISTS (SELECT FROM pg_catalog.pg_class c WHERE c.oid OPERATOR(pg_catalog.=) f.target)
$$;
COMMENT ON FUNCTION _profile_loaded_file_rows(boolean) IS 'Internal: the rows of v_sql_profile_loaded_file.';

CREATE VIEW v_sql_profile_loaded_file AS
SELECT * FROM @extschema@._profile_loaded_file_rows(@extschema@._profile_require_table('t_sql_profile_loaded_file'));
COMMENT ON VIEW v_sql_profile_loaded_file IS 'Each file that a sync has loaded into a table.';

-- The table's policy says the same, but does not hold for its owner.
CREATE FUNCTION _profile_reject_rows(ready boolean) RETURNS TABLE (
    table_name text, file text, row_number bigint, column_name text, value text, reason text, rejected_at timestamptz
) STABLE LANGUAGE sql AS $$
    SELECT r.target::pg_catalog.text, r.file, r.row_number, r.column_name, r.value, r.reason, r.rejected_at
      FROM @extschema@.t_sql_profile_reject r
     WHERE pg_catalog.has_table_privilege(r.target, 'SELECT') AND NOT pg_catalog.row_security_active(r.target)
$$;
COMMENT ON FUNCTION _profile_reject_rows(boolean) IS 'Internal: the rows of v_sql_profile_reject.';

CREATE VIEW v_sql_profile_reject AS
SELECT * FROM @extschema@._profile_reject_rows(@extschema@._profile_require_table('t_sql_profile_reject'));
COMMENT ON VIEW v_sql_profile_reject IS 'Each row that a sync has set aside, for those who may read its table.';

GRANT SELECT ON v_sql_profile_loaded_file, v_sql_profile_reject TO PUBLIC;

