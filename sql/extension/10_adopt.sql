-- ELTMaestro's own functions and views step aside. A rename works whatever their shape, keeps users' views on them
-- working, and can be undone. Every overload goes: a leftover one would still win some of the engine's calls.
DO $$
DECLARE
    script_path CONSTANT pg_catalog.text := pg_catalog.current_setting('search_path');
    home pg_catalog.oid;
    old pg_catalog.record;
    new_name pg_catalog.text;
BEGIN
    -- This runs as a superuser, and others may have put functions or operators into the extension's schema.
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    home := (SELECT extnamespace FROM pg_extension WHERE extname = 'schema_profile');

    FOR old IN
        SELECT 'ROUTINE' AS kind, oid::regprocedure::text AS identity, proname AS name, proargtypes::text AS arguments,
               CASE WHEN prosecdef THEN 'It ran with its owner''s rights; callers now need their own on the tables.' END AS caveat
          FROM pg_proc
         WHERE pronamespace = home
           AND proname IN ('upsert_t_sql_profile_table', 'clear_t_sql_profile_columns', 'add_t_sql_profile_column')
        UNION ALL
        SELECT 'TABLE', v.oid::regclass::text, v.relname, NULL,
               (SELECT format('These roles could read it, and now need SELECT on %s: %s.', t.relname,
                              string_agg(CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END, ', '))
                  FROM aclexplode(v.relacl) a, pg_class t
                 WHERE t.relnamespace = home AND t.relname = 't' || substr(v.relname, 2) AND a.privilege_type = 'SELECT'
                   AND NOT has_table_privilege(CASE a.grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(a.grantee) END, t.oid, 'SELECT')
                 GROUP BY t.relname)
          FROM pg_class v
         WHERE v.relnamespace = home AND v.relkind IN ('v', 'm') AND v.relname IN ('v_sql_profile_table', 'v_sql_profile_column')
    LOOP
        FOR attempt IN 1..100 LOOP
            new_name := old.name || '_legacy' || CASE attempt WHEN 1 THEN '' ELSE '_' || attempt END;
            EXIT WHEN NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = home AND relname = new_name)
                  AND NOT EXISTS (SELECT FROM pg_proc
                                   WHERE pronamespace = home AND proname = new_name AND proargtypes::text = old.arguments);
        END LOOP;
        EXECUTE format('ALTER %s %s RENAME TO %I', old.kind, old.identity, new_name);
        -- A NOTICE is not shown during CREATE EXTENSION.
        RAISE WARNING 'renamed % to %', old.identity, new_name
              USING DETAIL = coalesce(old.caveat, 'The extension takes its place; its uninstall.sql undoes this.');
    END LOOP;

    FOR old IN
        SELECT relnamespace::regnamespace AS schema
          FROM pg_class
         WHERE relname = 't_sql_profile_table' AND relkind IN ('r', 'p') AND relpersistence <> 't'
           AND NOT EXISTS (SELECT FROM pg_class WHERE relname = 't_sql_profile_table' AND relnamespace = home)
    LOOP
        RAISE WARNING 'profiles exist in schema %, but the extension keeps its own in schema %', old.schema, home::regnamespace
              USING HINT = format('To use them, drop the extension and run CREATE EXTENSION schema_profile SCHEMA %s.', old.schema);
    END LOOP;

    PERFORM set_config('search_path', script_path, true);
END $$;

