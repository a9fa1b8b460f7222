//! `save_profile` and `refresh_profile`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;

use super::arguments::{self, required, text};
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;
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
