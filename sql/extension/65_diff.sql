CREATE FUNCTION diff_versions(
    profile_id bigint, from_version integer DEFAULT NULL, to_version integer DEFAULT NULL, options jsonb DEFAULT '{}'
)
RETURNS TABLE (column_name text, change text, old_value text, new_value text, severity text, first_file text)
ROWS 10 LANGUAGE c AS 'MODULE_PATHNAME', 'diff_versions_wrapper';
COMMENT ON FUNCTION diff_versions(bigint, integer, integer, jsonb) IS
    'Gives the changes between two versions of a profile; by default, its last step.';

CREATE FUNCTION diff_profiles(old_id bigint, new_id bigint, options jsonb DEFAULT '{}')
RETURNS TABLE (column_name text, change text, old_value text, new_value text, severity text, first_file text)
ROWS 10 LANGUAGE c AS 'MODULE_PATHNAME', 'diff_profiles_wrapper';
COMMENT ON FUNCTION diff_profiles(bigint, bigint, jsonb) IS 'Gives the changes from one profile to another.';

CREATE FUNCTION diff_source(profile_id bigint, source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS TABLE (column_name text, change text, old_value text, new_value text, severity text, first_file text)
ROWS 10 LANGUAGE c AS 'MODULE_PATHNAME', 'diff_source_wrapper';
COMMENT ON FUNCTION diff_source(bigint, text, text, jsonb) IS
    'Gives the changes that saving a source would make. Stores nothing.';

CREATE FUNCTION diff_files(source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS TABLE (column_name text, change text, old_value text, new_value text, severity text, first_file text)
ROWS 10 LANGUAGE c AS 'MODULE_PATHNAME', 'diff_files_wrapper';
COMMENT ON FUNCTION diff_files(text, text, jsonb) IS 'Gives the changes from file to file, in path order.';

CREATE FUNCTION diff_table(profile_id bigint, target regclass, options jsonb DEFAULT '{}')
RETURNS TABLE (column_name text, change text, old_value text, new_value text, severity text, first_file text)
ROWS 10 LANGUAGE c AS 'MODULE_PATHNAME', 'diff_table_wrapper';
COMMENT ON FUNCTION diff_table(bigint, regclass, jsonb) IS 'Gives what a table lacks to take a profile''s data.';

