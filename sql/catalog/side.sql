-- Statements on the side tables. src/catalog/statements.rs explains @schema@ and ==.

-- name: storage_format
SELECT pg_catalog.max(format) FROM @schema@.t_sql_profile_format

-- name: read_current
-- Part 1 is the newest recorded version, 2 the state, and 3 the live columns. The caller sorts them: a wide profile's
-- JSON would push a sort here out of work_mem.
SELECT a, b, c, length, number, position, part
  FROM (SELECT 1, v.columns::pg_catalog.text, v.bounds::pg_catalog.text, v.departed::pg_catalog.text,
               NULL::bigint, v.version, NULL::bigint
          FROM (SELECT) one
          LEFT JOIN (SELECT * FROM @schema@.t_sql_profile_version WHERE profile_id == $1 ORDER BY version DESC LIMIT 1) v
            ON true
        UNION ALL
        SELECT 2, s.measured::pg_catalog.text, s.attempt::pg_catalog.text, NULL, s.overtook::integer,
               (s.opened_at IS NOT NULL)::integer, NULL
          FROM (SELECT) one
          LEFT JOIN @schema@.t_sql_profile_state s ON s.profile_id == $1
        UNION ALL
        SELECT 3, column_name::pg_catalog.text, column_data_type::pg_catalog.text, column_expression::pg_catalog.text,
               column_length::bigint, column_decimal_digits::integer, column_order::bigint
          FROM @schema@.t_sql_profile_column
         WHERE profile_id == $1) r (part, a, b, c, length, number, position)

-- name: read_version
-- In the shape of read_current's first row.
SELECT columns::pg_catalog.text, bounds::pg_catalog.text, departed::pg_catalog.text, NULL::bigint, version
  FROM @schema@.t_sql_profile_version
 WHERE profile_id == $1 AND version == $2

-- name: read_changes
SELECT column_name, change, old_value, new_value, first_file
  FROM @schema@.t_sql_profile_change
 WHERE profile_id == $1 AND version == $2
 ORDER BY position

-- name: read_progress
-- A row only while a rewrite is open, so that the usual call sets up no more than two index scans.
SELECT EXISTS (SELECT FROM @schema@.t_sql_profile_column WHERE profile_id == $1 AND column_order == $2)
  FROM @schema@.t_sql_profile_state
 WHERE profile_id == $1 AND opened_at IS NOT NULL

-- name: write_version
-- With $7, the version is the work of whoever opened the rewrite, if anyone did.
WITH outdated AS (UPDATE @schema@.t_sql_profile_state SET fingerprint = NULL WHERE profile_id == $1)
INSERT INTO @schema@.t_sql_profile_version
       (profile_id, version, column_count, columns, bounds, departed,
        created_at, created_by, updated_by, batch_run_num, job_id, step_id)
SELECT $1, $2, $3, $4::pg_catalog.json, $5::pg_catalog.json, $6::pg_catalog.json,
       coalesce(CASE WHEN $7 THEN s.opened_at END, pg_catalog.clock_timestamp()),
       CASE WHEN $7 THEN s.opened_by ELSE CURRENT_USER END,
       CASE WHEN $7 THEN s.updated_by ELSE t.updated_by::pg_catalog.text END,
       CASE WHEN $7 THEN s.batch_run_num ELSE $8 END,
       CASE WHEN $7 THEN s.job_id ELSE $9 END,
       CASE WHEN $7 THEN s.step_id ELSE $10 END
  FROM @schema@.t_sql_profile_table t
  LEFT JOIN @schema@.t_sql_profile_state s ON s.profile_id == $1 AND s.opened_at IS NOT NULL
 WHERE t.profile_id == $1
ON CONFLICT (profile_id, version) DO UPDATE
   SET column_count = excluded.column_count, columns = excluded.columns, bounds = excluded.bounds,
       departed = excluded.departed, last_upd_ts = DEFAULT, upd_by_user = DEFAULT

-- name: insert_changes
INSERT INTO @schema@.t_sql_profile_change
       (profile_id, version, changed_at, column_name, change, old_value, new_value, severity, first_file, position)
SELECT v.profile_id, v.version, v.created_at, c.*
  FROM @schema@.t_sql_profile_version v,
       ROWS FROM (pg_catalog.unnest($3), pg_catalog.unnest($4), pg_catalog.unnest($5), pg_catalog.unnest($6),
                  pg_catalog.unnest($7), pg_catalog.unnest($8)) WITH ORDINALITY c
 WHERE v.profile_id == $1 AND v.version == $2

-- name: notify_drift
SELECT pg_catalog.pg_notify('schema_profile_drift', $1)

-- name: write_fingerprint
-- Rows with this fingerprint are the newest recorded version, so ELTMaestro's calls need not compare them with it.
UPDATE @schema@.t_sql_profile_state SET fingerprint = $2 WHERE profile_id == $1

