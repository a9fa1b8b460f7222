//! `save_profile`, `refresh_profile`, and the step that `refresh_profiles` takes for each profile.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::error::{Code, Error, excerpt};
use schema_profile_core::workflow::Catalog;

use super::arguments::{self, required, text};
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::{self, boundary};
use crate::pg::transaction;
use crate::session::workflow;

#[pg_extern(sql = false)]
fn save_profile(
    call: FunctionCallInfo,
    profile_name: Option<Text>,
    source: Option<Text>,
    format: Option<Text>,
    options: Option<Jsonb>,
) -> i64 {
    boundary(|| {
        let (name, source) = (text(profile_name, "profile_name")?, text(source, "source")?);
        let (format, options) = (arguments::format(format)?, arguments::options(options)?);
        workflow(call, |steps| steps.save_profile(&name, &source, &format, &options))
    })
}

#[pg_extern(sql = false)]
fn refresh_profile(call: FunctionCallInfo, profile_id: Option<i64>, options: Option<Jsonb>) -> i64 {
    boundary(|| {
        let (id, options) = (required(profile_id, "profile_id")?, arguments::options(options)?);
        workflow(call, |steps| steps.refresh_profile(id, &options))
    })
}

#[pg_extern(sql = false)]
fn try_refresh(call: FunctionCallInfo, profile_id: Option<i64>, options: Option<Jsonb>) {
    boundary(|| {
        let (id, options) = (required(profile_id, "profile_id")?, arguments::options(options)?);
        let name = workflow(call, |steps| {
            steps.catalog.ensure_can_save()?;
            let is_refreshable = steps.is_refreshable(id, &options)?;
            Ok(steps.catalog.heading(id).ok().and_then(|heading| heading.profile_name).filter(|_| is_refreshable))
        })?;
        let Some(name) = name else { return Ok(()) };
        let mut own = None;
        let refresh = || workflow(call, |steps| steps.refresh_profile(id, &options));
        let Err(message) = transaction::attempt(|| refresh().inspect_err(|error| own = Some(error.clone()))) else {
            return Ok(());
        };
        let error = own.unwrap_or_else(|| Error::new(Code::Internal, message));
        if error.code == Code::Cancelled {
            return Err(error);
        }
        let warning = Error::new(error.code, format!("could not refresh profile \"{}\": {error}", excerpt(&name)));
        let warning = error.detail.iter().fold(warning, Error::with_detail);
        report::warn(&error.hint.iter().fold(warning, Error::with_hint));
        let log = || {
            workflow(call, |steps| {
                steps.catalog.write_failed_run(id, &error.for_the_log());
                Ok(())
            })
        };
        // The lock that stopped the refresh may stop this too.
        if let Err(cause) = transaction::attempt(log) {
            report::warn(&Error::new(Code::NotReady, format!("could not log that failure: {cause}")));
        }
        Ok(())
    })
}
