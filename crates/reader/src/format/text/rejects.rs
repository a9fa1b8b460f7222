//! Rows that do not parse, which option `max_rejects` lets a source skip.

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::Reject;
use serde::{Deserialize, Serialize};

use super::Input;
use crate::measure::Job;

/// The most rows that get a warning each.
pub(crate) const MAX_NAMED: usize = 100;

/// Those of a chunk, a file or a source, in order. What is cached of it holds no value from a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rejects {
    count: u64,
    /// The first `MAX_NAMED`, and the last.
    errors: Vec<Error>,
    /// Only where the job keeps rejects, which is never one that caches: all of them, and how many rows there were.
    #[serde(skip)]
    pub kept: Vec<Reject>,
    #[serde(skip)]
    rows: u64,
}

impl Rejects {
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Counts a row that parses.
    #[inline]
    pub fn pass(&mut self, job: &Job) {
        self.rows += u64::from(job.keeps_rejects);
    }

    /// Skips the row `text` that `error` is about, or fails where `max_rejects` have been skipped already.
    #[cold]
    pub fn add(&mut self, Input { job, file, .. }: &Input, error: Error, text: &str) -> Result<()> {
        let most = job.options.text.max_rejects;
        if most == 0 {
            return Err(error);
        }
        let reject = || Reject {
            file: *file,
            row: 1,
            column: None,
            value: Some(Reject::keep(text)),
            reason: error.message.clone(),
        };
        let (kept, rows) = (Vec::from_iter(job.keeps_rejects.then(reject)), job.keeps_rejects.into());
        self.append(&Self { count: 1, errors: vec![error.without_value()], kept, rows }, most)
    }

    /// Adds those of a later chunk or file, and fails where they make more than `most`.
    pub fn append(&mut self, later: &Self, most: u64) -> Result<()> {
        let room = most.saturating_sub(self.count);
        if let Some(last) = later.errors.last().filter(|_| later.count > room) {
            let error = later.errors.get(room as usize).unwrap_or(last).clone();
            return Err(error.with_detail(format!("More rows do not parse than the {most} of option \"max_rejects\".")));
        }
        self.kept.extend(later.kept.iter().map(|reject| Reject { row: self.rows + reject.row, ..reject.clone() }));
        (self.count, self.rows) = (self.count + later.count, self.rows + later.rows);
        self.errors.extend_from_slice(&later.errors);
        if self.errors.len() > MAX_NAMED + 1 {
            self.errors.drain(MAX_NAMED..self.errors.len() - 1);
        }
        Ok(())
    }

    pub fn warnings(&self) -> Vec<Error> {
        let unnamed = self.count - self.errors.len() as u64;
        let rest = (unnamed > 0).then(|| {
            Error::new(
                Code::BadFile,
                format!("skipped {} rows that do not parse, of which {unnamed} are not listed", self.count),
            )
            .with_hint("Correct those that are listed, and the next will be.")
        });
        self.errors.iter().map(skipped).chain(rest).collect()
    }
}

pub(crate) fn skipped(error: &Error) -> Error {
    error.hint.iter().fold(Error::new(error.code, format!("skipped a row: {error}")), Error::with_hint)
}
