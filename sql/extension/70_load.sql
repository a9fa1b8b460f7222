CREATE FUNCTION scan_source(source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS SETOF record LANGUAGE c AS 'MODULE_PATHNAME', 'scan_source_wrapper';
COMMENT ON FUNCTION scan_source(text, text, jsonb) IS 'Reads files into the columns that the query declares.';

CREATE FUNCTION scan_source_as(row_type anyelement, source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS SETOF anyelement LANGUAGE c AS 'MODULE_PATHNAME', 'scan_source_as_wrapper';
COMMENT ON FUNCTION scan_source_as(anyelement, text, text, jsonb) IS 'Reads files into the columns of a table or row type.';

CREATE FUNCTION load_profile(profile_id bigint, table_name text, source text DEFAULT NULL, options jsonb DEFAULT '{}')
RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME', 'load_profile_wrapper';
COMMENT ON FUNCTION load_profile(bigint, text, text, jsonb) IS
    'Creates or widens a table for a profile and loads files into it, all or nothing. Returns the number of rows.';

CREATE FUNCTION validate_changes(target regclass, changes jsonb, options jsonb DEFAULT '{}')
RETURNS TABLE (column_name text, row_id text, value text, reason text, total bigint)
ROWS 10 LANGUAGE c AS 'MODULE_PATHNAME', 'validate_changes_wrapper';
COMMENT ON FUNCTION validate_changes(regclass, jsonb, jsonb) IS
    'Tries a change list on a table''s rows, and gives the first 100 values that fail, with their total.';

CREATE FUNCTION apply_changes(target regclass, changes jsonb, options jsonb DEFAULT '{}')
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'apply_changes_wrapper';
COMMENT ON FUNCTION apply_changes(regclass, jsonb, jsonb) IS 'Applies and logs a change list, if every value converts.';

CREATE FUNCTION _profile_convert(value text, type_id bigint, modifier integer, result anyelement)
RETURNS anyelement STABLE LANGUAGE c AS 'MODULE_PATHNAME', 'convert_value_wrapper';
COMMENT ON FUNCTION _profile_convert(text, bigint, integer, anyelement) IS
    'Internal: converts text to a type, and fails rather than cut or round it.';

CREATE FUNCTION _profile_change_log_rows(ready boolean)
RETURNS TABLE (change_id bigint, table_name text, changes jsonb, applied_at timestamptz, applied_by text)
STABLE LANGUAGE sql AS $$
    SELECT l.change_id, l.table_name, l.changes, l.applied_at, l.created_by_user::pg_catalog.text
      FROM @extschema@.t_sql_profile_change_log l
     ORDER BY l.change_id
$$;
COMMENT ON FUNCTION _profile_change_log_rows(boolean) IS 'Internal: the rows of v_sql_profile_change_log.';

CREATE VIEW v_sql_profile_change_log AS
SELECT * FROM @extschema@._profile_change_log_rows(@extschema@._profile_require_storage(true));
COMMENT ON VIEW v_sql_profile_change_log IS 'The change lists applied to tables, in order. Each can be passed to apply_changes again.';
GRANT SELECT ON v_sql_profile_change_log TO PUBLIC;

