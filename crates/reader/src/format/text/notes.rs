//! What reading the rows of text files finds beside their values.

use std::collections::BTreeMap;
use std::sync::Mutex;

use schema_profile_core::control::lock;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::stats::MAX_WARNINGS;
use serde::{Deserialize, Serialize};

use super::rejects::Rejects;
use crate::measure::Job;

/// Those of a chunk or a file. They hold no value from it, so they can be cached with it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    pub rejects: Rejects,
    /// The rows without a value that were skipped.
    pub empty_rows: u64,
    /// The first warning of each kind.
    pub warnings: BTreeMap<Suspicion, Error>,
    /// A column at the end that seemed unused has a value after all.
    pub fills_unused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Suspicion {
    Titles,
    RowNames,
    CopyText,
    StrayQuote,
    Total,
    HalfSurrogate,
    Header,
    ErrorCell,
    Formula,
    NoDate,
}

impl Notes {
    /// Adds those of a later chunk, and fails where more than `max_rejects` rows then do not parse.
    pub fn append(&mut self, mut later: Self, max_rejects: u64) -> Result<()> {
        self.empty_rows += later.empty_rows;
        self.fills_unused |= later.fills_unused;
        later.warnings.append(&mut self.warnings);
        self.warnings = later.warnings;
        self.rejects.append(&later.rejects, max_rejects)
    }
}

/// The notes of a job's files, by their positions in the listing, and the number of their rejects.
#[derive(Default)]
pub(crate) struct SourceNotes(Mutex<(BTreeMap<usize, Notes>, u64)>);

impl Job<'_> {
    /// Keeps a file's notes, in place of those from an earlier pass. It fails once the source has too many rejects.
    pub fn note(&self, file: usize, notes: Notes) -> Result<()> {
        let (files, rejects) = &mut *lock(&self.notes.0);
        *rejects += notes.rejects.count();
        let earlier = if notes == Notes::default() { files.remove(&file) } else { files.insert(file, notes) };
        *rejects -= earlier.map_or(0, |earlier| earlier.rejects.count());
        if *rejects > self.options.text.max_rejects { self.rejects(files).map(drop) } else { Ok(()) }
    }

    pub fn notes_of(&self, file: usize) -> Option<Notes> {
        lock(&self.notes.0).0.get(&file).cloned()
    }

    fn rejects(&self, files: &BTreeMap<usize, Notes>) -> Result<Rejects> {
        let mut all = Rejects::default();
        files.values().try_for_each(|notes| all.append(&notes.rejects, self.options.text.max_rejects))?;
        Ok(all)
    }

    /// The warnings and the NOTICE for all that has been noted, in the order of the files.
    pub fn noted(&self, with_rejects: bool) -> Result<Vec<Error>> {
        let (files, _) = &*lock(&self.notes.0);
        let suspicions = files.values().flat_map(|notes| notes.warnings.values()).take(MAX_WARNINGS).cloned();
        let empty: Vec<_> = files.iter().filter(|(_, notes)| notes.empty_rows > 0).collect();
        let notice = empty.first().map(|(first, _)| {
            let rows = match empty.iter().map(|(_, notes)| notes.empty_rows).sum() {
                1_u64 => "1 row".to_owned(),
                rows => format!("{rows} rows"),
            };
            let others = if empty.len() > 1 { format!(" and {} more", empty.len() - 1) } else { String::new() };
            let path = &self.listing.files[**first].path;
            Error::new(Code::Notice, format!("skipped {rows} without any value in file \"{path}\"{others}"))
                .with_hint("Set option \"keep_empty_rows\" to true to read them as rows of NULLs.")
        });
        Ok(suspicions
            .chain(self.rejects(files)?.warnings().into_iter().filter(|_| with_rejects))
            .chain(notice)
            .collect())
    }
}
