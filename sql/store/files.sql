-- Statements on the files that a save read. src/store/statements.rs explains @schema@ and ==.

-- name: forget_files
WITH layouts AS (DELETE FROM @schema@.t_sql_profile_layout WHERE profile_id == $1)
DELETE FROM @schema@.t_sql_profile_file WHERE profile_id == $1

-- name: insert_layouts
INSERT INTO @schema@.t_sql_profile_layout (profile_id, layout, definition)
SELECT $1, l.number, l.definition::pg_catalog.json FROM pg_catalog.unnest($2) WITH ORDINALITY l (definition, number)

-- name: insert_files
INSERT INTO @schema@.t_sql_profile_file (profile_id, path, layout, row_count, position)
SELECT $1, f.* FROM ROWS FROM (pg_catalog.unnest($2), pg_catalog.unnest($3), pg_catalog.unnest($4)) WITH ORDINALITY f

-- name: read_files
-- A layout's definition comes with its first file only.
SELECT f.path,
       CASE WHEN pg_catalog.row_number() OVER (PARTITION BY f.layout ORDER BY f.position) == 1
            THEN l.definition::pg_catalog.text END
  FROM @schema@.t_sql_profile_file f
  JOIN @schema@.t_sql_profile_layout l ON l.profile_id == $1 AND l.layout == f.layout
 WHERE f.profile_id == $1
   AND EXISTS (SELECT FROM @schema@.t_sql_profile_state WHERE profile_id == $1 AND measured IS NOT NULL)
 ORDER BY f.layout, f.position