-- name: open_if_unchanged
UPDATE @schema@.t_sql_profile_state
   SET measured = NULL, attempt = NULL, opened_at = pg_catalog.clock_timestamp(), opened_by = CURRENT_USER,
       opened_pid = pg_catalog.pg_backend_pid(),
       updated_by = (SELECT updated_by FROM @schema@.t_sql_profile_table WHERE profile_id == $1),
       batch_run_num = $3, job_id = $4, step_id = $5, last_upd_ts = DEFAULT, upd_by_user = DEFAULT
 WHERE profile_id == $1 AND fingerprint == $2

-- name: close_if_unchanged
UPDATE @schema@.t_sql_profile_state SET attempt = NULL, opened_at = NULL
 WHERE profile_id == $1 AND fingerprint == $2

-- name: open_rewrite
-- With $3, the columns are about to be cleared, and what was measured of them goes.
INSERT INTO @schema@.t_sql_profile_state AS s
       (profile_id, attempt, opened_at, opened_by, opened_pid, updated_by, batch_run_num, job_id, step_id)
SELECT $1, $2::pg_catalog.json, pg_catalog.clock_timestamp(), CURRENT_USER, pg_catalog.pg_backend_pid(), updated_by,
       $4, $5, $6
  FROM @schema@.t_sql_profile_table
 WHERE profile_id == $1
ON CONFLICT (profile_id) DO UPDATE
   SET measured = CASE WHEN NOT $3 THEN s.measured END, attempt = excluded.attempt, opened_at = excluded.opened_at,
       opened_pid = excluded.opened_pid,
       overtook = NOT s.opened_pid == excluded.opened_pid
                  AND EXISTS (SELECT FROM pg_catalog.pg_stat_get_activity(s.opened_pid)),
       opened_by = excluded.opened_by, updated_by = excluded.updated_by, batch_run_num = excluded.batch_run_num,
       job_id = excluded.job_id, step_id = excluded.step_id, last_upd_ts = DEFAULT, upd_by_user = DEFAULT

-- name: close_rewrite
UPDATE @schema@.t_sql_profile_state SET attempt = NULL, opened_at = NULL WHERE profile_id == $1

-- name: write_measured
INSERT INTO @schema@.t_sql_profile_state (profile_id, measured)
VALUES ($1, $2::pg_catalog.json)
ON CONFLICT (profile_id) DO UPDATE
   SET measured = excluded.measured, attempt = NULL, opened_at = NULL, last_upd_ts = DEFAULT, upd_by_user = DEFAULT

-- name: forget_profile
WITH changes AS (DELETE FROM @schema@.t_sql_profile_change WHERE profile_id == $1),
     versions AS (DELETE FROM @schema@.t_sql_profile_version WHERE profile_id == $1),
     layouts AS (DELETE FROM @schema@.t_sql_profile_layout WHERE profile_id == $1),
     files AS (DELETE FROM @schema@.t_sql_profile_file WHERE profile_id == $1)
DELETE FROM @schema@.t_sql_profile_state WHERE profile_id == $1

-- name: prune_history
WITH versions AS (
    DELETE FROM @schema@.t_sql_profile_version v
     WHERE v.created_at OPERATOR(pg_catalog.<) (pg_catalog.clock_timestamp() OPERATOR(pg_catalog.-) $1)
       AND EXISTS (SELECT FROM @schema@.t_sql_profile_table t WHERE t.profile_id == v.profile_id)
       AND EXISTS (SELECT FROM @schema@.t_sql_profile_version later
                    WHERE later.profile_id == v.profile_id AND later.version OPERATOR(pg_catalog.>) v.version)
    RETURNING profile_id, version
), changes AS (
    DELETE FROM @schema@.t_sql_profile_change c USING versions v
     WHERE c.profile_id == v.profile_id AND c.version == v.version
)
SELECT pg_catalog.count(*) FROM versions

-- name: prune_deleted
WITH deleted AS (
    SELECT profile_id FROM @schema@.t_sql_profile_version
     UNION SELECT profile_id FROM @schema@.t_sql_profile_state
    EXCEPT SELECT profile_id FROM @schema@.t_sql_profile_table
), versions AS (
    DELETE FROM @schema@.t_sql_profile_version v USING deleted d WHERE v.profile_id == d.profile_id RETURNING 1
), changes AS (
    DELETE FROM @schema@.t_sql_profile_change c USING deleted d WHERE c.profile_id == d.profile_id
), states AS (
    DELETE FROM @schema@.t_sql_profile_state s USING deleted d WHERE s.profile_id == d.profile_id
), layouts AS (
    DELETE FROM @schema@.t_sql_profile_layout l USING deleted d WHERE l.profile_id == d.profile_id
), files AS (
    DELETE FROM @schema@.t_sql_profile_file f USING deleted d WHERE f.profile_id == d.profile_id
)
SELECT pg_catalog.count(*) FROM versions

-- name: log_changes
INSERT INTO @schema@.t_sql_profile_change_log (table_name, changes)
VALUES ((pg_catalog.pg_identify_object('pg_catalog.pg_class'::pg_catalog.regclass, $1, 0)).identity, $2::pg_catalog.jsonb)
