CREATE FUNCTION start_task(kind text, arguments jsonb) RETURNS bigint
LANGUAGE c AS 'MODULE_PATHNAME', 'start_task_wrapper';
COMMENT ON FUNCTION start_task(text, jsonb) IS
    'Runs validate_changes, apply_changes, refresh_profile or sync_profile in the background, once the caller commits.';

CREATE FUNCTION cancel_task(task_id bigint) RETURNS boolean
LANGUAGE c AS 'MODULE_PATHNAME', 'cancel_task_wrapper';
COMMENT ON FUNCTION cancel_task(bigint) IS 'Stops a background task and undoes its work. False if it is too late.';

CREATE FUNCTION _profile_task_status(task_id bigint, memory bigint)
RETURNS TABLE (is_lost boolean, is_cancelled boolean, progress text)
STRICT ROWS 1 LANGUAGE c AS 'MODULE_PATHNAME', 'task_status_wrapper';
COMMENT ON FUNCTION _profile_task_status(bigint, bigint) IS 'Internal: what the row of an unfinished task cannot tell.';

-- A worker that is killed records nothing, so its absence is what ends its task.
-- The table's policy hides the same rows, but does not hold for its owner.
CREATE FUNCTION _profile_task_rows(ready boolean) RETURNS TABLE (
    task_id bigint, kind text, arguments jsonb, state text, progress text, result jsonb, sqlstate text, error text,
    started_by text, created_at timestamptz, started_at timestamptz, finished_at timestamptz, detail text, hint text
) STABLE LANGUAGE sql AS $$
    SELECT t.task_id, t.kind, t.arguments,
           CASE WHEN s.is_lost THEN 'failed' WHEN s.is_cancelled THEN 'cancelled' ELSE t.state END,
           coalesce(s.progress, t.progress), t.result,
           CASE WHEN s.is_lost THEN '57P01' ELSE t.sqlstate END,
           CASE WHEN s.is_lost THEN 'the task''s background worker was terminated, or the server stopped' ELSE t.error END,
           t.started_by::pg_catalog.text, t.created_at, t.started_at,
           CASE WHEN s.is_lost OR s.is_cancelled THEN coalesce(t.started_at, t.created_at) ELSE t.finished_at END,
           t.detail,
           CASE WHEN s.is_lost THEN 'Nothing was changed. Start the task again.' ELSE t.hint END
      FROM @extschema@.t_sql_profile_task t
      LEFT JOIN LATERAL @extschema@._profile_task_status(
               t.task_id, CASE WHEN t.state OPERATOR(pg_catalog.=) ANY ('{queued,running}') THEN t.memory END) s ON true
     WHERE pg_catalog.pg_has_role(
               coalesce(pg_catalog.to_regrole(pg_catalog.quote_ident(t.started_by::pg_catalog.text))::pg_catalog.oid,
                        0::pg_catalog.oid), 'USAGE')
$$;
COMMENT ON FUNCTION _profile_task_rows(boolean) IS 'Internal: the rows of v_sql_profile_task.';

CREATE VIEW v_sql_profile_task AS
SELECT * FROM @extschema@._profile_task_rows(@extschema@._profile_require_table('t_sql_profile_task'));
COMMENT ON VIEW v_sql_profile_task IS 'Each background task, for the role that started it.';

GRANT SELECT ON v_sql_profile_task TO PUBLIC;

