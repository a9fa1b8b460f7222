//! Measuring a profile's source again, without reading the files that its last save remembers.

use pgrx::pg_sys::FunctionCallInfo;
use schema_profile_core::error::Result;
use schema_profile_core::measure::{Measurement, RememberedFiles, listing_digest, measure_changed_files};

use crate::measuring::{self, Format, Request};
use crate::pg::{report, worker};
use crate::settings;
use crate::store::{self, Store};

#[derive(Clone, Copy)]
pub struct Earlier {
    pub profile_id: i64,
    pub reset: bool,
    pub will_save: bool,
}

pub fn measure(call: FunctionCallInfo, request: &Request, earlier: Option<Earlier>) -> Result<Measurement> {
    let (Format::Files(format), Some(earlier)) = (request.format, earlier) else {
        return request.measure_keeping_files();
    };
    let (id, host, Request { source, options, .. }) = (earlier.profile_id, settings::host(), request);
    if let Some(summary) = store::open(call, |store| Ok(store.summary(id)))?
        && worker::run(|control| listing_digest(source, format, options, &host, control))? == summary.digest
    {
        let measured = summary.measurement();
        if store::open(call, |store| needs_no_files(store, earlier, summary.digest, &measured.value))? {
            return report::heed(measured, request.strict);
        }
    }
    let known: RememberedFiles = store::open(call, |store| Ok(store.remembered_files(id)))?;
    let measured = worker::run(|control| measure_changed_files(source, format, options, &known, &host, control))?;
    report::heed(measured, request.strict)
}

/// Records are needed to trace a change to its file, and to replace those of a save that came in between.
fn needs_no_files(store: &Store, earlier: Earlier, digest: i64, measurement: &Measurement) -> Result<bool> {
    if earlier.will_save && !store.lock_summary(earlier.profile_id, digest) {
        return Ok(false);
    }
    let before = store.current(earlier.profile_id)?.newest().version;
    Ok(measuring::fold_in(&before, measurement, earlier.reset)?.1.changes.is_empty())
}
