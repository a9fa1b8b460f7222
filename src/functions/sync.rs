//! `sync_profile`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::workflow::Synced;

use super::arguments::{self, required};
use crate::catalog;
use crate::load::sync::OwnDatabase;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;
use crate::session::workflow;

#[pg_extern(sql = false)]
fn sync_profile(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    table_name: Option<Text>,
    options: Option<Jsonb>,
) -> TableIterator<
    'static,
    (
        name!(files, i64),
        name!(rows_added, i64),
        name!(rows_removed, i64),
        name!(rows_rejected, i64),
        name!(version, i32),
    ),
> {
    let Synced { files, rows_added, rows_removed, rows_rejected, version } = boundary(|| {
        let (id, options) = (required(profile_id, "profile_id")?, arguments::options(options)?);
        let table_name = required(arguments::before_options(table_name, "table_name")?, "table_name")?;
        catalog::ensure_has_table(call, c"t_sql_profile_sync")?;
        workflow(call, |steps| steps.sync_profile(&OwnDatabase(call), id, &table_name, options))
    });
    TableIterator::once((files as i64, rows_added as i64, rows_removed as i64, rows_rejected as i64, version))
}
