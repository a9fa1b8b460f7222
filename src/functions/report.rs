//! `render_report`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::error::Result;
use schema_profile_core::options::Options;
use schema_profile_core::report::{self, ReportOptions, Sight};

use super::arguments;
use crate::catalog::{self, Since};
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;
use crate::pg::syscache;

const DAY_MICROS: i64 = 86_400_000_000;

#[pg_extern(sql = false)]
fn render_report(call: FunctionCallInfo, profile_id: Option<i64>, options: Option<Jsonb>) -> Text {
    Text(boundary(|| {
        let mut given = arguments::options(options)?;
        let (options, since) = (ReportOptions::read(&mut given)?, since(&mut given)?);
        given.finish()?;
        let is_empty = profile_id.is_none() && catalog::ensure_exists(call, false).is_err();
        let (sight, summaries) = match is_empty {
            true => (Sight::NotKept, Vec::new()),
            false => catalog::open(call, |catalog| Ok((catalog.sight(), catalog.summaries(profile_id)?)))?,
        };
        let origin = catalog::origin(since, sight)?;
        // A connection for each, so that memory does not grow with the profiles.
        let details = |id| catalog::open(call, |catalog| catalog.details(id, &origin));
        report::render_report(&origin, summaries, profile_id.is_some(), &options, details)
    }))
}

fn since(options: &mut Options) -> Result<Since> {
    let since = options.read("since", "intervals such as \"7 days\", and timestamps", |value| {
        let text = value.as_str()?;
        let ago = || syscache::parse_interval(text).map(|micros| Since::Ago(micros.saturating_abs()));
        syscache::parse_timestamp(text).map(Since::At).or_else(ago)
    })?;
    Ok(since.unwrap_or(Since::Ago(DAY_MICROS)))
}
