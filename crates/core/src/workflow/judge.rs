//! Passing a measurement through the gates, and what the run log says of it.

use std::time::{SystemTime, UNIX_EPOCH};

use super::{Catalog, Format, Request, Session, Workflow};
use crate::error::Result;
use crate::gate::{Arrivals, Delivery, Expectations, Run};
use crate::model::Column;
use crate::source::FileFormat;
use crate::stats::Measurement;

/// A measurement on its way into a profile.
pub(super) struct Candidate<'a> {
    /// `None` for a new profile.
    pub id: Option<i64>,
    pub name: &'a str,
    pub request: &'a Request,
    pub measurement: &'a Measurement,
    pub expectations: &'a Expectations,
    /// What was usual counts no more.
    pub starts_anew: bool,
}

impl<C: Catalog, S: Session> Workflow<'_, C, S> {
    /// Under the profile's lock, and before anything is stored. `columns` are those that the profile will have.
    pub(super) fn judge(&self, candidate: &Candidate, columns: &[Column]) -> Result<Run> {
        let &Candidate { id, name, request, measurement, expectations, starts_anew } = candidate;
        let (options, whole) = (&request.options, Delivery::of_columns(&measurement.columns, &request.options));
        let mut run = Run { row_count: whole.rows, ..Run::default() };
        if !measurement.is_recalled {
            run.arrivals = id.map_or_else(
                || Arrivals::new(std::iter::empty(), measurement, str::to_owned),
                |id| self.catalog.arrivals(id, measurement),
            );
        } else if !starts_anew && !expectations.limits_age() {
            return Ok(run);
        }
        if !matches!(request.format, Format::Files(_)) {
            expectations.check(name, Some(&whole), None, options)?;
            return Ok(run.with_counts(&whole));
        }

        let stored = id.and_then(|id| self.catalog.baseline(id)).unwrap_or_default();
        let mut baseline = if starts_anew { stored.clone().forget() } else { stored.clone() };
        let (old, new) = run.arrivals.split(&measurement.files);
        let delivery = Delivery::of_files(new, options);
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
        baseline.newest = baseline.newest.or_else(|| self.catalog.newest_file_time(id?)).max(delivery.newest(now));
        let age = delivery.newest(now).or(baseline.newest).map(|time| now.saturating_sub(time) / 1000);
        expectations.check(name, Some(&delivery).filter(|it| !it.files.is_empty()), age, options)?;

        if starts_anew || (baseline.is_unknown() && old.is_empty()) {
            baseline.accept(&Vec::from_iter(&measurement.files), options);
        } else {
            baseline.accept(&old, options);
            // A lake table deletes, updates and compacts by writing old rows into new files.
            let is_rewrite = measurement.format.is_some_and(FileFormat::is_lake_table)
                && run.arrivals.outdated > 0
                && (!old.is_empty() || baseline.row_count == run.row_count);
            if !delivery.files.is_empty() {
                run.alerts = baseline.judge(&delivery, columns, is_rewrite, options);
            }
        }
        baseline.row_count = run.row_count;
        Ok(Run { baseline: (baseline != stored).then_some(baseline), ..run }.with_counts(&delivery))
    }
}
