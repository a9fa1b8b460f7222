-- Functions that take a profile or a source are VOLATILE, so that one sees what another saved in the same statement.

CREATE FUNCTION profile_source(source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS TABLE (
    column_order integer, column_name text, column_data_type text, column_length bigint, column_decimal_digits integer,
    column_precision integer, logical_type text, max_length bigint, max_chars bigint, declared_length bigint,
    nullable boolean, null_count bigint, row_count bigint, is_partition boolean
) ROWS 30 LANGUAGE c AS 'MODULE_PATHNAME', 'profile_source_wrapper';
COMMENT ON FUNCTION profile_source(text, text, jsonb) IS
    'Measures a source, and gives a row for each column. Stores nothing.';

CREATE FUNCTION profile_parquet(path text, options jsonb DEFAULT '{}')
RETURNS TABLE (
    column_order integer, column_name text, column_data_type text, column_length bigint, column_decimal_digits integer,
    column_precision integer, logical_type text, max_length bigint, max_chars bigint, declared_length bigint,
    nullable boolean, null_count bigint, row_count bigint, is_partition boolean
) ROWS 30 LANGUAGE c AS 'MODULE_PATHNAME', 'profile_parquet_wrapper';
COMMENT ON FUNCTION profile_parquet(text, jsonb) IS
    'Measures a Parquet file, folder or glob, and gives a row for each column. Stores nothing.';

CREATE FUNCTION discover_sources(root text, options jsonb DEFAULT '{}')
RETURNS TABLE (name text, source text, format text, files bigint, bytes bigint, note text)
ROWS 100 LANGUAGE c AS 'MODULE_PATHNAME', 'discover_sources_wrapper';
COMMENT ON FUNCTION discover_sources(text, jsonb) IS
    'Finds the data sets below a folder, as arguments for save_profile. What cannot be read has a note.';

CREATE FUNCTION save_profile(profile_name text, source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME', 'save_profile_wrapper';
COMMENT ON FUNCTION save_profile(text, text, text, jsonb) IS
    'Measures a source, stores the profile under a name, and returns its id.';

CREATE FUNCTION refresh_profile(profile_id bigint, options jsonb DEFAULT '{}')
RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME', 'refresh_profile_wrapper';
COMMENT ON FUNCTION refresh_profile(bigint, jsonb) IS
    'Saves a profile again from its recorded source, and returns its id.';

CREATE FUNCTION find_profile(profile_name text)
RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME', 'find_profile_wrapper';
COMMENT ON FUNCTION find_profile(text) IS 'Returns the id of the newest profile of a plain name.';

CREATE FUNCTION drop_profile(profile_id bigint)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'drop_profile_wrapper';
COMMENT ON FUNCTION drop_profile(bigint) IS 'Removes a profile, and all that is kept about it.';

