-- Statements on ELTMaestro's own tables, whose column types vary: results are cast, and parameters are assigned.
-- src/catalog/statements.rs explains @schema@ and ==.

-- name: find_name
-- A look-up for each spelling: without statistics, the planner expects a list of them to match too many rows.
SELECT t.profile_id::bigint
  FROM pg_catalog.unnest($1) s (name),
       LATERAL (SELECT profile_id FROM @schema@.t_sql_profile_table WHERE profile_name::pg_catalog.text == s.name OFFSET 0) t

-- name: all_names
SELECT profile_id::bigint, profile_name::pg_catalog.text FROM @schema@.t_sql_profile_table

-- name: read_header
SELECT profile_type::pg_catalog.text, profile_name::pg_catalog.text, data_object_path::pg_catalog.text,
       data_object_name::pg_catalog.text, created_by::pg_catalog.text, updated_by::pg_catalog.text,
       agent_arg_data::pg_catalog.text
  FROM @schema@.t_sql_profile_table
 WHERE profile_id == $1

-- name: lock_header
SELECT profile_name::pg_catalog.text, ctid::pg_catalog.text FROM @schema@.t_sql_profile_table WHERE profile_id == $1
   FOR NO KEY UPDATE

-- name: lock_header_again
-- By its place, which costs less than a look-up by id. There is no row if the header has moved since.
SELECT FROM @schema@.t_sql_profile_table WHERE ctid == $2::pg_catalog.tid AND profile_id == $1 FOR NO KEY UPDATE

-- name: read_revision
SELECT xmin::pg_catalog.text FROM @schema@.t_sql_profile_table WHERE profile_id == $1

-- name: hash_name
SELECT pg_catalog.hashtext('schema_profile'), pg_catalog.hashtext($1)

-- name: insert_header
INSERT INTO @schema@.t_sql_profile_table
       (profile_id, profile_type, profile_name, data_object_path, data_object_name, updated_by, agent_arg_data, created_by)
VALUES (pg_catalog.nextval($1::pg_catalog.regclass), $2, $3, $4, $5, $6, $7, $8)
RETURNING profile_id::bigint

-- name: update_header
UPDATE @schema@.t_sql_profile_table
   SET profile_type = $2, profile_name = $3, data_object_path = $4, data_object_name = $5, updated_by = $6,
       agent_arg_data = $7
 WHERE profile_id == $1

-- name: update_timed_header
UPDATE @schema@.t_sql_profile_table
   SET profile_type = $2, profile_name = $3, data_object_path = $4, data_object_name = $5, updated_by = $6,
       agent_arg_data = $7, last_upd_ts = CURRENT_TIMESTAMP
 WHERE profile_id == $1

-- name: update_audited_header
UPDATE @schema@.t_sql_profile_table
   SET profile_type = $2, profile_name = $3, data_object_path = $4, data_object_name = $5, updated_by = $6,
       agent_arg_data = $7, last_upd_ts = CURRENT_TIMESTAMP, upd_by_user = CURRENT_USER
 WHERE profile_id == $1

-- name: delete_header
DELETE FROM @schema@.t_sql_profile_table WHERE profile_id == $1

-- name: read_columns
SELECT column_name::pg_catalog.text, column_data_type::pg_catalog.text, column_expression::pg_catalog.text,
       column_length::bigint, column_decimal_digits::integer, column_order::bigint
  FROM @schema@.t_sql_profile_column
 WHERE profile_id == $1
 ORDER BY column_order

-- name: insert_column
INSERT INTO @schema@.t_sql_profile_column
       (profile_id, column_order, column_name, column_data_type, column_expression, column_length, column_decimal_digits)
VALUES ($1, $2, $3, $4, $5, $6, $7)

-- name: insert_columns
INSERT INTO @schema@.t_sql_profile_column
       (profile_id, column_name, column_data_type, column_expression, column_length, column_decimal_digits, column_order)
SELECT $1, c.*
  FROM ROWS FROM (pg_catalog.unnest($2), pg_catalog.unnest($3), pg_catalog.unnest($4), pg_catalog.unnest($5),
                  pg_catalog.unnest($6)) WITH ORDINALITY c

-- name: delete_column
DELETE FROM @schema@.t_sql_profile_column WHERE profile_id == $1 AND column_order == $2

-- name: take_columns
DELETE FROM @schema@.t_sql_profile_column
 WHERE profile_id == $1
RETURNING column_name::pg_catalog.text, column_data_type::pg_catalog.text, column_expression::pg_catalog.text,
          column_length::bigint, column_decimal_digits::integer, column_order::bigint

-- name: delete_columns
DELETE FROM @schema@.t_sql_profile_column WHERE profile_id == $1
