-- Statements on background tasks. src/catalog/statements.rs explains @schema@ and ==.

-- name: add_task
INSERT INTO @schema@.t_sql_profile_task (kind, arguments, memory) VALUES ($1, $2::pg_catalog.jsonb, $3) RETURNING task_id

-- name: task_memory
SELECT memory FROM @schema@.t_sql_profile_task
 WHERE task_id == $1 AND EXISTS (SELECT FROM @schema@._profile_task_rows(true) v WHERE v.task_id == $1)

-- name: unfinished_task
SELECT FROM @schema@.t_sql_profile_task WHERE task_id == $1 AND state == ANY ('{queued,running}')

-- name: begin_task
UPDATE @schema@.t_sql_profile_task SET state = 'running', started_at = pg_catalog.clock_timestamp() WHERE task_id == $1

-- name: end_task
UPDATE @schema@.t_sql_profile_task
   SET state = $2, progress = $3, result = $4::pg_catalog.jsonb, sqlstate = $5, error = $6, detail = $7, hint = $8,
       finished_at = pg_catalog.clock_timestamp()
 WHERE task_id == $1
