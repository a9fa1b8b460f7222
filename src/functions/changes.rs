//! `validate_changes` and `apply_changes`.

use pgrx::pg_sys::{FunctionCallInfo, Oid};
use pgrx::prelude::*;
use schema_profile_core::change_list::{self, TableChange};
use schema_profile_core::error::{Code, Error, Result, excerpt};

use super::arguments::{self, required};
use crate::load::changes::{self, Plan};
use crate::pg::datum::{Jsonb, Text};
use crate::pg::receive::{self, Receiver, Utf8Client};
use crate::pg::report::boundary;

fn read(target: Option<Oid>, changes: Option<Jsonb>, options: Option<Jsonb>) -> Result<(Oid, Vec<TableChange>)> {
    arguments::options(options)?.finish()?;
    let list = serde_json::from_str(&arguments::short_json(changes, "changes")?).unwrap_or_default();
    Ok((required(target, "target")?, change_list::parse(&list)?))
}

#[pg_extern(sql = false)]
fn validate_changes(
    call: FunctionCallInfo,
    target: Option<Oid>,
    changes: Option<Jsonb>,
    options: Option<Jsonb>,
) -> TableIterator<
    'static,
    (name!(column_name, Text), name!(row_id, Text), name!(value, Option<Text>), name!(reason, Text), name!(total, i64)),
> {
    let verdict = boundary(|| {
        read(target, changes, options).and_then(|(table, changes)| Plan::new(call, table, &changes)?.validate())
    });
    TableIterator::new(verdict.offenders.into_iter().map(move |found| {
        (Text(found.column_name), Text(found.row_id), found.value.map(Text), Text(found.reason), verdict.total)
    }))
}

#[pg_extern(sql = false)]
fn apply_changes(call: FunctionCallInfo, target: Option<Oid>, changes: Option<Jsonb>, options: Option<Jsonb>) {
    boundary(|| read(target, changes, options).and_then(|(table, changes)| changes::apply(call, table, &changes)));
}

/// The last argument only gives the result its type.
#[pg_extern(sql = false)]
fn convert_value(
    call: FunctionCallInfo,
    value: Option<Text>,
    type_id: Option<i64>,
    modifier: Option<i32>,
) -> Option<pgrx::AnyElement> {
    boundary(|| {
        let type_id = receive::ensure_result_type(call, required(type_id, "type_id")?)?;
        let mut receiver = Receiver::new(type_id, required(modifier, "modifier")?)?;
        let convert = |Text(text): Text| {
            receiver.convert(&text).map_err(|reason| {
                Error::new(Code::InvalidText, format!("value \"{}\" cannot be converted: {reason}", excerpt(&text)))
                    .with_hint("Nothing is cut or rounded. Change the value first.")
            })
        };
        let (field, _client) = (value.map(convert).transpose()?, Utf8Client::begin());
        Ok(receiver.receive_any(field.as_deref()))
    })
}
