//! `render_sync` and `mark_synced`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;

use super::arguments::{self, required};
use crate::catalog;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;
use crate::session::workflow;

#[pg_extern(sql = false)]
fn render_sync(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    location: Option<Text>,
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
        name!(run, i64),
    ),
> {
    let (steps, run) = boundary(|| {
        let (id, dialect) = (required(profile_id, "profile_id")?, arguments::text(dialect, "dialect")?);
        let location = arguments::text(location, "location")?;
        let (table, options) = (arguments::before_options(table_name, "table_name")?, arguments::options(options)?);
        catalog::ensure_has_table(call, c"t_sql_profile_target")?;
        workflow(call, |steps| steps.render_sync(id, &dialect, &location, table.as_deref(), options))
    });
    TableIterator::new(
        (1..).zip(steps).map(move |(number, step)| {
            (number, Text(step.statement), step.cost, step.transactional, Text(step.note), run)
        }),
    )
}

#[pg_extern(sql = false)]
fn mark_synced(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    run: Option<i64>,
    table_name: Option<Text>,
    options: Option<Jsonb>,
) {
    boundary(|| {
        let (id, dialect) = (required(profile_id, "profile_id")?, arguments::text(dialect, "dialect")?);
        let run = required(run, "run")?;
        let (table, options) = (arguments::before_options(table_name, "table_name")?, arguments::options(options)?);
        catalog::ensure_has_table(call, c"t_sql_profile_target")?;
        workflow(call, |steps| steps.mark_synced(id, &dialect, run, table.as_deref(), options))
    });
}
