-- Statements for the report. src/catalog/statements.rs explains @schema@ and ==. A NULL id means every profile.
-- A time is given as text in UTC, and comes back as seconds since 1970 and as text with its zone.

-- name: report_origin
SELECT pg_catalog.current_database()::pg_catalog.text,
       pg_catalog.date_part('epoch', t.at), pg_catalog.to_char(t.at, 'YYYY-MM-DD HH24:MI TZ')
  FROM (SELECT coalesce($1::pg_catalog.timestamptz, pg_catalog.clock_timestamp()) AS at) t

-- name: report_owner
SELECT pg_catalog.pg_get_userbyid(relowner)::pg_catalog.text FROM pg_catalog.pg_class WHERE oid == $1

-- name: report_headers
SELECT profile_id, profile_name, profile_type, agent_arg_data, data_object_path
  FROM @schema@.v_sql_profile_table
 WHERE $1 IS NULL OR profile_id == $1

-- name: report_failed_tasks
SELECT pg_catalog.jsonb_extract_path_text(arguments, 'profile_id'), task_id, kind, sqlstate,
       pg_catalog.date_part('epoch', finished_at), pg_catalog.to_char(finished_at, 'YYYY-MM-DD HH24:MI TZ')
  FROM @schema@.v_sql_profile_task
 WHERE state == 'failed'
 ORDER BY task_id DESC

-- name: report_versions
SELECT v.version, pg_catalog.date_part('epoch', v.created_at), pg_catalog.to_char(v.created_at, 'YYYY-MM-DD HH24:MI TZ'),
       coalesce(v.updated_by, v.created_by), c.column_name, c.change, c.old_value, c.new_value, c.first_file
  FROM @schema@.t_sql_profile_version v
  LEFT JOIN @schema@.t_sql_profile_change c ON c.profile_id == v.profile_id AND c.version == v.version
 WHERE v.profile_id == $1
   AND (v.version OPERATOR(pg_catalog.>) $2 OR v.created_at OPERATOR(pg_catalog.>=) $3::pg_catalog.timestamptz
        OR v.version == (SELECT pg_catalog.max(b.version) FROM @schema@.t_sql_profile_change b
                          WHERE b.profile_id == $1 AND b.severity == 'breaking'
                            AND b.changed_at OPERATOR(pg_catalog.<) $3::pg_catalog.timestamptz))
 ORDER BY v.version, c.position

-- name: report_start
SELECT coalesce(pg_catalog.max(version) FILTER (WHERE created_at OPERATOR(pg_catalog.<) $2::pg_catalog.timestamptz),
                pg_catalog.min(version))
  FROM @schema@.t_sql_profile_version
 WHERE profile_id == $1

-- name: report_opened
SELECT pg_catalog.date_part('epoch', opened_at), pg_catalog.to_char(opened_at, 'YYYY-MM-DD HH24:MI TZ')
  FROM @schema@.t_sql_profile_state
 WHERE profile_id == $1

-- name: report_runs
SELECT run, pg_catalog.date_part('epoch', run_at), pg_catalog.to_char(run_at, 'YYYY-MM-DD HH24:MI TZ'),
       files_read, rows_read, values_read, nulls_read, error
  FROM @schema@.t_sql_profile_run
 WHERE profile_id == $1
   AND (run OPERATOR(pg_catalog.>) (SELECT pg_catalog.max(run) OPERATOR(pg_catalog.-) $3
                                      FROM @schema@.t_sql_profile_run WHERE profile_id == $1)
        OR error IS NOT NULL AND run_at OPERATOR(pg_catalog.>=) $2::pg_catalog.timestamptz)
 ORDER BY run

-- name: report_alerts
WITH alerts AS (
    SELECT a.*, r.run_at, r.run_at OPERATOR(pg_catalog.>=) $2::pg_catalog.timestamptz AS is_recent
      FROM @schema@.t_sql_profile_alert a
      JOIN @schema@.t_sql_profile_run r ON r.profile_id == a.profile_id AND r.run == a.run
     WHERE a.profile_id == $1)
SELECT pg_catalog.date_part('epoch', run_at), pg_catalog.to_char(run_at, 'YYYY-MM-DD HH24:MI TZ'),
       column_name, detail, severity
  FROM alerts
 WHERE is_recent OR run == (SELECT pg_catalog.max(run) FROM alerts WHERE NOT is_recent)
 ORDER BY run DESC, position

-- name: report_rejects
-- As in v_sql_profile_reject, they are for those who may read the table.
SELECT target::pg_catalog.text, column_name, pg_catalog.count(*),
       pg_catalog.date_part('epoch', pg_catalog.max(rejected_at)),
       pg_catalog.to_char(pg_catalog.max(rejected_at), 'YYYY-MM-DD HH24:MI TZ')
  FROM @schema@.t_sql_profile_reject
 WHERE profile_id == $1 AND pg_catalog.has_table_privilege(target, 'SELECT') AND NOT pg_catalog.row_security_active(target)
 GROUP BY target, column_name, rejected_at OPERATOR(pg_catalog.>=) $2::pg_catalog.timestamptz
 ORDER BY 4 DESC

-- name: report_targets
SELECT t.table_name, t.run, t.version, t.columns::pg_catalog.text, t.options::pg_catalog.text, t.dialect,
       v.versions_behind::bigint, v.files_behind,
       pg_catalog.date_part('epoch', t.synced_at), pg_catalog.to_char(t.synced_at, 'YYYY-MM-DD HH24:MI TZ')
  FROM @schema@.t_sql_profile_target t
  JOIN @schema@.v_sql_profile_target v ON v.dialect == t.dialect AND v.table_name == t.table_name
 WHERE t.profile_id == $1 AND v.profile_id == $1
 ORDER BY t.dialect, t.table_name
