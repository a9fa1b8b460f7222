//! Which files are new. That depends on the files alone, and not on the release or the options that measured them.

use std::collections::{HashMap, HashSet};

use crate::stats::{FileRecord, Measurement, digest};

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
    /// `stored` spells a text as `seen` has it. Files go by digests, which take less memory than their paths.
    pub fn new(
        seen: impl Iterator<Item = SeenFile>,
        measurement: &Measurement,
        stored: impl Fn(&str) -> String,
    ) -> Self {
        let listed = measurement.files.iter().map(|record| record.file.relative_path());
        let listed = listed.chain(measurement.young.iter().map(String::as_str));
        let listed: HashSet<_> = listed.map(|path| digest(&stored(path))).collect();
        let (mut by_state, mut all, mut removed) = (HashMap::new(), 0_u64, 0);
        for SeenFile { path, size, modified_ns, etag, rows, run } in seen {
            (all, removed) = (all + 1, removed + u64::from(!listed.contains(&digest(&path))));
            by_state.insert(digest(&(path, size, modified_ns, etag)), (rows, run));
        }
        let first_run = |record: &FileRecord| {
            let file = &record.file;
            let state =
                (stored(file.relative_path()), file.size, record.modified_ns(), file.etag.as_deref().map(&stored));
            let (rows, run) = *by_state.get(&digest(&state))?;
            // A lake table deletes rows without touching their file.
            (file.log_entry.is_none() || rows == record.rows).then_some(run)
        };
        let first_runs: Vec<_> = measurement.files.iter().map(first_run).collect();
        Self { removed, outdated: all.saturating_sub(first_runs.iter().flatten().count() as u64), first_runs }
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
