//! What is cached with a text file beside its columns, so that a refresh decides as a full scan does without opening it.

use schema_profile_core::stats::{FileStats, digest};
use serde::{Deserialize, Serialize};

use super::detect::Start;
use super::notes::Notes;
use crate::measure::Job;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remembered {
    /// Of CSV: what its start shows, and the digest of the dialect that it was read in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    csv: Option<(Start, i64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    notes: Option<Notes>,
}

impl Remembered {
    /// For `FileDetails::text`, once the file has been read or recalled.
    pub fn store(job: &Job, file: usize) -> Option<serde_json::Value> {
        let csv =
            job.dialects.decided().map(|source| (source.starts[file].clone(), digest(&source.decision.dialects[file])));
        let remembered = Some(Self { csv, notes: job.notes_of(file) }).filter(|it| *it != Self::default())?;
        serde_json::to_value(remembered).ok()
    }

    /// `None` where it is damaged.
    pub fn recall(stats: &FileStats) -> Option<Self> {
        stats.details.text.as_ref().map_or(Some(Self::default()), |stored| Self::deserialize(stored).ok())
    }

    pub fn into_start(self) -> Option<Start> {
        self.csv.map(|(start, _)| start)
    }

    /// The file's notes, unless the source's decision now reads it otherwise.
    pub fn notes_if_read_alike(self, job: &Job, file: usize) -> Option<Notes> {
        let dialect = job.dialects.decided().map(|source| digest(&source.decision.dialects[file]));
        (self.csv.map(|(_, dialect)| dialect) == dialect).then(|| self.notes.unwrap_or_default())
    }
}
