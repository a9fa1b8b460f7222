\echo Use "ALTER EXTENSION schema_profile UPDATE" to load this file. \quit

-- Nothing is dropped, so users' views keep working. No table is touched: setup_profile_storage() migrates the storage.

CREATE OR REPLACE FUNCTION setup_profile_storage() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    newest_format CONSTANT integer := 2;
    audit_columns CONSTANT text := '
        create_ts       timestamp NOT NULL DEFAULT now(),
        last_upd_ts     timestamp NOT NULL DEFAULT now(),
        created_by_user varchar(64) DEFAULT current_user,
        upd_by_user     varchar(64) DEFAULT current_user';
    home CONSTANT regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'schema_profile');
    stored_format integer;
    legacy_owner regrole;
    wanted record;
    relation regclass;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('schema_profile'), 0);
    IF to_regclass(home || '.t_sql_profile_format') IS NOT NULL THEN
        stored_format := (SELECT max(format) FROM @extschema@.t_sql_profile_format);
    END IF;
    IF stored_format > newest_format THEN
        RAISE EXCEPTION 'profile storage has format %, and this build of schema_profile reads %', stored_format, newest_format
              USING ERRCODE = '55000', HINT = 'Install the newer release again.';
    END IF;

    -- Side tables have no foreign key into the legacy ones, which users delete from and truncate.
    FOR wanted IN SELECT * FROM (VALUES
        ('t_sql_profile_table', false, 'One row for each profile. Name, path and object are in base64.', '
            profile_id       bigint PRIMARY KEY,
            profile_type     text NOT NULL,
            profile_name     text NOT NULL,
            data_object_path text,
            data_object_name text,
            created_by       text,
            updated_by       text,
            agent_arg_data   text'),
        ('t_sql_profile_column', false, 'The current columns of each profile. Name, type and expression are in base64.', '
            profile_id            bigint,
            column_order          integer,
            column_name           text NOT NULL,
            column_data_type      text NOT NULL,
            column_expression     text,
            column_length         bigint,
            column_decimal_digits integer,
            PRIMARY KEY (profile_id, column_order)'),
        ('t_sql_profile_format', true, 'The formats that the side tables have had; the greatest is the current one.', '
            format integer PRIMARY KEY'),
        ('t_sql_profile_state', true, 'For each profile: what its last save measured, and who is rewriting it.', '
            profile_id    bigint PRIMARY KEY,
            measured      json,
            summary       json,
            fingerprint   bigint,
            attempt       json,
            opened_at     timestamptz,
            opened_by     text,
            opened_pid    integer,
            overtook      boolean,
            updated_by    text,
            batch_run_num bigint,
            job_id        bigint,
            step_id       integer'),
        ('t_sql_profile_version', true, 'Each recorded version of a profile, with each column at its widest so far.', '
            profile_id    bigint,
            version       integer,
            created_at    timestamptz NOT NULL,
            created_by    text,
            updated_by    text,
            batch_run_num bigint,
            job_id        bigint,
            step_id       integer,
            column_count  integer NOT NULL,
            columns       json NOT NULL,
            bounds        json,
            departed      json,
            PRIMARY KEY (profile_id, version)'),
        ('t_sql_profile_change', true, 'The changes that led to each recorded version.', '
            profile_id  bigint,
            version     integer,
            position    integer,
            changed_at  timestamptz NOT NULL,
            column_name text NOT NULL,
            change      text NOT NULL,
            old_value   text,
            new_value   text,
            severity    text NOT NULL,
            first_file  text,
            PRIMARY KEY (profile_id, version, position)'),
        ('t_sql_profile_change_log', true, 'The change lists that were applied to tables.', '
            change_id  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            table_name text NOT NULL,
            changes    jsonb NOT NULL,
            applied_at timestamptz NOT NULL DEFAULT clock_timestamp()'),
        ('t_sql_profile_layout', true, 'The distinct lists of columns among the files that a profile''s last save read.', '
            profile_id bigint,
            layout     bigint,
            definition json NOT NULL,
            PRIMARY KEY (profile_id, layout)'),
        ('t_sql_profile_file', true, 'The files that a profile''s last save read, by their paths below its source.', '
            profile_id  bigint,
            stamp       bigint,
            path        text NOT NULL,
            size        bigint NOT NULL,
            modified_ns bigint NOT NULL,
            etag        text,
            layout      bigint NOT NULL,
            row_count   bigint NOT NULL,
            figures     json,
            PRIMARY KEY (profile_id, stamp)'),
        ('t_sql_profile_sync', true, 'Each table that a profile is synced into, and how.', '
            profile_id bigint,
            target     regclass,
            state      json NOT NULL,
            synced_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
            PRIMARY KEY (profile_id, target)'),
        ('t_sql_profile_loaded_file', true, 'The files that each sync has loaded, by their paths below its source.', format('
            profile_id    bigint,
            target        regclass,
            file          text,
            bytes         bigint NOT NULL,
            stamp         text,
            digest        text NOT NULL,
            modified_ns   bigint NOT NULL,
            row_count     bigint NOT NULL,
            loaded_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
            batch_run_num bigint,
            PRIMARY KEY (profile_id, target, file),
            FOREIGN KEY (profile_id, target) REFERENCES %s.t_sql_profile_sync ON DELETE CASCADE', home)),
        ('t_sql_profile_reject', true, 'The rows that a sync has set aside.', format('
            profile_id  bigint,
            target      regclass,
            file        text,
            row_number  bigint,
            column_name text,
            value       text,
            reason      text NOT NULL,
            rejected_at timestamptz NOT NULL DEFAULT clock_timestamp(),
            PRIMARY KEY (profile_id, target, file, row_number),
            FOREIGN KEY (profile_id, target, file) REFERENCES %s.t_sql_profile_loaded_file ON DELETE CASCADE', home)),
        ('t_sql_profile_run', true, 'Each save, refresh and sync of a profile, and each failure in refresh_profiles.', '
            profile_id    bigint,
            run           bigint,
            run_at        timestamptz NOT NULL DEFAULT clock_timestamp(),
            version       integer,
            files_read    bigint,
            files_removed bigint,
            rows_read     bigint,
            values_read   bigint,
            nulls_read    bigint,
            row_count     bigint,
            batch_run_num bigint,
            error         text,
            PRIMARY KEY (profile_id, run)'),
        ('t_sql_profile_alert', true, 'What was unusual about the new files of each run.', format('
            profile_id  bigint,
            run         bigint,
            position    integer,
            column_name text,
            alert       text NOT NULL,
            detail      text NOT NULL,
            severity    text NOT NULL,
            first_file  text NOT NULL,
            PRIMARY KEY (profile_id, run, position),
            FOREIGN KEY (profile_id, run) REFERENCES %s.t_sql_profile_run ON DELETE CASCADE', home)),
        ('t_sql_profile_baseline', true, 'What is usual for each profile''s files, which new ones are judged against.', '
            profile_id bigint PRIMARY KEY,
            baseline   json NOT NULL'),
        ('t_sql_profile_past_file', true, 'The files that the kept runs saw, and that have changed or gone since.', '
            profile_id  bigint,
            ended_run   bigint,
            stamp       bigint,
            run         bigint NOT NULL,
            path        text NOT NULL,
            size        bigint NOT NULL,
            modified_ns bigint NOT NULL,
            etag        text,
            row_count   bigint NOT NULL,
            PRIMARY KEY (profile_id, ended_run, stamp)'),
        ('t_sql_profile_target', true, 'Each table that mark_synced has recorded, with its version and options.', '
            profile_id  bigint,
            dialect     text,
            quoted_name text,
            table_name  text NOT NULL,
            run         bigint NOT NULL,
            version     integer NOT NULL,
            columns     json NOT NULL,
            options     json NOT NULL,
            synced_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
            PRIMARY KEY (profile_id, dialect, quoted_name)'),
        ('t_sql_profile_target_file', true, 'The files that each target has had, by their paths below the source.', format('
            profile_id  bigint,
            dialect     text,
            quoted_name text,
            path        text,
            size        bigint NOT NULL,
            modified_ns bigint NOT NULL,
            etag        text,
            row_count   bigint NOT NULL,
            digest      text,
            PRIMARY KEY (profile_id, dialect, quoted_name, path),
            FOREIGN KEY (profile_id, dialect, quoted_name) REFERENCES %s.t_sql_profile_target ON DELETE CASCADE', home)),
        ('t_sql_profile_task', true, 'Each background task, as last recorded. v_sql_profile_task has its true state.', '
            task_id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            kind        text NOT NULL,
            arguments   jsonb NOT NULL,
            state       text NOT NULL DEFAULT ''queued'',
            progress    text,
            result      jsonb,
            sqlstate    text,
            error       text,
            detail      text,
            hint        text,
            started_by  name NOT NULL DEFAULT current_user,
            created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
            started_at  timestamptz,
            finished_at timestamptz,
            memory      bigint NOT NULL DEFAULT 0'),
        -- Only the table's owner has the grant option, so a writer can name no role but itself. A restore passes too.
        ('t_sql_profile_source', true, 'Who stored each profile''s source. No role means that release 0.1.0 did.', '
            profile_id     bigint PRIMARY KEY,
            agent_arg_data text NOT NULL,
            stored_by      name CONSTRAINT stored_by_the_writer CHECK (
                (stored_by = current_user) IS TRUE OR has_table_privilege(tableoid, ''UPDATE WITH GRANT OPTION''))')
    ) t (name, is_side, purpose, definition) LOOP
        relation := to_regclass(format('%s.%I', home, wanted.name));
        IF relation IS NULL THEN
            EXECUTE format('CREATE TABLE %s.%I (%s, %s)', home, wanted.name, wanted.definition, audit_columns);
            relation := format('%s.%I', home, wanted.name);
            EXECUTE format('COMMENT ON TABLE %s IS %L', relation, wanted.purpose);
            IF wanted.name = 't_sql_profile_change_log' THEN
                EXECUTE format('COMMENT ON SEQUENCE %s IS %L', pg_get_serial_sequence(relation::text, 'change_id'),
                               'Numbers the applied change lists.');
            ELSIF wanted.name = 't_sql_profile_reject' THEN
                -- It holds values from files, which are for those who may read all of the table that they were meant for.
                ALTER TABLE @extschema@.t_sql_profile_reject ENABLE ROW LEVEL SECURITY;
                CREATE POLICY for_readers_of_the_table ON @extschema@.t_sql_profile_reject
                 USING (has_table_privilege(target, 'SELECT') AND NOT row_security_active(target))
                  WITH CHECK (has_any_column_privilege(target, 'INSERT'));
            ELSIF wanted.name = 't_sql_profile_task' THEN
                EXECUTE format('COMMENT ON SEQUENCE %s IS %L', pg_get_serial_sequence(relation::text, 'task_id'),
                               'Numbers the background tasks.');
                -- Results and errors hold values from tables and files. Only a superuser has the privileges of role 0.
                ALTER TABLE @extschema@.t_sql_profile_task ENABLE ROW LEVEL SECURITY;
                CREATE POLICY for_the_role_that_started_it ON @extschema@.t_sql_profile_task
                 USING (pg_has_role(coalesce(to_regrole(quote_ident(started_by))::oid, 0::oid), 'USAGE'));
            ELSIF wanted.name = 't_sql_profile_source' THEN
                PERFORM @extschema@._profile_migrate_format_1();
            END IF;
        END IF;
        IF wanted.name = 't_sql_profile_file'
           AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = relation AND attname = 'run') THEN
            ALTER TABLE @extschema@.t_sql_profile_file ADD run bigint NOT NULL DEFAULT 0;
            COMMENT ON COLUMN @extschema@.t_sql_profile_file.run IS
                'The run that first saw the file in this state, or 0 if that was before runs were logged.';
        END IF;
        IF wanted.is_side THEN
            PERFORM @extschema@._profile_share_table(relation, (home || '.t_sql_profile_column')::regclass);
        END IF;
    END LOOP;

    IF to_regclass(home || '.seq_profile_id') IS NULL THEN
        SELECT relowner INTO legacy_owner FROM pg_class WHERE oid = (home || '.t_sql_profile_table')::regclass;
        EXECUTE format('CREATE SEQUENCE %s.seq_profile_id START %s', home,
                       (SELECT greatest(max(profile_id), 0) + 1 FROM @extschema@.t_sql_profile_table));
        COMMENT ON SEQUENCE @extschema@.seq_profile_id IS 'Gives each new profile its id.';
        EXECUTE format('ALTER SEQUENCE %s.seq_profile_id OWNER TO %s', home, legacy_owner);
        IF NOT EXISTS (SELECT FROM pg_attrdef WHERE adrelid = (home || '.t_sql_profile_table')::regclass AND adnum = 1) THEN
            EXECUTE format('ALTER TABLE %s.t_sql_profile_table ALTER profile_id SET DEFAULT nextval(%L)',
                           home, home || '.seq_profile_id');
        END IF;
    END IF;

    PERFORM @extschema@._profile_index_tables(home);
    PERFORM @extschema@._profile_protect_table((home || '.t_sql_profile_format')::regclass);
    IF stored_format IS DISTINCT FROM newest_format THEN
        INSERT INTO @extschema@.t_sql_profile_format (format) VALUES (newest_format);
        -- The profiles that are there already become version 1.
        PERFORM @extschema@.record_profile_versions();
    END IF;
END $$;

CREATE OR REPLACE FUNCTION _profile_share_table(side regclass, model regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    side_owner CONSTANT oid := (SELECT relowner FROM pg_class WHERE oid = side);
    model_owner CONSTANT regrole := (SELECT relowner FROM pg_class WHERE oid = model);
    missing record;
BEGIN
    IF side_owner <> model_owner AND (SELECT rolsuper FROM pg_roles WHERE rolname = current_user) THEN
        EXECUTE format('ALTER TABLE %s OWNER TO %s', side, model_owner);
    END IF;
    -- Writing a profile in any way means reading and rewriting what is kept beside it.
    FOR missing IN
        SELECT a.grantee, p.privilege
          FROM pg_class c, aclexplode(coalesce(c.relacl, acldefault('r', c.relowner))) a,
               unnest(CASE WHEN a.privilege_type = 'SELECT' THEN '{SELECT}'::text[]
                           WHEN a.privilege_type IN ('INSERT', 'UPDATE', 'DELETE') THEN '{SELECT,INSERT,UPDATE,DELETE}'
                      END) p (privilege)
         WHERE c.oid = model
           AND (p.privilege = 'SELECT' OR (SELECT relname FROM pg_class WHERE oid = side) <> 't_sql_profile_format')
        EXCEPT
        SELECT a.grantee, a.privilege_type
          FROM pg_class c, aclexplode(coalesce(c.relacl, acldefault('r', c.relowner))) a
         WHERE c.oid = side
    LOOP
        EXECUTE format('GRANT %s ON %s TO %s', missing.privilege, side,
                       CASE missing.grantee WHEN 0 THEN 'PUBLIC' ELSE missing.grantee::regrole::text END);
    END LOOP;
END $$;

CREATE FUNCTION _profile_protect_table(protected regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    granted record;
BEGIN
    FOR granted IN
        SELECT a.grantee, a.privilege_type
          FROM pg_class c, aclexplode(c.relacl) a
         WHERE c.oid = protected AND pg_has_role(c.relowner, 'USAGE')
           AND a.grantor = c.relowner AND a.grantee <> c.relowner AND a.privilege_type <> 'SELECT'
    LOOP
        EXECUTE format('REVOKE %s ON %s FROM %s CASCADE', granted.privilege_type, protected,
                       CASE granted.grantee WHEN 0 THEN 'PUBLIC' ELSE granted.grantee::regrole::text END);
    END LOOP;
    -- This outlasts a later GRANT ON ALL TABLES. Only the owner has the grant option.
    IF pg_has_role((SELECT relowner FROM pg_class WHERE oid = protected), 'USAGE')
       AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = protected AND conname = 'written_by_the_owner') THEN
        EXECUTE format('ALTER TABLE %s ADD CONSTRAINT written_by_the_owner CHECK (has_table_privilege(tableoid, %L))',
                       protected, 'UPDATE WITH GRANT OPTION');
    END IF;
END $$;
COMMENT ON FUNCTION _profile_protect_table(regclass) IS 'Internal: lets nobody but its owner write a table.';

CREATE FUNCTION _profile_migrate_format_1() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO @extschema@.t_sql_profile_source (profile_id, agent_arg_data)
    SELECT profile_id, agent_arg_data FROM @extschema@.t_sql_profile_table WHERE agent_arg_data::text ~ '(^|;) *source *='
        ON CONFLICT DO NOTHING;
    -- Its warnings quote values. These files are read again anyway, as after any new release.
    UPDATE @extschema@.t_sql_profile_file SET figures = NULL WHERE strpos(figures::text, '"warnings":') > 0;
    UPDATE @extschema@.t_sql_profile_state SET summary = NULL WHERE summary IS NOT NULL;
END $$;
COMMENT ON FUNCTION _profile_migrate_format_1() IS
    'Internal: trusts the sources that storage format 1 holds, and removes the values that it quotes.';

CREATE FUNCTION _profile_require_table(name cstring) RETURNS boolean
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'require_table_wrapper';
COMMENT ON FUNCTION _profile_require_table(cstring) IS 'Internal: fails unless a table of the newest storage exists.';

CREATE OR REPLACE FUNCTION profile_source(source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS TABLE (
    column_order integer, column_name text, column_data_type text, column_length bigint, column_decimal_digits integer,
    column_precision integer, logical_type text, max_length bigint, max_chars bigint, declared_length bigint,
    nullable boolean, null_count bigint, row_count bigint, is_partition boolean
) ROWS 30 LANGUAGE c AS 'MODULE_PATHNAME', 'profile_source_wrapper';

CREATE FUNCTION discover_sources(root text, options jsonb DEFAULT '{}')
RETURNS TABLE (name text, source text, format text, files bigint, bytes bigint, note text)
ROWS 100 LANGUAGE c AS 'MODULE_PATHNAME', 'discover_sources_wrapper';
COMMENT ON FUNCTION discover_sources(text, jsonb) IS
    'Finds the data sets below a folder, as arguments for save_profile. What cannot be read has a note.';

CREATE OR REPLACE FUNCTION save_profile(profile_name text, source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME', 'save_profile_wrapper';

CREATE FUNCTION render_schema(profile_id bigint, standard text, options jsonb DEFAULT '{}')
RETURNS text LANGUAGE c AS 'MODULE_PATHNAME', 'render_schema_wrapper';
COMMENT ON FUNCTION render_schema(bigint, text, jsonb) IS
    'Gives a profile as a schema for dbt, Avro, JSON Schema, ODCS or Spark.';

CREATE OR REPLACE FUNCTION diff_source(profile_id bigint, source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS TABLE (column_name text, change text, old_value text, new_value text, severity text, first_file text)
ROWS 10 LANGUAGE c AS 'MODULE_PATHNAME', 'diff_source_wrapper';

CREATE OR REPLACE FUNCTION diff_files(source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS TABLE (column_name text, change text, old_value text, new_value text, severity text, first_file text)
ROWS 10 LANGUAGE c AS 'MODULE_PATHNAME', 'diff_files_wrapper';

CREATE OR REPLACE FUNCTION scan_source(source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS SETOF record LANGUAGE c AS 'MODULE_PATHNAME', 'scan_source_wrapper';

CREATE OR REPLACE FUNCTION scan_source_as(row_type anyelement, source text, format text DEFAULT 'auto', options jsonb DEFAULT '{}')
RETURNS SETOF anyelement LANGUAGE c AS 'MODULE_PATHNAME', 'scan_source_as_wrapper';

CREATE OR REPLACE FUNCTION load_profile(profile_id bigint, table_name text, source text DEFAULT NULL, options jsonb DEFAULT '{}')
RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME', 'load_profile_wrapper';

CREATE OR REPLACE FUNCTION validate_changes(target regclass, changes jsonb, options jsonb DEFAULT '{}')
RETURNS TABLE (column_name text, row_id text, value text, reason text, total bigint)
ROWS 10 LANGUAGE c AS 'MODULE_PATHNAME', 'validate_changes_wrapper';

CREATE OR REPLACE FUNCTION apply_changes(target regclass, changes jsonb, options jsonb DEFAULT '{}')
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'apply_changes_wrapper';

CREATE FUNCTION sync_profile(profile_id bigint, table_name text, options jsonb DEFAULT '{}')
RETURNS TABLE (files bigint, rows_added bigint, rows_removed bigint, rows_rejected bigint, version integer)
ROWS 1 LANGUAGE c AS 'MODULE_PATHNAME', 'sync_profile_wrapper';
COMMENT ON FUNCTION sync_profile(bigint, text, jsonb) IS
    'Refreshes a profile, creates or widens its table, and loads what the table has not had. Each row is loaded once.';

CREATE FUNCTION _profile_loaded_file_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, table_name text, file text, bytes bigint, row_count bigint, loaded_at timestamptz,
    batch_run_num bigint
) STABLE LANGUAGE sql AS $$
    SELECT f.profile_id, f.target::pg_catalog.text, f.file, f.bytes, f.row_count, f.loaded_at, f.batch_run_num
      FROM @extschema@.t_sql_profile_loaded_file f
     WHERE EXISTS (SELECT FROM pg_catalog.pg_class c WHERE c.oid OPERATOR(pg_catalog.=) f.target)
$$;
COMMENT ON FUNCTION _profile_loaded_file_rows(boolean) IS 'Internal: the rows of v_sql_profile_loaded_file.';

CREATE VIEW v_sql_profile_loaded_file AS
SELECT * FROM @extschema@._profile_loaded_file_rows(@extschema@._profile_require_table('t_sql_profile_loaded_file'));
COMMENT ON VIEW v_sql_profile_loaded_file IS 'Each file that a sync has loaded into a table.';

CREATE FUNCTION _profile_reject_rows(ready boolean) RETURNS TABLE (
    table_name text, file text, row_number bigint, column_name text, value text, reason text, rejected_at timestamptz
) STABLE LANGUAGE sql AS $$
    SELECT r.target::pg_catalog.text, r.file, r.row_number, r.column_name, r.value, r.reason, r.rejected_at
      FROM @extschema@.t_sql_profile_reject r
     WHERE pg_catalog.has_table_privilege(r.target, 'SELECT') AND NOT pg_catalog.row_security_active(r.target)
$$;
COMMENT ON FUNCTION _profile_reject_rows(boolean) IS 'Internal: the rows of v_sql_profile_reject.';

CREATE VIEW v_sql_profile_reject AS
SELECT * FROM @extschema@._profile_reject_rows(@extschema@._profile_require_table('t_sql_profile_reject'));
COMMENT ON VIEW v_sql_profile_reject IS 'Each row that a sync has set aside, for those who may read its table.';
GRANT SELECT ON v_sql_profile_loaded_file, v_sql_profile_reject TO PUBLIC;

CREATE FUNCTION _profile_run_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, profile_name text, run bigint, run_at timestamptz, version integer, files_read bigint,
    files_removed bigint, rows_read bigint, row_count bigint, batch_run_num bigint, error text
) STABLE LANGUAGE sql AS $$
    SELECT r.profile_id, @extschema@._profile_decode(t.profile_name::pg_catalog.text), r.run, r.run_at, r.version,
           r.files_read, r.files_removed, r.rows_read, r.row_count, r.batch_run_num, r.error
      FROM @extschema@.t_sql_profile_run r
      JOIN @extschema@.t_sql_profile_table t ON t.profile_id OPERATOR(pg_catalog.=) r.profile_id
$$;
COMMENT ON FUNCTION _profile_run_rows(boolean) IS 'Internal: the rows of v_sql_profile_run.';

CREATE VIEW v_sql_profile_run AS
SELECT * FROM @extschema@._profile_run_rows(@extschema@._profile_require_table('t_sql_profile_run'));
COMMENT ON VIEW v_sql_profile_run IS 'Each save, refresh and sync of each profile, and what was new in it.';

CREATE FUNCTION _profile_alert_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, profile_name text, run bigint, run_at timestamptz, column_name text, alert text, detail text,
    severity text, first_file text
) STABLE LANGUAGE sql AS $$
    SELECT a.profile_id, @extschema@._profile_decode(t.profile_name::pg_catalog.text), a.run, r.run_at, a.column_name,
           a.alert, a.detail, a.severity, a.first_file
      FROM @extschema@.t_sql_profile_alert a
      JOIN @extschema@.t_sql_profile_run r
        ON r.profile_id OPERATOR(pg_catalog.=) a.profile_id AND r.run OPERATOR(pg_catalog.=) a.run
      JOIN @extschema@.t_sql_profile_table t ON t.profile_id OPERATOR(pg_catalog.=) a.profile_id
$$;
COMMENT ON FUNCTION _profile_alert_rows(boolean) IS 'Internal: the rows of v_sql_profile_alert.';

CREATE VIEW v_sql_profile_alert AS
SELECT * FROM @extschema@._profile_alert_rows(@extschema@._profile_require_table('t_sql_profile_alert'));
COMMENT ON VIEW v_sql_profile_alert IS 'What was unusual about the new files of each run.';
GRANT SELECT ON v_sql_profile_run, v_sql_profile_alert TO PUBLIC;

CREATE FUNCTION _profile_try_refresh(profile_id bigint, options jsonb) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'try_refresh_wrapper';
COMMENT ON FUNCTION _profile_try_refresh(bigint, jsonb) IS
    'Internal: refreshes a profile of files. A failure is a warning, and a row of the run log.';

CREATE PROCEDURE refresh_profiles(name_pattern text DEFAULT '%', options jsonb DEFAULT '{}')
LANGUAGE plpgsql AS $$
DECLARE
    id bigint;
BEGIN
    IF name_pattern IS NULL THEN
        RAISE EXCEPTION 'argument "name_pattern" must not be null'
              USING ERRCODE = '22004', HINT = 'Leave it out to refresh every profile.';
    END IF;
    -- Inside a transaction block this fails, before any work is done.
    COMMIT;
    FOREACH id IN ARRAY ARRAY(SELECT t.profile_id FROM @extschema@.v_sql_profile_table t
                               WHERE t.profile_name OPERATOR(pg_catalog.~~) name_pattern ORDER BY t.profile_id) LOOP
        PERFORM @extschema@._profile_try_refresh(id, options);
        COMMIT;
    END LOOP;
END $$;
COMMENT ON PROCEDURE refresh_profiles(text, jsonb) IS
    'Refreshes each profile of files whose name is LIKE the pattern, and commits after each. A failure stops no other.';

CREATE FUNCTION render_sync(
    profile_id bigint, dialect text, location text, table_name text DEFAULT NULL, options jsonb DEFAULT '{}'
) RETURNS TABLE (step integer, statement text, cost text, transactional boolean, note text, run bigint)
ROWS 5 LANGUAGE c AS 'MODULE_PATHNAME', 'render_sync_wrapper';
COMMENT ON FUNCTION render_sync(bigint, text, text, text, jsonb) IS
    'Gives the statements that a target still needs: its CREATE or ALTERs, and the load of the files that it has not had.';

CREATE FUNCTION mark_synced(
    profile_id bigint, dialect text, run bigint, table_name text DEFAULT NULL, options jsonb DEFAULT '{}'
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'mark_synced_wrapper';
COMMENT ON FUNCTION mark_synced(bigint, text, bigint, text, jsonb) IS
    'Records that a target has had the statements which render_sync gave for a run, and the options for later calls.';

CREATE FUNCTION _profile_target_rows(ready boolean) RETURNS TABLE (
    profile_id bigint, profile_name text, dialect text, table_name text, version integer, versions_behind integer,
    files_behind bigint, synced_at timestamptz
) STABLE LANGUAGE sql AS $$
    SELECT g.profile_id, @extschema@._profile_decode(t.profile_name::pg_catalog.text), g.dialect, g.table_name, g.version,
           (SELECT pg_catalog.max(v.version) FROM @extschema@.t_sql_profile_version v
             WHERE v.profile_id OPERATOR(pg_catalog.=) g.profile_id) OPERATOR(pg_catalog.-) g.version,
           (SELECT pg_catalog.count(*)
              FROM (SELECT f.path, f.size, f.row_count FROM @extschema@.t_sql_profile_file f
                     WHERE f.profile_id OPERATOR(pg_catalog.=) g.profile_id
                    EXCEPT
                    SELECT h.path, h.size, h.row_count FROM @extschema@.t_sql_profile_target_file h
                     WHERE h.profile_id OPERATOR(pg_catalog.=) g.profile_id AND h.dialect OPERATOR(pg_catalog.=) g.dialect
                       AND h.quoted_name OPERATOR(pg_catalog.=) g.quoted_name) due),
           g.synced_at
      FROM @extschema@.t_sql_profile_target g
      JOIN @extschema@.t_sql_profile_table t ON t.profile_id OPERATOR(pg_catalog.=) g.profile_id
$$;
COMMENT ON FUNCTION _profile_target_rows(boolean) IS 'Internal: the rows of v_sql_profile_target.';

CREATE VIEW v_sql_profile_target AS
SELECT * FROM @extschema@._profile_target_rows(@extschema@._profile_require_table('t_sql_profile_target'));
COMMENT ON VIEW v_sql_profile_target IS 'Each table that mark_synced has recorded, and how far it is behind its profile.';
GRANT SELECT ON v_sql_profile_target TO PUBLIC;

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
