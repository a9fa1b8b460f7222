-- Statements for the report. src/catalog/statements.rs explains @schema@ and ==. A NULL id means every profile.

-- name: report_origin
SELECT pg_catalog.current_database()::pg_catalog.text, pg_catalog.to_char(CURRENT_TIMESTAMP, 'YYYY-MM-DD HH24:MI TZ')

-- name: report_headers
SELECT profile_id, profile_name, profile_type, agent_arg_data, data_object_path
  FROM @schema@.v_sql_profile_table
 WHERE $1 IS NULL OR profile_id == $1

-- name: report_latest_changes
SELECT DISTINCT profile_id, severity, pg_catalog.to_char(changed_at, 'YYYY-MM-DD HH24:MI:SS')
  FROM @schema@.v_sql_profile_drift
 WHERE is_latest

-- name: report_versions
SELECT version, pg_catalog.to_char(created_at, 'YYYY-MM-DD HH24:MI'), coalesce(updated_by, created_by)
  FROM @schema@.t_sql_profile_version
 WHERE profile_id == $1 AND version OPERATOR(pg_catalog.>) $2
 ORDER BY version
