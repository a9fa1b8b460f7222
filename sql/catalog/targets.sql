-- Statements on targets and their files. src/catalog/statements.rs explains @schema@ and ==.

-- name: read_run_version
SELECT run, version FROM @schema@.t_sql_profile_run
 WHERE profile_id == $1 AND ($2 IS NULL OR run == $2) ORDER BY run DESC LIMIT 1

-- name: read_files_of_run
SELECT path, size, modified_ns, etag, row_count, NULL::pg_catalog.text FROM @schema@.t_sql_profile_file
 WHERE profile_id == $1 AND run OPERATOR(pg_catalog.<=) $2
 UNION ALL
SELECT path, size, modified_ns, etag, row_count, NULL FROM @schema@.t_sql_profile_past_file
 WHERE profile_id == $1 AND run OPERATOR(pg_catalog.<=) $2 AND ended_run OPERATOR(pg_catalog.>) $2

-- name: read_first_runs
SELECT stamp, path, run FROM @schema@.t_sql_profile_file WHERE profile_id == $1 AND stamp == ANY ($2)

-- name: keep_past_files
-- Once the run is logged, and before its files are written.
INSERT INTO @schema@.t_sql_profile_past_file (profile_id, ended_run, stamp, run, path, size, modified_ns, etag, row_count)
SELECT $1, r.run, f.stamp, f.run, f.path, f.size, f.modified_ns, f.etag, f.row_count
  FROM @schema@.t_sql_profile_file f,
       (SELECT run FROM @schema@.t_sql_profile_run WHERE profile_id == $1 ORDER BY run DESC LIMIT 1) r
 WHERE f.profile_id == $1 AND f.stamp == ANY ($2)
    ON CONFLICT DO NOTHING

-- name: read_target
SELECT table_name, run, version, columns::pg_catalog.text, options::pg_catalog.text FROM @schema@.t_sql_profile_target
 WHERE profile_id == $1 AND dialect == $2 AND quoted_name == $3

-- name: write_target
INSERT INTO @schema@.t_sql_profile_target (profile_id, dialect, quoted_name, table_name, run, version, columns, options)
VALUES ($1, $2, $3, $4, $5, $6, $7::pg_catalog.json, $8::pg_catalog.json)
ON CONFLICT (profile_id, dialect, quoted_name) DO UPDATE
   SET run = excluded.run, version = excluded.version, columns = excluded.columns, options = excluded.options,
       synced_at = DEFAULT, last_upd_ts = DEFAULT, upd_by_user = DEFAULT

-- name: read_target_files
SELECT path, size, modified_ns, etag, row_count, digest FROM @schema@.t_sql_profile_target_file
 WHERE profile_id == $1 AND dialect == $2 AND quoted_name == $3

-- name: delete_target_files
DELETE FROM @schema@.t_sql_profile_target_file
 WHERE profile_id == $1 AND dialect == $2 AND quoted_name == $3 AND path == ANY ($4)

-- name: write_target_files
INSERT INTO @schema@.t_sql_profile_target_file
       (profile_id, dialect, quoted_name, path, size, modified_ns, etag, row_count, digest)
SELECT $1, $2, $3, f.*
  FROM ROWS FROM (pg_catalog.unnest($4), pg_catalog.unnest($5), pg_catalog.unnest($6), pg_catalog.unnest($7),
                  pg_catalog.unnest($8), pg_catalog.unnest($9)) f
ON CONFLICT (profile_id, dialect, quoted_name, path) DO UPDATE
   SET size = excluded.size, modified_ns = excluded.modified_ns, etag = excluded.etag, row_count = excluded.row_count,
       digest = excluded.digest, last_upd_ts = DEFAULT, upd_by_user = DEFAULT
