//! Digests of files' bytes, by which a sync tells a file that was touched from one that was changed.

use std::hash::Hasher;
use std::io::BufRead;
use std::sync::OnceLock;

use schema_profile_core::control::Control;
use schema_profile_core::error::{Error, Result};
use schema_profile_core::source::FileRequest;
use twox_hash::XxHash64;

use crate::measure::Job;
use crate::runtime::pool::{self, Work};
use crate::table::Listing;

/// Of the files that the request has chosen. The digests are stored, so they stay XXH64 in every release.
pub fn digest_files(request: &FileRequest, control: &Control) -> Result<Vec<String>> {
    let listing = Listing::new(request, control)?;
    let (job, chosen) = (Job::new(request, &listing, control), request.chosen(listing.files.len()));
    let digests = Digests { job: &job, found: listing.files.iter().map(|_| OnceLock::new()).collect() };
    pool::run(&digests, &job, &chosen, job.threads().min(chosen.len()))?;
    Ok(chosen.iter().filter_map(|file| digests.found[*file].get()).map(|digest| format!("{digest:016x}")).collect())
}

struct Digests<'a> {
    job: &'a Job<'a>,
    found: Vec<OnceLock<u64>>,
}

impl Work for Digests<'_> {
    type Worker = ();
    type Opened = ();

    fn open(&self, (): &mut (), file: usize) -> Result<Option<((), usize)>> {
        let (mut stream, mut hasher) = (self.job.stream(file)?, XxHash64::with_seed(0));
        let failed = |cause: std::io::Error| {
            cause.downcast().unwrap_or_else(|cause| Error::io("read file", &self.job.listing.files[file].path, &cause))
        };
        while let bytes @ [_, ..] = stream.fill_buf().map_err(failed)? {
            hasher.write(bytes);
            let length = bytes.len();
            stream.consume(length);
        }
        self.found[file].get_or_init(|| hasher.finish());
        Ok(None)
    }

    fn part(&self, (): &mut (), (): &(), _: usize) -> Result<()> {
        Ok(())
    }
}
