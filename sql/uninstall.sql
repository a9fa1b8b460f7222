-- Drops schema_profile and gives ELTMaestro's own functions and views their names back, all or nothing.
-- No table is touched. It also works after DROP EXTENSION. It fails while something of yours depends on the extension:
-- the error names it, so that you can drop it and make it again afterwards.
DO $$
DECLARE
    callers_path CONSTANT pg_catalog.text := pg_catalog.current_setting('search_path');
    home pg_catalog.oid;
    old pg_catalog.record;
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    home := (SELECT extnamespace FROM pg_extension WHERE extname = 'schema_profile');
    IF home IS NOT NULL THEN
        DROP EXTENSION schema_profile;
    END IF;

    -- Where an object was renamed more than once, the last one returns.
    FOR old IN
        WITH objects (kind, identity, schema, name, arguments) AS (
            SELECT 'ROUTINE', oid::regprocedure::text, pronamespace, proname::text, proargtypes::text FROM pg_proc
             WHERE proname ~ '^(upsert_t_sql_profile_table|clear_t_sql_profile_columns|add_t_sql_profile_column)'
            UNION ALL
            SELECT 'TABLE', oid::regclass::text, relnamespace, relname::text, '' FROM pg_class
             WHERE relkind IN ('v', 'm') AND relname ~ '^v_sql_profile_(table|column)'
        )
        SELECT DISTINCT ON (o.schema, parts[1], o.arguments) o.kind, o.identity, parts[1] AS name
          FROM objects o,
               regexp_match(o.name, '^(\w+_t_sql_profile_(?:table|columns?)|v_sql_profile_(?:table|column))_legacy(?:_(\d+))?$') parts
         WHERE parts IS NOT NULL AND o.schema = coalesce(home, o.schema)
           AND NOT EXISTS (SELECT FROM objects taken
                            WHERE (taken.schema, taken.name, taken.arguments) = (o.schema, parts[1], o.arguments))
         ORDER BY o.schema, parts[1], o.arguments, parts[2]::integer DESC NULLS LAST
    LOOP
        EXECUTE format('ALTER %s %s RENAME TO %I', old.kind, old.identity, old.name);
    END LOOP;

    PERFORM set_config('search_path', callers_path, true);
END $$;
