-- Statements on the side tables. src/store/statements.rs explains @schema@ and ==.

-- name: storage_format
SELECT pg_catalog.max(format) FROM @schema@.t_sql_profile_format

-- name: read_current
-- The first row is the state; the others are the columns.
SELECT a, b, c, length, scale
  FROM (SELECT 0, s.measured::pg_catalog.text, s.bounds::pg_catalog.text, NULL, NULL::bigint, NULL::integer, NULL::bigint
          FROM (SELECT) one
          LEFT JOIN @schema@.t_sql_profile_state s ON s.profile_id == $1
        UNION ALL
        SELECT 1, column_name::pg_catalog.text, column_data_type::pg_catalog.text, column_expression::pg_catalog.text,
               column_length::bigint, column_decimal_digits::integer, column_order::bigint
          FROM @schema@.t_sql_profile_column
         WHERE profile_id == $1) r (part, a, b, c, length, scale, position)
 ORDER BY part, position

-- name: write_state
INSERT INTO @schema@.t_sql_profile_state (profile_id, measured, bounds)
VALUES ($1, $2::pg_catalog.json, $3::pg_catalog.json)
ON CONFLICT (profile_id) DO UPDATE
   SET measured = excluded.measured, bounds = excluded.bounds, last_upd_ts = DEFAULT, upd_by_user = DEFAULT

-- name: forget_measured
UPDATE @schema@.t_sql_profile_state
   SET measured = NULL, last_upd_ts = DEFAULT, upd_by_user = DEFAULT
 WHERE profile_id == $1 AND measured IS NOT NULL

-- name: forget_profile
DELETE FROM @schema@.t_sql_profile_state WHERE profile_id == $1
