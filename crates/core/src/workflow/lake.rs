//! Profiles of lake tables, and those that took a lake table's folder for one of Parquet files.

use super::{Catalog, Format, Request, Session, Workflow};
use crate::diff::Change;
use crate::error::{Code, Error, Result, excerpt};
use crate::exchange::AgentArgs;
use crate::options::Options;
use crate::source::FileFormat;

fn format_of(recorded: &AgentArgs) -> Option<FileFormat> {
    match Format::find(recorded.file_format.as_ref()?).ok()?.1 {
        Format::Files(format) => Some(format),
        _ => None,
    }
}

/// Whether a profile has the bare files of a `source` that has now been `found` to be a lake table.
pub(super) fn becomes_table(recorded: &AgentArgs, source: &str, found: Option<FileFormat>) -> bool {
    found.is_some_and(FileFormat::is_lake_table)
        && format_of(recorded) == Some(FileFormat::Parquet)
        && recorded.source.as_ref().is_some_and(|own| own.trim_end_matches('/') == source.trim_end_matches('/'))
}

pub(super) fn now_a_table(profile_name: &str, format: &str, changes: &[Change]) -> Error {
    let message = format!("profile \"{}\" now describes a table in format \"{format}\"", excerpt(profile_name));
    let detail = "It was saved from all the Parquet files in the table's folder, dead ones too. Its bounds start anew.";
    Error::new(Code::Notice, message)
        .with_detail(format!("{detail}\n{}", Change::list(changes)).trim_end())
        .with_hint("A table that was loaded from those files may hold rows that were deleted. Load it again.")
}

impl<C: Catalog, S: Session> Workflow<'_, C, S> {
    /// The stored options, less the one that chose among bare files, if those are a lake table's.
    pub(super) fn replayed_options(&self, id: i64, recorded: &AgentArgs) -> Result<Options> {
        let options = recorded.saved_options()?;
        let is_void = options.given().contains_key("modified_after") && self.is_table_unawares(id, recorded);
        Ok(if is_void { options.without("modified_after") } else { options })
    }

    /// An error where the recorded files are known not to be a lake table's live ones. True if they are known to be.
    pub(super) fn check_saved_files(&self, id: i64, name: &str) -> Result<bool> {
        let recorded = self.catalog.recorded(id)?;
        let (Some(format), Some(source)) = (format_of(&recorded), &recorded.source) else { return Ok(false) };
        let outdated = |why: &str| {
            Error::new(Code::Unsupported, format!("profile \"{}\" {why}", excerpt(name)))
                .with_detail("A load of its files could take rows that were deleted or overwritten.")
                .with_hint("Call refresh_profile first.")
        };
        if format.is_lake_table() {
            let Some(summary) = self.catalog.summary(id) else { return Ok(false) };
            return match self.digest_as(id, &recorded, format) {
                Some(digest) if digest != summary.digest => Err(outdated("is older than its table's current snapshot")),
                digest => Ok(digest.is_some()),
            };
        }
        // A store is asked only about what release 0.1.0 saved, whose summaries name no format.
        let is_worth_asking =
            || !source.contains("://") || self.catalog.summary(id).is_some_and(|it| it.format.is_none());
        if format == FileFormat::Parquet && is_worth_asking() && self.is_table_unawares(id, &recorded) {
            return Err(outdated("was saved from the bare files of a lake table"));
        }
        Ok(false)
    }

    fn is_table_unawares(&self, id: i64, recorded: &AgentArgs) -> bool {
        format_of(recorded) == Some(FileFormat::Parquet)
            && [FileFormat::Delta, FileFormat::Iceberg].iter().any(|it| self.digest_as(id, recorded, *it).is_some())
    }

    /// `None` if the recorded source cannot be read as such a table: it is none, or out of reach, or has `raw_files`.
    fn digest_as(&self, id: i64, recorded: &AgentArgs, format: FileFormat) -> Option<i64> {
        let mut options = recorded.saved_options().ok()?.without("modified_after");
        let mut request = Request::read(self.session, recorded.source.clone()?, format.name(), &mut options).ok()?;
        request.storer = self.catalog.storer(id, recorded);
        self.session.listing_digest(&request.for_files(self.session).ok()?).ok()
    }
}
