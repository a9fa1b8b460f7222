//! Which files are new. That depends on the files alone, and not on the release or the options that measured them.

use std::collections::{HashMap, HashSet};

use crate::stats::{FileRecord, Measurement};

/// A file as the last run left it.
pub struct SeenFile {
    /// Below the source.
    pub path: String,
    pub size: u64,
    pub modified_ns: i64,
    pub etag: Option<String>,
    pub rows: u64,
    /// The run that first saw it in this state.
    pub run: i64,
}

#[derive(Default)]
pub struct Arrivals {
    /// For each measured file, the run that first saw it in its present state. `None` for a new or changed one.
    pub first_runs: Vec<Option<i64>>,
    pub removed: u64,
    /// The files that were removed or changed.
    pub outdated: u64,
}

impl Arrivals {
    /// `stored` spells a text as `seen` has it.
    pub fn new(seen: &[SeenFile], measurement: &Measurement, stored: impl Fn(&str) -> String) -> Self {
        let by_state: HashMap<_, _> = seen
            .iter()
            .map(|file| ((file.path.clone(), file.size, file.modified_ns, file.etag.clone()), file))
            .collect();
        let first_run = |record: &FileRecord| {
            let file = &record.file;
            let state =
                (stored(file.relative_path()), file.size, record.modified_ns(), file.etag.as_deref().map(&stored));
            // A lake table deletes rows without touching their file.
            by_state
                .get(&state)
                .filter(|seen| file.log_entry.is_none() || seen.rows == record.rows)
                .map(|seen| seen.run)
        };
        let first_runs: Vec<_> = measurement.files.iter().map(first_run).collect();
        let listed = measurement.files.iter().map(|record| record.file.relative_path());
        let listed: HashSet<_> = listed.chain(measurement.young.iter().map(String::as_str)).map(&stored).collect();
        Self {
            removed: seen.iter().filter(|file| !listed.contains(&file.path)).count() as u64,
            outdated: seen.len().saturating_sub(first_runs.iter().flatten().count()) as u64,
            first_runs,
        }
    }

    pub fn new_files(&self) -> u64 {
        self.first_runs.iter().filter(|run| run.is_none()).count() as u64
    }

    /// The files that are as they were, and the others.
    pub fn split<'a>(&self, files: &'a [FileRecord]) -> (Vec<&'a FileRecord>, Vec<&'a FileRecord>) {
        let those = |are_new: bool| {
            let chosen = files.iter().zip(&self.first_runs).filter(|(_, run)| run.is_none() == are_new);
            chosen.map(|(record, _)| record).collect()
        };
        (those(false), those(true))
    }
}
