//! Measuring a profile's source again, without reading the files that its last save remembers.

use pgrx::pg_sys::FunctionCallInfo;
use schema_profile_core::diff::{Change, Step, Version, diff};
use schema_profile_core::error::{Code, Error, Result, Warned};
use schema_profile_core::exchange::AgentArgs;
use schema_profile_core::measure::{Measurement, listing_digest, measure_changed_files, merge_records, reading_digest};
use schema_profile_core::model::Column;

use crate::measuring::{self, Format, Request};
use crate::pg::{report, worker};
use crate::store::{self, Store};

/// The profile that a measurement is to follow.
#[derive(Clone, Copy)]
pub struct Earlier {
    pub profile_id: i64,
    pub reset: bool,
    pub rescan: bool,
    /// It was saved from the same source, with the same options for reading.
    pub is_read_alike: bool,
}

impl Earlier {
    pub fn new(store: &Store, profile_id: i64, request: &Request, reset: bool, rescan: bool) -> Result<Self> {
        let recorded = AgentArgs::parse(&store.header(profile_id)?.agent_args);
        let digest = |request: &Request| {
            request.file_format().ok().map(|format| reading_digest(&request.source, format, &request.options))
        };
        let recorded_digest = || {
            let mut options = recorded.saved_options().ok()?;
            digest(&Request::read(recorded.source.clone()?, recorded.file_format.as_ref()?, &mut options).ok()?)
        };
        let is_read_alike = recorded_digest().is_some_and(|recorded| Some(recorded) == digest(request));
        Ok(Self { profile_id, reset, rescan, is_read_alike })
    }
}

pub fn measure(call: FunctionCallInfo, request: &Request, earlier: Option<Earlier>) -> Result<Warned<Measurement>> {
    let (Format::Files(format), Some(earlier)) = (request.format, earlier.filter(|earlier| !earlier.rescan)) else {
        return request.run(true);
    };
    let (id, host, Request { source, options, .. }) = (earlier.profile_id, request.host(), request);
    if let Some(summary) = store::open(call, |store| Ok(store.summary(id)))?
        && worker::run(|control| listing_digest(source, format, options, &host, control))? == summary.digest
    {
        let (measured, before) =
            (summary.measurement(), store::open(call, |store| store.current(id))?.newest().version);
        // Tracing a change to its file needs the files' records.
        if measuring::fold_in(&before, &measured.value, earlier.reset)?.1.changes.is_empty() {
            return Ok(measured);
        }
    }
    let known = store::open(call, |store| Ok(store.remembered_files(id)))?;
    worker::run(|control| measure_changed_files(source, format, options, &known, &host, control))
}

/// What saving a measurement after `before` gives. Where this release measures unchanged files otherwise than the one
/// that saved them, that corrects the version and is no drift.
pub fn fold_in(
    store: &Store,
    before: &Version,
    request: &Request,
    measurement: &Measurement,
    earlier: Option<Earlier>,
) -> Result<(Vec<Column>, Step)> {
    let reset = earlier.is_some_and(|earlier| earlier.reset);
    let (columns, step) = measuring::fold_in(before, measurement, reset)?;
    // A column without details was written by something other than a save.
    let is_saved = before.columns.iter().all(|column| column.detail.is_some());
    let Some(earlier) = earlier.filter(|earlier| earlier.is_read_alike && is_saved && !step.changes.is_empty()) else {
        return Ok((columns, step));
    };
    let (files, is_whole) = store.remeasured(earlier.profile_id, &measurement.files);
    if files.is_empty() {
        return Ok((columns, step));
    }
    let remeasured = worker::run(|control| merge_records(&files, &request.options, control))?;
    let corrected = before.corrected(&remeasured, is_whole);
    let corrections = diff(&before.columns, &corrected.columns, &[], &[])?;
    if !corrections.is_empty() {
        report::inform(
            &Error::new(Code::TypeConflict, "this release measures unchanged files differently, which is not drift")
                .with_detail(Change::list(corrections.iter()))
                .with_hint("A table that was made from the profile may need an ALTER: compare it with render_ddl."),
        );
    }
    measuring::fold_in(&corrected, measurement, reset)
}
