-- Statements that remove rows from the tables of storage format 2. src/catalog/statements.rs explains @schema@ and ==.

-- name: forget_format_2
WITH syncs AS (DELETE FROM @schema@.t_sql_profile_sync WHERE profile_id == $1)
DELETE FROM @schema@.t_sql_profile_source WHERE profile_id == $1

-- name: prune_old_format_2
WITH dropped_tables AS (
    DELETE FROM @schema@.t_sql_profile_sync WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_class c WHERE c.oid == target)
)
DELETE FROM @schema@.t_sql_profile_reject
 WHERE rejected_at OPERATOR(pg_catalog.<) (pg_catalog.clock_timestamp() OPERATOR(pg_catalog.-) $1)

-- name: prune_deleted_format_2
WITH syncs AS (
    DELETE FROM @schema@.t_sql_profile_sync s
     WHERE NOT EXISTS (SELECT FROM @schema@.t_sql_profile_table t WHERE t.profile_id == s.profile_id)
)
DELETE FROM @schema@.t_sql_profile_source s
 WHERE NOT EXISTS (SELECT FROM @schema@.t_sql_profile_table t WHERE t.profile_id == s.profile_id)
