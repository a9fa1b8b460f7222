//! Measuring a source as the next version of a profile, without reading the files that its last save has cached.

use super::lake::becomes_table;
use super::request::with_reading_shown;
use super::{Catalog, Format, Request, Session, Workflow};
use crate::diff::{Change, Step, Version, diff};
use crate::error::{Code, Error, Result, Warned};
use crate::exchange::AgentArgs;
use crate::model::{Column, grow};
use crate::options::Options;
use crate::source::FileFormat;
use crate::stats::{CachedFiles, Measurement, merge_records, reading_digest, trace_to_files};

/// How a measurement follows a profile.
pub(super) struct Sequel {
    /// `None` for a new one.
    profile_id: Option<i64>,
    pub reset: bool,
    rescan: bool,
    /// Of the source, format and options for reading that it was saved with.
    recorded_digest: Option<i64>,
    recorded: AgentArgs,
}

impl<C: Catalog, S: Session> Workflow<'_, C, S> {
    /// Also gives the request the profile's stored reading.
    pub(super) fn sequel(
        &self,
        profile_id: Option<i64>,
        request: &mut Request,
        options: &mut Options,
    ) -> Result<Sequel> {
        let (reset, rescan) = (options.flag("reset", false)?, options.flag("rescan", false)?);
        let recorded = profile_id.map(|id| self.catalog.recorded(id)).transpose()?.unwrap_or_default();
        let recorded_digest = || {
            let (source, format) = (recorded.source.clone()?, recorded.file_format.as_ref()?);
            let request = Request::read(self.session, source, format, &mut recorded.saved_options().ok()?).ok()?;
            let Format::Files(format) = request.format else { return None };
            Some(reading_digest(&request.source, format, &request.options))
        };
        if !reset {
            request.options.text.earlier = recorded.reading_of(request.format_name);
        }
        Ok(Sequel { profile_id, reset, rescan, recorded_digest: recorded_digest(), recorded })
    }

    pub(super) fn measure_again(&self, request: &Request, sequel: &Sequel) -> Result<Warned<Measurement>> {
        let (Format::Files(_), Some(id), false) = (request.format, sequel.profile_id, sequel.rescan) else {
            return request.measure(self.session, Some(CachedFiles::new()));
        };
        // A summary's reading may rest on the stored one, which `reset` forgets.
        if request.options.syncing.is_none()
            && let Some(summary) =
                self.catalog.summary(id).filter(|summary| summary.reading.is_empty() || !sequel.reset)
            && self.session.listing_digest(&request.for_files(self.session)?)? == summary.digest
        {
            let measured = summary.measurement();
            // Tracing a change to its file needs the files' records.
            if step(&self.catalog.newest_version(id)?, &measured.value, sequel.reset)?.1.changes.is_empty() {
                return Ok(with_reading_shown(measured));
            }
        }
        request.measure(self.session, Some(self.catalog.cached_files(id)))
    }

    /// What saving a measurement after `before` gives. Where this release measures unchanged files otherwise than the
    /// one that saved them, that corrects the version and is no drift.
    pub(super) fn fold_in(
        &self,
        before: &Version,
        request: &Request,
        measurement: &Measurement,
        sequel: &Sequel,
    ) -> Result<(Vec<Column>, Step)> {
        let reset = sequel.reset || becomes_table(&sequel.recorded, &request.source, measurement.format);
        let plain = step(before, measurement, reset)?;
        // A lake table's log changes what a file gives while the file stays as it is.
        if measurement.format.is_some_and(FileFormat::is_lake_table) {
            return Ok(plain);
        }
        // A column without details was written by something other than a save.
        let is_saved = before.columns.iter().all(|column| column.detail.is_some());
        let digest = measurement.format.map(|format| reading_digest(&request.source, format, &request.options));
        let is_read_alike = digest.is_some() && digest == sequel.recorded_digest;
        let Some(id) = sequel.profile_id.filter(|_| is_read_alike && is_saved && !plain.1.changes.is_empty()) else {
            return Ok(plain);
        };
        let (files, is_whole) = self.catalog.remeasured(id, &measurement.files);
        if files.is_empty() {
            return Ok(plain);
        }
        // Other files may have settled what these leave in doubt.
        let mut options = request.options.clone();
        options.text.earlier = measurement.reading.clone();
        let corrected = before.corrected(&merge_records(&files, &options)?, is_whole);
        let corrections = diff(&before.columns, &corrected.columns, &[], &[])?;
        if !corrections.is_empty() {
            self.session.inform(
                &Error::new(Code::Notice, "this release measures unchanged files differently, which is not drift")
                    .with_detail(Change::list(corrections.iter()))
                    .with_hint("A table that was made from the profile may need an ALTER: compare it with render_ddl."),
            );
        }
        step(&corrected, measurement, sequel.reset)
    }
}

/// The columns to store, and the step that they make.
fn step(before: &Version, measurement: &Measurement, reset: bool) -> Result<(Vec<Column>, Step)> {
    let columns = grow(if reset { &[] } else { &before.bounds }, &measurement.columns);
    let mut step = before.step(&columns, reset);
    trace_to_files(&mut step.changes, before, &measurement.files)?;
    Ok((columns, step))
}
