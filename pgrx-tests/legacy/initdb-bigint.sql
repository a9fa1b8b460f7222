-- The strict shape: bigint and text, keys, audit columns, and the header's columns in another order.
create sequence seq_profile_id start with 1000;

create table t_sql_profile_table (
    profile_id bigint default nextval('seq_profile_id'), profile_type text not null,
    profile_name text not null, data_object_path text, data_object_name text,
    agent_arg_data text, created_by text, updated_by text,
    create_ts timestamp default now() not null, last_upd_ts timestamp default now() not null,
    created_by_user varchar(64) default current_user, upd_by_user varchar(64),
    primary key (profile_id)
);

create table t_sql_profile_column (
    profile_id bigint, column_order integer,
    column_name text not null, column_data_type text not null, column_expression text,
    column_length bigint, column_decimal_digits integer,
    create_ts timestamp default now() not null, last_upd_ts timestamp default now() not null,
    created_by_user varchar(64) default current_user, upd_by_user varchar(64),
    primary key (profile_id, column_order),
    foreign key (profile_id) references t_sql_profile_table (profile_id)
);

create function upsert_t_sql_profile_table(
    known bigint, kind text, label text, place text, object text, author text, editor text, extra text
) returns bigint language plpgsql as $$
begin
    if known <> 0 then
        update t_sql_profile_table
           set (profile_type, profile_name, data_object_path, data_object_name, updated_by, agent_arg_data)
             = (kind, label, place, object, editor, extra),
               (last_upd_ts, upd_by_user) = (now(), current_user)
         where profile_id = known;
        return known;
    end if;
    insert into t_sql_profile_table values (default, kind, label, place, object, extra, author, editor);
    return currval('seq_profile_id');
end $$;

create function clear_t_sql_profile_columns(known bigint) returns void language plpgsql as $$
begin
    delete from t_sql_profile_column c where c.profile_id = known;
end $$;

create function add_t_sql_profile_column(
    known bigint, ordinal integer, label text, kind text, formula text, width bigint, digits integer
) returns void language plpgsql as $$
begin
    insert into t_sql_profile_column values (known, ordinal, label, kind, formula, width, digits);
end $$;
