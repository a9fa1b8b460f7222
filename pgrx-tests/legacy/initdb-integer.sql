-- The loose shape: integer and varchar, no audit columns, and no key on the column table.
create sequence seq_profile_id;

create table t_sql_profile_table (
    profile_id integer default nextval('seq_profile_id'), profile_type varchar(64),
    profile_name varchar(2048), data_object_path varchar(2048), data_object_name varchar(1024),
    created_by varchar(128), updated_by varchar(128), agent_arg_data varchar,
    primary key (profile_id)
);

create table t_sql_profile_column (
    profile_id integer, column_order integer,
    column_name varchar(1024), column_data_type varchar(256), column_expression varchar,
    column_length integer, column_decimal_digits integer
);

create function upsert_t_sql_profile_table(
    known integer, kind varchar, label varchar, place varchar, object varchar, author varchar, editor varchar, extra varchar
) returns integer language plpgsql as $$
begin
    if known <> 0 then
        update t_sql_profile_table
           set (profile_type, profile_name, data_object_path, data_object_name, updated_by, agent_arg_data)
             = (kind, label, place, object, editor, extra)
         where profile_id = known;
        return known;
    end if;
    insert into t_sql_profile_table values (default, kind, label, place, object, author, editor, extra);
    return currval('seq_profile_id');
end $$;

create function clear_t_sql_profile_columns(known integer) returns void language plpgsql as $$
begin
    delete from t_sql_profile_column c where c.profile_id = known;
end $$;

create function add_t_sql_profile_column(
    known integer, ordinal integer, label varchar, kind varchar, formula varchar, width integer, digits integer
) returns void language plpgsql as $$
begin
    insert into t_sql_profile_column values (known, ordinal, label, kind, formula, width, digits);
end $$;
