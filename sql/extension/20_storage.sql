CREATE FUNCTION setup_profile_storage() RETURNS void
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
COMMENT ON FUNCTION setup_profile_storage() IS
    'Creates whatever profile storage is missing, and passes the grants on t_sql_profile_column on to it. Safe to repeat.';

CREATE FUNCTION _profile_share_table(side regclass, model regclass) RETURNS void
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
COMMENT ON FUNCTION _profile_share_table(regclass, regclass) IS
    'Internal: lets whoever may read or write one table do the same to another.';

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

CREATE FUNCTION _profile_index_tables(home regnamespace) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted record;
    relation regclass;
BEGIN
    -- A hash index takes names of any length. The views show ids as bigint, which an index on an integer cannot serve.
    FOR wanted IN SELECT * FROM (VALUES
        ('t_sql_profile_table', 'id', 'profile_id', '(profile_id)'),
        ('t_sql_profile_table', 'name', 'profile_name', 'USING hash (profile_name)'),
        ('t_sql_profile_column', 'id', 'profile_id', '(profile_id, column_order)'),
        ('t_sql_profile_state', 'open', 'opened_at', '(opened_at) WHERE opened_at IS NOT NULL'),
        ('t_sql_profile_version', 'run', 'batch_run_num', '(batch_run_num) WHERE batch_run_num IS NOT NULL'),
        ('t_sql_profile_change', 'time', 'changed_at', '(changed_at)'),
        ('t_sql_profile_table', 'bigint_id', NULL, '((profile_id::bigint))'),
        ('t_sql_profile_column', 'bigint_id', NULL, '((profile_id::bigint))')
    ) t (table_name, suffix, first_column, definition) LOOP
        relation := format('%s.%I', home, wanted.table_name);
        CONTINUE WHEN to_regclass(format('%s.%s_%s_idx', home, wanted.table_name, wanted.suffix)) IS NOT NULL;
        CONTINUE WHEN EXISTS (
            SELECT FROM pg_attribute a
             WHERE a.attrelid = relation
               AND CASE WHEN wanted.first_column IS NULL THEN a.attname = 'profile_id' AND a.atttypid = 'bigint'::regtype
                        ELSE a.attname = wanted.first_column
                             AND EXISTS (SELECT FROM pg_index i
                                          WHERE i.indrelid = relation AND i.indkey[0] = a.attnum
                                            AND i.indisvalid AND i.indpred IS NULL) END);
        IF NOT pg_has_role((SELECT relowner FROM pg_class WHERE oid = relation), 'USAGE') THEN
            RAISE WARNING 'could not index table %: only its owner may', relation
                  USING HINT = 'Run SELECT setup_profile_storage() as that owner.';
            CONTINUE;
        END IF;
        EXECUTE format('CREATE INDEX %s_%s_idx ON %s %s', wanted.table_name, wanted.suffix, relation, wanted.definition);
        -- Statistics of an almost empty table would freeze sequential scans into prepared plans.
        IF pg_relation_size(relation) > 1024 * 1024 THEN
            EXECUTE format('ANALYZE %s', relation);
        END IF;
    END LOOP;
END $$;
COMMENT ON FUNCTION _profile_index_tables(regnamespace) IS
    'Internal: creates the plain indexes that the profile tables lack.';

