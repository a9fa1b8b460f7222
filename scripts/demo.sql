-- What `make demo` runs. The variables source, name and dialect come from demo.sh.
CREATE EXTENSION schema_profile;
SELECT setup_profile_storage() \gset

\echo
\echo 'SELECT ... FROM profile_parquet(':'source'');'
\echo
SELECT column_name, column_data_type, column_length, max_length, null_count, row_count, is_partition, logical_type
  FROM profile_parquet(:'source')
 ORDER BY column_order;

\echo 'SELECT render_ddl(save_profile(':'name'', ':'source''), ':'dialect'');'
\echo
\pset format unaligned
\pset tuples_only on
SELECT statement || ';' FROM render_ddl(save_profile(:'name', :'source'), :'dialect');
