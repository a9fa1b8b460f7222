//! The three calls of ELTMaestro, and the decoding behind its two views.
#![allow(clippy::too_many_arguments)]

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::error::{Code, Error};

use crate::catalog::{self, HeaderRow, LegacyColumn, encoding};
use crate::functions::arguments::{required, text};
use crate::pg::datum::Text;
use crate::pg::report::boundary;

fn plain(value: Option<Text>) -> Option<String> {
    value.map(|text| text.0)
}

#[pg_extern(sql = false)]
fn upsert_by_bigint(
    call: FunctionCallInfo,
    id: Option<i64>,
    kind: Option<Text>,
    name: Option<Text>,
    path: Option<Text>,
    obj: Option<Text>,
    created_by: Option<Text>,
    updated_by: Option<Text>,
    arg: Option<Text>,
) -> i64 {
    boundary(|| {
        let header = HeaderRow {
            kind: plain(kind),
            name: text(name, "name")?,
            path: plain(path),
            object: plain(obj),
            created_by: plain(created_by),
            updated_by: plain(updated_by),
            agent_args: plain(arg),
        };
        let id = required(id, "id")?;
        catalog::open(call, |catalog| catalog.upsert_header(id, &header))
    })
}

/// JDBC's `{? = call ...}` demands exactly the return type that the old function had.
#[pg_extern(sql = false)]
fn upsert_by_integer(
    call: FunctionCallInfo,
    id: Option<i32>,
    kind: Option<Text>,
    name: Option<Text>,
    path: Option<Text>,
    obj: Option<Text>,
    created_by: Option<Text>,
    updated_by: Option<Text>,
    arg: Option<Text>,
) -> i32 {
    let id = upsert_by_bigint(call, id.map(i64::from), kind, name, path, obj, created_by, updated_by, arg);
    let too_large = |_| {
        Error::new(Code::OutOfRange, format!("profile id {id} is out of range for type integer"))
            .with_hint("Pass the id as a bigint.")
    };
    boundary(|| i32::try_from(id).map_err(too_large))
}

#[pg_extern(sql = false)]
fn clear_t_sql_profile_columns(call: FunctionCallInfo, profile_id: Option<i64>) {
    boundary(|| catalog::open(call, |catalog| required(profile_id, "profile_id").map(|id| catalog.clear_columns(id))));
}

#[pg_extern(sql = false)]
fn add_t_sql_profile_column(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    order: Option<i64>,
    name: Option<Text>,
    kind: Option<Text>,
    expr: Option<Text>,
    length: Option<i64>,
    scale: Option<i64>,
) {
    boundary(|| {
        let row = LegacyColumn {
            order: required(order, "order")?,
            name: text(name, "name")?,
            data_type: text(kind, "type")?,
            expression: plain(expr),
            length,
            scale,
        };
        catalog::open(call, |catalog| catalog.add_column(required(profile_id, "profile_id")?, &row))
    });
}

#[pg_extern(sql = false)]
fn decode_profile_text(stored: Text) -> Text {
    Text(encoding::shown(stored.0))
}
