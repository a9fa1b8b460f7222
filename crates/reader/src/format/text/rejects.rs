//! Rows that do not parse, which option `max_rejects` lets a source skip.

use schema_profile_core::error::{Code, Error, Result};
use serde::{Deserialize, Serialize};

/// The most rows that get a warning each.
const MAX_NAMED: usize = 100;

/// Those of a chunk, a file or a source, in order. It holds no value from a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rejects {
    count: u64,
    /// The first `MAX_NAMED`, and the last.
    errors: Vec<Error>,
}

impl Rejects {
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Skips the row that `error` is about, or fails where `most` have been skipped already.
    #[cold]
    pub fn add(&mut self, error: Error, most: u64) -> Result<()> {
        if most == 0 {
            return Err(error);
        }
        self.append(&Self { count: 1, errors: vec![error.without_value()] }, most)
    }

    /// Adds those of a later chunk or file, and fails where they make more than `most`.
    pub fn append(&mut self, later: &Self, most: u64) -> Result<()> {
        let room = most.saturating_sub(self.count);
        if let Some(last) = later.errors.last().filter(|_| later.count > room) {
            let error = later.errors.get(room as usize).unwrap_or(last).clone();
            return Err(error.with_detail(format!("More rows do not parse than the {most} of option \"max_rejects\".")));
        }
        self.count += later.count;
        self.errors.extend_from_slice(&later.errors);
        if self.errors.len() > MAX_NAMED + 1 {
            self.errors.drain(MAX_NAMED..self.errors.len() - 1);
        }
        Ok(())
    }

    pub fn warnings(&self) -> Vec<Error> {
        let skipped = |error: &Error| {
            let warning = Error::new(error.code, format!("skipped a row: {error}"));
            error.hint.iter().fold(warning, Error::with_hint)
        };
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
