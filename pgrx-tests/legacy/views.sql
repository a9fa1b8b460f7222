-- The old decode views, for either shape. One row that does not decode fails them.
create view v_sql_profile_table (
    profile_id, profile_type, profile_name, data_object_path, data_object_name, created_by, updated_by, agent_arg_data
) as select h.profile_id, h.profile_type, convert_from(decode(h.profile_name, 'base64'), 'utf8'),
            convert_from(decode(h.data_object_path, 'base64'), 'utf8'),
            convert_from(decode(h.data_object_name, 'base64'), 'utf8'), h.created_by, h.updated_by, h.agent_arg_data
       from t_sql_profile_table h;

create view v_sql_profile_column (
    profile_id, column_order, column_name, column_data_type, column_expression, column_length, column_decimal_digits
) as select c.profile_id, c.column_order, convert_from(decode(c.column_name, 'base64'), 'utf8'),
            convert_from(decode(c.column_data_type, 'base64'), 'utf8'),
            convert_from(decode(c.column_expression, 'base64'), 'utf8'), c.column_length, c.column_decimal_digits
       from t_sql_profile_column c;
