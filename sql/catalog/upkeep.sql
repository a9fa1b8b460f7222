-- Statements that remove rows from the tables of storage format 2. src/catalog/statements.rs explains @schema@ and ==.

-- name: forget_format_2
WITH syncs AS (DELETE FROM @schema@.t_sql_profile_sync WHERE profile_id == $1),
     runs AS (DELETE FROM @schema@.t_sql_profile_run WHERE profile_id == $1),
     targets AS (DELETE FROM @schema@.t_sql_profile_target WHERE profile_id == $1),
     past_files AS (DELETE FROM @schema@.t_sql_profile_past_file WHERE profile_id == $1),
     baselines AS (DELETE FROM @schema@.t_sql_profile_baseline WHERE profile_id == $1)
DELETE FROM @schema@.t_sql_profile_source WHERE profile_id == $1

-- name: prune_old_format_2
WITH dropped_tables AS (
    DELETE FROM @schema@.t_sql_profile_sync WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_class c WHERE c.oid == target)
), runs AS (
    -- The newest stays, so that the numbers go on growing.
    DELETE FROM @schema@.t_sql_profile_run r
     WHERE r.run_at OPERATOR(pg_catalog.<) (pg_catalog.clock_timestamp() OPERATOR(pg_catalog.-) $1)
       AND EXISTS (SELECT FROM @schema@.t_sql_profile_table t WHERE t.profile_id == r.profile_id)
       AND EXISTS (SELECT FROM @schema@.t_sql_profile_run later
                    WHERE later.profile_id == r.profile_id AND later.run OPERATOR(pg_catalog.>) r.run)
)
DELETE FROM @schema@.t_sql_profile_reject
 WHERE rejected_at OPERATOR(pg_catalog.<) (pg_catalog.clock_timestamp() OPERATOR(pg_catalog.-) $1)

-- name: prune_past_files
DELETE FROM @schema@.t_sql_profile_past_file p
 WHERE p.ended_run OPERATOR(pg_catalog.<=)
       (SELECT pg_catalog.min(r.run) FROM @schema@.t_sql_profile_run r WHERE r.profile_id == p.profile_id)

-- name: prune_deleted_format_2
WITH syncs AS (
    DELETE FROM @schema@.t_sql_profile_sync s
     WHERE NOT EXISTS (SELECT FROM @schema@.t_sql_profile_table t WHERE t.profile_id == s.profile_id)
), runs AS (
    DELETE FROM @schema@.t_sql_profile_run r
     WHERE NOT EXISTS (SELECT FROM @schema@.t_sql_profile_table t WHERE t.profile_id == r.profile_id)
), targets AS (
    DELETE FROM @schema@.t_sql_profile_target g
     WHERE NOT EXISTS (SELECT FROM @schema@.t_sql_profile_table t WHERE t.profile_id == g.profile_id)
), past_files AS (
    DELETE FROM @schema@.t_sql_profile_past_file p
     WHERE NOT EXISTS (SELECT FROM @schema@.t_sql_profile_table t WHERE t.profile_id == p.profile_id)
), baselines AS (
    DELETE FROM @schema@.t_sql_profile_baseline b
     WHERE NOT EXISTS (SELECT FROM @schema@.t_sql_profile_table t WHERE t.profile_id == b.profile_id)
)
DELETE FROM @schema@.t_sql_profile_source s
 WHERE NOT EXISTS (SELECT FROM @schema@.t_sql_profile_table t WHERE t.profile_id == s.profile_id)

-- name: prune_tasks
DELETE FROM @schema@.t_sql_profile_task
 WHERE task_id == ANY (SELECT task_id FROM @schema@._profile_task_rows(true)
                        WHERE finished_at OPERATOR(pg_catalog.<) (pg_catalog.clock_timestamp() OPERATOR(pg_catalog.-) $1))
