//! The functions that render statements, and `profile_dialects`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::dialect;
use schema_profile_core::error::Result;
use schema_profile_core::options::Options;

use super::arguments;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;
use crate::session::workflow;

/// The arguments that all render functions have.
fn read(profile_id: Option<i64>, dialect: Option<Text>, options: Option<Jsonb>) -> Result<(i64, String, Options)> {
    let (id, dialect) = (arguments::required(profile_id, "profile_id")?, arguments::text(dialect, "dialect")?);
    Ok((id, dialect, arguments::options(options)?))
}

#[pg_extern(sql = false)]
fn render_ddl(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    table_name: Option<Text>,
    options: Option<Jsonb>,
) -> SetOfIterator<'static, Text> {
    let statements = boundary(|| {
        let table = arguments::before_options(table_name, "table_name")?;
        let (id, dialect, options) = read(profile_id, dialect, options)?;
        workflow(call, |steps| steps.render_ddl(id, &dialect, table.as_deref(), options))
    });
    SetOfIterator::new(statements.into_iter().map(Text))
}

#[pg_extern(sql = false)]
fn render_columns(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    options: Option<Jsonb>,
) -> TableIterator<
    'static,
    (
        name!(column_order, i32),
        name!(column_name, Text),
        name!(target_name, Text),
        name!(target_type, Text),
        name!(warning, Option<Text>),
    ),
> {
    let columns = boundary(|| {
        let (id, dialect, options) = read(profile_id, dialect, options)?;
        workflow(call, |steps| steps.render_columns(id, &dialect, options))
    });
    TableIterator::new(columns.into_iter().map(|column| {
        let warning = column.warning().map(Text);
        (column.index as i32 + 1, Text(column.source_name), Text(column.name), Text(column.sql_type), warning)
    }))
}

#[pg_extern(sql = false)]
fn render_alter(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    from_version: Option<i32>,
    table_name: Option<Text>,
    options: Option<Jsonb>,
) -> TableIterator<
    'static,
    (
        name!(step, i32),
        name!(statement, Text),
        name!(cost, &'static str),
        name!(transactional, bool),
        name!(note, Text),
    ),
> {
    let steps = boundary(|| {
        let table = arguments::before_options(table_name, "table_name")?;
        let (id, dialect, options) = read(profile_id, dialect, options)?;
        workflow(call, |steps| steps.render_alter(id, &dialect, from_version, table.as_deref(), options))
    });
    TableIterator::new(
        (1..).zip(steps).map(|(number, step)| {
            (number, Text(step.statement), step.cost.label(), step.transactional, Text(step.note))
        }),
    )
}

#[pg_extern(sql = false)]
fn render_load(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    location: Option<Text>,
    table_name: Option<Text>,
    options: Option<Jsonb>,
) -> SetOfIterator<'static, Text> {
    let statements = boundary(|| {
        let location = arguments::text(location, "location")?;
        let table = arguments::before_options(table_name, "table_name")?;
        let (id, dialect, options) = read(profile_id, dialect, options)?;
        workflow(call, |steps| steps.render_load(id, &dialect, &location, table.as_deref(), options))
    });
    SetOfIterator::new(statements.into_iter().map(Text))
}

#[pg_extern(sql = false)]
fn render_measure(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    table_name: Option<Text>,
    options: Option<Jsonb>,
) -> SetOfIterator<'static, Text> {
    let statement = boundary(|| {
        let table = arguments::before_options(table_name, "table_name")?;
        let (id, dialect, options) = read(profile_id, dialect, options)?;
        workflow(call, |steps| steps.render_measure(id, &dialect, table.as_deref(), options))
    });
    SetOfIterator::new([Text(statement)])
}

#[pg_extern(sql = false)]
fn render_schema(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    standard: Option<Text>,
    options: Option<Jsonb>,
) -> Text {
    Text(boundary(|| {
        let (id, standard) = (arguments::required(profile_id, "profile_id")?, arguments::text(standard, "standard")?);
        let options = arguments::options(options)?;
        workflow(call, |steps| steps.render_schema(id, &standard, options))
    }))
}

#[pg_extern(sql = false)]
fn profile_dialects() -> TableIterator<
    'static,
    (name!(dialect, &'static str), name!(aliases, Vec<&'static str>), name!(verified, &'static str)),
> {
    TableIterator::new(
        dialect::ALL.iter().map(|dialect| (dialect.name, dialect.aliases.to_vec(), dialect.verified.label())),
    )
}
