//! The `diff_*` functions.

use super::{Catalog, History, Request, Session, Workflow};
use crate::diff::{Change, diff};
use crate::error::{Code, Result};
use crate::options::Options;
use crate::stats::{self, CachedFiles};

fn only_renames(mut options: Options) -> Result<Vec<(String, String)>> {
    let renames = options.pairs("renames")?;
    options.finish().map(|()| renames)
}

impl<C: Catalog, S: Session> Workflow<'_, C, S> {
    /// For whatever cannot do with a profile's live rows alone.
    pub fn full_history(&self, id: i64) -> Result<History> {
        self.catalog.ensure_set_up()?;
        self.catalog.history(id)
    }

    pub fn diff_versions(&self, id: i64, from: Option<i32>, to: Option<i32>, options: Options) -> Result<Vec<Change>> {
        let (renames, history) = (only_renames(options)?, self.full_history(id)?);
        let new = self.catalog.version(&history, to)?;
        if from.is_none() && new.number <= 1 {
            return Ok(Vec::new());
        }
        let old = from.map(|number| self.catalog.version(&history, Some(number))).transpose()?;
        // A step's recorded changes know their files, and outlive the version before them.
        if renames.is_empty() && from.is_none_or(|from| from == new.number - 1) {
            let pending = history.pending.filter(|_| new.number == history.newest.number);
            return Ok(pending.unwrap_or_else(|| self.catalog.recorded_changes(id, new.number)));
        }
        let old = old.map_or_else(|| self.catalog.version(&history, Some(new.number - 1)), Ok)?;
        diff(&old.columns, &new.columns, &old.departed, &renames)
    }

    pub fn diff_profiles(&self, old_id: i64, new_id: i64, options: Options) -> Result<Vec<Change>> {
        let renames = only_renames(options)?;
        diff(&self.full_history(old_id)?.newest.columns, &self.full_history(new_id)?.newest.columns, &[], &renames)
    }

    pub fn diff_source(&self, id: i64, source: String, format: &str, mut options: Options) -> Result<Vec<Change>> {
        let mut request = Request::read(self.session, source, format, &mut options)?;
        let sequel = self.sequel(Some(id), &mut request, &mut options)?;
        let (renames, before) = (only_renames(options)?, self.full_history(id)?.newest);
        let measurement = self.session.heed(self.measure_again(&request, &sequel)?, request.strict)?;
        let (columns, step) = self.fold_in(&before, &request, &measurement, &sequel)?;
        if renames.is_empty() { Ok(step.changes) } else { diff(&before.columns, &columns, &before.departed, &renames) }
    }
}

pub fn diff_files(session: &impl Session, source: String, format: &str, mut options: Options) -> Result<Vec<Change>> {
    let request = Request::read(session, source, format, &mut options)?;
    options.finish()?;
    request.for_files(session)?;
    let mut measured = request.measure(session, Some(CachedFiles::new()))?;
    // A conflict of types is one of the changes here, so it needs no warning.
    measured.warnings.retain(|warning| request.strict || warning.code != Code::TypeConflict);
    Ok(stats::diff_files(&session.heed(measured, request.strict)?.files, request.options.partitions))
}
