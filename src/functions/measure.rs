//! `profile_source`, and its shorthand `profile_parquet`.

use pgrx::prelude::*;
use schema_profile_core::model::Detail;

use super::arguments;
use crate::measuring::Request;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;

type ProfileRow = (
    i32,
    Text,
    Text,
    Option<i64>,
    Option<i32>,
    Option<i32>,
    Text,
    Option<i64>,
    Option<i64>,
    Option<i64>,
    bool,
    i64,
    i64,
    bool,
);

fn profile_rows(
    source: Option<Text>,
    source_name: &str,
    format: Option<Text>,
    options: Option<Jsonb>,
) -> Vec<ProfileRow> {
    let columns = boundary(|| {
        let (source, format) = (arguments::text(source, source_name)?, arguments::format(format)?);
        let mut options = arguments::options(options)?;
        let request = Request::read(source, &format, &mut options)?;
        options.finish()?;
        Ok(request.measure()?.columns)
    });
    let bigint = |count: u64| i64::try_from(count).unwrap_or(i64::MAX);
    let rows = (1..).zip(columns).filter_map(|(order, column)| {
        let Detail {
            logical_type,
            nullable,
            is_partition,
            max_length,
            max_chars,
            declared_length,
            null_count,
            row_count,
            ..
        } = column.detail?;
        Some((
            order,
            Text(column.name),
            Text(column.data_type),
            column.length,
            column.scale,
            logical_type.precision().map(|digits| digits as i32),
            Text(logical_type.to_string()),
            max_length.map(bigint),
            max_chars.map(bigint),
            declared_length.map(bigint),
            nullable,
            bigint(null_count),
            bigint(row_count),
            is_partition,
        ))
    });
    rows.collect()
}

macro_rules! profile_function {
    ($name:ident($($argument:ident: $type:ty),*) => $rows:expr) => {
        #[pg_extern(sql = false)]
        fn $name($($argument: Option<$type>),*) -> TableIterator<'static, (
            name!(column_order, i32),
            name!(column_name, Text),
            name!(column_data_type, Text),
            name!(column_length, Option<i64>),
            name!(column_decimal_digits, Option<i32>),
            name!(column_precision, Option<i32>),
            name!(logical_type, Text),
            name!(max_length, Option<i64>),
            name!(max_chars, Option<i64>),
            name!(declared_length, Option<i64>),
            name!(nullable, bool),
            name!(null_count, i64),
            name!(row_count, i64),
            name!(is_partition, bool),
        )> {
            TableIterator::new($rows)
        }
    };
}

profile_function!(profile_source(source: Text, format: Text, options: Jsonb) => profile_rows(source, "source", format, options));
profile_function!(profile_parquet(path: Text, options: Jsonb) => profile_rows(path, "path", Some(Text("parquet".into())), options));
