CREATE FUNCTION render_ddl(profile_id bigint, dialect text, table_name text DEFAULT NULL, options jsonb DEFAULT '{}')
RETURNS TABLE (statement text) ROWS 1 LANGUAGE c AS 'MODULE_PATHNAME', 'render_ddl_wrapper';
COMMENT ON FUNCTION render_ddl(bigint, text, text, jsonb) IS
    'Gives the statements that create a table which fits a profile.';

CREATE FUNCTION render_columns(profile_id bigint, dialect text, options jsonb DEFAULT '{}')
RETURNS TABLE (column_order integer, column_name text, target_name text, target_type text, warning text)
ROWS 30 LANGUAGE c AS 'MODULE_PATHNAME', 'render_columns_wrapper';
COMMENT ON FUNCTION render_columns(bigint, text, jsonb) IS
    'Gives the name and type that render_ddl chooses for each column, and what does not fit.';

CREATE FUNCTION render_alter(
    profile_id bigint, dialect text, from_version integer DEFAULT NULL, table_name text DEFAULT NULL,
    options jsonb DEFAULT '{}'
) RETURNS TABLE (step integer, statement text, cost text, transactional boolean, note text)
ROWS 5 LANGUAGE c AS 'MODULE_PATHNAME', 'render_alter_wrapper';
COMMENT ON FUNCTION render_alter(bigint, text, integer, text, jsonb) IS
    'Gives the statements that take a table from a version of a profile to the newest.';

CREATE FUNCTION render_load(
    profile_id bigint, dialect text, location text, table_name text DEFAULT NULL, options jsonb DEFAULT '{}'
) RETURNS TABLE (statement text) ROWS 3 LANGUAGE c AS 'MODULE_PATHNAME', 'render_load_wrapper';
COMMENT ON FUNCTION render_load(bigint, text, text, text, jsonb) IS
    'Gives the statements that load the Parquet files at a location into a profile''s table.';

CREATE FUNCTION render_schema(profile_id bigint, standard text, options jsonb DEFAULT '{}')
RETURNS text LANGUAGE c AS 'MODULE_PATHNAME', 'render_schema_wrapper';
COMMENT ON FUNCTION render_schema(bigint, text, jsonb) IS
    'Gives a profile as a schema for dbt, Avro, JSON Schema, ODCS or Spark.';

CREATE FUNCTION profile_dialects() RETURNS TABLE (dialect text, aliases text[], verified text)
STABLE PARALLEL SAFE ROWS 21 LANGUAGE c AS 'MODULE_PATHNAME', 'profile_dialects_wrapper';
COMMENT ON FUNCTION profile_dialects() IS
    'Lists the dialects, and whether each is tested on its engine (run), by a parser (parsed) or rests on docs.';

