//! `scan_source`, `scan_source_as` and `load_profile`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::change_list;
use schema_profile_core::convert::Nul;
use schema_profile_core::render::RenderOptions;
use schema_profile_core::source::Undeclared;
use schema_profile_core::workflow::Request;

use super::arguments::{self, required};
use crate::load;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;
use crate::pg::rowset::RowSet;
use crate::session::{Backend, workflow};

#[pg_extern(sql = false)]
fn scan_source(call: FunctionCallInfo, source: Option<Text>, format: Option<Text>, options: Option<Jsonb>) {
    boundary(|| {
        let mut options = arguments::options(options)?;
        let mut request =
            Request::read(&Backend, arguments::text(source, "source")?, &arguments::format(format)?, &mut options)?;
        request.options.nul = Nul::read(&mut options)?;
        request.options.limit = options.read("limit", "whole numbers from 0", serde_json::Value::as_u64)?;
        options.finish()?;
        let mut rows = RowSet::new(call)?;
        let wanted: Vec<_> = rows
            .columns
            .iter()
            .zip(&rows.destinations)
            .map(|(column, destination)| load::rows::wanted(&column.name, column, destination))
            .collect();
        load::rows::read(&request, wanted, Undeclared::Ignore, |next| {
            while let Some(batch) = next()? {
                rows.append(&batch);
            }
            Ok(())
        })
    });
}

#[pg_extern(sql = false)]
fn scan_source_as(
    call: FunctionCallInfo,
    _row_type: Option<pgrx::AnyElement>,
    source: Option<Text>,
    format: Option<Text>,
    options: Option<Jsonb>,
) {
    scan_source(call, source, format, options);
}

#[pg_extern(sql = false)]
fn load_profile(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    table_name: Option<Text>,
    source: Option<Text>,
    options: Option<Jsonb>,
) -> i64 {
    boundary(|| {
        let (id, table_name) = (
            required(profile_id, "profile_id")?,
            required(arguments::before_options(table_name, "table_name")?, "table_name")?,
        );
        let (source, mut options) = (arguments::before_options(source, "source")?, arguments::options(options)?);
        let history = workflow(call, |steps| steps.full_history(id))?;
        let profile = history.newest_profile();
        let changes = options.read("changes", "change lists", |list| Some(change_list::parse(list)))?.transpose()?;
        let rendering = RenderOptions { partitions: None, ..RenderOptions::read(&mut options)? }.for_real_table();
        let request = workflow(call, |steps| steps.load_request(id, &profile, source, options))?;
        let rendering =
            RenderOptions { partitions: Some(request.options.partitions), terminator: String::new(), ..rendering };
        load::load_into(call, &table_name, &history, &profile, changes.as_deref(), &rendering, &request)
    })
}
