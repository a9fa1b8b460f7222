-- Statements on the run log and its alerts. src/catalog/statements.rs explains @schema@ and ==.

-- name: insert_run
-- Under the profile's lock, only an old snapshot meets a conflict, which ON CONFLICT makes a serialization failure.
INSERT INTO @schema@.t_sql_profile_run
       (profile_id, run, version, error, batch_run_num, files_read, files_removed, rows_read, row_count, values_read,
        nulls_read)
VALUES ($1,
        coalesce((SELECT run FROM @schema@.t_sql_profile_run WHERE profile_id == $1 ORDER BY run DESC LIMIT 1), 0)
            OPERATOR(pg_catalog.+) 1,
        (SELECT version FROM @schema@.t_sql_profile_version WHERE profile_id == $1 ORDER BY version DESC LIMIT 1),
        $2, $3, $4, $5, $6, $7, $8, $9)
    ON CONFLICT DO NOTHING
RETURNING run, version

-- name: insert_alerts
INSERT INTO @schema@.t_sql_profile_alert (profile_id, run, column_name, alert, detail, severity, first_file, position)
SELECT $1, $2, a.*
  FROM ROWS FROM (pg_catalog.unnest($3), pg_catalog.unnest($4), pg_catalog.unnest($5), pg_catalog.unnest($6),
                  pg_catalog.unnest($7)) WITH ORDINALITY a

-- name: read_baseline
SELECT baseline::pg_catalog.text FROM @schema@.t_sql_profile_baseline WHERE profile_id == $1

-- name: write_baseline
INSERT INTO @schema@.t_sql_profile_baseline (profile_id, baseline)
VALUES ($1, $2::pg_catalog.json)
ON CONFLICT (profile_id) DO UPDATE SET baseline = excluded.baseline, last_upd_ts = DEFAULT, upd_by_user = DEFAULT

-- name: read_seen_files
SELECT path, size, modified_ns, etag, row_count, run FROM @schema@.t_sql_profile_file WHERE profile_id == $1

-- name: read_seen_files_of_format_1
SELECT path, size, modified_ns, etag, row_count, 0::bigint FROM @schema@.t_sql_profile_file WHERE profile_id == $1

-- name: read_newest_file_time
SELECT pg_catalog.max(modified_ns) FROM @schema@.t_sql_profile_file WHERE profile_id == $1 AND NOT modified_ns == 0
