CREATE FUNCTION render_measure(profile_id bigint, dialect text, table_name text DEFAULT NULL, options jsonb DEFAULT '{}')
RETURNS TABLE (statement text) ROWS 1 LANGUAGE c AS 'MODULE_PATHNAME', 'render_measure_wrapper';
COMMENT ON FUNCTION render_measure(bigint, text, text, jsonb) IS
    'Gives the query that measures a profile''s table inside another engine, as one JSON value.';

CREATE FUNCTION save_measurements(profile_id bigint, measurements jsonb)
RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME', 'save_measurements_wrapper';
COMMENT ON FUNCTION save_measurements(bigint, jsonb) IS
    'Folds the result of the query from render_measure into a profile, and returns its id.';

CREATE FUNCTION export_profile(profile_id bigint, options jsonb DEFAULT '{}')
RETURNS jsonb LANGUAGE c AS 'MODULE_PATHNAME', 'export_profile_wrapper';
COMMENT ON FUNCTION export_profile(bigint, jsonb) IS 'Returns a profile as JSON, with plain names.';

CREATE FUNCTION import_profile(profile jsonb, options jsonb DEFAULT '{}')
RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME', 'import_profile_wrapper';
COMMENT ON FUNCTION import_profile(jsonb, jsonb) IS 'Stores a profile that is given as JSON, and returns its id.';

