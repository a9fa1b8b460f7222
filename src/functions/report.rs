//! `render_report`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::report::{self, ReportOptions};

use super::arguments;
use crate::catalog;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;

#[pg_extern(sql = false)]
fn render_report(call: FunctionCallInfo, profile_id: Option<i64>, options: Option<Jsonb>) -> Text {
    Text(boundary(|| {
        let mut given = arguments::options(options)?;
        let options = ReportOptions::read(&mut given)?;
        given.finish()?;
        let is_empty = profile_id.is_none() && catalog::ensure_exists(call, false).is_err();
        let summaries =
            if is_empty { Vec::new() } else { catalog::open(call, |catalog| catalog.summaries(profile_id))? };
        // A connection for each, so that memory does not grow with the profiles.
        let details = |id| catalog::open(call, |catalog| catalog.details(id));
        report::render_report(&catalog::origin(), summaries, profile_id.is_some(), &options, details)
    }))
}
