//! The dialects of a source: which files' starts are looked at, and when.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use schema_profile_core::error::{Error, Result};

use super::Input;
use super::chunks::Chunks;
use super::detect::Start;
use super::dialect::{Decision, Dialect};
use crate::measure::Job;
use crate::runtime::ordered::{self, Task};
use crate::runtime::pool::guarded;

#[derive(Default)]
pub(crate) struct Dialects {
    /// From the starts of all files.
    whole: OnceLock<Result<Source>>,
    first: OnceLock<Result<Start>>,
}

pub(crate) struct Source {
    pub decision: Decision,
    /// One for each file, where the files are to be cached.
    pub starts: Vec<Start>,
}

impl Source {
    fn new(job: &Job, starts: Vec<Start>) -> Result<Self> {
        let decision = Decision::new(job, &starts.iter().enumerate().collect::<Vec<_>>())?;
        Ok(Self { decision, starts: if job.options.keep_files { starts } else { Vec::new() } })
    }
}

impl Dialects {
    pub fn decided(&self) -> Option<&Source> {
        self.whole.get()?.as_ref().ok()
    }

    /// Reads the start of every file, once, on the threads that are idle.
    pub fn whole(&self, job: &Job) -> Result<&Decision> {
        self.whole_from(job, |_| None)
    }

    /// The same, but only of the files whose start is not `cached`.
    pub fn whole_from(&self, job: &Job, cached: impl Fn(usize) -> Option<Start> + Sync) -> Result<&Decision> {
        let decide = || {
            let (mut files, mut starts) = (0..job.listing.files.len(), Vec::new());
            let next = |(): &mut ()| Ok(Task { value: files.next(), weight: 1, is_last: files.is_empty() });
            // With a limit, a file that cannot be read is an error only once its rows are needed.
            let start =
                |file| read_start(job, file).or_else(|error| job.options.limit.map(|_| Start::default()).ok_or(error));
            let work = |(): &mut (), file: Option<usize>| {
                file.map(|file| cached(file).map_or_else(|| start(file), Ok)).transpose()
            };
            ordered::run(job, 0, next, work, |start| {
                starts.extend(start);
                Ok(ControlFlow::Continue(()))
            })?;
            Source::new(job, starts)
        };
        self.whole.get_or_init(decide).as_ref().map(|source| &source.decision).map_err(Error::clone)
    }

    /// A file's dialect, and the warnings to give with it. It leaves `chunks` at the file's start.
    ///
    /// A scan with a limit may never need most files, so it looks at them only once a file leaves its reading open.
    pub fn of(&self, input: &Input, chunks: &mut Chunks) -> Result<(Dialect, Vec<Error>)> {
        let (job, file) = (input.job, input.file);
        if job.listing.files.len() == 1 {
            self.whole.get_or_init(|| Source::new(job, vec![Start::read(input, chunks)?]));
        } else if job.options.limit.is_some() {
            let own = Start::read(input, chunks)?;
            if self.whole.get().is_none() && !own.is_open(job) {
                let first = self.first.get_or_init(|| if file == 0 { Ok(own.clone()) } else { read_start(job, 0) });
                let starts = [(0, first.as_ref().map_err(Error::clone)?), (file, &own)];
                let mut decision = Decision::new(job, &starts[usize::from(file == 0)..])?;
                return Ok((decision.dialects.pop().expect("there is one for each start"), decision.warnings));
            }
        }
        let decision = self.whole(job)?;
        let is_news = file == 0 || job.options.limit.is_some();
        Ok((decision.dialects[file].clone(), decision.warnings.iter().filter(|_| is_news).cloned().collect()))
    }
}

fn read_start(job: &Job, file: usize) -> Result<Start> {
    let input = Input::new(job, file, 1);
    guarded(job, file, || Start::read(&input, &mut Chunks::open(&input)?))
}
