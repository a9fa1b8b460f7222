-- JDBC's {? = call ...} demands the return type of the old function, which is integer or bigint. Hence two forms.
CREATE FUNCTION upsert_t_sql_profile_table(
    id integer, type text, name text, path text, obj text, created_by text, updated_by text, arg text
) RETURNS integer LANGUAGE c AS 'MODULE_PATHNAME', 'upsert_by_integer_wrapper';
COMMENT ON FUNCTION upsert_t_sql_profile_table(integer, text, text, text, text, text, text, text) IS
    'Creates (id 0) or updates a profile''s header, and returns its id. Name, path and obj are in base64.';

CREATE FUNCTION upsert_t_sql_profile_table(
    id bigint, type text, name text, path text, obj text, created_by text, updated_by text, arg text
) RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME', 'upsert_by_bigint_wrapper';
COMMENT ON FUNCTION upsert_t_sql_profile_table(bigint, text, text, text, text, text, text, text) IS
    'Creates (id 0) or updates a profile''s header, and returns its id. Name, path and obj are in base64.';

CREATE FUNCTION clear_t_sql_profile_columns(profile_id bigint)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'clear_t_sql_profile_columns_wrapper';
COMMENT ON FUNCTION clear_t_sql_profile_columns(bigint) IS 'Removes a profile''s columns, before they are added anew.';

CREATE FUNCTION add_t_sql_profile_column(
    profile_id bigint, "order" bigint, name text, type text, expr text, length bigint, scale bigint
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'add_t_sql_profile_column_wrapper';
COMMENT ON FUNCTION add_t_sql_profile_column(bigint, bigint, text, text, text, bigint, bigint) IS
    'Adds a column to a profile, or replaces the one of that order. Name, type and expr are in base64.';

CREATE FUNCTION _profile_decode(stored text) RETURNS text
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'decode_profile_text_wrapper';
COMMENT ON FUNCTION _profile_decode(text) IS 'Internal: decodes base64, and leaves what does not decode as it is.';

-- IMMUTABLE only so that the planner calls it before it inlines a view, and a missing table is an error with a hint.
CREATE FUNCTION _profile_require_storage(with_side_tables boolean) RETURNS boolean
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'require_storage_wrapper';
COMMENT ON FUNCTION _profile_require_storage(boolean) IS 'Internal: fails unless the profile tables exist.';

CREATE FUNCTION _profile_require_table(name cstring) RETURNS boolean
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'require_table_wrapper';
COMMENT ON FUNCTION _profile_require_table(cstring) IS 'Internal: fails unless a table of the newest storage exists.';

-- A view that named a table could not be created during a restore, so each stands on a function with a quoted body.
-- These functions stay inlinable (no STRICT, no SET), which gives the views index scans; and they run with the
-- caller's rights, so the tables' own grants decide who sees what.
CREATE FUNCTION _profile_table_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, profile_type text, profile_name text, data_object_path text, data_object_name text,
    created_by text, updated_by text, agent_arg_data text
) STABLE PARALLEL SAFE LANGUAGE sql AS $$
    SELECT t.profile_id::bigint, t.profile_type::pg_catalog.text,
           @extschema@._profile_decode(t.profile_name::pg_catalog.text),
           @extschema@._profile_decode(t.data_object_path::pg_catalog.text),
           @extschema@._profile_decode(t.data_object_name::pg_catalog.text),
           t.created_by::pg_catalog.text, t.updated_by::pg_catalog.text, t.agent_arg_data::pg_catalog.text
      FROM @extschema@.t_sql_profile_table t
$$;
COMMENT ON FUNCTION _profile_table_rows(boolean) IS 'Internal: the rows of v_sql_profile_table.';

CREATE VIEW v_sql_profile_table AS
SELECT * FROM @extschema@._profile_table_rows(@extschema@._profile_require_storage(false));
COMMENT ON VIEW v_sql_profile_table IS 'One row for each profile, decoded.';

CREATE FUNCTION _profile_column_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, column_order integer, column_name text, column_data_type text, column_expression text,
    column_length bigint, column_decimal_digits integer
) STABLE PARALLEL SAFE LANGUAGE sql AS $$
    SELECT c.profile_id::bigint, c.column_order::integer,
           @extschema@._profile_decode(c.column_name::pg_catalog.text),
           @extschema@._profile_decode(c.column_data_type::pg_catalog.text),
           @extschema@._profile_decode(c.column_expression::pg_catalog.text),
           c.column_length::bigint, c.column_decimal_digits::integer
      FROM @extschema@.t_sql_profile_column c
$$;
COMMENT ON FUNCTION _profile_column_rows(boolean) IS 'Internal: the rows of v_sql_profile_column.';

CREATE VIEW v_sql_profile_column AS
SELECT * FROM @extschema@._profile_column_rows(@extschema@._profile_require_storage(false));
COMMENT ON VIEW v_sql_profile_column IS 'The current columns of each profile, decoded.';

GRANT SELECT ON v_sql_profile_table, v_sql_profile_column TO PUBLIC;

