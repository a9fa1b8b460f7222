//! `profile_source`, and its shorthand `profile_parquet`.

use pgrx::prelude::*;
use schema_profile_core::workflow::{self, ProfileRow};

use super::arguments;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;
use crate::session::Backend;

fn profile_rows(
    source: Option<Text>,
    source_name: &str,
    format: Option<Text>,
    options: Option<Jsonb>,
) -> Vec<ProfileRow> {
    boundary(|| {
        let (source, format) = (arguments::text(source, source_name)?, arguments::format(format)?);
        workflow::profile_source(&Backend, source, &format, arguments::options(options)?)
    })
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
            name!(nullable, Option<bool>),
            name!(null_count, Option<i64>),
            name!(row_count, Option<i64>),
            name!(is_partition, Option<bool>),
        )> {
            TableIterator::new($rows.into_iter().map(|row| (
                row.column_order, Text(row.column_name), Text(row.column_data_type), row.column_length,
                row.column_decimal_digits, row.column_precision, Text(row.logical_type), row.max_length, row.max_chars,
                row.declared_length, row.nullable, row.null_count, row.row_count, row.is_partition,
            )))
        }
    };
}

profile_function!(profile_source(source: Text, format: Text, options: Jsonb) => profile_rows(source, "source", format, options));
profile_function!(profile_parquet(path: Text, options: Jsonb) => profile_rows(path, "path", Some(Text("parquet".into())), options));
