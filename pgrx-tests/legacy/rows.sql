-- Two made-up profiles as the engine leaves them. The first name is long enough for encode() to wrap it.
do $$
declare
    profile record;
    id integer;
begin
    for profile in
        select n, array(select replace(encode(convert_to(part, 'utf8'), 'base64'), chr(10), '')
                          from unnest(array[job || '.' || place || '.' || object, place || '.' || object, object]) part) as parts
          from (values (1, 'hourly_fleet_download', 'sqlserver_depot.FleetOperations.dbo', 'Journeys'),
                       (2, 'weekly', 'pg.crm.public', 'cafés')) p (n, job, place, object)
    loop
        id := upsert_t_sql_profile_table(0, 'PARQUET', profile.parts[1], profile.parts[2], profile.parts[3],
                                         'maria', 'engine', 'fileFormat=Parquet;compression=snappy');
        perform add_t_sql_profile_column(id, ordinal, encode(convert_to(label, 'utf8'), 'base64'),
                                         encode(convert_to(kind, 'utf8'), 'base64'),
                                         encode(convert_to('unbase64(_c' || ordinal || ')', 'utf8'), 'base64'), width, digits)
           from (values (1, 1, 'JourneyNo', '4|INTEGER', 16, 0),
                        (1, 2, 'Fahrer Größe', '-9|NVARCHAR', 256, 0),
                        (1, 3, 'group', '-6|TINYINT', 16, 0),
                        (1, 4, 'Fare', '3|DECIMAL', 16, 2),
                        (1, 5, 'LeftAt', '-155|DATETIMEOFFSET', 64, 7),
                        (1, 6, 'Log', '2005|CLOB', 65532, 0),
                        (1, 7, 'Photo', '-4|LONGVARBINARY', 0, 0),
                        (1, 8, 'eltm_txid', '-5|BIGINT', 16, 0),
                        (2, 1, 'menu', '12|VARCHAR', 2048, 0),
                        (2, 2, 'eltm_txid', '-5|BIGINT', 16, 0)) c (n, ordinal, label, kind, width, digits)
          where c.n = profile.n;
    end loop;
end $$;
