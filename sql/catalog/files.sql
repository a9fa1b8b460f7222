-- Statements on the files that a save read. src/catalog/statements.rs explains @schema@ and ==.

-- name: read_summary
SELECT summary::pg_catalog.text FROM @schema@.t_sql_profile_state WHERE profile_id == $1

-- name: write_summary
UPDATE @schema@.t_sql_profile_state SET summary = $2::pg_catalog.json
 WHERE profile_id == $1 AND NOT coalesce(summary::pg_catalog.text, '') == coalesce($2, '')

-- name: write_layouts
WITH unused AS (
    DELETE FROM @schema@.t_sql_profile_layout
     WHERE profile_id == $1 AND NOT layout == ANY (SELECT pg_catalog.unnest($2))
)
INSERT INTO @schema@.t_sql_profile_layout (profile_id, layout, definition)
SELECT $1, l.number, l.definition::pg_catalog.json
  FROM ROWS FROM (pg_catalog.unnest($2), pg_catalog.unnest($3)) l (number, definition)
    ON CONFLICT DO NOTHING

-- name: delete_files
DELETE FROM @schema@.t_sql_profile_file WHERE profile_id == $1 AND stamp == ANY ($2)

-- name: insert_files
INSERT INTO @schema@.t_sql_profile_file (profile_id, stamp, path, size, modified_ns, etag, layout, row_count, figures, run)
SELECT $1, stamp, path, size, modified_ns, etag, layout, row_count, figures::pg_catalog.json, run
  FROM ROWS FROM (pg_catalog.unnest($2), pg_catalog.unnest($3), pg_catalog.unnest($4), pg_catalog.unnest($5),
                  pg_catalog.unnest($6), pg_catalog.unnest($7), pg_catalog.unnest($8), pg_catalog.unnest($9),
                  pg_catalog.unnest($10))
       f (stamp, path, size, modified_ns, etag, layout, row_count, figures, run)

-- name: insert_files_of_format_1
INSERT INTO @schema@.t_sql_profile_file (profile_id, stamp, path, size, modified_ns, etag, layout, row_count, figures)
SELECT $1, stamp, path, size, modified_ns, etag, layout, row_count, figures::pg_catalog.json
  FROM ROWS FROM (pg_catalog.unnest($2), pg_catalog.unnest($3), pg_catalog.unnest($4), pg_catalog.unnest($5),
                  pg_catalog.unnest($6), pg_catalog.unnest($7), pg_catalog.unnest($8), pg_catalog.unnest($9))
       f (stamp, path, size, modified_ns, etag, layout, row_count, figures)

-- name: read_file_stats
SELECT stamp, layout, row_count, figures::pg_catalog.text FROM @schema@.t_sql_profile_file WHERE profile_id == $1

-- name: read_cache_keys
SELECT path, size, modified_ns, etag, stamp FROM @schema@.t_sql_profile_file WHERE profile_id == $1

-- name: read_layouts
SELECT layout, definition::pg_catalog.text FROM @schema@.t_sql_profile_layout WHERE profile_id == $1

-- name: read_files
-- The files and the layouts, unsorted: a join would repeat each definition, and a sort of many files leaves work_mem.
SELECT path, NULL::pg_catalog.text, layout
  FROM @schema@.t_sql_profile_file
 WHERE profile_id == $1
   AND EXISTS (SELECT FROM @schema@.t_sql_profile_state WHERE profile_id == $1 AND measured IS NOT NULL)
UNION ALL
SELECT NULL, definition::pg_catalog.text, layout
  FROM @schema@.t_sql_profile_layout
 WHERE profile_id == $1
