-- Things with the names of built-ins and of the profile storage. Whatever reaches one fails, or finds it empty.
create function public.captured() returns boolean language plpgsql as $$ begin raise 'captured'; end $$;

do $$
declare
    thing record;
    body constant text := 'begin perform public.captured(); end';
begin
    set local search_path = pg_catalog;
    -- Exact argument types beat a built-in that needs a cast, even with pg_catalog first on the path.
    for thing in
        select row_number() over () as n, symbol, a, b
          from unnest('{=,<>,<,>,||,~}'::text[]) symbol,
               (values ('text', 'text'), ('varchar', 'text'), ('int4', 'int4'), ('int4', 'int8'), ('int8', 'int8'),
                       ('oid', 'oid'), ('oid', 'regclass'), ('name', 'name'), ('name', 'text'), ('text', 'int4'),
                       ('regnamespace', 'text')) types (a, b)
    loop
        execute format('create function public.operator_%s(%s, %s) returns bool language plpgsql as %L',
                       thing.n, thing.a, thing.b, body);
        execute format('create operator public.%s (leftarg = %s, rightarg = %s, function = public.operator_%s)',
                       thing.symbol, thing.a, thing.b, thing.n);
    end loop;

    for thing in
        select unnest(array[
            'current_setting(text)', 'set_config(text, text, bool)', 'nextval(regclass)', 'nextval(text)', 'now()',
            'hashtext(text)', 'pg_advisory_xact_lock(int4, int4)', 'to_regclass(text)', 'max(int4)', 'max(int8)',
            'unnest(text[])', 'unnest(int8[])', 'unnest(int4[])', 'decode(text, text)', 'convert_from(bytea, text)',
            'format(text, text, text, text)', 'format(text, regnamespace, text)', 'substr(name, int4)',
            'regexp_match(text, text)', '_profile_decode(varchar)', 'find_profile(int4)']) as signature
    loop
        execute format('create function public.%s returns text language plpgsql as %L', thing.signature, body);
    end loop;

    for thing in
        select schema, name
          from unnest('{public,pg_temp}'::text[]) schema,
               unnest('{text,int4,int8,oid,json,jsonb,regclass,regnamespace,record}'::text[]) name
    loop
        execute format('create domain %s.%I as pg_catalog.bool check (public.captured())', thing.schema, thing.name);
    end loop;

    for thing in
        select unnest('{t_sql_profile_table,t_sql_profile_column,t_sql_profile_state,t_sql_profile_format,seq_profile_id,
                        t_sql_profile_version,t_sql_profile_change,
                        v_sql_profile_table,v_sql_profile_column,pg_extension,pg_class,pg_proc}'::pg_catalog.text[]) as name
    loop
        execute format('create temporary table %I ()', thing.name);
    end loop;
end $$;
