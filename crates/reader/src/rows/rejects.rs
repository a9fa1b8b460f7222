//! The rows that a read sets aside: those that do not parse and those that do not convert share `max_rejects`.

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::Reject;

use crate::format::text::rejects::{MAX_NAMED, skipped};
use crate::measure::Job;

/// A row with a value that does not fit its column. Its number counts only the rows that parse.
pub(super) type Misfit = (Reject, Error);

#[derive(Default)]
pub(super) struct Rejected {
    pub rejects: Vec<Reject>,
    misfits: usize,
    warnings: Vec<Error>,
}

impl Rejected {
    pub fn room(&self, job: &Job) -> u64 {
        job.options.text.max_rejects - self.rejects.len() as u64
    }

    /// Adds those of a file that has been read.
    pub fn add(&mut self, job: &Job, file: usize, misfits: Vec<Misfit>) -> Result<()> {
        let (start, room) = (self.rejects.len(), self.room(job));
        let mut unparsed = job.notes_of(file).unwrap_or_default().rejects.kept.into_iter().peekable();
        let mut passed = 0;
        for (reject, error) in misfits {
            while let Some(earlier) = unparsed.next_if(|earlier| earlier.row <= reject.row + passed) {
                self.rejects.push(earlier);
                passed += 1;
            }
            self.rejects.push(Reject { file, row: reject.row + passed, ..reject });
            self.misfits += 1;
            self.warnings.extend((self.misfits <= MAX_NAMED).then(|| skipped(&error)));
        }
        self.rejects.extend(unparsed);
        match self.rejects[start..].get(usize::try_from(room).unwrap_or(usize::MAX)) {
            Some(Reject { row, reason, .. }) => {
                let message =
                    format!("could not load row {row} of file \"{}\": {reason}", job.listing.files[file].path);
                Err(too_many(Error::new(Code::BadFile, message), job.options.text.max_rejects))
            }
            None => Ok(()),
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = Error> {
        let rest = (self.misfits > MAX_NAMED).then(|| {
            let message =
                format!("skipped {} rows that do not convert, of which the first {MAX_NAMED} are listed", self.misfits);
            Error::new(Code::DoesNotFit, message)
        });
        self.warnings.iter().cloned().chain(rest)
    }
}

pub(super) fn too_many(error: Error, most: u64) -> Error {
    error.with_hint(format!("More rows are bad than the {most} of option \"max_rejects\". Correct them, or raise it."))
}
