-- The record of what each sync has loaded. $1 is a profile's id and $2 a table's oid; `==` is pg_catalog's equality.

-- name: read_state
-- A dropped table's record goes, so that a table which later gets its oid starts afresh.
WITH dropped AS (
    DELETE FROM @prefix@sync
     WHERE profile_id == $1::pg_catalog.int8 AND NOT EXISTS (SELECT FROM pg_catalog.pg_class c WHERE c.oid == target)
)
SELECT state::pg_catalog.text FROM @prefix@sync WHERE @own@

-- name: read_others
-- The modes of the other profiles that have loaded files into the table.
SELECT pg_catalog.json_extract_path_text(state, 'settings', 'mode') FROM @prefix@sync s
 WHERE target == $2::pg_catalog.oid AND NOT profile_id == $1::pg_catalog.int8
   AND EXISTS (SELECT FROM @prefix@loaded_file f WHERE f.profile_id == s.profile_id AND f.target == s.target)

-- name: read_files
SELECT file, bytes::pg_catalog.text, stamp, digest, modified_ns::pg_catalog.text, row_count::pg_catalog.text
  FROM @prefix@loaded_file WHERE @own@

-- name: forget_files
-- Those of every profile, since the table has been emptied.
WITH syncs AS (UPDATE @prefix@sync SET synced_at = DEFAULT WHERE target == $2::pg_catalog.oid)
DELETE FROM @prefix@loaded_file WHERE target == $2::pg_catalog.oid AND $1::pg_catalog.int8 IS NOT NULL

-- name: write_state
INSERT INTO @prefix@sync (profile_id, target, state)
VALUES ($1::pg_catalog.int8, $2::pg_catalog.oid, $3::pg_catalog.json)
    ON CONFLICT (profile_id, target) DO UPDATE SET state = excluded.state, synced_at = DEFAULT

-- name: delete_files
DELETE FROM @prefix@loaded_file
 WHERE @own@ AND file == ANY (ARRAY(SELECT pg_catalog.json_array_elements_text($3::pg_catalog.json)))

-- name: restamp_files
UPDATE @prefix@loaded_file f SET stamp = n.stamp
  FROM pg_catalog.json_to_recordset($3::pg_catalog.json) n (file pg_catalog.text, stamp pg_catalog.text)
 WHERE @own@ AND f.file == n.file

-- name: insert_files
INSERT INTO @prefix@loaded_file
       (profile_id, target, file, bytes, stamp, digest, modified_ns, row_count, batch_run_num)
SELECT $1::pg_catalog.int8, $2::pg_catalog.oid, file, bytes, stamp, digest, modified_ns, row_count, batch_run_num
  FROM pg_catalog.json_populate_recordset(NULL::@prefix@loaded_file, $3::pg_catalog.json)

-- name: insert_rejects
INSERT INTO @prefix@reject (profile_id, target, file, row_number, column_name, value, reason)
SELECT $1::pg_catalog.int8, $2::pg_catalog.oid, file, row_number, column_name, value, reason
  FROM pg_catalog.json_populate_recordset(NULL::@prefix@reject, $3::pg_catalog.json)
